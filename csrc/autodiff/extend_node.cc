#include "autodiff/extend_node.h"

#include <algorithm>

#include "core/op_registry.h"
#include "graph/link.h"

namespace tfcore {

void ExtendNode(Node& node, const AttrMap& changes, std::span<const Output> more_inputs) {
  AttrMap attrs = node.attrs;
  const OpDef* op = node.op;
  if (node.is_function_call) {  // Its op is a function, which gives way to a call of another.
    op = &OpRegistry::Global().Get("StatefulPartitionedCall");
    attrs = {{"Tin", AttrValue::Types(node.input_types)}};
  }
  attrs.Erase("_output_shapes");
  for (const auto& [name, value] : changes) attrs.Set(name, value);

  Node extended(*op, std::move(attrs), node.name);
  extended.inputs = node.inputs;
  extended.inputs.insert(extended.inputs.end(), more_inputs.begin(), more_inputs.end());
  CheckInputs(extended);
  const std::vector<DType>& types = extended.output_types;
  TFC_REQUIRE(types.size() >= node.output_types.size() &&
                  std::equal(node.output_types.begin(), node.output_types.end(), types.begin()),
              "node '", node.name, "' would lose an output");
  // The name stays where it is, since the graph's index points at it.
  node.op = op;
  node.is_function_call = false;
  node.attrs = std::move(extended.attrs);
  node.inputs = std::move(extended.inputs);
  node.input_types = std::move(extended.input_types);
  node.output_types = std::move(extended.output_types);
}

}  // namespace tfcore
