#include "passes/flat_graph.h"

#include <algorithm>
#include <set>

#include "core/variable.h"
#include "graph/import.h"
#include "graph/link.h"
#include "graph/schedule.h"
#include "passes/lower.h"

namespace tfcore {
namespace {

using Names = std::vector<std::string>;

constexpr size_t kMaxNodes = 20'000'000;

std::string TensorNameOf(const std::string& node, int index) {
  return index == 0 ? node : StrCat(node, ':', index);
}

bool IsCall(const Node& node) {
  return node.is_function_call || node.Is("PartitionedCall") || node.Is("StatefulPartitionedCall");
}

// Without this, a node that is inlined might need its caller's deadness, or its loop frame.
bool HasV1ControlFlow(const std::vector<Node*>& nodes) {
  return std::any_of(nodes.begin(), nodes.end(), [](const Node* node) {
    return node->Is("Switch") || node->Is("RefSwitch") || node->Is("Enter") || node->Is("RefEnter");
  });
}

bool HaveTypes(const std::vector<Output>& outputs, const std::vector<DType>& types) {
  return std::equal(outputs.begin(), outputs.end(), types.begin(), types.end(),
                    [](Output output, DType dtype) { return output.dtype() == dtype; });
}

class Flattener {
 public:
  Flattener(const Subgraph& top, std::span<const Tensor> bound, const Placer& placer,
            const DeviceSpec& scope)
      : top_(top), bound_(bound), placer_(placer), scope_(scope) {}

  FlatGraph Run() {
    const Ref<FunctionLibrary>& library = top_.graph->library();
    const FunctionDef* function = top_.function.empty() ? nullptr : &library->Get(top_.function);
    flat_.is_function = function != nullptr;
    flat_.def.producer = top_.graph->producer;
    Body body{top_, "", scope_};
    NameNodes(body);
    for (size_t i = 0; i < top_.feeds.size(); ++i) {
      flat_.feeds.push_back(function ? AddArgument(*function, i) : AddFeed(body, top_.feeds[i]));
      body.replaced[{top_.feeds[i].node, top_.feeds[i].index}] = flat_.feeds.back();
    }
    AddNodes(body, 0);
    for (size_t i = 0; i < top_.fetches.size(); ++i) {
      const std::string tensor = NameIn(body, top_.fetches[i]);
      flat_.fetches.push_back(function ? AddResult(*function, i, tensor) : tensor);
    }
    AddTargets(body, flat_.targets);
    SettleDevices();
    AddFunctions(*library);
    return std::move(flat_);
  }

 private:
  struct Body {
    const Subgraph& subgraph;
    std::string prefix;
    DeviceSpec scope;
    Names after;  // control inputs for the nodes that touch state
    std::vector<Node*> nodes;
    std::map<const Node*, std::string> names;
    std::map<std::pair<const Node*, int>, std::string> replaced;
  };

  std::string FreshName(const std::string& wanted) {
    std::string name = wanted;
    for (int n = 1; !taken_.insert(name).second; ++n) name = StrCat(wanted, '_', n);
    return name;
  }

  void NameNodes(Body& body) {
    for (const ScheduleItem& item : Schedule(body.subgraph)) {
      if (item.kind == ScheduleItem::kNode) body.nodes.push_back(item.node);
    }
    const size_t skipped = body.subgraph.function.empty() ? 0 : body.subgraph.function.size() + 1;
    for (const Node* node : body.nodes) {
      body.names[node] = FreshName(body.prefix + node->name.substr(skipped));
    }
  }

  static std::string NameIn(const Body& body, Output output) {
    const auto replaced = body.replaced.find({output.node, output.index});
    if (replaced != body.replaced.end()) return replaced->second;
    return TensorNameOf(body.names.at(output.node), output.index);
  }

  std::string Add(NodeDef def) {
    TFC_REQUIRE(flat_.def.nodes.size() < kMaxNodes, "the graph has more than ", kMaxNodes,
                " nodes once its functions are inlined");
    return flat_.def.nodes.emplace_back(std::move(def)).name;
  }

  static std::string ArgumentName(const std::vector<ArgDef>& args, size_t count, size_t index) {
    return args.size() == count ? args[index].name : StrCat("value_", index);
  }

  std::string AddArgument(const FunctionDef& function, size_t index) {
    const size_t count = top_.feeds.size();
    NodeDef def{.name = FreshName(ArgumentName(function.signature.inputs, count, index)),
                .op = "_Arg",
                .attrs = {{"T", top_.feeds[index].dtype()}, {"index", static_cast<int>(index)}}};
    const AttrValue* shapes = function.attrs.Find("_input_shapes");
    if (shapes && shapes->as_list().size() == count &&
        top_.feeds[index].dtype() != DType::kResource) {
      def.attrs.Set("_output_shapes", AttrValue::List({shapes->as_list()[index]}));
    }
    if (index + bound_.size() >= count) Describe(bound_[index + bound_.size() - count], def.attrs);
    return Add(std::move(def));
  }

