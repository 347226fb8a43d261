#include <algorithm>

#include "passes/passes.h"

namespace tfcore {
namespace {

bool UsesAccelerator(const Region& region) {
  return std::any_of(region.steps.begin(), region.steps.end(), [](const Step& step) {
    return step.UsesAccelerator() ||
           std::any_of(step.regions.begin(), step.regions.end(), UsesAccelerator);
  });
}

}  // namespace

int64_t CountNodes(const Region& region) {
  int64_t count = std::ssize(region.steps) + std::ssize(region.results);
  for (const Step& step : region.steps) {
    for (const Region& inner : step.regions) count += CountNodes(inner);
  }
  return count;
}

std::vector<FrozenVariable> Optimize(Region& region, ResourceManager& resources,
                                     PassSwitches passes, MayFreeze may_freeze) {
  const auto simplify = [&] {
    Simplify(region, resources, passes);
    RemoveUnusedSteps(region);
  };
  // The first sweep makes variables' handles constants, and carries them into loops and branches.
  simplify();
  std::vector<FrozenVariable> frozen;
  if (passes.constant_folding) frozen = FreezeVariables(region, may_freeze);
  if (!frozen.empty()) simplify();
  if (passes.shape_optimization && passes.constant_folding && FoldShapes(region)) simplify();
  // Fused ops have kernels only on the host, and would draw work away from an accelerator.
  if (UsesAccelerator(region)) passes.remapping = false;
  if (passes.remapping) {
    FuseIntoProducts(region);
    RemoveUnusedSteps(region);
    ChainConvolutions(region);
  }
  RemoveUnusedSteps(region);
  return frozen;
}

}  // namespace tfcore
