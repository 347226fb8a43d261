#pragma once

#include "core/dtype.h"

namespace tfcore {

// The next dtype that holds every value of `type`, or kInvalid. Elementwise ops and reductions have
// code for a few dtypes, and compute the others in the first of those along this chain.
constexpr DType WiderType(DType type) {
  using enum DType;
  constexpr TypeSet kShortIntegers = TypeSet{kInt8, kUInt8, kInt16, kUInt16} | kQuantizedTypes;
  if (kHalfTypes.Has(type)) return kFloat32;
  if (type == kFloat32) return kFloat64;
  if (kShortIntegers.Has(type)) return kInt32;
  if (type == kInt32 || type == kUInt32) return kInt64;
  return type == kComplex64 ? kComplex128 : kInvalid;
}

// The first dtype along that chain that is in `types`, or else `type` itself.
constexpr DType FirstWideEnough(DType type, TypeSet types) {
  for (DType wide = type; wide != DType::kInvalid; wide = WiderType(wide)) {
    if (types.Has(wide)) return wide;
  }
  return type;
}

}  // namespace tfcore