  static void Describe(const Tensor& capture, AttrMap& attrs) {
    attrs.Set("_output_shapes", AttrValue::List({capture.shape()}));
    if (const Variable* variable = VariableOf(capture)) {
      attrs.Set("_handle_dtypes", AttrValue::List({variable->dtype()}));
      attrs.Set("_handle_shapes", AttrValue::List({variable->declared_shape()}));
    }
  }

  std::string AddResult(const FunctionDef& function, size_t index, const std::string& tensor) {
    const std::string name = ArgumentName(function.signature.outputs, top_.fetches.size(), index);
    return Add({.name = FreshName(name + "_RetVal"),
                .op = "_Retval",
                .inputs = {tensor},
                .attrs = {{"T", top_.fetches[index].dtype()}, {"index", static_cast<int>(index)}}});
  }

  std::string AddFeed(const Body& body, Output feed) {
    const bool is_all_of_it = feed.index == 0 && !body.names.contains(feed.node);
    const std::string name =
        is_all_of_it ? feed.node->name : StrCat(feed.node->name, "/fed_", feed.index);
    return Add({.name = FreshName(name),
                .op = "Placeholder",
                .attrs = {{"dtype", feed.dtype()}, {"shape", top_.graph->ShapeOf(feed)}}});
  }

  static void AddTargets(const Body& body, Names& into) {
    for (const Node* target : body.subgraph.targets) {
      const auto name = body.names.find(target);
      if (name != body.names.end()) into.push_back(name->second);
    }
  }

  void AddNodes(Body& body, int depth) {
    TFC_REQUIRE(depth <= kMaxCallDepth, "function calls nest more than ", kMaxCallDepth,
                " deep; recursive functions are not supported");
    const bool may_inline = !HasV1ControlFlow(body.nodes);
    std::set<const Node*> awaited(body.subgraph.targets.begin(), body.subgraph.targets.end());
    for (const Node* node : body.nodes) {
      awaited.insert(node->control_inputs.begin(), node->control_inputs.end());
    }
    for (const Node* node : body.nodes) {
      NodeDef def{body.names.at(node), node->op->name, {}, "", node->attrs, node->unknown_fields};
      for (const Output& input : node->inputs) def.inputs.push_back(NameIn(body, input));
      Names after = node->op->is_stateful || IsCall(*node) ? body.after : Names();
      for (const Node* control : node->control_inputs) {
        if (body.names.contains(control)) after.push_back('^' + body.names.at(control));
      }
      const DeviceSpec request =
          DeviceSpec::Parse(placer_.has_choices() ? node->device : "").Within(body.scope);
      // Every traced function ends in identities, which would hide patterns that span a call.
      if (depth > 0 && may_inline && node->Is("Identity") && after.empty() &&
          node->device.empty() && !awaited.contains(node)) {
        body.replaced[{node, 0}] = def.inputs[0];
        continue;
      }
      if (may_inline && IsCall(*node)) {
        Names effects = Inline(body, *node, def.inputs, after, request, depth);
        if (effects.empty() && !awaited.contains(node)) continue;
        // The call stays, as a NoOp that waits for the effects of the body.
        if (!effects.empty()) flat_.targets.push_back(def.name);
        for (const std::string& effect : effects) after.push_back('^' + effect);
        Add({.name = def.name, .op = "NoOp", .inputs = std::move(after)});
        continue;
      }
      def.inputs.insert(def.inputs.end(), after.begin(), after.end());
      // A resource with no shared name goes by its node's name, which must seem not to change.
      const AttrValue* shared_name = def.attrs.Find("shared_name");
      if (def.name != node->name && shared_name && *shared_name == "") {
        def.attrs.Set("shared_name", node->name);
      }
      Place(*node, request, def);
      Add(std::move(def));
    }
  }

  // Returns the nodes of the body that run whether their outputs are used or not.
  Names Inline(Body& caller, const Node& call, const Names& arguments, const Names& after,
               const DeviceSpec& request, int depth) {
    const Subgraph subgraph =
        InstantiateFunction(top_.graph->library(), FunctionsCalledBy(call)[0]);
    TFC_REQUIRE(HaveTypes(subgraph.feeds, call.input_types) &&
                    HaveTypes(subgraph.fetches, call.output_types),
                "node '", call.name, "' does not fit the function that it calls");
    const std::string& name = caller.names.at(&call);
    Body body{subgraph, name + '/', request, after};
    NameNodes(body);
    for (size_t i = 0; i < arguments.size(); ++i) {
      body.replaced[{subgraph.feeds[i].node, 0}] = arguments[i];
    }
    AddNodes(body, depth + 1);
    for (int i = 0; i < std::ssize(subgraph.fetches); ++i) {
      caller.replaced.try_emplace({&call, i}, NameIn(body, subgraph.fetches[i]));
    }
    Names effects;
    AddTargets(body, effects);
    return effects;
  }

  void Place(const Node& node, const DeviceSpec& request, NodeDef& def) {
    flat_.devices[def.name].second =
        request == scope_ && node.device.empty() ? "" : ToString(request);
    if (IsStructuralOp(def.op) && PortabilityOf(*node.op) == Portability::kNone) return;
    const Device* device = placer_.Place(node, request, false).device;
    def.device = device ? device->name() : kHostDeviceName;
  }

