// Registering a plugin's kernels, and what they call while they compute.
#include "tensorflow/c/kernels.h"

#include "base/allocator.h"
#include "capi/internal.h"
#include "capi/plugin.h"
#include "core/kernel.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

struct Callbacks {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*destroy)(void*);
};

}  // namespace

struct TF_KernelBuilder {
  KernelDef def;
  Callbacks callbacks;
};

struct TF_OpKernelContext {
  KernelContext& context;
  TF_Status status;
};

namespace {

class PluginKernel final : public Kernel {
 public:
  static Kernel* Create(KernelSetup& setup, void* callbacks) {
    auto kernel = MakeRef<PluginKernel>(*static_cast<const Callbacks*>(callbacks));
    TF_OpKernelConstruction construction{setup.node()};
    if (kernel->callbacks_.create) kernel->state_ = kernel->callbacks_.create(&construction);
    ThrowIfFailed(construction.status);
    return kernel.Leak();
  }

  explicit PluginKernel(const Callbacks& callbacks) : callbacks_(callbacks) {}

  void Compute(KernelContext& ctx) override {
    TF_OpKernelContext wrapped{ctx};
    callbacks_.compute(state_, &wrapped);
    ThrowIfFailed(wrapped.status);
    for (int i = 0; i < ctx.num_outputs(); ++i) {
      if (!ctx.output(i).valid())
        Fail(Code::kInternal, "the plugin's kernel left output ", i, " unset");
    }
  }

 private:
  ~PluginKernel() override {
    if (callbacks_.destroy) callbacks_.destroy(state_);
  }

  const Callbacks& callbacks_;
  void* state_ = nullptr;
};

void RequireInput(TF_OpKernelContext* ctx, int index) {
  if (index < 0 || index >= TF_NumInputs(ctx))
    Fail(Code::kOutOfRange, "the op has no input ", index);
}

void RequireOutput(TF_OpKernelContext* ctx, int index, DType dtype) {
  if (index < 0 || index >= TF_NumOutputs(ctx))
    Fail(Code::kOutOfRange, "the op has no output ", index);
  TFC_REQUIRE(dtype == ctx->context.output_type(index), "output ", index, " must be ",
              ctx->context.output_type(index), ", but the kernel made it ", dtype);
}

bool IsAligned(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.data()) % kAlignment == 0;
}

TF_Tensor* GuardTensor(TF_Status* status, FunctionRef<Tensor()> make) {
  TF_Tensor* result = nullptr;
  Guard(status, [&] { result = new TF_Tensor{make()}; });
  return result;
}

}  // namespace

TF_KernelBuilder* TF_NewKernelBuilder(const char* op_name, const char* device_type,
                                      void* (*create)(TF_OpKernelConstruction*),
                                      void (*compute)(void*, TF_OpKernelContext*),
                                      void (*destroy)(void*)) {
  return new TF_KernelBuilder{
      {.op = std::string(Text(op_name)), .device = std::string(Text(device_type))},
      {create, compute, destroy}};
}

void TF_RegisterKernelBuilder(const char*, TF_KernelBuilder* builder, TF_Status* status) {
  Guard(status, [&] {
    OrFailPlugin([&] {
      KernelDef def = Deref(builder).def;
      TFC_REQUIRE(builder->callbacks.compute, "the kernel for ", def.op,
                  " has no compute function");
      def.factory_with_data = PluginKernel::Create;
      def.data = new Callbacks(builder->callbacks);  // The registry keeps it for good.
      Stage("kernel", def.op, [def] { KernelRegistry::Global().Register(def); });
    });
  });
  delete builder;
}

void TF_DeleteKernelBuilder(TF_KernelBuilder* builder) { delete builder; }

void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder* builder, const char* attr_name,
                                     TF_DataType type, TF_Status* status) {
  Guard(status, [&] { Deref(builder).def.Types(Text(attr_name), DTypeFromNumber(type)); });
}

