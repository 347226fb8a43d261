// Running a node outside any executor, for shape inference and constant folding.
#pragma once

#include "core/op_def.h"

namespace tfcore {

class ResourceManager;

// Builds the node's kernel, runs it and drops it.
std::vector<Tensor> RunKernelOnce(const NodeSpec& node, std::span<Tensor> inputs,
                                  ResourceManager& resources);

// What the node's shape function makes of these inputs.
std::vector<Shape> InferShapesOf(const NodeSpec& node, std::span<Tensor> inputs,
                                 ResourceManager& resources);

}  // namespace tfcore
