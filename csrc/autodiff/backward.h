// Reverse mode over a list of steps, with the current Builder.
#pragma once

#include "autodiff/gradient.h"

namespace tfcore {

class FunctionLibrary;

struct ForwardStep {
  const NodeSpec* node;
  Vals inputs;
  Val first_output;
  // If the node calls a function, the library that has it.
  FunctionLibrary* library = nullptr;
};

// The gradient of each source, which is unset if no target depends on it. `seeds` holds those of
// the targets. Each step comes after those that give its inputs.
Vals Backpropagate(std::span<const ForwardStep> steps, const Vals& targets, const Vals& seeds,
                   const Vals& sources);

}  // namespace tfcore
