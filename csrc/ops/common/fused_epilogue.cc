#include "ops/common/fused_epilogue.h"

#include "core/copy.h"
#include "simd/blocking.h"

namespace tfcore {
namespace {

simd::FusedActivation ParseActivation(const AttrMap& attrs) {
  // In the order of FusedActivation::Kind.
  constexpr const char* kNames[] = {"Identity", "Relu", "Relu6", "LeakyRelu",
                                    "Sigmoid",  "Tanh", "Swish", "Elu"};
  const std::string& name = attrs.GetString("activation");
  for (size_t kind = 0; kind < std::size(kNames); ++kind) {
    if (name != kNames[kind]) continue;
    return {static_cast<simd::FusedActivation::Kind>(kind), attrs.GetFloat("alpha")};
  }
  Fail(Code::kInvalidArgument, "there is no fused activation named '", name, "'");
}

void CheckBias(const Shape& bias, const Shape& product) {
  TFC_REQUIRE(bias.IsCompatibleWith({product.dim(-1)}), "the bias has shape ", bias,
              ", but must have one value for each channel of a result of shape ", product);
}

Tensor AddBroadcast(const Tensor& product, const Tensor& residual,
                    simd::FusedActivation activation) {
  Tensor result(DType::kFloat32, Broadcast(product.shape(), residual.shape()));
  const Tensor left = BroadcastTo(product, result.shape());
  const Tensor right = BroadcastTo(residual, result.shape());
  const int64_t size = result.size();
  simd::ActiveGemmKernels<float>().finish(
      left.data<float>(), size, 1, size,
      {result.data<float>(), size, nullptr, right.data<float>(), activation});
  return result;
}

}  // namespace

OpBuilder& DeclareFusedEpilogue(OpBuilder& op) {
  return op.In("x: float")
      .In("weights: float")
      .In("args: num_args * float")
      .Out("output: float")
      .Attr("num_args: int >= 0")
      .Attr("has_bias: bool = false")
      .Attr("has_residual: bool = false")
      .Attr(
          "activation: {'Identity', 'Relu', 'Relu6', 'LeakyRelu', 'Sigmoid', 'Tanh', 'Swish', "
          "'Elu'} = 'Identity'")
      .Attr("alpha: float = 0.2");
}

FusedEpilogue::FusedEpilogue(const NodeSpec& node)
    : has_bias_(node.attrs.GetBool("has_bias")),
      has_residual_(node.attrs.GetBool("has_residual")),
      activation_(ParseActivation(node.attrs)) {
  const int64_t given = node.attrs.GetInt("num_args");
  TFC_REQUIRE(given == has_bias_ + has_residual_, "has_bias and has_residual call for ",
              has_bias_ + has_residual_, " args, but there are ", given);
}

void FusedEpilogue::Infer(ShapeContext& context, const Shape& product) const {
  if (has_bias_) CheckBias(context.input(kBiasInput), product);
  context.set_output(0,
                     has_residual_ ? Broadcast(product, context.input(residual_input())) : product);
}

simd::Output<float> FusedEpilogue::BiasAndActivation(const KernelContext& ctx,
                                                     const Shape& product) const {
  simd::Output<float> out = {.stride = product.dim(-1), .activation = activation_};
  if (has_bias_) {
    CheckBias(ctx.input(kBiasInput).shape(), product);
    out.bias = ctx.input(kBiasInput).data<float>();
  }
  return out;
}

void FusedEpilogue::Run(KernelContext& ctx, const Shape& product, bool may_overwrite,
                        FunctionRef<void(const simd::Output<float>&)> compute) const {
  simd::Output<float> out = BiasAndActivation(ctx, product);
  const Tensor* residual = has_residual_ ? &ctx.input(residual_input()) : nullptr;
  const bool broadcasts = residual && residual->shape() != product;
  if (broadcasts) {
    out.activation = {};
  } else if (residual) {
    out.residual = residual->data<float>();
  }
  const bool in_place = may_overwrite && out.residual && out.residual != ctx.input(0).data() &&
                        out.residual != ctx.input(1).data();
  Tensor& result =
      in_place ? ctx.ReuseOrAllocate(0, product, {residual_input()}) : ctx.Allocate(0, product);
  out.data = result.data<float>();
  if (result.size() > 0) compute(out);
  if (broadcasts) ctx.set_output(0, AddBroadcast(result, *residual, activation_));
}

}  // namespace tfcore
