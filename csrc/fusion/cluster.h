// Fusion. A cluster is a connected group of elementwise, broadcast and reduction ops, together with
// the arithmetic on shapes that steers them. It is chosen without knowing any shape. Each time that
// it meets new input shapes it works out a schedule of loops for them, in which a member that fits
// no loop runs by its own kernel.
#pragma once

#include "base/function_ref.h"
#include "core/run_environment.h"
#include "passes/program.h"

namespace tfcore::fusion {

class Cluster : public RefCounted {
 public:
  // Uses up the region of a kCluster step.
  static Ref<Cluster> Create(Region region);

  // As Kernel::Compute, but an error names the member that failed.
  virtual void Run(Tensor* const* inputs, uint64_t expiring, Tensor* outputs,
                   ResourceManager& resources, RunEnvironment& environment) = 0;
  // While `advance` returns true, runs and stores the outputs in `targets`, which may be among the
  // inputs. Does nothing, and returns false, unless that is one small loop and no shape changes.
  virtual bool Repeat(Tensor* const* inputs, Tensor* const* targets,
                      FunctionRef<bool()> advance) = 0;
  virtual void ListOps(std::vector<std::string>& ops) const = 0;
};

}  // namespace tfcore::fusion
