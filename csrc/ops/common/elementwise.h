// Elementwise kernels, from a function of scalars:
//
//   constexpr auto kAdd = [](auto x, auto y) { return x + y; };
//   TFC_KERNEL(AddV2, Map<kAdd, kWideNumbers, &Loops::add>).Types("T", kNumberTypes);
//
// The function is compiled for the dtypes in the set, and float32 takes the vector loop if one is
// named. Other dtypes are converted to a WiderType and back.
#pragma once

#include <utility>

#include "core/dispatch.h"
#include "core/kernel.h"
#include "ops/common/broadcast_loop.h"
#include "ops/common/wider_type.h"

namespace tfcore {

using Loops = simd::ElementwiseLoops;
using VectorLoop = simd::Loop Loops::*;

// Sets to compile a function for, each enough for the dtypes of its kind.
inline constexpr TypeSet kWideSigned = kFloatTypes | kIndexTypes;
inline constexpr TypeSet kWideReals = kWideSigned | DType::kUInt64;
inline constexpr TypeSet kWideNumbers = kWideReals | DType::kComplex128;
inline constexpr TypeSet kWideInexact = kFloatTypes | DType::kComplex128;
// Sets to accept.
inline constexpr TypeSet kAnyFloat = kFloatTypes | kHalfTypes;
inline constexpr TypeSet kAnyInexact = kAnyFloat | kComplexTypes;

// CPU cycles an element of a scalar loop. A vector loop is taken to cost a fraction of that.
inline constexpr int kArithmeticCost = 2;
inline constexpr int kLibraryCallCost = 20;
inline constexpr int kIterationCost = 300;

struct TypedLoop {
  simd::Loop run;
  DType input;
  DType output;
  double cost;
};

class ElementwiseKernel : public Kernel {
 public:
  // `parameter`, if valid, is a scalar that the loop takes after the op's inputs.
  ElementwiseKernel(const KernelSetup& setup, const TypedLoop& loop, const Tensor& parameter = {});

  // Inputs of different shapes are broadcast, if the op's shape function accepts them.
  void Compute(KernelContext& ctx) override;

 protected:
  ~ElementwiseKernel() override;
  // `inputs` are the context's or views of them, and broadcast to `shape`.
  void Apply(KernelContext& ctx, std::span<const Tensor* const> inputs, const Shape& shape) const;

 private:
  TypedLoop loop_;
  Tensor parameter_;
  bool converts_;
};

namespace elementwise_internal {

template <typename T, size_t>
using Argument = const T&;

template <auto kFunction, typename T, size_t... kIndex>
void ScalarLoop(const void* const* inputs, unsigned repeated, void* out, int64_t count) {
  using Result = std::invoke_result_t<decltype(kFunction), Argument<T, kIndex>...>;
  const T* const data[] = {static_cast<const T*>(inputs[kIndex])...};
  const int64_t step[] = {(repeated >> kIndex & 1 ? 0 : 1)...};
  for (int64_t i = 0; i < count; ++i) {
    static_cast<Result*>(out)[i] = kFunction(data[kIndex][i * step[kIndex]]...);
  }
}

// Finds how many arguments the function takes, by trying one more each time.
template <auto kFunction, typename T, VectorLoop kVector, size_t... kIndex>
TypedLoop LoopOf(double cost) {
  static_assert(sizeof...(kIndex) <= kMaxLoopInputs);
  if constexpr (!std::is_invocable_v<decltype(kFunction), Argument<T, kIndex>...>) {
    return LoopOf<kFunction, T, kVector, kIndex..., sizeof...(kIndex)>(cost);
  } else {
    using Result = std::invoke_result_t<decltype(kFunction), Argument<T, kIndex>...>;
    if constexpr (kVector != nullptr && std::is_same_v<T, float>) {
      constexpr double kVectorGain = 6;
      return {TFCORE_ISA_TABLE(kElementwiseLoops).*kVector, kDTypeOf<T>, kDTypeOf<Result>,
              cost / kVectorGain};
    } else {
      return {ScalarLoop<kFunction, T, kIndex...>, kDTypeOf<T>, kDTypeOf<Result>, cost};
    }
  }
}

}  // namespace elementwise_internal

// The loop that serves a node whose first input has the op's dtype.
template <auto kFunction, TypeSet kTypes, VectorLoop kVector = nullptr, int kCost = kArithmeticCost>
TypedLoop ChooseLoop(const KernelSetup& setup) {
  return Dispatch<kTypes>(FirstWideEnough(setup.node().input_types[0], kTypes), []<typename T>() {
    return elementwise_internal::LoopOf<kFunction, T, kVector>(kCost);
  });
}

template <auto kFunction, TypeSet kTypes, VectorLoop kVector = nullptr, int kCost = kArithmeticCost>
Kernel* Map(KernelSetup& setup) {
  return new ElementwiseKernel(setup, ChooseLoop<kFunction, kTypes, kVector, kCost>(setup));
}

// For functions as costly as exp.
template <auto kFunction, TypeSet kTypes, VectorLoop kVector = nullptr>
Kernel* MapCostly(KernelSetup& setup) {
  return Map<kFunction, kTypes, kVector, kLibraryCallCost>(setup);
}

inline constexpr auto kAddFunction = [](auto x, auto y) { return x + y; };

}  // namespace tfcore
