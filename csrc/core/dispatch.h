// From a run-time dtype to a C++ type. Each type in a set is one more copy of the code to compile
// and ship: move data with core/copy.h, and leave rare types to KernelDef::Widen.
#pragma once

#include <complex>

#include "base/half.h"
#include "core/dtype.h"
#include "core/tstring.h"

namespace tfcore {

using Complex64 = std::complex<float>;
using Complex128 = std::complex<double>;
TFC_DTYPE_OF(Complex64, kComplex64);
TFC_DTYPE_OF(Complex128, kComplex128);

template <typename T>
inline constexpr bool kIsComplex = std::is_same_v<T, Complex64> || std::is_same_v<T, Complex128>;

[[noreturn]] void FailUnsupportedType(DType type, TypeSet supported);

// Calls `body.template operator()<T>()` for the type, or throws if it is not in the set:
//   Dispatch<kFloatTypes | kIndexTypes>(x.dtype(), [&]<typename T>() { ... });
template <TypeSet kTypes, typename Body>
decltype(auto) Dispatch(DType type, Body&& body) {
#define TFC_DISPATCH_CASE(Type)                                          \
  if constexpr (kTypes.Has(kDTypeOf<Type>)) {                            \
    if (type == kDTypeOf<Type>) return body.template operator()<Type>(); \
  }
  TFC_DISPATCH_CASE(float)
  TFC_DISPATCH_CASE(int32_t)
  TFC_DISPATCH_CASE(int64_t)
  TFC_DISPATCH_CASE(double)
  TFC_DISPATCH_CASE(bool)
  TFC_DISPATCH_CASE(TString)
  TFC_DISPATCH_CASE(uint8_t)
  TFC_DISPATCH_CASE(int8_t)
  TFC_DISPATCH_CASE(int16_t)
  TFC_DISPATCH_CASE(uint16_t)
  TFC_DISPATCH_CASE(uint32_t)
  TFC_DISPATCH_CASE(uint64_t)
  TFC_DISPATCH_CASE(Half)
  TFC_DISPATCH_CASE(BFloat16)
  TFC_DISPATCH_CASE(Complex64)
  TFC_DISPATCH_CASE(Complex128)
#undef TFC_DISPATCH_CASE
  FailUnsupportedType(type, kTypes);
}

}  // namespace tfcore
