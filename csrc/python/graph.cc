// Graphs, and what runs them. Python knows a node by its id, and an output as (id, index).
#include "autodiff/extend_node.h"
#include "core/variable.h"
#include "graph/confine.h"
#include "graph/import.h"
#include "graph/traced_function.h"
#include "python/bindings.h"
#include "python/known_calls.h"
#include "runtime/eager.h"
#include "runtime/session.h"
#include "runtime/support.h"

namespace tfcore::python {
namespace {

using OutputId = std::pair<int, int>;
using OutputIds = std::vector<OutputId>;
using NodeIds = std::vector<int>;

// Holds a graph's mutex, and finds nodes by id. It never waits for the mutex with the GIL held.
class LockedGraph {
 public:
  explicit LockedGraph(Graph& graph) : graph_(graph) {
    if (graph.mutex().try_lock()) return;
    const WithoutGil released;
    graph.mutex().lock();
  }
  LockedGraph(const LockedGraph&) = delete;
  LockedGraph& operator=(const LockedGraph&) = delete;
  ~LockedGraph() { graph_.mutex().unlock(); }

  Graph* operator->() const { return &graph_; }

  Node& Find(int id) const {
    TFC_REQUIRE(id >= 0 && static_cast<size_t>(id) < graph_.nodes().size(), "no node has id ", id);
    return *graph_.nodes()[id];
  }
  Output Find(OutputId id) const {
    Node& node = Find(id.first);
    TFC_REQUIRE(id.second >= 0 && static_cast<size_t>(id.second) < node.output_types.size(),
                "node '", node.name, "' has no output ", id.second);
    return {&node, id.second};
  }
  std::vector<Node*> Find(const NodeIds& ids) const {
    std::vector<Node*> nodes;
    for (int id : ids) nodes.push_back(&Find(id));
    return nodes;
  }
  std::vector<Output> Find(const OutputIds& ids) const {
    std::vector<Output> outputs;
    for (OutputId id : ids) outputs.push_back(Find(id));
    return outputs;
  }

