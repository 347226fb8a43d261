// The front end's own functions, which PyFunc nodes name by a token.
#pragma once

#include "core/tensor.h"

namespace tfcore {

// May be called from any thread.
using HostCaller = std::vector<Tensor> (*)(const std::string& token,
                                           std::span<const Tensor> inputs);

void SetHostCaller(HostCaller caller);
// Throws kUnimplemented if there is no front end with functions.
std::vector<Tensor> CallHostFunction(const std::string& token, std::span<const Tensor> inputs);

}  // namespace tfcore
