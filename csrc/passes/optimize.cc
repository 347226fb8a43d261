#include "passes/passes.h"

namespace tfcore {

std::vector<FrozenVariable> Optimize(Region& region, ResourceManager& resources,
                                     MayFreeze may_freeze) {
  // The first sweep makes variables' handles constants, and carries them into loops and branches.
  Simplify(region, resources);
  RemoveUnusedSteps(region);
  std::vector<FrozenVariable> frozen = FreezeVariables(region, may_freeze);
  if (!frozen.empty()) {
    Simplify(region, resources);
    RemoveUnusedSteps(region);
  }
  FuseIntoProducts(region);
  RemoveUnusedSteps(region);
  return frozen;
}

}  // namespace tfcore