  // Nodes that need no kernel, such as constants, are said to be beside a consumer.
  void SettleDevices() {
    std::map<std::string_view, std::string_view> consumers;
    for (auto def = flat_.def.nodes.rbegin(); def != flat_.def.nodes.rend(); ++def) {
      if (def->device.empty()) {
        const auto consumer = consumers.find(def->name);
        def->device = consumer != consumers.end() ? consumer->second : kHostDeviceName;
      }
      flat_.devices[def->name].first = def->device;
      for (const std::string& input : def->inputs)
        consumers[ParseTensorName(input).node] = def->device;
    }
  }

  void FindFunctions(const FunctionLibrary& library, const std::vector<NodeDef>& nodes,
                     std::set<std::string>& found) {
    const auto note = [&](const std::string& name) {
      const FunctionDef* function = library.Find(name);
      if (function && found.insert(name).second) pending_.push_back(function);
    };
    for (const NodeDef& def : nodes) {
      note(def.op);
      for (const auto& [key, value] : def.attrs) {
        const bool is_list = value.kind() == AttrValue::Kind::kList;
        for (const AttrValue& item : is_list ? std::span(value.as_list()) : std::span(&value, 1)) {
          if (item.kind() == AttrValue::Kind::kFunction) note(item.as_function().name);
        }
      }
    }
  }

  void AddFunctions(const FunctionLibrary& library) {
    std::set<std::string> found;
    FindFunctions(library, flat_.def.nodes, found);
    while (!pending_.empty()) {
      const FunctionDef* function = pending_.back();
      pending_.pop_back();
      FindFunctions(library, function->nodes, found);
    }
    if (found.empty()) return;
    flat_.def.functions = library.Export();
    std::erase_if(flat_.def.functions,
                  [&](const auto& entry) { return !found.contains(entry.name); });
  }

  const Subgraph& top_;
  const std::span<const Tensor> bound_;
  const Placer& placer_;
  const DeviceSpec& scope_;
  FlatGraph flat_;
  std::set<std::string> taken_;
  std::vector<const FunctionDef*> pending_;
};

std::vector<Output> FindAll(Graph& graph, const Names& names, const std::vector<Output>& like) {
  std::vector<Output> outputs;
  for (const std::string& name : names) {
    const DType dtype = like[outputs.size()].dtype();
    outputs.push_back(graph.GetOutput(name));
    TFC_REQUIRE(outputs.back().dtype() == dtype, "'", name, "' must stay of type ", dtype);
  }
  return outputs;
}

}  // namespace

FlatGraph Flatten(const Subgraph& subgraph, std::span<const Tensor> bound, const Placer& placer,
                  const DeviceSpec& scope) {
  return Flattener(subgraph, bound, placer, scope).Run();
}

Ref<Graph> ImportFlatGraph(GraphDef def) {
  std::vector<std::pair<std::string, HandleInfo>> handles;
  for (NodeDef& node : def.nodes) {
    if (node.op == "_Retval") node.op = "Identity";
    if (node.op != "_Arg") continue;
    const AttrValue* shapes = node.attrs.Find("_output_shapes");
    const bool has_shape = shapes && shapes->as_list().size() == 1;
    if (node.attrs.Has("_handle_dtypes") && node.attrs.Has("_handle_shapes")) {
      const std::vector<DType> dtypes = node.attrs.GetTypes("_handle_dtypes");
      const std::vector<Shape> held = node.attrs.GetShapes("_handle_shapes");
      if (dtypes.size() == 1 && held.size() == 1)
        handles.push_back({node.name, {dtypes[0], held[0]}});
    }
    node.op = "Placeholder";
    node.attrs = {{"dtype", node.attrs.GetType("T")},
                  {"shape", has_shape ? shapes->as_list()[0].as_shape() : Shape::Unknown()}};
  }
  auto graph = MakeRef<Graph>();
  ImportGraphDef(*graph, std::move(def));
  for (auto& [name, handle] : handles) graph->SetHandle(graph->GetOutput(name), std::move(handle));
  return graph;
}

Subgraph Unflatten(const FlatGraph& flat, GraphDef rewritten, const Subgraph& original) {
  for (NodeDef& node : rewritten.nodes) {
    const auto devices = flat.devices.find(node.name);
    if (devices != flat.devices.end() && node.device == devices->second.first) {
      node.device = devices->second.second;
    }
  }
  Subgraph result{ImportFlatGraph(std::move(rewritten))};
  Graph& graph = *result.graph;
  for (const EncodedFunction& function : flat.def.functions) {
    if (!graph.library()->Has(function.name)) graph.library()->Add(function);
  }
  result.feeds = FindAll(graph, flat.feeds, original.feeds);
  result.fetches = FindAll(graph, flat.fetches, original.fetches);
  for (const std::string& name : flat.targets) {
    result.targets.push_back(graph.FindNode(name));
    TFC_REQUIRE(result.targets.back(), "the node '", name, "' is missing");
  }
  return result;
}

}  // namespace tfcore
