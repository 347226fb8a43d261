// Changing variables in place: additions, and the optimizers' steps. Making, reading and assigning
// variables needs no kernel.
#include "scalar/updates.h"

#include "base/registry.h"
#include "kernels/map.h"

namespace tfcore::gpu {
namespace {

template <bool kSubtracts>
void AddToVariable(Context& ctx) {
  const Tensor delta = ctx.Input(1), variable = ctx.Variables(1, delta.type)[0];
  TFC_REQUIRE(delta.dims == variable.dims, "cannot update a variable of shape ", variable.dims,
              " with a value of shape ", delta.dims);
  AddOrSubtract(ctx, kSubtracts, variable, delta, variable);
}

struct Operands {
  float* variables[4];
  const float* gradient;
  const float* scalars[6];  // on the device too, so that nothing waits for a learning rate
  size_t num_scalars;
  bool flag;
};

// What scalar/updates.h asks for, on one element.
template <typename T>
struct OneElement {
  TFC_HOST_DEVICE T* variable(int index) const { return operands.variables[index] + element; }
  TFC_HOST_DEVICE const T* gradient() const { return operands.gradient + element; }
  TFC_HOST_DEVICE T scalar(size_t index) const { return *operands.scalars[index]; }
  TFC_HOST_DEVICE size_t num_scalars() const { return operands.num_scalars; }
  TFC_HOST_DEVICE bool flag() const { return operands.flag; }

  static constexpr int64_t count = 1;
  const Operands& operands;
  int64_t element;
};

// Sorts the op's inputs by role, and returns the number of elements.
int64_t Collect(Context& ctx, int gradient_input, Operands& operands) {
  int count = 0;
  while (ctx.input_type(count) == TF_RESOURCE) ++count;
  const Tensor gradient = ctx.Input(gradient_input);
  operands.gradient = gradient.data<float>();
  for (int i = count; i < ctx.num_inputs(); ++i) {
    if (i == gradient_input) continue;
    operands.scalars[operands.num_scalars++] =
        ctx.Input(i).WithRank(0, "each setting of an optimizer").data<float>();
  }
  float** next = operands.variables;
  for (const Tensor& variable : ctx.Variables(count, TF_FLOAT)) {
    TFC_REQUIRE(variable.dims == gradient.dims, "a variable has shape ", variable.dims,
                ", but the gradient has shape ", gradient.dims);
    *next++ = variable.data<float>();
  }
  return gradient.size();
}

template <typename Optimizer>
void RunOptimizer(Context& ctx, int gradient_input, bool flag) {
  Operands operands{};
  operands.flag = flag;
  const int64_t size = Collect(ctx, gradient_input, operands);
  ForEach(ctx, size, [=] TFC_DEVICE(int64_t i) { Optimizer::Run(OneElement<float>{operands, i}); });
}

bool FlagOf(Attrs attrs) {
  for (const char* name : {"use_nesterov", "update_slots", "multiply_linear_by_lr"}) {
    if (attrs.Has(name)) return attrs.Bool(name);
  }
  return false;
}

template <typename Optimizer, int kGradientInput>
struct Apply {
  explicit Apply(Attrs attrs) : flag(FlagOf(attrs)) {}
  void operator()(Context& ctx) const { RunOptimizer<Optimizer>(ctx, kGradientInput, flag); }

  bool flag;
};

}  // namespace

// tfcore keeps a variable's handle in host memory without being asked to.
void RegisterUpdateKernels() {
  using namespace scalar;
  Register<AddToVariable<false>>("AssignAddVariableOp", {{"dtype", kNumbers}});
  Register<AddToVariable<true>>("AssignSubVariableOp", {{"dtype", kNumbers}});
  const Constraints floats = {{"T", kFloat}};
  Register<Apply<GradientDescent, 2>>("ResourceApplyGradientDescent", floats);
  Register<Apply<Momentum<false>, 3>>("ResourceApplyMomentum", floats);
  Register<Apply<Momentum<true>, 3>>("ResourceApplyKerasMomentum", floats);
  Register<Apply<Adam<false>, 9>>("ResourceApplyAdam", floats);
  Register<Apply<Adam<true>, 10>>("ResourceApplyAdamWithAmsgrad", floats);
  Register<Apply<AdaMax, 8>>("ResourceApplyAdaMax", floats);
  Register<Apply<Adagrad, 3>>("ResourceApplyAdagrad", floats);
  Register<Apply<Adagrad, 4>>("ResourceApplyAdagradV2", floats);
  Register<Apply<Adadelta, 6>>("ResourceApplyAdadelta", floats);
  Register<Apply<RmsProp<false>, 7>>("ResourceApplyRMSProp", floats);
  Register<Apply<RmsProp<true>, 8>>("ResourceApplyCenteredRMSProp", floats);
  Register<Apply<Ftrl, 3>>("ResourceApplyFtrl", floats);
  Register<Apply<Ftrl, 3>>("ResourceApplyFtrlV2", floats);
  Register<Apply<Lion, 5>>("_ResourceApplyLion", floats);
  Register<Apply<RootScaled, 6>>("_ResourceApplyRootScaled", floats);
}

}  // namespace tfcore::gpu
