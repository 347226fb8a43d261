#include "simd/fused_activation.h"

#include "simd/vec_math.h"

namespace tfcore::simd::TFCORE_ISA {
namespace {

// exp(x) - 1 cancels near zero, where the Taylor series takes over.
TFCORE_INLINE VecF Elu(VecF x) {
  const VecF series = x * Polynomial(x, 1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 0.5f, 1.0f);
  return x < 0.0f ? (x > -0.25f ? series : Exp(x) - 1.0f) : x;
}

void Apply(FusedActivation activation, float* values, int64_t rows, int64_t columns,
           int64_t stride) {
  constexpr int kStep = kLanes<float>;
  const auto map = [=](auto function) {
    for (float* row = values; row != values + rows * stride; row += stride) {
      int64_t i = 0;
      for (; i + kStep <= columns; i += kStep) Store(row + i, function(Load(row + i)));
      const int64_t rest = columns - i;
      if (rest > 0) StorePartial(row + i, function(LoadPartial(row + i, rest)), rest);
    }
  };
  switch (activation.kind) {
    case FusedActivation::kIdentity:
      return;
    case FusedActivation::kRelu:
      return map([](VecF x) { return AtLeast(x, VecF{}); });
    case FusedActivation::kRelu6:
      return map([](VecF x) { return AtMost(AtLeast(x, VecF{}), Splat(6.0f)); });
    case FusedActivation::kLeakyRelu:
      return map([alpha = activation.alpha](VecF x) { return x > 0.0f ? x : x * alpha; });
    case FusedActivation::kSigmoid:
      return map([](VecF x) __attribute__((always_inline)) { return Sigmoid(x); });
    case FusedActivation::kTanh:
      return map([](VecF x) __attribute__((always_inline)) { return Tanh(x); });
    case FusedActivation::kSwish:
      return map([](VecF x) __attribute__((always_inline)) { return x * Sigmoid(x); });
    case FusedActivation::kElu:
      return map([](VecF x) __attribute__((always_inline)) { return Elu(x); });
  }
}

}  // namespace

constinit const FusedActivationKernels kFusedActivationKernels = {.apply = Apply};

}  // namespace tfcore::simd::TFCORE_ISA
