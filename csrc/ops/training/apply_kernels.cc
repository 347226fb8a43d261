// One driver runs each of the optimizers in scalar/updates.h.
#include "base/platform/flush_subnormals.h"
#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/dispatch.h"
#include "ops/common/variable_inputs.h"
#include "ops/training/apply_rules.h"
#include "scalar/updates.h"
#include "simd/updates.h"

namespace tfcore {
namespace {

// An op's inputs by role, each in the order of the schema.
struct Operands {
  std::vector<Tensor*> variables;
  Tensor gradient;
  std::vector<Tensor> scalars;
  bool flag = false;  // the optimizer's own boolean attribute, if it has one
};

// Typed access to the operands, for `count` elements from `first` on.
template <typename T>
struct Step {
  T* variable(int index) const { return operands.variables[index]->data<T>() + first; }
  const T* gradient() const { return operands.gradient.data<T>() + first; }
  T scalar(size_t index) const { return *operands.scalars[index].data<T>(); }
  size_t num_scalars() const { return operands.scalars.size(); }
  bool flag() const { return operands.flag; }

  const Operands& operands;
  int64_t first;
  int64_t count;
};

using RangeUpdate = void (*)(const Operands& operands, int64_t first, int64_t count);

// The float32 loop that is compiled for each instruction set, if the optimizer has one.
template <typename Optimizer>
constexpr simd::Update simd::UpdateKernels::* kWideLoop = nullptr;
template <>
constexpr auto kWideLoop<scalar::Adam<false>> = &simd::UpdateKernels::adam;
template <>
constexpr auto kWideLoop<scalar::Adam<true>> = &simd::UpdateKernels::amsgrad;
template <>
constexpr auto kWideLoop<scalar::RootScaled> = &simd::UpdateKernels::root_scaled;

simd::UpdateRun Flatten(const Step<float>& step) {
  simd::UpdateRun run{.num_scalars = step.num_scalars(),
                      .gradient = step.gradient(),
                      .count = step.count,
                      .flag = step.flag()};
  for (int i = 0; i < std::ssize(step.operands.variables); ++i) run.variables[i] = step.variable(i);
  for (size_t i = 0; i < run.num_scalars; ++i) run.scalars[i] = step.scalar(i);
  return run;
}

template <typename Optimizer, TypeSet kTypes>
void RunRange(const Operands& operands, int64_t first, int64_t count) {
  Dispatch<kTypes>(operands.gradient.dtype(), [&]<typename T>() {
    const Step<T> step{operands, first, count};
    if constexpr (std::is_same_v<T, float> && kWideLoop<Optimizer> != nullptr) {
      (TFCORE_ISA_TABLE(kUpdateKernels).*kWideLoop<Optimizer>)(Flatten(step));
    } else {
      Optimizer::Run(step);
    }
  });
}

// Works on `values` in place, or on copies of them if the operands have a wider dtype.
void RunInParallel(RangeUpdate update, Operands& operands, std::span<Tensor* const> values) {
  constexpr double kCyclesPerOperand = 3;
  const Tensor& gradient = operands.gradient;
  std::vector<Tensor> working;
  working.reserve(values.size());
  for (Tensor* value : values) {
    TFC_REQUIRE(value->shape() == gradient.shape(), "a variable has shape ", value->shape(),
                ", but the gradient has shape ", gradient.shape());
    operands.variables.push_back(&working.emplace_back(Convert(*value, gradient.dtype())));
  }
  ParallelFor(gradient.size(), kCyclesPerOperand * static_cast<double>(values.size()),
              [&](int64_t begin, int64_t end) {
                // The moments of a weight without gradients decay into subnormals, and stay there.
                const platform::FlushSubnormals flush;
                update(operands, begin, end - begin);
              });
  for (size_t i = 0; i < values.size(); ++i) *values[i] = Convert(working[i], values[i]->dtype());
}

void Drive(KernelContext& ctx, RangeUpdate update) {
  const OpDef& op = *ctx.node().op;
  const DType dtype = ctx.attrs().GetType("T");
  const DType wide = kHalfTypes.Has(dtype) ? DType::kFloat32 : dtype;
  std::vector<Variable*> variables;
  Operands operands;
  // An optimizer's own attribute comes after T and use_locking.
  operands.flag = op.attrs.size() > 2 && ctx.attrs().GetBool(op.attrs.back().name);
  for (int i = 0; i < ctx.num_inputs(); ++i) {
    const ArgDef& input = op.inputs[i];
    switch (RoleOf(input)) {
      case ApplyInput::kVariable:
        variables.push_back(&InputVariable(ctx, i, dtype));
        break;
      case ApplyInput::kGradient:
        operands.gradient = Convert(ctx.input(i), wide);
        break;
      case ApplyInput::kScalar:
        WithRank(ctx.input(i).shape(), 0, input.name.c_str());
        operands.scalars.push_back(Convert(ctx.input(i), wide));
        break;
    }
  }
  Variable::Update(
      variables, [&](std::span<Tensor* const> values) { RunInParallel(update, operands, values); });
  ForwardReference(ctx);
}

template <typename Optimizer>
void OnReals(KernelContext& ctx) {
  Drive(ctx, RunRange<Optimizer, kFloatTypes>);
}

template <typename Optimizer>
void OnAll(KernelContext& ctx) {
  Drive(ctx, RunRange<Optimizer, kFloatTypes | kComplexTypes>);
}

}  // namespace

TFC_KERNELS(training, apply) {
  using namespace scalar;
  constexpr TypeSet kReals = kHalfTypes | kFloatTypes;
  constexpr TypeSet kAll = kReals | kComplexTypes;

  TFC_KERNEL(ResourceApplyGradientDescent, OnAll<GradientDescent>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyMomentum, OnAll<Momentum<false>>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyKerasMomentum, OnAll<Momentum<true>>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyAdam, OnAll<Adam<false>>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyAdamWithAmsgrad, OnReals<Adam<true>>).Types("T", kReals);
  TFC_KERNEL(ResourceApplyAdaMax, OnReals<AdaMax>).Types("T", kReals);
  TFC_KERNEL(ResourceApplyAdagrad, OnAll<Adagrad>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyAdagradV2, OnAll<Adagrad>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyAdadelta, OnAll<Adadelta>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyRMSProp, OnAll<RmsProp<false>>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyCenteredRMSProp, OnAll<RmsProp<true>>).Types("T", kAll);
  TFC_KERNEL(ResourceApplyFtrl, OnReals<Ftrl>).Types("T", kReals);
  TFC_KERNEL(ResourceApplyFtrlV2, OnReals<Ftrl>).Types("T", kReals);
  TFC_KERNEL(_ResourceApplyLion, OnReals<Lion>).Types("T", kReals);
  TFC_KERNEL(_ResourceApplyRootScaled, OnReals<RootScaled>).Types("T", kReals);

  TFC_KERNEL(ApplyGradientDescent, OnAll<GradientDescent>).Types("T", kAll);
  TFC_KERNEL(ApplyMomentum, OnAll<Momentum<false>>).Types("T", kAll);
  TFC_KERNEL(ApplyAdam, OnAll<Adam<false>>).Types("T", kAll);
  TFC_KERNEL(ApplyAdaMax, OnReals<AdaMax>).Types("T", kReals);
  TFC_KERNEL(ApplyAdagrad, OnAll<Adagrad>).Types("T", kAll);
  TFC_KERNEL(ApplyAdagradV2, OnAll<Adagrad>).Types("T", kAll);
  TFC_KERNEL(ApplyAdadelta, OnAll<Adadelta>).Types("T", kAll);
  TFC_KERNEL(ApplyRMSProp, OnAll<RmsProp<false>>).Types("T", kAll);
  TFC_KERNEL(ApplyCenteredRMSProp, OnAll<RmsProp<true>>).Types("T", kAll);
  TFC_KERNEL(ApplyFtrl, OnReals<Ftrl>).Types("T", kReals);
  TFC_KERNEL(ApplyFtrlV2, OnReals<Ftrl>).Types("T", kReals);
}

}  // namespace tfcore
