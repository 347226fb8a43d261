#include <cmath>

#include "ops/common/elementwise.h"
#include "scalar/functions.h"

namespace tfcore {
namespace {

static_assert(scalar::kSeluScale == simd::kSeluScale &&
              scalar::kSeluSaturation == simd::kSeluSaturation);

constexpr auto kTanh = [](auto x) { return std::tanh(x); };

template <auto kFunction, VectorLoop kVector>
Kernel* MapWithAlpha(KernelSetup& setup) {
  return new ElementwiseKernel(setup, ChooseLoop<kFunction, kFloatTypes, kVector>(setup),
                               Tensor::Scalar(setup.attrs().GetFloat("alpha")));
}

}  // namespace

TFC_KERNELS(activation, activation) {
  constexpr TypeSet kReals = kWideReals - DType::kInt32;
  TFC_KERNEL(Relu, Map<scalar::Relu{}, kReals, &Loops::relu>).Types("T", kRealTypes);
  TFC_KERNEL(Relu6, Map<scalar::Relu6{}, kReals, &Loops::relu6>).Types("T", kRealTypes);
  TFC_KERNEL(LeakyRelu, MapWithAlpha<scalar::LeakyRelu{}, &Loops::leaky_relu>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(Elu, MapCostly<scalar::Elu{}, kFloatTypes, &Loops::elu>).Types("T", kAnyFloat);
  TFC_KERNEL(Selu, MapCostly<scalar::Selu{}, kFloatTypes, &Loops::selu>).Types("T", kAnyFloat);
  TFC_KERNEL(Softplus, MapCostly<scalar::Softplus{}, kFloatTypes, &Loops::softplus>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(Softsign, Map<scalar::Softsign{}, kFloatTypes, &Loops::softsign>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(Tanh, MapCostly<kTanh, kWideInexact, &Loops::tanh>).Types("T", kAnyInexact);
  TFC_KERNEL(Sigmoid, MapCostly<scalar::Sigmoid{}, kWideInexact, &Loops::sigmoid>)
      .Types("T", kAnyInexact);

  TFC_KERNEL(ReluGrad, Map<scalar::ReluGrad{}, kReals, &Loops::relu_grad>).Types("T", kRealTypes);
  TFC_KERNEL(Relu6Grad, Map<scalar::Relu6Grad{}, kReals, &Loops::relu6_grad>)
      .Types("T", kRealTypes);
  TFC_KERNEL(LeakyReluGrad, MapWithAlpha<scalar::LeakyReluGrad{}, &Loops::leaky_relu_grad>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(EluGrad, Map<scalar::EluGrad{}, kFloatTypes, &Loops::elu_grad>).Types("T", kAnyFloat);
  TFC_KERNEL(SeluGrad, Map<scalar::SeluGrad{}, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(SoftplusGrad, MapCostly<scalar::SoftplusGrad{}, kFloatTypes, &Loops::softplus_grad>)
      .Types("T", kAnyFloat);
  TFC_KERNEL(SoftsignGrad, Map<scalar::SoftsignGrad{}, kFloatTypes>).Types("T", kAnyFloat);
  TFC_KERNEL(TanhGrad, Map<scalar::TanhGrad{}, kWideInexact, &Loops::tanh_grad>)
      .Types("T", kAnyInexact);
  TFC_KERNEL(SigmoidGrad, Map<scalar::SigmoidGrad{}, kWideInexact, &Loops::sigmoid_grad>)
      .Types("T", kAnyInexact);
}

}  // namespace tfcore
