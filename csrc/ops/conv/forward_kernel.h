// The kernels of forward convolutions that others are built from.
#pragma once

#include "ops/common/fused_epilogue.h"
#include "ops/conv/convolver.h"

namespace tfcore {

// The base of the forward kernels: it prepares a constant filter once.
class ForwardKernel : public Kernel {
 public:
  const ConvRule& rule() const { return rule_; }
  // Null unless the filter is a constant with elements.
  const Convolver* constant() const { return constant_ ? &*constant_ : nullptr; }
  const Shape& constant_shape() const { return constant_shape_; }

 protected:
  explicit ForwardKernel(KernelSetup& setup);

  const Shape& FilterShape(const KernelContext& ctx) const {
    return constant_ ? constant_shape_ : ctx.input(1).shape();
  }

  Shape OutputShape(const KernelContext& ctx) const {
    return rule_.OutputShape(ctx.input(0).shape(), FilterShape(ctx));
  }

  // An output can have elements although these have none, thanks to padding.
  bool HasEmptyOperand(const KernelContext& ctx) const {
    return ctx.input(0).size() == 0 || FilterShape(ctx).num_elements() == 0;
  }

  // `target` is a Tensor or a simd::Output, channels-last.
  template <typename Target>
  void Convolve(const KernelContext& ctx, const Shape& output, Target& target) const {
    const simd::ConvGeometry geometry =
        MakeGeometry(rule_, ctx.input(0).shape(), FilterShape(ctx), output);
    const Tensor input = ToChannelsLast(rule_, ctx.input(0));
    if (constant_) return constant_->Apply(geometry, input, target);
    Convolver(ctx.input(1), geometry.out_channels, false).Apply(geometry, input, target);
  }

 private:
  const ConvRule rule_;
  std::optional<Convolver> constant_;
  Shape constant_shape_;
};

class FusedConv final : public ForwardKernel {
 public:
  explicit FusedConv(KernelSetup& setup) : ForwardKernel(setup), epilogue_(setup.node()) {}

  const FusedEpilogue& epilogue() const { return epilogue_; }
  void Compute(KernelContext& ctx) override;

 private:
  const FusedEpilogue epilogue_;
};

}  // namespace tfcore
