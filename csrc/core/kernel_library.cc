#include "core/kernel_library.h"

#include "base/platform/sibling_library.h"
#include "core/kernel.h"

namespace tfcore {

void LoadKernelLibrary(KernelRegistry& kernels, const char* family, const char* file_name) {
  std::string failure;
  void* entry = platform::LoadSiblingSymbol(file_name, "TFCORE_RegisterKernels", failure);
  if (!entry) {
    kernels.ExplainMissingFamily(family, std::string("its kernel is in ") + file_name +
                                             ", which did not load (" + failure +
                                             "); restore that library or reinstall tfcore");
    return;
  }
  reinterpret_cast<void (*)(KernelRegistry&)>(entry)(kernels);
}

void ExplainLeftOut(KernelRegistry& kernels, const char* op) {
  kernels.ExplainMissingOp(op,
                           "this build left it out, as it was made for other models; install the "
                           "full tfcore, or rebuild with --ops-from for this model too");
}

}  // namespace tfcore
