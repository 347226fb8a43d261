// What a plugin's kernel calls while it computes: its arguments, its device and its step.
#include "base/allocator.h"
#include "capi/kernel_context.h"
#include "core/device.h"
#include "core/run_environment.h"
#include "graph/graph.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

constexpr int kReferenceOffset = 100;  // from a dtype's number to that of a reference to it

RunEnvironment& EnvironmentOf(TF_OpKernelContext* ctx) { return Deref(ctx).context.environment(); }

Device* DeviceOfOutput(TF_OpKernelContext* ctx, int index) {
  OutputArgOf(ctx, index);
  const KernelPlacement* placement = EnvironmentOf(ctx).placement;
  return placement ? placement->OfOutput(index) : nullptr;
}

void RequireOutput(TF_OpKernelContext* ctx, int index, DType dtype) {
  TFC_REQUIRE(!OutputArgOf(ctx, index).is_ref, "output ", index,
              " is a reference: forward a reference input to it");
  TFC_REQUIRE(dtype == ctx->context.output_type(index), "output ", index, " must be ",
              ctx->context.output_type(index), ", but the kernel made it ", dtype);
}

TF_DataType TypeOf(const ArgDef& arg, DType dtype) {
  return static_cast<TF_DataType>(static_cast<int>(dtype) + (arg.is_ref ? kReferenceOffset : 0));
}

TF_Tensor* GuardTensor(TF_Status* status, FunctionRef<Tensor()> make) {
  return GuardOrNull(status, [&] { return new TF_Tensor{make()}; });
}

TF_StringView ViewOf(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

namespace tfcore::capi {

const ArgDef& InputArgOf(TF_OpKernelContext* ctx, int index) {
  if (index < 0 || index >= Deref(ctx).context.num_inputs()) {
    Fail(Code::kOutOfRange, "the op has no input ", index);
  }
  return ctx->context.node().InputArg(index);
}

const ArgDef& OutputArgOf(TF_OpKernelContext* ctx, int index) {
  if (index < 0 || index >= Deref(ctx).context.num_outputs()) {
    Fail(Code::kOutOfRange, "the op has no output ", index);
  }
  return ctx->context.node().OutputArg(index);
}

const Tensor& InputOf(TF_OpKernelContext* ctx, int index) {
  InputArgOf(ctx, index);
  return ctx->context.input(index);
}

Tensor InputValueOf(TF_OpKernelContext* ctx, int index) {
  Tensor value = InputOf(ctx, index);
  if (InputArgOf(ctx, index).is_ref) value = ReadVariable(ctx, value.object<Variable>());
  return IsAlignedForPlugin(value) ? value : value.Clone();
}

Device* DeviceOf(TF_OpKernelContext* ctx) { return EnvironmentOf(ctx).device(); }

bool IsAlignedForPlugin(const Tensor& tensor) {
  // A device's addresses are its own business, but it can expect the start of an allocation.
  if (tensor.device()) return tensor.data() == tensor.buffer()->data();
  return reinterpret_cast<uintptr_t>(tensor.data()) % kAlignment == 0;
}

}  // namespace tfcore::capi

void TF_OpKernelContext_Failure(TF_OpKernelContext* ctx, TF_Status* status) {
  if (!ctx || !status) return;
  Lock lock(ctx->mutex);
  if (ctx->status.code == TF_OK) ctx->status = *status;
}

int TF_NumInputs(TF_OpKernelContext* ctx) { return ctx ? ctx->context.num_inputs() : 0; }

int TF_NumOutputs(TF_OpKernelContext* ctx) { return ctx ? ctx->context.num_outputs() : 0; }

TF_DataType TF_InputDatatype(TF_OpKernelContext* ctx, int index) {
  return GuardOr(nullptr, ToC(DType::kInvalid), [&] {
    const ArgDef& arg = InputArgOf(ctx, index);
    return TypeOf(arg, ctx->context.node().input_types[index]);
  });
}

TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* ctx, int index) {
  return GuardOr(nullptr, ToC(DType::kInvalid), [&] {
    const ArgDef& arg = OutputArgOf(ctx, index);
    return TypeOf(arg, ctx->context.output_type(index));
  });
}

bool TF_IsRefInput(TF_OpKernelContext* ctx, int index, TF_Status* status) {
  return GuardOr(status, false, [&] { return InputArgOf(ctx, index).is_ref; });
}

void TF_GetInput(TF_OpKernelContext* ctx, int index, TF_Tensor** tensor, TF_Status* status) {
  Guard(status, [&] {
    TF_Tensor*& result = Deref(tensor);
    result = new TF_Tensor{InputValueOf(ctx, index)};
  });
}

void TF_GetInputByName(TF_OpKernelContext* ctx, const char* name, TF_Tensor** tensor,
                       TF_Status* status) {
  Guard(status, [&] {
    const NodeSpec::Range range = Deref(ctx).context.node().InputRange(Text(name));
    TFC_REQUIRE(range.size() == 1, "input '", name, "' is a list of ", range.size(), " tensors");
    TF_Tensor*& result = Deref(tensor);
    result = new TF_Tensor{InputValueOf(ctx, range.begin)};
  });
}

void TF_InputRange(TF_OpKernelContext* ctx, const char* name, TF_InputRange_Args* args) {
  if (!args) return;
  args->start = args->stop = -1;
  Guard(args->status, [&] {
    const NodeSpec::Range range = Deref(ctx).context.node().InputRange(Text(name));
    args->start = range.begin;
    args->stop = range.end;
  });
}

void TF_SetOutput(TF_OpKernelContext* ctx, int index, const TF_Tensor* tensor, TF_Status* status) {
  Guard(status, [&] {
    RequireOutput(ctx, index, Deref(tensor).tensor.dtype());
    ctx->context.set_output(index, CopyTo(DeviceOfOutput(ctx, index), tensor->tensor));
  });
}

