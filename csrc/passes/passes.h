// The graph optimiser. Each pass keeps the order of the steps that it leaves.
#pragma once

#include "base/function_ref.h"
#include "core/resources.h"
#include "core/variable.h"
#include "passes/program.h"

namespace tfcore {

// A variable whose value an optimised program has built in. The program is right for as long as the
// variable keeps this version.
struct FrozenVariable {
  Ref<Variable> variable;
  uint64_t version = 0;
};

using MayFreeze = FunctionRef<bool(const Variable&)>;

// Counts steps and results, those of nested regions included.
int64_t CountNodes(const Region& region);

// Runs those of the passes below that are switched on, on the region and those inside it.
std::vector<FrozenVariable> Optimize(Region& region, ResourceManager& resources,
                                     PassSwitches passes, MayFreeze may_freeze);

// One sweep that bypasses identities, applies the rules of passes/rules.h and merges equal steps.
void Simplify(Region& region, ResourceManager& resources, const PassSwitches& passes);

// Turns Shape, Size and Rank into constants where that much is known. Returns whether it did.
bool FoldShapes(Region& region);

// Turns reads of variables that the program never writes into constants.
std::vector<FrozenVariable> FreezeVariables(Region& region, MayFreeze may_freeze);

// Folds padding, batch normalisation, bias, a residual and an activation into the matrix product or
// convolution beside them.
void FuseIntoProducts(Region& region);

// The fused op that may stand in for a step which is a convolution or a matrix product, or null.
const OpDef* FusedFormOf(const Step& step);

// Joins each depthwise convolution with the convolutions on either side of it.
void ChainConvolutions(Region& region);

void RemoveUnusedSteps(Region& region);

}  // namespace tfcore
