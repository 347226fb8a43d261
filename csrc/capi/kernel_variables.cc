// Variables, as a plugin's kernel reads, locks and writes them.
#include <algorithm>

#include "capi/kernel_context.h"
#include "core/codec.h"
#include "core/device.h"
#include "proto/wire.h"
#include "tensorflow/c/experimental/next_pluggable_device/c_api.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_VariableInputLockHolder {
  TF_OpKernelContext* ctx;  // null once the kernel has finished
  std::vector<Variable*> variables;
};

struct TF_VariableInfo {
  TF_VariableInputLockHolder lock;
  Variable* variable;
};

namespace {

using CopyFunction = void (*)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*);
using VariableUse = TF_OpKernelContext::VariableUse;

Variable& VariableIn(TF_OpKernelContext* ctx, int index) {
  const Tensor& handle = InputOf(ctx, index);
  TFC_REQUIRE(handle.dtype() == DType::kResource, "input ", index, " is ", handle,
              ", not a variable");
  return handle.object<Variable>();
}

VariableUse& UseOf(TF_OpKernelContext* ctx, Variable& variable) {
  for (VariableUse& use : Deref(ctx).variables) {
    if (use.variable.get() == &variable) return use;
  }
  return ctx->variables.emplace_back(VariableUse{Ref<Variable>::Share(&variable)});
}

// Takes the variable's lock, unless the kernel has it already.
void WithLock(TF_OpKernelContext* ctx, Variable& variable, FunctionRef<void()> body) {
  if (UseOf(ctx, variable).is_locked) return body();
  Lock lock(variable.mutex());
  body();
}

void RequireValue(const Variable& variable) {
  if (variable.locked_value().valid()) return;
  Fail(Code::kFailedPrecondition, "variable '", variable.name(), "' is uninitialized");
}

// The variable's own memory, shared with no reader, or else a copy that Publish writes back.
Tensor WritableValue(TF_OpKernelContext* ctx, Variable& variable, CopyFunction copy) {
  if (const Tensor& given = UseOf(ctx, variable).value; given.valid()) return given;
  Tensor result;
  WithLock(ctx, variable, [&] {
    RequireValue(variable);
    const Tensor& value = variable.locked_value();
    const bool is_plain = kPlainTypes.Has(value.dtype());
    if (is_plain && value.device() != DeviceOf(ctx)) {
      result = CopyTo(DeviceOf(ctx), value);
      return;
    }
    if (value.IsExclusive() && IsAlignedForPlugin(value)) {
      result = value;
    } else if (copy && is_plain && IsAlignedForPlugin(value)) {
      result = AllocateOn(value.device(), value.dtype(), value.shape());
      copy(ctx, new TF_Tensor{value}, new TF_Tensor{result});
      ThrowIfFailed(ctx->status);
    } else {
      result = value.Clone();
    }
    variable.SetLockedValue(result);
  });
  return UseOf(ctx, variable).value = result;
}

// Changes the version once more, since it must follow the last write.
void Publish(TF_OpKernelContext* ctx, Variable& variable) {
  const Tensor written = std::exchange(UseOf(ctx, variable).value, Tensor());
  if (!written.valid()) return;
  WithLock(ctx, variable, [&] {
    const bool was_copy = written.device() != variable.device();
    variable.SetLockedValue(was_copy ? CopyTo(variable.device(), written)
                                     : variable.locked_value());
  });
}

void Unlock(TF_OpKernelContext* ctx, Variable& variable) {
  TF_Status status;
  Guard(&status, [&] { Publish(ctx, variable); });
  TF_OpKernelContext_Failure(ctx, &status);
  if (std::exchange(UseOf(ctx, variable).is_locked, false)) variable.mutex().unlock();
}

void Release(TF_VariableInputLockHolder& holder) {
  if (!holder.ctx) return;
  for (Variable* variable : holder.variables) Unlock(holder.ctx, *variable);
  std::erase(holder.ctx->lock_holders, &holder);
}

// Locking in address order, as Variable::Update does, rules out a deadlock.
void LockInOrder(std::vector<std::pair<Variable*, TF_VariableInputLockHolder*>> wanted) {
  std::sort(wanted.begin(), wanted.end());
  for (const auto& [variable, holder] : wanted) {
    VariableUse& use = UseOf(holder->ctx, *variable);
    if (use.is_locked) continue;
    holder->variables.push_back(variable);
    variable->mutex().lock();
    use.is_locked = true;
  }
}

void Assign(TF_OpKernelContext* ctx, Variable& variable, Tensor value, bool validate_shape) {
  TFC_REQUIRE(value.dtype() == variable.dtype(), "cannot assign ", value, " to variable '",
              variable.name(), "', whose dtype is ", variable.dtype());
  value = CopyTo(variable.device(), value);
  if (!value.buffer()->is_writable()) value = value.Clone();
  WithLock(ctx, variable, [&] {
    const Tensor& old = variable.locked_value();
    TFC_REQUIRE(!validate_shape || !old.valid() || old.shape() == value.shape(), "variable '",
                variable.name(), "' has shape ", old.shape(), ", but the value has shape ",
                value.shape());
    UseOf(ctx, variable).value.Reset();
    variable.SetLockedValue(std::move(value));
  });
}

