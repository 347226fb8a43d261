// The gradient of a function call, for C programs. Python has its own, which repeats nothing.
#pragma once

#include "autodiff/gradient.h"

namespace tfcore {

class FunctionLibrary;
struct Node;

bool IsCall(const Node& node);
// `g` is about a Node that IsCall. The function's insides are computed a second time, so this
// throws if it has effects or draws random numbers.
void CallGradient(Grad& g, FunctionLibrary& library);

}  // namespace tfcore
