// Starting a plugin library. Finding and vetting the files is the front end's job.
#pragma once

#include "base/function_ref.h"
#include "core/kernel.h"

namespace tfcore {

// Opens the library and calls its TF_InitKernel. What it registers meanwhile, from constructors
// too, takes effect only if all of it succeeds; otherwise this throws. Returns the ops that it has
// kernels for.
std::vector<std::string> LoadKernelPlugin(const std::string& path);

namespace capi {

// Registers what `make` gives: at once or, while this thread loads a plugin, together with the rest
// of that. A failure is thrown, and fails the plugin even if the plugin ignores it.
void RegisterOp(FunctionRef<OpDef()> make);
void RegisterKernel(FunctionRef<KernelDef()> make);

}  // namespace capi
}  // namespace tfcore