 private:
  Graph& graph_;
};

py::object Text(std::string_view text) {
  return py::reinterpret_steal<py::object>(NewStr(text).Leak());
}

int AddNode(Graph& graph, std::string name, const std::string& op, AttrMap attrs,
            const OutputIds& inputs, const NodeIds& control_inputs, std::string device) {
  const LockedGraph locked(graph);
  Node& node = graph.AddNode(std::move(name), op, std::move(attrs), locked.Find(inputs),
                             locked.Find(control_inputs));
  node.device = std::move(device);
  try {
    graph.CheckShapes(node);
  } catch (...) {
    graph.Truncate(node.id);
    throw;
  }
  return node.id;
}

size_t PositionOf(const GraphDef& graph_def, const std::string& name) {
  for (size_t position = 0; position < graph_def.nodes.size(); ++position) {
    if (graph_def.nodes[position].name == name) return position;
  }
  Fail(Code::kInvalidArgument, "the GraphDef has no node named '", name, "'");
}

// Returns the ids of the nodes that have the `wanted` names in the GraphDef. With any `places`,
// it is a loaded model's: see Confine.
NodeIds Import(Graph& graph, std::string_view serialized, std::string prefix,
               const std::vector<std::pair<std::string, OutputId>>& input_map,
               const std::vector<std::string>& wanted, std::string device, bool clear_devices,
               const std::vector<std::string>& places) {
  const LockedGraph locked(graph);
  ImportOptions options{.prefix = std::move(prefix), .uniquify_names = true};
  options.default_device = std::move(device);
  for (const auto& [name, id] : input_map) options.input_map.emplace_back(name, locked.Find(id));

  const WithoutGil released;
  GraphDef graph_def = DecodeGraphDef(serialized);
  if (!places.empty()) Confine(graph_def, places);
  for (NodeDef& node : graph_def.nodes) {
    if (clear_devices) node.device.clear();
  }
  NodeIds ids;
  for (const std::string& name : wanted)
    ids.push_back(static_cast<int>(PositionOf(graph_def, name)));
  const std::vector<Node*> nodes = ImportGraphDef(graph, std::move(graph_def), options);
  for (int& id : ids) id = nodes[id]->id;
  return ids;
}

std::pair<OutputIds, NodeIds> NodeInputs(Graph& graph, int id) {
  const LockedGraph locked(graph);
  const Node& node = locked.Find(id);
  OutputIds inputs;
  NodeIds control_inputs;
  for (Output input : node.inputs) inputs.emplace_back(input.node->id, input.index);
  for (const Node* input : node.control_inputs) control_inputs.push_back(input->id);
  return {std::move(inputs), std::move(control_inputs)};
}

// Numbers as in files, where a reference type is its base plus 100.
std::vector<int> OutputTypes(Graph& graph, int id) {
  const LockedGraph locked(graph);
  Node& node = locked.Find(id);
  std::vector<int> numbers;
  for (Output output{&node, 0}; numbers.size() < node.output_types.size(); ++output.index) {
    numbers.push_back(static_cast<int>(output.dtype()) + (output.is_ref() ? 100 : 0));
  }
  return numbers;
}

std::string Serialize(Graph& graph) {
  const LockedGraph locked(graph);
  const WithoutGil released;
  return EncodeGraphDef(WithoutConfinement(ExportGraphDef(graph)));
}

Subgraph SubgraphOf(Graph& graph, const LockedGraph& locked, const OutputIds& feeds,
                    const OutputIds& fetches, const NodeIds& targets) {
  return {Ref<Graph>::Share(&graph), locked.Find(feeds), locked.Find(fetches),
          locked.Find(targets)};
}

NodeIds IdsOf(const std::vector<Node*>& nodes) {
  NodeIds ids;
  for (const Node* node : nodes) ids.push_back(node->id);
  return ids;
}

void BindTracing(RefClass<Graph>& graphs) {
  graphs
      .def("define_function",
           [](Graph& graph, std::string name, const OutputIds& feeds, const OutputIds& fetches,
              const NodeIds& targets, std::optional<bool> jit_compile) {
             const LockedGraph locked(graph);
             const Subgraph body = SubgraphOf(graph, locked, feeds, fetches, targets);
             AttrMap attrs;
             if (jit_compile) attrs.Set("_XlaMustCompile", *jit_compile);
             graph.library()->Add(EncodeTracedFunction(std::move(name), body, attrs));
           })
      .def("prune",
           [](Graph& graph, const OutputIds& feeds, const OutputIds& fetches,
              const NodeIds& targets) {
             const LockedGraph locked(graph);
             return IdsOf(Prune(SubgraphOf(graph, locked, feeds, fetches, targets)));
           })
      .def("nodes_with_effects",
           [](Graph& graph) {
             const LockedGraph locked(graph);
             return IdsOf(NodesWithEffects(graph));
           })
      .def("value_of",
           [](Graph& graph, OutputId id) {
             const Tensor value = graph.ValueOf(LockedGraph(graph).Find(id));
             return value.valid() ? py::cast(value) : py::none();
           })
      .def("handle_of",
           [](Graph& graph, OutputId id) {
             const HandleInfo held = graph.HandleOf(LockedGraph(graph).Find(id));
             return py::make_tuple(static_cast<int>(held.dtype), held.shape);
           })
      .def("set_handle", [](Graph& graph, OutputId id, DType dtype, const Shape& shape) {
        graph.SetHandle(LockedGraph(graph).Find(id), {dtype, shape});
      });
}

OutputIds IdsOf(const std::vector<Output>& outputs) {
  OutputIds ids;
  for (const Output& output : outputs) ids.emplace_back(output.node->id, output.index);
  return ids;
}

void BindDifferentiation(py::module_& module, RefClass<Graph>& graphs) {
  module.def("instantiate", [](const Ref<FunctionLibrary>& library, const AttrValue& function) {
    const Subgraph body = InstantiateFunction(library, function.as_function());
    return py::make_tuple(body.graph, IdsOf(body.feeds), IdsOf(body.fetches), IdsOf(body.targets));
  });
  graphs.def("node_attrs", [](Graph& graph, int id) { return LockedGraph(graph).Find(id).attrs; })
      .def("extend_node", [](Graph& graph, int id, const AttrMap& changes, const OutputIds& more) {
        const LockedGraph locked(graph);
        ExtendNode(locked.Find(id), changes, locked.Find(more));
      });
}

// The dtype and the declared shape of the variable behind a handle. None for any other tensor.
py::object DescribeVariable(const Tensor& handle) {
  const bool is_handle = handle.dtype() == DType::kResource && handle.size() == 1;
  const auto* variable = is_handle ? dynamic_cast<Variable*>(handle.object()) : nullptr;
  if (!variable) return py::none();
  return py::make_tuple(variable->dtype(), variable->declared_shape());
}

void BindGraphClass(py::module_& module) {
  RefClass<FunctionLibrary>(module, "FunctionLibrary")
      .def(py::init<>())
      .def("add",
           [](FunctionLibrary& library, std::string name, std::string serialized) {
             library.Add({std::move(name), std::move(serialized)});
           })
      .def("copy_to", CopyFunction)
      .def("signature", [](const FunctionLibrary& library, std::string_view name) -> py::object {
        const FunctionDef* function = library.Find(name);
        return function ? py::object(DescribeOp(function->signature)) : py::none();
      });

  module.def("describe_variable", DescribeVariable);

  RefClass<Graph> graphs(module, "Graph");
  BindTracing(graphs);
  BindDifferentiation(module, graphs);
  graphs.def(py::init<>())
      .def("library", [](const Graph& graph) { return graph.library(); })
      .def("add_node", AddNode)
      .def("import_graph_def", Import)
      .def("serialize", [](Graph& graph) { return py::bytes(Serialize(graph)); })
      .def("num_nodes", [](Graph& graph) { return LockedGraph(graph)->nodes().size(); })
      .def("find_node",
           [](Graph& graph, std::string_view name) {
             const Node* node = LockedGraph(graph)->FindNode(name);
             return node ? node->id : -1;
           })
      .def("find_output",
           [](Graph& graph, std::string_view name) {
             const Output output = LockedGraph(graph)->GetOutput(name);
             return OutputId(output.node->id, output.index);
           })
      .def("node_labels",
           [](Graph& graph, int id) {
             const Node& node = LockedGraph(graph).Find(id);
             return py::make_tuple(Text(node.name), Text(node.op->name), Text(node.device));
           })
      .def("node_inputs", NodeInputs)
      .def("node_attr",
           [](Graph& graph, int id, std::string_view name) {
             const AttrValue* value = LockedGraph(graph).Find(id).attrs.Find(name);
             return value ? *value : AttrValue();
           })
      .def("serialize_node",
           [](Graph& graph, int id) {
             return py::bytes(
                 EncodeNodeDef(WithoutConfinement(ExportNode(LockedGraph(graph).Find(id)))));
           })
      .def("output_types", OutputTypes)
      .def("shape_of",
           [](Graph& graph, OutputId id) { return graph.ShapeOf(LockedGraph(graph).Find(id)); })
      .def("set_shape", [](Graph& graph, OutputId id, const Shape& shape) {
        graph.SetShape(LockedGraph(graph).Find(id), shape);
      });
}

Session* NewSession(Ref<Graph> graph, const std::optional<std::string>& config_proto) {
  Ref<CompileOptions> options = config_proto ? OptionsFromConfig(*config_proto) : nullptr;
  // Files name the devices of the machine that wrote them, and must run on any other.
  if (options) options->allow_absent_devices = true;
  return new Session(std::move(graph), std::move(options));
}

Ref<Callable> MakeSessionCallable(Session& session, const OutputIds& feed_ids,
                                  const OutputIds& fetch_ids, const NodeIds& target_ids) {
  std::vector<Output> feeds;
  std::vector<Output> fetches;
  std::vector<Node*> targets;
  {
    const LockedGraph locked(*session.graph());
    feeds = locked.Find(feed_ids);
    fetches = locked.Find(fetch_ids);
    targets = locked.Find(target_ids);
  }
  const WithoutGil released;
  return session.MakeCallable(feeds, fetches, targets);
}

// Runs an op at once, with the functions that its attributes name.
std::vector<Tensor> RunOpWithLibrary(const PreparedOp& op, const std::vector<Tensor>& inputs,
                                     Ref<FunctionLibrary> library) {
  const Ref<FunctionSource> functions =
      FunctionsOf(std::move(library), Ref<ResourceManager>::Share(&EagerResources()));
  RunEnvironment environment;
  environment.functions = functions.get();
  return op.Run(inputs, &environment);
}

void BindExecution(py::module_& module) {
  RefClass<ResourceManager>(module, "ResourceManager").def(py::init<>());
  module.def("eager_resources", [] { return Ref<ResourceManager>::Share(&EagerResources()); });

  RefClass<Callable>(module, "Callable")
      .def(
          "run",
          [](Callable& callable, std::vector<Tensor> arguments) {
            return callable.Run(std::move(arguments));
          },
          ReleaseGil())
      .def("capsule",
           [](Callable& self) { return py::reinterpret_steal<py::object>(CapsuleOf(self).Leak()); })
      .def("compiled_ops", &Callable::CompiledOps, ReleaseGil());
  module.def(
      "make_function_callable",
      [](Ref<FunctionLibrary> library, std::string_view name, std::vector<Tensor> captures,
         Ref<ResourceManager> resources) {
        return MakeFunctionCallable(std::move(library), name, std::move(captures),
                                    std::move(resources));
      },
      ReleaseGil());
  module.def("run_op_with_library", RunOpWithLibrary, ReleaseGil());

  RefClass<Session>(module, "Session")
      .def(py::init(&NewSession), py::arg("graph"), py::arg("config") = py::none())
      .def("graph", [](const Session& session) { return session.graph(); })
      .def("resources", [](const Session& session) { return session.resources(); })
      .def("make_callable", MakeSessionCallable);

  module.def("is_optimization_enabled", IsOptimizationEnabled);
  module.def("set_optimization_enabled", SetOptimizationEnabled);
}

void BindRequirements(py::module_& module) {
  py::class_<Requirements>(module, "Requirements")
      .def(py::init<>())
      .def("add_graph",
           [](Requirements& needs, Graph& graph, const OutputIds& feeds, const OutputIds& fetches,
              const NodeIds& targets) {
             const LockedGraph locked(graph);
             needs.AddGraph(graph, locked.Find(feeds), locked.Find(fetches), locked.Find(targets));
           })
      .def("add_function", [](Requirements& needs, const Ref<FunctionLibrary>& library,
                              std::string_view name) { needs.AddFunction(library, name); })
      .def("ops", &Requirements::ops)
      .def("missing",
           [](const Requirements& needs) {
             py::list missing;
             for (const MissingOp& op : needs.missing()) {
               missing.append(py::make_tuple(Text(op.op), Text(op.reason), op.provider,
                                             Text(op.node), op.count));
             }
             return missing;
           })
      .def("raise_if_missing", &Requirements::ThrowIfMissing);
  module.def("ops_added_by_rewrites", OpsAddedByRewrites);
}

}  // namespace

void BindGraph(py::module_& module) {
  BindGraphClass(module);
  BindExecution(module);
  BindRequirements(module);
}

}  // namespace tfcore::python
