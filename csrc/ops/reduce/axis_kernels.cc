#include "core/kernel.h"
#include "ops/common/reduce_axes.h"
#include "ops/reduce/axis_rules.h"

namespace tfcore {
namespace {

class Reduce : public Kernel {
 public:
  Reduce(const KernelSetup& setup, Reduction reduction)
      : reduction_(reduction), keep_dims_(setup.attrs().GetBool("keep_dims")) {}

  void Compute(KernelContext& ctx) override {
    const Tensor& input = ctx.input(0);
    const std::vector<int64_t> axes = ctx.input(1).ToInts();
    const Shape kept = ShapeAfterReducing(input.shape(), axes, true);
    const Shape shape = keep_dims_ ? kept : ShapeAfterReducing(input.shape(), axes, false);
    ctx.set_output(0, ReduceAxes(reduction_, input, kept, shape));
  }

 private:
  Reduction reduction_;
  bool keep_dims_;
};

template <Reduction kReduction>
Kernel* MakeReduce(KernelSetup& setup) {
  return new Reduce(setup, kReduction);
}

void L2Loss(KernelContext& ctx) {
  const Shape kept = Shape::OfRank(ctx.input(0).rank(), 1);
  ctx.set_output(0, ReduceAxes(Reduction::kHalfSumOfSquares, ctx.input(0), kept, {}));
}

}  // namespace

TFC_KERNELS(reduce, axis) {
  TFC_KERNEL(Sum, MakeReduce<Reduction::kSum>).Types("T", kNumberTypes);
  TFC_KERNEL(Mean, MakeReduce<Reduction::kMean>).Types("T", kNumberTypes);
  TFC_KERNEL(Prod, MakeReduce<Reduction::kProd>).Types("T", kNumberTypes);
  TFC_KERNEL(EuclideanNorm, MakeReduce<Reduction::kNorm>).Types("T", kNumberTypes);
  TFC_KERNEL(Max, MakeReduce<Reduction::kMax>).Types("T", kRealTypes);
  TFC_KERNEL(Min, MakeReduce<Reduction::kMin>).Types("T", kRealTypes);
  TFC_KERNEL(Any, MakeReduce<Reduction::kMax>);
  TFC_KERNEL(All, MakeReduce<Reduction::kMin>);
  TFC_KERNEL(L2Loss, L2Loss).Types("T", kFloatTypes | kHalfTypes);
}

}  // namespace tfcore
