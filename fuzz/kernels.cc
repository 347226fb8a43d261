// Runs any registered op's shape function and kernel on any arguments.
#include "kernels.h"

#include <map>

#include "base/platform/platform.h"
#include "core/convert.h"
#include "core/file_access.h"
#include "core/kernel.h"
#include "core/op_registry.h"
#include "core/variable.h"
#include "graph/link.h"

namespace tfcore::fuzz {
namespace {

// Ops that print or start threads. Those that touch files stop themselves: see Call.
bool IsSkipped(std::string_view op) {
  return op.starts_with("Print") || op.starts_with("Prefetch") || op.starts_with("Parallel") ||
         op.find("PyFunc") != op.npos;
}

// Hides some values, dimensions and ranks, as a graph would.
class PartlyKnown final : public ShapeContext {
 public:
  PartlyKnown(const NodeSpec& node, const std::vector<Tensor>& inputs, Random& random)
      : ShapeContext(node) {
    for (const Tensor& input : inputs) {
      const bool is_known = random.OneIn(2);
      values_.push_back(is_known ? &input : nullptr);
      Shape& shape = shapes_.emplace_back(input.shape());
      if (is_known) continue;
      if (random.OneIn(4)) shape = Shape::Unknown();
      if (shape.rank() > 0 && random.OneIn(2)) shape[random.Below(shape.rank())] = kUnknownDim;
    }
  }
  const Shape& input(int index) const override { return shapes_.at(index); }
  const Tensor* value(int index) const override { return values_.at(index); }

 private:
  std::vector<Shape> shapes_;
  std::vector<const Tensor*> values_;
};

// Gives an input the dtype that the schema promises, as the executor does or would insist on.
Tensor Fitted(Tensor value, const NodeSpec& node, int index) {
  const DType dtype = node.InputArg(index).is_ref ? DType::kResource : node.input_types[index];
  if (value.dtype() == DType::kResource && dtype != DType::kResource) {
    value = value.object<Variable>().Read();
  }
  if (value.dtype() == dtype) return value;
  TFC_REQUIRE(!node.InputArg(index).is_ref, "a reference is needed");
  if (kConvertibleTypes.Has(value.dtype()) && kConvertibleTypes.Has(dtype)) {
    return Convert(value, dtype);
  }
  return Tensor::Zeros(dtype, value.shape());
}

class Runner {
 public:
  explicit Runner(uint64_t seed) : random_(seed) {
    environment_.deadline = platform::MonotonicSeconds() + 0.05;
  }

  void Call(NodeDef def) {
    if (IsSkipped(def.op)) return;
    if (def.op == "Const") {
      results_[def.name] = {def.attrs.GetTensor("value")};
      return;
    }
    def.attrs.Set(kConfinementAttr, AttrValue::List({""}));
    const NodeSpec node(OpRegistry::Global().Get(def.op), std::move(def.attrs), def.name);
    std::vector<Tensor> inputs = InputsOf(def, node);
    Attempt([&] {
      PartlyKnown context(node, inputs, random_);
      if (node.op->shape_function) node.op->shape_function(context);
    });
    results_[def.name] = Compute(node, inputs);
    if (def.op.find("Dataset") != std::string::npos && node.attrs.Has("output_types"))
      Iterate(node);
  }

 private:
  // A dataset does its work only when it is read.
  void Iterate(const NodeSpec& dataset) {
    const AttrMap element = {{"output_types", dataset.attrs.Get("output_types")},
                             {"output_shapes", dataset.attrs.Get("output_shapes")}};
    Call({.name = "iterator", .op = "AnonymousIteratorV3", .attrs = element});
    Call({.op = "MakeIterator", .inputs = {dataset.name, "iterator"}});
    for (int i = 0; i < 8; ++i) {
      Call({.op = "IteratorGetNext", .inputs = {"iterator"}, .attrs = element});
    }
  }

  // A list that needs more inputs than the node names gets the last one again.
  std::vector<Tensor> InputsOf(const NodeDef& def, const NodeSpec& node) {
    TFC_REQUIRE(node.input_types.size() <= 100 && node.output_types.size() <= 100, "too many");
    TFC_REQUIRE(node.input_types.empty() || !def.inputs.empty(), "no inputs");
    std::vector<Tensor> inputs;
    for (int i = 0; i < std::ssize(node.input_types); ++i) {
      const TensorName name =
          ParseTensorName(def.inputs[std::min<size_t>(i, def.inputs.size() - 1)]);
      const std::vector<Tensor>& source = results_[std::string(name.node)];
      TFC_REQUIRE(name.index < std::ssize(source), "no such input");
      inputs.push_back(Fitted(source[name.index], node, i));
    }
    return inputs;
  }

  // Inputs are in turn constants that may be packed, buffers that may be reused, and neither.
  std::vector<Tensor> Compute(const NodeSpec& node, std::vector<Tensor>& inputs) {
    const int64_t mode = random_.Below(3);
    KernelSetup setup(node, mode == 0 ? inputs : std::vector<Tensor>());
    const Ref<Kernel> kernel = KernelRegistry::Global().Create(setup);
    std::vector<Tensor*> pointers;
    for (Tensor& input : inputs) {
      if (setup.is_released(static_cast<int>(pointers.size()))) input.Reset();
      if (mode == 1) input = input.Clone();
      pointers.push_back(&input);
    }
    std::vector<Tensor> outputs(node.output_types.size());
    KernelContext ctx(node, pointers.data(), outputs.data(), *resources_, mode == 1 ? ~0ull : 0,
                      &environment_);
    kernel->Compute(ctx);
    for (int i = 0; i < std::ssize(outputs); ++i) {
      const DType dtype = node.OutputArg(i).is_ref ? DType::kResource : node.output_types[i];
      Expect(outputs[i].dtype() == dtype,
             StrCat(node.op->name, " gives ", dtype, " as output ", i));
    }
    return outputs;
  }

  Random random_;
  const Ref<ResourceManager> resources_ = MakeRef<ResourceManager>();
  RunEnvironment environment_;
  std::map<std::string, std::vector<Tensor>> results_;
};

void Kernels(std::string_view input) {
  GraphDef graph = DecodeGraphDef(input);
  Runner runner(graph.producer);
  for (NodeDef& node : graph.nodes) Attempt([&] { runner.Call(std::move(node)); });
}

}  // namespace

const Target kKernels{"kernels", Kernels, MutateCalls};

}  // namespace tfcore::fuzz