void TF_KernelBuilder_Priority(TF_KernelBuilder* builder, int32_t priority) {
  if (builder) builder->def.priority = priority;
}

void TF_KernelBuilder_Label(TF_KernelBuilder* builder, const char* label) {
  if (builder) builder->def.label = Text(label);
}

void TF_KernelBuilder_HostMemory(TF_KernelBuilder*, const char*) {}

void TF_OpKernelContext_Failure(TF_OpKernelContext* ctx, TF_Status* status) {
  if (ctx && status && ctx->status.code == TF_OK) ctx->status = *status;
}

TF_StringView TF_GetOpKernelName(TF_OpKernelContext* ctx) {
  if (!ctx) return {};
  const NodeSpec& node = ctx->context.node();
  const std::string& name = node.name.empty() ? node.op->name : node.name;
  return {name.data(), name.size()};
}

int TF_NumInputs(TF_OpKernelContext* ctx) { return ctx ? ctx->context.num_inputs() : 0; }

int TF_NumOutputs(TF_OpKernelContext* ctx) { return ctx ? ctx->context.num_outputs() : 0; }

TF_DataType TF_InputDatatype(TF_OpKernelContext* ctx, int index) {
  const bool exists = index >= 0 && index < TF_NumInputs(ctx);
  return ToC(exists ? ctx->context.input(index).dtype() : DType::kInvalid);
}

TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* ctx, int index) {
  const bool exists = index >= 0 && index < TF_NumOutputs(ctx);
  return ToC(exists ? ctx->context.output_type(index) : DType::kInvalid);
}

void TF_GetInput(TF_OpKernelContext* ctx, int index, TF_Tensor** tensor, TF_Status* status) {
  Guard(status, [&] {
    RequireInput(ctx, index);
    // Our slices are views, whereas plugins count on TensorFlow's alignment.
    const Tensor& input = ctx->context.input(index);
    Deref(tensor) = nullptr;
    *tensor = new TF_Tensor{IsAligned(input) ? input : input.Clone()};
  });
}

void TF_SetOutput(TF_OpKernelContext* ctx, int index, const TF_Tensor* tensor, TF_Status* status) {
  Guard(status, [&] {
    RequireOutput(ctx, index, Deref(tensor).tensor.dtype());
    ctx->context.set_output(index, tensor->tensor);
  });
}

TF_Tensor* TF_AllocateOutput(TF_OpKernelContext* ctx, int index, TF_DataType type,
                             const int64_t* dims, int num_dims, size_t, TF_Status* status) {
  return GuardTensor(status, [&] {
    RequireOutput(ctx, index, DTypeFromNumber(type));
    return ctx->context.Allocate(index, ShapeFromC(dims, num_dims));
  });
}

TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* ctx, const int* candidates,
                                           int num_candidates, int index, const int64_t* dims,
                                           int num_dims, int* forwarded, TF_Status* status) {
  return GuardTensor(status, [&] {
    RequireOutput(ctx, index, DTypeFromNumber(TF_ExpectedOutputDataType(ctx, index)));
    KernelContext& context = ctx->context;
    const Shape shape = ShapeFromC(dims, num_dims);
    if (forwarded) *forwarded = -1;
    for (int i = 0; i < num_candidates; ++i) {
      const int candidate = (&Deref(candidates))[i];
      RequireInput(ctx, candidate);
      if (!IsAligned(context.input(candidate))) continue;
      Tensor output = context.ReuseOrAllocate(index, shape, {candidate});
      if (output.data() != context.input(candidate).data()) continue;
      if (forwarded) *forwarded = candidate;
      return output;
    }
    return context.Allocate(index, shape);
  });
}

TF_Tensor* TF_AllocateTemp(TF_OpKernelContext*, TF_DataType type, const int64_t* dims, int num_dims,
                           TF_AllocatorAttributes*, TF_Status* status) {
  return GuardTensor(status,
                     [&] { return Tensor(DTypeFromNumber(type), ShapeFromC(dims, num_dims)); });
}
