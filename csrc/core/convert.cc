#include "core/convert.h"

#include <algorithm>
#include <limits>

#include "base/thread_pool.h"
#include "core/dispatch.h"
#include "scalar/functions.h"

namespace tfcore {
namespace {

template <typename T>
inline constexpr bool kIsHalf = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <typename To, typename From>
To ConvertValue(From value) {
  if constexpr (kIsHalf<From>) {
    return ConvertValue<To>(static_cast<float>(value));
  } else if constexpr (kIsComplex<From> && kIsComplex<To>) {
    return To(value);
  } else if constexpr (kIsComplex<From> && std::is_same_v<To, bool>) {
    return value.real() != 0 || value.imag() != 0;
  } else if constexpr (kIsComplex<From>) {
    return ConvertValue<To>(value.real());
  } else if constexpr (kIsComplex<To>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (kIsHalf<To>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    return scalar::ToInteger<To>()(value);
  } else {
    return static_cast<To>(value);
  }
}

using Loop = void (*)(const void* from, void* to, int64_t count);

template <typename From, typename To>
void ConvertLoop(const void* from_bytes, void* to_bytes, int64_t count) {
  const From* __restrict from = static_cast<const From*>(from_bytes);
  To* __restrict to = static_cast<To*>(to_bytes);
  int64_t i = 0;
  if constexpr (std::is_arithmetic_v<From> && std::is_same_v<To, float>) {
    for (; i + 16 <= count; i += 16) {  // A fixed length is what -O2 vectorises.
      for (int j = 0; j < 16; ++j) to[i + j] = ConvertValue<To>(from[i + j]);
    }
  }
  for (; i < count; ++i) to[i] = ConvertValue<To>(from[i]);
}

// Only pairs that include one of these have a loop. The others pass through one, without loss.
constexpr TypeSet kHubTypes{DType::kFloat32, DType::kInt64, DType::kComplex128};
constexpr TypeSet kLoopTypes = kNumberTypes | DType::kBool;

Loop FindLoop(DType from, DType to) {
  return Dispatch<kLoopTypes>(from, [&]<typename From>() {
    constexpr TypeSet kTargets = kHubTypes.Has(kDTypeOf<From>) ? kLoopTypes : kHubTypes;
    if (!kTargets.Has(to)) return Loop{};
    return Dispatch<kTargets>(to, []<typename To>() -> Loop { return &ConvertLoop<From, To>; });
  });
}

DType HubBetween(DType from, DType to) {
  if (kHalfTypes.Has(from)) return DType::kFloat32;
  constexpr TypeSet kExact = kIntegerTypes | DType::kBool;
  // uint64 survives int64 only as bits, which is enough if the target is an integer too.
  if (kExact.Has(from) && (from != DType::kUInt64 || kExact.Has(to))) return DType::kInt64;
  return DType::kComplex128;
}

DType StorageType(DType dtype) {
  switch (dtype) {
    case DType::kQInt8:
      return DType::kInt8;
    case DType::kQUInt8:
      return DType::kUInt8;
    case DType::kQInt16:
      return DType::kInt16;
    case DType::kQUInt16:
      return DType::kUInt16;
    case DType::kQInt32:
      return DType::kInt32;
    default:
      return dtype;
  }
}

}  // namespace

void FailUnsupportedType(DType type, TypeSet supported) {
  Fail(Code::kInvalidArgument, "dtype ", type, " is not supported here; these are: ", supported);
}

Tensor Convert(const Tensor& input, DType dtype) {
  if (input.dtype() == dtype) return input;
  if (!kConvertibleTypes.Has(input.dtype()) || !kConvertibleTypes.Has(dtype)) {
    Fail(Code::kUnimplemented, "cannot cast ", input.dtype(), " to ", dtype);
  }
  const DType from = StorageType(input.dtype()), to = StorageType(dtype);
  if (from == to) return input.Bitcast(dtype, input.shape());

  const Loop direct = FindLoop(from, to);
  const Loop into_hub = direct ? nullptr : FindLoop(from, HubBetween(from, to));
  const Loop out_of_hub = direct ? nullptr : FindLoop(HubBetween(from, to), to);
  Tensor output(dtype, input.shape());
  const size_t from_width = SizeOf(from), to_width = SizeOf(to);
  ParallelFor(input.size(), direct ? 1 : 2, [&](int64_t begin, int64_t end) {
    constexpr int64_t kChunk = 256;
    alignas(64) char hub[kChunk * sizeof(Complex128)];
    for (int64_t i = begin, step = direct ? end - begin : kChunk; i < end; i += step) {
      const int64_t count = std::min(step, end - i);
      const char* source = input.data<char>() + i * from_width;
      char* target = output.data<char>() + i * to_width;
      if (direct) {
        direct(source, target, count);
      } else {
        into_hub(source, hub, count);
        out_of_hub(hub, target, count);
      }
    }
  });
  return output;
}

}  // namespace tfcore
