#pragma once

#include "core/shape_context.h"

namespace tfcore {

// The scalar count in an input, or kUnknownDim. Throws if it is negative.
inline int64_t CountInput(const ShapeContext& context, int index) {
  const std::string& name = context.node().InputArg(index).name;
  WithRank(context.input(index), 0, name.c_str());
  const Tensor* value = context.value(index);
  if (!value) return kUnknownDim;
  const int64_t count = value->ToInt();
  TFC_REQUIRE(count >= 0, name, " must not be negative, but is ", count);
  return count;
}

}  // namespace tfcore
