#include "ops/common/scatter.h"
#include "ops/common/variable_inputs.h"

namespace tfcore {
namespace {

// For messages: the first name that the node has.
std::string VariableName(const NodeSpec& node) {
  for (const char* attr : {"debug_name", "var_name"}) {
    const AttrValue* name = node.attrs.Find(attr);
    if (name && !name->as_string().empty()) return name->as_string();
  }
  return node.name;
}

Ref<Variable> NewVariable(const NodeSpec& node) {
  const Shape& shape = node.attrs.GetShape("shape");
  const bool means_unknown = shape.is_scalar() && node.op->name == "Variable";
  return MakeRef<Variable>(VariableName(node), node.attrs.GetType("dtype"),
                           means_unknown ? Shape::Unknown() : shape);
}

void Handle(KernelContext& ctx) {
  Ref<Object> variable = ctx.SharedResource([&] { return Ref<Object>(NewVariable(ctx.node())); });
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(variable)));
}

void Temporary(KernelContext& ctx) {
  Ref<Variable> variable = NewVariable(ctx.node());
  variable->Assign(Tensor::Zeros(variable->dtype(), variable->declared_shape()));
  ctx.set_output(0, Tensor::OfObject(DType::kResource, std::move(variable)));
}

void DestroyTemporary(KernelContext& ctx) {
  Variable& variable = InputVariable(ctx, 0, ctx.output_type(0));
  ctx.set_output(0, variable.Read());
  variable.Clear();
}

// Other kinds of resource go when their last handle does.
void Destroy(KernelContext& ctx) {
  auto* variable = dynamic_cast<Variable*>(ctx.input(0).object());
  if (!variable) return;
  if (!variable->is_initialized() && !ctx.attrs().GetBool("ignore_lookup_error")) {
    Fail(Code::kNotFound, "variable '", variable->name(), "' has no value to destroy");
  }
  variable->Clear();
}

void Read(KernelContext& ctx) {
  ctx.set_output(0, InputVariable(ctx, 0, ctx.output_type(0)).ReadOnDevice());
}

void IsInitialized(KernelContext& ctx) {
  ctx.set_output(0, Tensor::Scalar(ctx.object<Variable>(0).is_initialized()));
}

void GetShape(KernelContext& ctx) {
  const Tensor value = ctx.object<Variable>(0).ReadOnDevice();
  ctx.set_output(0, Tensor::FromInts(ctx.output_type(0), value.shape().dims()));
}

// Reads never copy a variable here, so there is nothing to switch off.
void DisableCopyOnRead(KernelContext& ctx) { ctx.object<Variable>(0); }

void CheckValueShape(const Variable& variable, const Shape& shape, const Tensor& value) {
  TFC_REQUIRE(shape.IsCompatibleWith(value.shape()), "variable '", variable.name(), "' has shape ",
              shape, ", but the value has shape ", value.shape());
}

void Assign(KernelContext& ctx) {
  Tensor value = ctx.TakeInput(1);
  Variable& variable = InputVariable(ctx, 0, value.dtype());
  if (ctx.attrs().GetBool("validate_shape")) {
    CheckValueShape(
        variable,
        variable.is_initialized() ? variable.ReadOnDevice().shape() : variable.declared_shape(),
        value);
  }
  variable.Assign(std::move(value));
  ForwardReference(ctx);
}

template <ScatterMode kMode>
void Accumulate(KernelContext& ctx) {
  const Tensor& delta = ctx.input(1);
  Variable& variable = InputVariable(ctx, 0, delta.dtype());
  variable.Update([&](Tensor& value) {
    CheckValueShape(variable, value.shape(), delta);
    const int64_t only_row[] = {0};
    ScatterRows(kMode, value, only_row, value.size(), delta);
  });
  ForwardReference(ctx);
}

void CountUpTo(KernelContext& ctx) {
  const int64_t limit = ctx.attrs().GetInt("limit");
  InputVariable(ctx, 0, ctx.output_type(0)).Update([&](Tensor& value) {
    const int64_t count = value.ToInt("the counter");
    if (count >= limit) Fail(Code::kOutOfRange, "the counter has reached its limit of ", limit);
    const int64_t next[] = {count + 1};
    ctx.set_output(0, std::exchange(value, Tensor::FromInts(value.dtype(), next, {})));
  });
}

}  // namespace

TFC_KERNELS(state, variable) {
  TFC_KERNEL(VarHandleOp, Handle);
  TFC_KERNEL(ReadVariableOp, Read);
  TFC_KERNEL(AssignVariableOp, Assign);
  TFC_KERNEL(AssignAddVariableOp, Accumulate<ScatterMode::kAdd>).Types("dtype", kNumberTypes);
  TFC_KERNEL(AssignSubVariableOp, Accumulate<ScatterMode::kSub>).Types("dtype", kNumberTypes);
  TFC_KERNEL(VarIsInitializedOp, IsInitialized);
  TFC_KERNEL(VariableShape, GetShape);
  TFC_KERNEL(DestroyResourceOp, Destroy);
  TFC_KERNEL(DisableCopyOnRead, DisableCopyOnRead);
  TFC_KERNEL(ResourceCountUpTo, CountUpTo);

  TFC_KERNEL(Variable, Handle);
  TFC_KERNEL(VariableV2, Handle);
  TFC_KERNEL(TemporaryVariable, Temporary);
  TFC_KERNEL(DestroyTemporaryVariable, DestroyTemporary);
  TFC_KERNEL(IsVariableInitialized, IsInitialized);
  TFC_KERNEL(Assign, Assign);
  TFC_KERNEL(AssignAdd, Accumulate<ScatterMode::kAdd>).Types("T", kNumberTypes);
  TFC_KERNEL(AssignSub, Accumulate<ScatterMode::kSub>).Types("T", kNumberTypes);
  TFC_KERNEL(CountUpTo, CountUpTo);
}

}  // namespace tfcore
