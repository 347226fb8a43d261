// Registering a plugin's kernels, and running them.
#include <algorithm>

#include "capi/kernel_context.h"
#include "capi/plugin.h"
#include "core/codec.h"
#include "proto/wire.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

struct Callbacks {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*compute_async)(void*, TF_OpKernelContext*, TF_AsyncOpKernelDoneCallback*);
  void (*destroy)(void*);
};

}  // namespace

struct TF_KernelBuilder {
  KernelDef def;
  Callbacks callbacks;
};

struct TF_AsyncOpKernelDoneCallback {
  TF_OpKernelContext& ctx;
};

void TF_OpKernelContext::BeginWork() {
  Lock lock(mutex);
  ++work;
}

void TF_OpKernelContext::EndWork() {
  Lock lock(mutex);
  --work;
  work_ended.NotifyAll();
}

void TF_OpKernelContext::WaitForWork() {
  Lock lock(mutex);
  while (work > 0) work_ended.Wait(mutex);
}

namespace {

class PluginKernel final : public Kernel {
 public:
  static Kernel* Create(KernelSetup& setup, void* callbacks) {
    auto kernel = MakeRef<PluginKernel>(*static_cast<const Callbacks*>(callbacks));
    TF_OpKernelConstruction construction{setup.node()};
    if (kernel->callbacks_.create) kernel->state_ = kernel->callbacks_.create(&construction);
    kernel->is_created_ = true;
    ThrowIfFailed(construction.status);
    return kernel.Leak();
  }

  explicit PluginKernel(const Callbacks& callbacks) : callbacks_(callbacks) {}

  void Compute(KernelContext& ctx) override {
    TF_OpKernelContext wrapped{ctx};
    TF_AsyncOpKernelDoneCallback done{wrapped};
    try {
      if (callbacks_.compute) {
        callbacks_.compute(state_, &wrapped);
      } else {
        wrapped.BeginWork();
        callbacks_.compute_async(state_, &wrapped, &done);
      }
    } catch (...) {  // A plugin written in C++ may throw.
      FinishVariables(wrapped);
      throw;
    }
    wrapped.WaitForWork();
    FinishVariables(wrapped);
    ThrowIfFailed(wrapped.status);
    for (int i = 0; i < ctx.num_outputs(); ++i) {
      if (!ctx.output(i).valid()) {
        Fail(Code::kInternal, "the plugin's kernel left output ", i, " unset");
      }
    }
  }

 private:
  ~PluginKernel() override {
    if (is_created_ && callbacks_.destroy) callbacks_.destroy(state_);
  }

  const Callbacks& callbacks_;
  void* state_ = nullptr;
  bool is_created_ = false;
};

KernelDef DecodeKernelDef(std::string_view bytes) {
  enum { kOp = 1, kDevice, kConstraint, kHostMemory, kLabel, kPriority };
  KernelDef def;
  for (const proto::Field& field : proto::Fields(bytes)) {
    if (field.number == kOp) def.op = field.as_bytes();
    if (field.number == kDevice) def.device = field.as_bytes();
    if (field.number == kHostMemory) def.host_memory.emplace_back(field.as_bytes());
    if (field.number == kLabel) def.label = field.as_bytes();
    if (field.number == kPriority) def.priority = static_cast<int>(field.as_int());
    if (field.number != kConstraint) continue;
    const proto::MapEntry constraint(field);
    const AttrValue allowed = DecodeAttrValue(constraint.value);
    for (const AttrValue& type : allowed.as_list()) def.Types(constraint.key, type.as_type());
  }
  return def;
}

// As in "Relu on CPU, T=float32". Two kernels with one description would serve the same nodes.
std::string Describe(const KernelDef& def) {
  std::vector<std::string> parts;
  for (const KernelDef::Constraint& constraint : def.constraints) {
    for (int number = 1; number < kNumDTypes; ++number) {
      const auto type = static_cast<DType>(number);
      if (constraint.types.Has(type)) parts.push_back(StrCat(constraint.attr, '=', type));
    }
  }
  std::sort(parts.begin(), parts.end());
  parts.insert(parts.begin(), StrCat(def.op, " on ", def.device));
  if (!def.label.empty()) parts.push_back("label " + def.label);
  if (def.priority != 0) parts.push_back(StrCat("priority ", def.priority));
  return StrJoin(parts);
}

void Register(KernelDef def, const Callbacks& callbacks) {
  TFC_REQUIRE(!def.op.empty() && !def.device.empty(), "a kernel needs an op and a device type");
  TFC_REQUIRE(callbacks.compute || callbacks.compute_async, "the kernel for ", def.op,
              " has no compute function");
  def.factory_with_data = PluginKernel::Create;
  const std::string description = Describe(def);
  Stage("kernel", description, [def = std::move(def), callbacks]() mutable {
    def.data = new Callbacks(callbacks);  // The registry keeps it for good.
    KernelRegistry::Global().Register(std::move(def));
  });
}

TF_KernelBuilder* NewBuilder(const char* op, const char* device, const Callbacks& callbacks) {
  return new TF_KernelBuilder{{.op = std::string(Text(op)), .device = std::string(Text(device))},
                              callbacks};
}

}  // namespace