void ForwardReference(TF_OpKernelContext* ctx, int input, int output) {
  TFC_REQUIRE(InputArgOf(ctx, input).is_ref && OutputArgOf(ctx, output).is_ref, "input ", input,
              " and output ", output, " must both be references");
  TFC_REQUIRE(ctx->context.node().input_types[input] == ctx->context.output_type(output), "input ",
              input, " and output ", output, " must have one dtype");
  ctx->context.set_output(output, InputOf(ctx, input));
}

// Kernels that are modelled on TensorFlow's leave it to these functions to fail the op.
void GuardKernel(TF_OpKernelContext* ctx, TF_Status* status, FunctionRef<void()> body) {
  TF_Status own;
  Guard(status ? status : &own, body);
  TF_OpKernelContext_Failure(ctx, status ? status : &own);
}

TF_VariableInfo& Live(TF_VariableInfo* info) {
  TFC_REQUIRE(Deref(info).lock.ctx, "the kernel that made this TF_VariableInfo has finished");
  return *info;
}

}  // namespace

Tensor capi::ReadVariable(TF_OpKernelContext* ctx, Variable& variable) {
  Tensor value = UseOf(ctx, variable).value;
  if (value.valid()) return value;
  WithLock(ctx, variable, [&] {
    RequireValue(variable);
    value = variable.locked_value();
  });
  return CopyTo(DeviceOf(ctx), value);
}

void capi::FinishVariables(TF_OpKernelContext& ctx) {
  for (TF_VariableInputLockHolder* holder : ctx.lock_holders) holder->ctx = nullptr;
  // Locks go first: publishing the others takes theirs, which must not happen out of order.
  for (VariableUse& use : ctx.variables) {
    if (use.is_locked) Unlock(&ctx, *use.variable);
  }
  for (VariableUse& use : ctx.variables) Unlock(&ctx, *use.variable);
}

// Variables copy on write, so an assignment shares the value and has nothing to copy.
void TF_AssignVariable(TF_OpKernelContext* ctx, int input_index, int value_index,
                       bool validate_shape, CopyFunction, TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    Assign(ctx, VariableIn(ctx, input_index), InputValueOf(ctx, value_index), validate_shape);
  });
}

void TF_AssignRefVariable(TF_OpKernelContext* ctx, int input_index, int output_index,
                          int value_index, bool, bool validate_shape, CopyFunction,
                          TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    ForwardReference(ctx, input_index, output_index);
    Assign(ctx, VariableIn(ctx, input_index), InputValueOf(ctx, value_index), validate_shape);
  });
}

void TF_AssignUpdateVariable(TF_OpKernelContext* ctx, int input_index, int value_index, int op, int,
                             CopyFunction copy,
                             void (*update)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*, int),
                             TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    TFC_REQUIRE(update, "the update function is null");
    Variable& variable = VariableIn(ctx, input_index);
    const Tensor operand = InputValueOf(ctx, value_index);
    TF_VariableInputLockHolder holder{ctx};
    LockInOrder({{&variable, &holder}});  // After a failure, FinishVariables unlocks it.
    const Tensor value = WritableValue(ctx, variable, copy);
    TFC_REQUIRE(value.dtype() == operand.dtype() && value.shape() == operand.shape(),
                "cannot update variable '", variable.name(), "', which is ", value, ", with ",
                operand);
    update(ctx, new TF_Tensor{value}, new TF_Tensor{operand}, op);
    Release(holder);
  });
}

void TF_TemporaryVariable(TF_OpKernelContext* ctx, TF_DataType type, const int64_t* dims,
                          int num_dims, TF_StringView* name,
                          void (*allocate)(TF_OpKernelContext*, TF_Tensor*, TF_DataType,
                                           const int64_t*, int, TF_Status*),
                          TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    const DType dtype = FromC(type);
    const Shape shape = ShapeFromC(dims, num_dims);
    TFC_REQUIRE(OutputArgOf(ctx, 0).is_ref && ctx->context.output_type(0) == dtype,
                "output 0 must be a reference to ", dtype);
    TF_Tensor made{AllocateOn(DeviceOf(ctx), dtype, shape)};
    TF_Status allocation;
    if (allocate) allocate(ctx, &made, type, dims, num_dims, &allocation);
    ThrowIfFailed(allocation);
    const std::string label(name ? BytesOf(name->data, name->len) : "");
    auto variable = MakeRef<Variable>(label, dtype, shape);
    variable->Settle(DeviceOf(ctx));
    variable->Assign(std::move(made.tensor));
    ctx->context.set_output(0, Tensor::OfObject(DType::kResource, std::move(variable)));
  });
}

// The reference leads to the variable, so there is no need for its name.
void TF_DestroyTemporaryVariable(TF_OpKernelContext* ctx, int index, TF_StringView*,
                                 TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    TFC_REQUIRE(InputArgOf(ctx, index).is_ref, "input ", index, " is not a reference");
    const TF_Tensor value{InputValueOf(ctx, index)};
    TF_Status setting;
    TF_SetOutput(ctx, 0, &value, &setting);
    ThrowIfFailed(setting);
    Variable& variable = VariableIn(ctx, index);
    WithLock(ctx, variable, [&] { variable.SetLockedValue({}); });
  });
}

