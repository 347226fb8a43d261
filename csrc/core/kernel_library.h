// What the generated RegisterBuiltinKernels calls for kernels that are not linked into libtfcore.
#pragma once

namespace tfcore {

class KernelRegistry;

// Registers a family's kernels from the library of that name beside libtfcore. If it does not load,
// only that family's ops fail, with a message that names the file.
void LoadKernelLibrary(KernelRegistry& kernels, const char* family, const char* file_name);

// Records that a model-sized build has no kernel for the op.
void ExplainLeftOut(KernelRegistry& kernels, const char* op);

}  // namespace tfcore
