#pragma once

#include "core/run_environment.h"
#include "runtime/plan.h"

namespace tfcore {

// Runs the plan on the calling thread; kernels bring in the pool. Takes the arguments over. A
// result that is dead comes back invalid.
std::vector<Tensor> Execute(const Plan& plan, std::vector<Tensor> arguments,
                            ResourceManager& resources, RunEnvironment& environment);

}  // namespace tfcore
