// Element types, and sets of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tfcore {

// The values are those of TF_DataType. Reference types (value + 100) exist only in files.
enum class DType : uint8_t {
  kInvalid = 0,
  kFloat32 = 1,
  kFloat64 = 2,
  kInt32 = 3,
  kUInt8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kQInt8 = 11,
  kQUInt8 = 12,
  kQInt32 = 13,
  kBFloat16 = 14,
  kQInt16 = 15,
  kQUInt16 = 16,
  kUInt16 = 17,
  kComplex128 = 18,
  kFloat16 = 19,
  kResource = 20,
  kVariant = 21,
  kUInt32 = 22,
  kUInt64 = 23,
  // From here on: one byte an element, stored and moved but not computed with.
  kFloat8E5M2 = 24,
  kFloat8E4M3Fn = 25,
  kFloat8E4M3Fnuz = 26,
  kFloat8E4M3B11Fnuz = 27,
  kFloat8E5M2Fnuz = 28,
  kInt4 = 29,
  kUInt4 = 30,
  kInt2 = 31,
  kUInt2 = 32,
  kFloat4E2M1Fn = 33,
};
inline constexpr int kNumDTypes = 34;

size_t SizeOf(DType type);
// Python's name for it: "float32".
std::string ToString(DType type);
// Its name in op specs ("float"), which in upper case after "DT_" is its name in text files.
std::string_view SpecName(DType type);
// Accepts either name; returns kInvalid for any other.
DType DTypeFromName(std::string_view name);
// From a number in a file or a C call. Maps a reference type to its base, and throws on others.
DType DTypeFromNumber(int64_t number);

// A set of dtypes; usable as a template argument.
struct TypeSet {
  constexpr TypeSet() = default;
  constexpr TypeSet(DType type) : bits(uint64_t{1} << static_cast<int>(type)) {}
  constexpr TypeSet(std::initializer_list<DType> types) {
    for (DType type : types) bits |= TypeSet(type).bits;
  }
  static constexpr TypeSet FromBits(uint64_t bits) {
    TypeSet set;
    set.bits = bits;
    return set;
  }
  constexpr bool Has(DType type) const { return (bits & TypeSet(type).bits) != 0; }
  constexpr bool empty() const { return bits == 0; }

  uint64_t bits = 0;
};
constexpr TypeSet operator|(TypeSet a, TypeSet b) { return TypeSet::FromBits(a.bits | b.bits); }
constexpr TypeSet operator|(DType a, DType b) { return {a, b}; }
constexpr TypeSet operator-(TypeSet a, TypeSet b) { return TypeSet::FromBits(a.bits & ~b.bits); }
std::string ToString(TypeSet types);

inline constexpr TypeSet kHalfTypes{DType::kFloat16, DType::kBFloat16};
inline constexpr TypeSet kFloatTypes{DType::kFloat32, DType::kFloat64};  // not the 16-bit ones
inline constexpr TypeSet kComplexTypes{DType::kComplex64, DType::kComplex128};
inline constexpr TypeSet kIndexTypes{DType::kInt32, DType::kInt64};
inline constexpr TypeSet kSignedTypes = kIndexTypes | DType::kInt8 | DType::kInt16;
inline constexpr TypeSet kUnsignedTypes{DType::kUInt8, DType::kUInt16, DType::kUInt32,
                                        DType::kUInt64};
inline constexpr TypeSet kIntegerTypes = kSignedTypes | kUnsignedTypes;
inline constexpr TypeSet kQuantizedTypes{DType::kQInt8, DType::kQUInt8, DType::kQInt16,
                                         DType::kQUInt16, DType::kQInt32};
inline constexpr TypeSet kRealTypes = kHalfTypes | kFloatTypes | kIntegerTypes;
inline constexpr TypeSet kNumberTypes = kRealTypes | kComplexTypes;
inline constexpr TypeSet kObjectTypes{DType::kResource, DType::kVariant};
inline constexpr TypeSet kAllTypes = TypeSet::FromBits((uint64_t{1} << kNumDTypes) - 2);
// Those whose elements may be copied as bytes.
inline constexpr TypeSet kPlainTypes = kAllTypes - kObjectTypes - DType::kString;

struct Half;
struct BFloat16;
class TString;

// The complex types are added by core/dispatch.h, which spares other files <complex>.
template <typename T>
struct DTypeOf;
#define TFC_DTYPE_OF(Type, dtype)                \
  template <>                                    \
  struct DTypeOf<Type> {                         \
    static constexpr DType value = DType::dtype; \
  }
TFC_DTYPE_OF(float, kFloat32);
TFC_DTYPE_OF(double, kFloat64);
TFC_DTYPE_OF(Half, kFloat16);
TFC_DTYPE_OF(BFloat16, kBFloat16);
TFC_DTYPE_OF(int8_t, kInt8);
TFC_DTYPE_OF(int16_t, kInt16);
TFC_DTYPE_OF(int32_t, kInt32);
TFC_DTYPE_OF(int64_t, kInt64);
TFC_DTYPE_OF(uint8_t, kUInt8);
TFC_DTYPE_OF(uint16_t, kUInt16);
TFC_DTYPE_OF(uint32_t, kUInt32);
TFC_DTYPE_OF(uint64_t, kUInt64);
TFC_DTYPE_OF(bool, kBool);
TFC_DTYPE_OF(TString, kString);
template <typename T>
inline constexpr DType kDTypeOf = DTypeOf<T>::value;

}  // namespace tfcore