TF_KernelBuilder* TF_NewKernelBuilder(const char* op_name, const char* device_type,
                                      void* (*create)(TF_OpKernelConstruction*),
                                      void (*compute)(void*, TF_OpKernelContext*),
                                      void (*destroy)(void*)) {
  return NewBuilder(op_name, device_type, {create, compute, nullptr, destroy});
}

TF_KernelBuilder* TF_NewAsyncKernelBuilder(const char* op_name, const char* device_type,
                                           void* (*create)(TF_OpKernelConstruction*),
                                           void (*compute)(void*, TF_OpKernelContext*,
                                                           TF_AsyncOpKernelDoneCallback*),
                                           void (*destroy)(void*)) {
  return NewBuilder(op_name, device_type, {create, nullptr, compute, destroy});
}

void TF_RegisterKernelBuilder(const char* kernel_name, TF_KernelBuilder* builder,
                              TF_Status* status) {
  TF_RegisterKernelBuilderWithKernelDef(nullptr, kernel_name, builder, status);
}

void TF_RegisterKernelBuilderWithKernelDef(const char* kernel_def, const char*,
                                           TF_KernelBuilder* builder, TF_Status* status) {
  Guard(status, [&] {
    OrFailPlugin([&] {
      const Callbacks& callbacks = Deref(builder).callbacks;
      Register(kernel_def ? DecodeKernelDef(kernel_def) : builder->def, callbacks);
    });
  });
  delete builder;
}

void TF_DeleteKernelBuilder(TF_KernelBuilder* builder) { delete builder; }

void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder* builder, const char* attr_name,
                                     TF_DataType type, TF_Status* status) {
  Guard(status, [&] {
    // A type that we lack admits no node, and is no reason to turn the plugin's other kernels down.
    const int number = type;
    const bool is_known = number > 0 && number < kNumDTypes;
    Deref(builder).def.Types(Text(attr_name), is_known ? TypeSet(FromC(type)) : TypeSet());
  });
}

void TF_KernelBuilder_Priority(TF_KernelBuilder* builder, int32_t priority) {
  if (builder) builder->def.priority = priority;
}

void TF_KernelBuilder_Label(TF_KernelBuilder* builder, const char* label) {
  if (builder) builder->def.label = Text(label);
}

void TF_KernelBuilder_HostMemory(TF_KernelBuilder* builder, const char* arg_name) {
  if (builder) builder->def.host_memory.emplace_back(Text(arg_name));
}

void TF_RunAsyncOpKernelDoneCallback(TF_AsyncOpKernelDoneCallback* done) {
  if (done) done->ctx.EndWork();
}

void TF_IncNumDeferredOps(TF_OpKernelContext* ctx) {
  if (ctx) ctx->BeginWork();
}

void TF_DecNumDeferredOps(TF_OpKernelContext* ctx) {
  if (ctx) ctx->EndWork();
}
