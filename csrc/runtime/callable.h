#pragma once

#include "core/run_environment.h"
#include "graph/function_library.h"
#include "runtime/options.h"

namespace tfcore {

// A computation with fixed inputs and outputs. It is optimised and compiled when first run, and
// again if variables that it took for constants change. Safe to run from many threads.
class Callable : public FunctionInstance {
 public:
  // The op of each instruction after optimisation, nested regions included. Compiles if need be.
  virtual std::vector<std::string> CompiledOps() = 0;
};

// Calls a library function. `captures` are bound to its last parameters for good, which lets the
// optimiser see through them. Throws kNotFound, listing them all, if it needs ops that we lack.
Ref<Callable> MakeFunctionCallable(Ref<FunctionLibrary> library, std::string_view name,
                                   std::vector<Tensor> captures, Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options = nullptr);
// The same for a function that has attributes.
Ref<Callable> MakeFunctionCallable(Ref<FunctionLibrary> library, const FunctionName& function,
                                   std::vector<Tensor> captures, Ref<ResourceManager> resources,
                                   Ref<const CompileOptions> options = nullptr);

// For RunEnvironment::functions.
Ref<FunctionSource> FunctionsOf(Ref<FunctionLibrary> library, Ref<ResourceManager> resources,
                                Ref<const CompileOptions> options = nullptr);

// Whether callables made from now on are optimised. On unless TFCORE_OPTIMIZE is 0.
bool IsOptimizationEnabled();
void SetOptimizationEnabled(bool enabled);

}  // namespace tfcore
