// The two calls that fill the registries. The build generates their bodies.
#pragma once

namespace tfcore {

class OpRegistry;
class KernelRegistry;

void DeclareBuiltinOps(OpRegistry& ops);
void RegisterBuiltinKernels(KernelRegistry& kernels);

}  // namespace tfcore
