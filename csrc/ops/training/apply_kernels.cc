// An optimizer is a struct whose Run updates a range of elements. One driver does the rest.
#include <cmath>

#include "base/thread_pool.h"
#include "core/convert.h"
#include "core/dispatch.h"
#include "ops/common/variable_inputs.h"
#include "ops/training/apply_rules.h"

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

  const Operands& operands;
  int64_t first;
  int64_t count;
};

struct GradientDescent {
  template <typename T>
  static void Run(Step<T> s) {
    T* var = s.variable(0);
    const T* grad = s.gradient();
    const T lr = s.scalar(0);
    for (int64_t i = 0; i < s.count; ++i) var[i] -= lr * grad[i];
  }
};

// Keras keeps the learning rate inside the accumulator, and the V1 optimizer outside it.
template <bool kIsKeras>
struct Momentum {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), momentum = s.scalar(1);
    const T inner = kIsKeras ? -lr : T(1), outer = kIsKeras ? T(1) : -lr;
    const bool nesterov = s.operands.flag;
    for (int64_t i = 0; i < s.count; ++i) {
      const T push = grad[i] * inner;
      accum[i] = accum[i] * momentum + push;
      var[i] += (nesterov ? accum[i] * momentum + push : accum[i]) * outer;
    }
  }
};

template <bool kIsAmsgrad>
struct Adam {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1), *v = s.variable(2);
    T* v_max = s.variable(kIsAmsgrad ? 3 : 2);
    const T* grad = s.gradient();
    const T lr = s.scalar(2) * std::sqrt(T(1) - s.scalar(1)) / (T(1) - s.scalar(0));
    const T beta1 = s.scalar(3), beta2 = s.scalar(4), epsilon = s.scalar(5);
    const bool nesterov = s.operands.flag;
    for (int64_t i = 0; i < s.count; ++i) {
      const T g = grad[i];
      m[i] += (g - m[i]) * (T(1) - beta1);
      v[i] += (g * g - v[i]) * (T(1) - beta2);
      if constexpr (kIsAmsgrad) v_max[i] = std::max(v_max[i], v[i]);
      const T direction = nesterov ? g * (T(1) - beta1) + beta1 * m[i] : m[i];
      var[i] -= direction * lr / (std::sqrt(v_max[i]) + epsilon);
    }
  }
};

struct AdaMax {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1), *v = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(1) / (1 - s.scalar(0));
    const T beta1 = s.scalar(2), beta2 = s.scalar(3), epsilon = s.scalar(4);
    for (int64_t i = 0; i < s.count; ++i) {
      m[i] += (grad[i] - m[i]) * (1 - beta1);
      v[i] = std::max(beta2 * v[i], std::abs(grad[i]));
      var[i] -= lr * (m[i] / (v[i] + epsilon));
    }
  }
};

struct Adagrad {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), epsilon = s.num_scalars() > 1 ? s.scalar(1) : T(0);
    const bool update_slots = s.operands.flag;
    for (int64_t i = 0; i < s.count; ++i) {
      if (update_slots) accum[i] += grad[i] * grad[i];
      var[i] -= grad[i] * lr / (std::sqrt(accum[i]) + epsilon);
    }
  }
};

struct Adadelta {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1), *accum_update = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), rho = s.scalar(1), epsilon = s.scalar(2);
    for (int64_t i = 0; i < s.count; ++i) {
      accum[i] = accum[i] * rho + grad[i] * grad[i] * (T(1) - rho);
      const T update =
          std::sqrt(accum_update[i] + epsilon) / std::sqrt(accum[i] + epsilon) * grad[i];
      var[i] -= update * lr;
      accum_update[i] = accum_update[i] * rho + update * update * (T(1) - rho);
    }
  }
};

template <bool kIsCentered>
struct RmsProp {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *mean = s.variable(1);
    T *mean_square = s.variable(1 + kIsCentered), *velocity = s.variable(2 + kIsCentered);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), rho = s.scalar(1), momentum = s.scalar(2), epsilon = s.scalar(3);
    for (int64_t i = 0; i < s.count; ++i) {
      const T g = grad[i];
      T variance = mean_square[i] += (g * g - mean_square[i]) * (T(1) - rho);
      if constexpr (kIsCentered) {
        mean[i] += (g - mean[i]) * (T(1) - rho);
        variance -= mean[i] * mean[i];
      }
      velocity[i] = velocity[i] * momentum + g * lr / std::sqrt(variance + epsilon);
      var[i] -= velocity[i];
    }
  }
};

struct Ftrl {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1), *linear = s.variable(2);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), l1 = s.scalar(1), l2 = s.scalar(2);
    const T shrinkage = s.num_scalars() > 4 ? s.scalar(3) : 0;
    const T power = s.scalar(s.num_scalars() - 1);
    const bool linear_has_lr = s.operands.flag;
    const T scale = linear_has_lr ? lr : 1, divisor = linear_has_lr ? 1 : lr;
    const auto root = [&](T x) { return power == T(-0.5) ? std::sqrt(x) : std::pow(x, -power); };
    for (int64_t i = 0; i < s.count; ++i) {
      const T old_root = root(accum[i]);
      const T new_root = root(accum[i] += grad[i] * grad[i]);
      linear[i] +=
          (grad[i] + 2 * shrinkage * var[i]) * scale - (new_root - old_root) / divisor * var[i];
      const T pull = std::copysign(l1 * scale, linear[i]) - linear[i];
      var[i] = std::abs(linear[i]) > l1 * scale ? pull / (new_root / divisor + 2 * l2 * scale) : 0;
    }
  }
};

struct Lion {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *m = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), beta1 = s.scalar(1), beta2 = s.scalar(2);
    for (int64_t i = 0; i < s.count; ++i) {
      const T blend = m[i] * beta1 + grad[i] * (1 - beta1);
      var[i] -= std::abs(blend) > 0 ? std::copysign(T(1), blend) * lr : blend;
      m[i] = m[i] * beta2 + grad[i] * (1 - beta2);
    }
  }
};

// Adagrad, and RMSprop without momentum, with epsilon under the root.
struct RootScaled {
  template <typename T>
  static void Run(Step<T> s) {
    T *var = s.variable(0), *accum = s.variable(1);
    const T* grad = s.gradient();
    const T lr = s.scalar(0), decay = s.scalar(1), weight = s.scalar(2), epsilon = s.scalar(3);
    for (int64_t i = 0; i < s.count; ++i) {
      accum[i] = accum[i] * decay + grad[i] * grad[i] * weight;
      var[i] -= grad[i] * lr / std::sqrt(accum[i] + epsilon);
    }
  }
};

using RangeUpdate = void (*)(const Operands& operands, int64_t first, int64_t count);

template <typename Optimizer, TypeSet kTypes>
void RunRange(const Operands& operands, int64_t first, int64_t count) {
  Dispatch<kTypes>(operands.gradient.dtype(),
                   [&]<typename T>() { Optimizer::Run(Step<T>{operands, first, count}); });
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
              [&](int64_t begin, int64_t end) { update(operands, begin, end - begin); });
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
