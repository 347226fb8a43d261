#pragma once

#include "core/attr.h"

namespace tfcore {

// The channel axis of a bias op's input: 1, or -1 for the last.
inline int BiasAxis(const AttrMap& attrs) {
  const AttrValue* format = attrs.Find("data_format");
  return format && format->as_string() == "NCHW" ? 1 : -1;
}

}  // namespace tfcore
