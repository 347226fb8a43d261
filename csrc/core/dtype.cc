#include "core/dtype.h"

#include "base/error.h"
#include "core/object.h"
#include "core/tstring.h"

namespace tfcore {
namespace {

struct TypeInfo {
  const char* name;
  const char* spec_name;
  uint8_t size;
};

constexpr TypeInfo kTypes[kNumDTypes] = {
    {"invalid", "invalid", 0},
    {"float32", "float", 4},
    {"float64", "double", 8},
    {"int32", "int32", 4},
    {"uint8", "uint8", 1},
    {"int16", "int16", 2},
    {"int8", "int8", 1},
    {"string", "string", sizeof(TString)},
    {"complex64", "complex64", 8},
    {"int64", "int64", 8},
    {"bool", "bool", 1},
    {"qint8", "qint8", 1},
    {"quint8", "quint8", 1},
    {"qint32", "qint32", 4},
    {"bfloat16", "bfloat16", 2},
    {"qint16", "qint16", 2},
    {"quint16", "quint16", 2},
    {"uint16", "uint16", 2},
    {"complex128", "complex128", 16},
    {"float16", "half", 2},
    {"resource", "resource", sizeof(Ref<Object>)},
    {"variant", "variant", sizeof(Ref<Object>)},
    {"uint32", "uint32", 4},
    {"uint64", "uint64", 8},
    {"float8_e5m2", "float8_e5m2", 1},
    {"float8_e4m3fn", "float8_e4m3fn", 1},
    {"float8_e4m3fnuz", "float8_e4m3fnuz", 1},
    {"float8_e4m3b11fnuz", "float8_e4m3b11fnuz", 1},
    {"float8_e5m2fnuz", "float8_e5m2fnuz", 1},
    {"int4", "int4", 1},
    {"uint4", "uint4", 1},
    {"int2", "int2", 1},
    {"uint2", "uint2", 1},
    {"float4_e2m1fn", "float4_e2m1fn", 1},
};

}  // namespace

size_t SizeOf(DType type) { return kTypes[static_cast<int>(type)].size; }

std::string ToString(DType type) { return kTypes[static_cast<int>(type)].name; }

std::string_view SpecName(DType type) { return kTypes[static_cast<int>(type)].spec_name; }

DType DTypeFromName(std::string_view name) {
  for (int i = 1; i < kNumDTypes; ++i) {
    if (name == kTypes[i].name || name == kTypes[i].spec_name) return static_cast<DType>(i);
  }
  return DType::kInvalid;
}

DType DTypeFromNumber(int64_t number) {
  constexpr int kRefOffset = 100;
  const int64_t base = number > kRefOffset ? number - kRefOffset : number;
  TFC_REQUIRE(base >= 0 && base < kNumDTypes, number, " is not the number of a dtype");
  return static_cast<DType>(base);
}

std::string ToString(TypeSet types) {
  std::string out;
  for (int i = 1; i < kNumDTypes; ++i) {
    if (types.Has(static_cast<DType>(i))) out += StrCat(out.empty() ? "" : ", ", kTypes[i].name);
  }
  return out;
}

}  // namespace tfcore