// Readers share a variable's memory, so a write in place needs the lock even if `do_lock` is false.
void TF_MaybeLockVariableInputMutexesInOrder(TF_OpKernelContext* ctx, bool, bool, const int* inputs,
                                             size_t count, CopyFunction,
                                             TF_VariableInputLockHolder** holder,
                                             TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    Deref(holder) = nullptr;
    std::vector<std::pair<Variable*, TF_VariableInputLockHolder*>> wanted;
    for (const int index : SpanOf(inputs, static_cast<int64_t>(count))) {
      if (InputOf(ctx, index).dtype() != DType::kResource) continue;
      wanted.emplace_back(&VariableIn(ctx, index), nullptr);
    }
    Deref(ctx).lock_holders.push_back(*holder = new TF_VariableInputLockHolder{ctx});
    for (auto& entry : wanted) entry.second = *holder;
    LockInOrder(std::move(wanted));
  });
}

void TF_ReleaseVariableInputLockHolder(TF_VariableInputLockHolder* holder) {
  if (holder) Release(*holder);
  delete holder;
}

void TF_GetInputTensorFromVariable(TF_OpKernelContext* ctx, int index, bool, bool, bool,
                                   CopyFunction copy, TF_Tensor** tensor, TF_Status* status) {
  GuardKernel(ctx, status, [&] {
    TF_Tensor*& result = Deref(tensor);
    result = new TF_Tensor{WritableValue(ctx, VariableIn(ctx, index), copy)};
  });
}

// It does nothing for a resource, so that one kernel can serve both forms of an op.
void TF_OpKernelContext_ForwardRefInputToRefOutput(TF_OpKernelContext* ctx, int32_t input_index,
                                                   int32_t output_index) {
  GuardKernel(ctx, nullptr, [&] {
    const bool is_ref = InputArgOf(ctx, input_index).is_ref;
    if (is_ref || InputOf(ctx, input_index).dtype() != DType::kResource) {
      ForwardReference(ctx, input_index, output_index);
    }
  });
}

void TF_GetSerializedResourceHandleProto(TF_OpKernelContext* ctx, int index, TF_Buffer* handle,
                                         TF_Status* status) {
  enum { kDevice = 1, kContainer, kName, kHashCode, kTypeName, kDTypesAndShapes };
  Guard(status, [&] {
    const Tensor& input = InputOf(ctx, index);
    TFC_REQUIRE(input.dtype() == DType::kResource && input.object(), "input ", index, " is ", input,
                ", not a resource");
    const auto* variable = dynamic_cast<const Variable*>(input.object());
    const Device* device = variable ? variable->device() : nullptr;
    proto::Writer writer;
    writer.Bytes(kDevice, device ? device->name() : kHostDeviceName).Bytes(kContainer, "localhost");
    if (variable) writer.BytesIfSet(kName, variable->name());
    writer.Bytes(kTypeName, input.object()->type_name());
    if (variable) {
      proto::Writer content;
      content.Int(1, ToC(variable->dtype())).Bytes(2, EncodeShape(variable->declared_shape()));
      writer.Bytes(kDTypesAndShapes, content.bytes());
    }
    FillBuffer(handle, writer.bytes());
  });
}

TF_VariableInfo* TF_CreateVariableInfoFromContext(TF_OpKernelContext* ctx, int index,
                                                  TF_Status* status) {
  return GuardOrNull(status, [&] {
    auto* info = new TF_VariableInfo{{ctx}, &VariableIn(ctx, index)};
    ctx->lock_holders.push_back(&info->lock);
    return info;
  });
}

void TF_LockVariableInfos(TF_VariableInfo** infos, int count, TF_Status* status) {
  Guard(status, [&] {
    std::vector<std::pair<Variable*, TF_VariableInputLockHolder*>> wanted;
    for (TF_VariableInfo* info : SpanOf(infos, count)) {
      wanted.emplace_back(Live(info).variable, &Live(info).lock);
    }
    LockInOrder(std::move(wanted));
  });
}

void TF_AllocateTempForVariableInfo(TF_OpKernelContext* ctx, TF_VariableInfo* info,
                                    TF_Status* status) {
  Guard(status, [&] {
    const Tensor old = ReadVariable(ctx, *Live(info).variable);
    Assign(ctx, *info->variable, AllocateOn(old.device(), old.dtype(), old.shape()), false);
  });
}

TF_Tensor* TF_GetTensorFromVariableInfo(TF_VariableInfo* info, TF_Status* status) {
  return GuardOrNull(status, [&] {
    TF_OpKernelContext* ctx = Live(info).lock.ctx;
    return new TF_Tensor{WritableValue(ctx, *info->variable, nullptr)};
  });
}

void TF_DeleteVariableInfo(TF_VariableInfo* info) {
  if (info) Release(info->lock);
  delete info;
}
