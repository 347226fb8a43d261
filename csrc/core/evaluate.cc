#include "core/evaluate.h"

#include "core/kernel.h"

namespace tfcore {
namespace {

std::vector<Tensor*> PointersTo(std::span<Tensor> tensors) {
  std::vector<Tensor*> pointers;
  pointers.reserve(tensors.size());
  for (Tensor& tensor : tensors) pointers.push_back(&tensor);
  return pointers;
}

}  // namespace

std::vector<Tensor> RunKernelOnce(const NodeSpec& node, std::span<Tensor> inputs,
                                  ResourceManager& resources) {
  KernelSetup setup(node);
  const Ref<Kernel> kernel = KernelRegistry::Global().Create(setup);
  const std::vector<Tensor*> pointers = PointersTo(inputs);
  std::vector<Tensor> outputs(node.output_types.size());
  KernelContext ctx(node, pointers.data(), outputs.data(), resources);
  kernel->Compute(ctx);
  for (const Tensor& output : outputs) {
    if (!output.valid())
      Fail(Code::kInternal, "the ", node.op->name, " kernel left an output unset");
  }
  return outputs;
}

std::vector<Shape> InferShapesOf(const NodeSpec& node, std::span<Tensor> inputs,
                                 ResourceManager& resources) {
  const std::vector<Tensor*> pointers = PointersTo(inputs);
  return KernelContext(node, pointers.data(), nullptr, resources).InferShapes();
}

}  // namespace tfcore
