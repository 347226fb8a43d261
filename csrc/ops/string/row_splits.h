#pragma once

#include "core/tensor.h"

namespace tfcore {

// Reads the offsets at which a ragged tensor's rows start in its `values`, followed by their end.
inline std::vector<int64_t> ReadRowSplits(const Tensor& tensor, const Tensor& values) {
  std::vector<int64_t> splits = tensor.ToInts();
  if (splits.empty()) return splits;
  TFC_REQUIRE(splits.front() == 0 && splits.back() == values.size(),
              "the splits must run from 0 to ", values.size(), ", but run from ", splits.front(),
              " to ", splits.back());
  for (size_t i = 1; i < splits.size(); ++i) {
    TFC_REQUIRE(splits[i - 1] <= splits[i], "the splits fall from ", splits[i - 1], " to ",
                splits[i]);
  }
  return splits;
}

}  // namespace tfcore
