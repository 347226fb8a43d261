#include "capi/plugin.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/mutex.h"
#include "core/op_registry.h"

namespace tfcore {
namespace {

struct Staging {
  std::vector<OpDef> ops;
  std::vector<KernelDef> kernels;
  std::optional<Error> failure;
};

thread_local Staging* staging = nullptr;

void Stage(FunctionRef<void()> body) {
  try {
    body();
  } catch (...) {
    if (!staging->failure) staging->failure = CurrentError();
    throw;
  }
}

int OpenFlags() {
  int flags = RTLD_NOW | RTLD_LOCAL;
#ifdef RTLD_DEEPBIND
  // Real TensorFlow makes its TF_* functions global, and the plugin must call ours. The flag is
  // kept for that case, because it does not mix with sanitizers and preloaded allocators.
  if (dlopen("libtensorflow_framework.so.2", RTLD_LAZY | RTLD_NOLOAD)) flags |= RTLD_DEEPBIND;
#endif
  return flags;
}

// The library stays open whatever happens: it may have left threads or exit handlers behind.
void OpenAndInitialize(const std::string& path) {
  void* library = dlopen(path.c_str(), OpenFlags());
  if (!library) Fail(Code::kNotFound, dlerror());
  void* initialize = dlsym(library, "TF_InitKernel");
  if (!initialize) Fail(Code::kNotFound, "it does not define TF_InitKernel");
  reinterpret_cast<void (*)()>(initialize)();
}

}  // namespace

std::vector<std::string> LoadKernelPlugin(const std::string& path) {
  static Mutex one_at_a_time;
  Lock lock(one_at_a_time);
  Staging staged;
  staging = &staged;
  try {
    OpenAndInitialize(path);
  } catch (...) {
    staged.failure = CurrentError();
  }
  staging = nullptr;
  if (staged.failure) throw Error(*staged.failure);

  for (OpDef& op : staged.ops) OpRegistry::Global().Register(std::move(op));
  std::vector<std::string> served;
  for (KernelDef& kernel : staged.kernels) {
    if (std::count(served.begin(), served.end(), kernel.op) == 0) served.push_back(kernel.op);
    KernelRegistry::Global().Register(std::move(kernel));
  }
  return served;
}

void capi::RegisterOp(FunctionRef<OpDef()> make) {
  if (!staging) return OpRegistry::Global().Register(make());
  Stage([&] {
    OpDef op = make();
    const auto has_name = [&](const OpDef& other) { return other.name == op.name; };
    if (OpRegistry::Global().Find(op.name) ||
        std::any_of(staging->ops.begin(), staging->ops.end(), has_name)) {
      Fail(Code::kAlreadyExists, "an op named ", op.name, " is already registered");
    }
    staging->ops.push_back(std::move(op));
  });
}

void capi::RegisterKernel(FunctionRef<KernelDef()> make) {
  if (!staging) return KernelRegistry::Global().Register(make());
  Stage([&] { staging->kernels.push_back(make()); });
}

}  // namespace tfcore
