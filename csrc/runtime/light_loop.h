// While loops whose steps are so light that passing tensors around would be most of their cost.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "runtime/plan.h"

namespace tfcore {

// For Plan::is_light: whether the plan is a few scalar ops, at most one cluster, and nothing else.
bool IsLight(const Plan& plan);

// The value of a loop's condition, if that takes only scalar ops on the host.
std::optional<bool> TestScalars(const Plan& condition, std::span<const Tensor> variables);

// Runs a loop to its end without making a tensor on the way, and returns true, if its condition is
// such a test and its body is light and keeps the shapes of small variables. Otherwise does
// nothing. It calls `on_iteration` for one step in several.
bool RunLightLoop(const Plan& condition, const Plan& body, std::span<Tensor> variables,
                  FunctionRef<void()> on_iteration);

}  // namespace tfcore