TF_Tensor* TF_GetMutableOutput(TF_OpKernelContext* ctx, int index, TF_Status* status) {
  return GuardTensor(status, [&] {
    const bool is_ref = OutputArgOf(ctx, index).is_ref;
    const Tensor& output = ctx->context.output(index);
    if (!output.valid()) Fail(Code::kFailedPrecondition, "output ", index, " is not set yet");
    TFC_REQUIRE(!is_ref, "output ", index, " is a reference");
    return output;
  });
}

TF_Tensor* TF_AllocateOutput(TF_OpKernelContext* ctx, int index, TF_DataType type,
                             const int64_t* dims, int num_dims, size_t, TF_Status* status) {
  return GuardTensor(status, [&] {
    RequireOutput(ctx, index, FromC(type));
    return ctx->context.Allocate(index, ShapeFromC(dims, num_dims));
  });
}

TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* ctx, const int* candidates,
                                           int num_candidates, int index, const int64_t* dims,
                                           int num_dims, int* forwarded, TF_Status* status) {
  return GuardTensor(status, [&] {
    RequireOutput(ctx, index, FromC(TF_ExpectedOutputDataType(ctx, index)));
    KernelContext& context = ctx->context;
    const Shape shape = ShapeFromC(dims, num_dims);
    if (forwarded) *forwarded = -1;
    for (const int candidate : SpanOf(candidates, num_candidates)) {
      if (!IsAlignedForPlugin(InputOf(ctx, candidate))) continue;
      Tensor output = context.ReuseOrAllocate(index, shape, {candidate});
      if (output.buffer().get() != context.input(candidate).buffer().get()) continue;
      if (forwarded) *forwarded = candidate;
      return output;
    }
    return context.output(index).valid() && context.output(index).shape() == shape
               ? context.output(index)
               : context.Allocate(index, shape);
  });
}

TF_Tensor* TF_AllocateTemp(TF_OpKernelContext* ctx, TF_DataType type, const int64_t* dims,
                           int num_dims, TF_AllocatorAttributes* attributes, TF_Status* status) {
  return GuardTensor(status, [&] {
    TFC_REQUIRE(!attributes || attributes->struct_size != 0,
                "set struct_size to TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE in the attributes");
    Device* device = attributes && attributes->on_host ? nullptr : DeviceOf(ctx);
    return AllocateOn(device, FromC(type), ShapeFromC(dims, num_dims));
  });
}

bool TF_IsHostMemoryInput(TF_OpKernelContext* ctx, int index, TF_Status* status) {
  return GuardOr(status, false, [&] {
    InputArgOf(ctx, index);
    const KernelPlacement* placement = EnvironmentOf(ctx).placement;
    return !placement || !placement->OfInput(index);
  });
}

bool TF_IsHostMemoryOutput(TF_OpKernelContext* ctx, int index, TF_Status* status) {
  return GuardOr(status, false, [&] { return !DeviceOfOutput(ctx, index); });
}

SP_Stream TF_GetStream(TF_OpKernelContext* ctx, TF_Status* status) {
  return GuardOrNull(status, [&] {
    if (!DeviceOf(ctx)) Fail(Code::kFailedPrecondition, "a CPU kernel has no stream");
    return static_cast<SP_Stream>(EnvironmentOf(ctx).stream());
  });
}

int TF_GetDeviceId(TF_OpKernelContext* ctx) {
  return !ctx ? -1 : DeviceOf(ctx) ? DeviceOf(ctx)->index() : 0;
}

TF_StringView TF_GetDeviceName(TF_OpKernelContext* ctx) {
  return ctx && DeviceOf(ctx) ? ViewOf(DeviceOf(ctx)->name()) : ViewOf(kHostDeviceName);
}

TF_StringView TF_GetOpKernelName(TF_OpKernelContext* ctx) {
  if (!ctx) return {};
  const NodeSpec& node = ctx->context.node();
  return ViewOf(node.name.empty() ? node.op->name : node.name);
}

TF_StringView TF_GetOpKernelRequestedInput(TF_OpKernelContext* ctx, size_t index) {
  if (index >= static_cast<size_t>(TF_NumInputs(ctx))) return {};
  return ViewOf(InputArgOf(ctx, static_cast<int>(index)).name);
}

TF_StringView TF_GetResourceMgrDefaultContainerName(TF_OpKernelContext*) {
  return ViewOf("localhost");
}

int64_t TF_StepId(TF_OpKernelContext* ctx) { return ctx ? EnvironmentOf(ctx).step_id() : 0; }

int64_t TF_GetStepId(TF_OpKernelContext* ctx) { return TF_StepId(ctx); }

// Loops run one iteration at a time, and number neither their frames nor their iterations.
uint64_t TF_GetFrameId(TF_OpKernelContext*) { return 0; }

int64_t TF_GetIterId(TF_OpKernelContext*) { return 0; }

// Import brings older graphs up to this version.
int TF_GetGraphDefVersion(TF_OpKernelContext*) { return Graph::kProducerVersion; }

void TF_GetSerializedFunctionDefLibrary(TF_OpKernelContext* ctx, TF_Buffer* library,
                                        TF_Status* status) {
  Guard(status, [&] {
    const FunctionSource* functions = EnvironmentOf(ctx).functions;
    FillBuffer(library, functions ? functions->EncodeLibrary() : "");
  });
}

void TF_GetSerializedConfigProto(TF_OpKernelContext* ctx, TF_Buffer* config, TF_Status* status) {
  Guard(status, [&] {
    const FunctionSource* functions = EnvironmentOf(ctx).functions;
    FillBuffer(config, functions ? functions->config_proto() : "");
  });
}
