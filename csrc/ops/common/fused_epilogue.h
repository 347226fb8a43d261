// What the internal ops _MatMulFused, _Conv2DFused and _DepthwiseConv2DFused share. Their inputs
// are x, weights, then a bias if `has_bias`, then a residual if `has_residual`, and their result is
// activation(product + bias + residual). The residual may broadcast against the product.
#pragma once

#include "core/kernel.h"
#include "core/op_registry.h"
#include "simd/gemm.h"

namespace tfcore {

// Adds the inputs, the output and the attributes that all three have.
OpBuilder& DeclareFusedEpilogue(OpBuilder& op);

class FusedEpilogue {
 public:
  explicit FusedEpilogue(const NodeSpec& node);

  // Checks the bias and the residual, and sets the output's shape.
  void Infer(ShapeContext& context, const Shape& product) const;

  bool has_residual() const { return has_residual_; }
  // Checks the bias. The result has no data yet.
  simd::Output<float> BiasAndActivation(const KernelContext& ctx, const Shape& product) const;

  // Sets output 0, calling `compute` for the product unless that is empty. With `may_overwrite`,
  // the Output's residual may be its data.
  void Run(KernelContext& ctx, const Shape& product, bool may_overwrite,
           FunctionRef<void(const simd::Output<float>&)> compute) const;

 private:
  static constexpr int kBiasInput = 2;
  int residual_input() const { return kBiasInput + has_bias_; }

  bool has_bias_;
  bool has_residual_;
  simd::FusedActivation activation_;
};

}  // namespace tfcore
