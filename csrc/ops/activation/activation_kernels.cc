#include <cmath>

#include "ops/common/elementwise.h"

namespace tfcore {
namespace {

using simd::kSeluSaturation;
using simd::kSeluScale;

constexpr auto kRelu = []<typename T>(T x) { return std::max(x, T()); };
constexpr auto kRelu6 = []<typename T>(T x) { return std::min(kRelu(x), T(6)); };
constexpr auto kLeakyRelu = [](auto x, auto alpha) { return x > 0 ? x : x * alpha; };
constexpr auto kElu = [](auto x) { return x < 0 ? std::expm1(x) : x; };
constexpr auto kSelu = []<typename T>(T x) {
  return x < 0 ? T(kSeluSaturation) * std::expm1(x) : T(kSeluScale) * x;
};
constexpr auto kSoftplus = [](auto x) { return kRelu(x) + std::log1p(std::exp(-std::abs(x))); };
constexpr auto kSoftsign = [](auto x) { return x / (std::abs(x) + 1); };
constexpr auto kTanh = [](auto x) { return std::tanh(x); };
constexpr auto kSigmoid = []<typename T>(T x) {
  const bool negative = std::real(x) < 0;
  const T small = std::exp(negative ? x : -x);
  return (negative ? small : T(1)) / (small + T(1));
};

// Here x is the activation's input, y its output, and dy the gradient of the output.
constexpr auto kReluGrad = []<typename T>(T dy, T x) { return dy * T(x > 0); };
constexpr auto kRelu6Grad = []<typename T>(T dy, T x) { return dy * T(x > 0 && x < 6); };
constexpr auto kLeakyReluGrad = [](auto dy, auto x, auto alpha) { return x > 0 ? dy : dy * alpha; };
constexpr auto kEluGrad = [](auto dy, auto y) { return y < 0 ? dy * (y + 1) : dy; };
constexpr auto kSeluGrad = []<typename T>(T dy, T y) {
  return dy * (y >= 0 ? T(kSeluScale) : y + T(kSeluSaturation));
};
constexpr auto kSoftplusGrad = [](auto dy, auto x) { return dy * kSigmoid(x); };
constexpr auto kSoftsignGrad = [](auto dy, auto x) {
  return dy / ((std::abs(x) + 1) * (std::abs(x) + 1));
};
constexpr auto kTanhGrad = []<typename T>(T y, T dy) { return dy * (T(1) - y * y); };
constexpr auto kSigmoidGrad = []<typename T>(T y, T dy) { return dy * y * (T(1) - y); };

template <auto kFunction, VectorLoop kVector>
Kernel* MapWithAlpha(KernelSetup& setup) {
  return new ElementwiseKernel(setup, ChooseLoop<kFunction, kFloatTypes, kVector>(setup),
                               Tensor::Scalar(setup.attrs().GetFloat("alpha")));
}

}  // namespace

TFC_KERNELS(activation, activation) {
  constexpr TypeSet kReals = kWideReals - DType::kInt32;
  TFC_KERNEL(Relu, Map<kRelu, kReals, &Loops::relu>).Types("T", kRealTypes);
  TFC_KERNEL(Relu6, Map<kRelu6, kReals, &Loops::relu6>).Types("T", kRealTypes);
  TFC_KERNEL(LeakyRelu, MapWithAlpha<kLeakyRelu, &Loops::leaky_relu>).Types("T", kAnyFloat);
  TFC_KERNEL(Elu, MapCostly<kElu, kFloatTypes, &Loops::elu>).Types("T", kAnyFloat);
  TFC_KERNEL(Selu, MapCostly<kSelu, kFloatTypes, &Loops::selu>).Types("T", kAnyFloat);
  TFC_KERNEL(Softplus, MapCostly<kSoftplus, kFloatTypes, &Loops::softplus>).Types("T", kAnyFloat);
  TFC_KERNEL(Softsign, Map<kSoftsign, kFloatTypes, &Loops::softsign>).Types("T", kAnyFloat);
  TFC_KERNEL(Tanh, MapCostly<kTanh, kWideInexact, &Loops::tanh>).Types("T", kAnyInexact);
  TFC_KERNEL(Sigmoid, MapCostly<kSigmoid, kWideInexact, &Loops::sigmoid>).Types("T", kAnyInexact);

  TFC_KERNEL(ReluGrad, Map<kReluGrad, kReals, &Loops::relu_grad>).Types("T", kRealTypes);
  TFC_KERNEL(Relu6Grad, Map<kRelu6Grad, kReals, &Loops::relu6_grad>).Types("T", kRealTypes);
  TFC_KERNEL(LeakyReluGrad, MapWithAlpha<kLeakyReluGrad, &Loops::leaky_relu_grad>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(EluGrad, Map<kEluGrad, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(SeluGrad, Map<kSeluGrad, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(SoftplusGrad, MapCostly<kSoftplusGrad, kFloatTypes, &Loops::softplus_grad>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(SoftsignGrad, Map<kSoftsignGrad, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(TanhGrad, Map<kTanhGrad, kWideInexact, &Loops::tanh_grad>).Types("T", kAnyInexact);
  TFC_KERNEL(SigmoidGrad, Map<kSigmoidGrad, kWideInexact, &Loops::sigmoid_grad>)
      .Types("T", kAnyInexact);
}

}  // namespace tfcore
