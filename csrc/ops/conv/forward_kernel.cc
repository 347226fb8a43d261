#include "ops/conv/forward_kernel.h"

namespace tfcore {

ForwardKernel::ForwardKernel(KernelSetup& setup) : rule_(setup.node()) {
  const Tensor* filter = setup.constant(1);
  if (!filter || filter->size() == 0 || filter->rank() != rule_.spatial_rank() + 2) return;
  constant_.emplace(*filter, filter->dim(-1) * (rule_.is_depthwise() ? filter->dim(-2) : 1), true);
  constant_shape_ = filter->shape();
  setup.ReleaseConstant(1);
}

void FusedConv::Compute(KernelContext& ctx) {
  const Shape shape = OutputShape(ctx);
  const Shape& filter = FilterShape(ctx);
  // One tap, and no chance of being depthwise: see simd/conv.h.
  const bool may_overwrite = !rule().is_depthwise() && filter[0] * filter[1] == 1 && filter[2] > 1;
  epilogue_.Run(ctx, shape, may_overwrite, [&](const simd::Output<float>& out) {
    if (!HasEmptyOperand(ctx)) return Convolve(ctx, shape, out);
    simd::Gemm<float>(shape.num_elements(0, 3), shape[3], 0, {}, {}, out);
  });
}

}  // namespace tfcore
