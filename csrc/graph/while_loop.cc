#include "graph/while_loop.h"

#include "graph/import.h"

namespace tfcore {

std::vector<Node*> CopyPart(Graph& graph, std::string scope, const Subgraph& part,
                            const std::vector<Output>& arguments) {
  ImportOptions options{.prefix = std::move(scope),
                        .allow_absent_keys = true,
                        .control_dependencies = {arguments[0].node}};
  std::vector<Node*> copies(part.graph->nodes().size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    options.input_map.emplace_back(ToString(part.feeds[i]), arguments[i]);
    options.control_map.emplace_back(part.feeds[i].node->name, arguments[i].node);
    copies[part.feeds[i].node->id] = arguments[i].node;
  }
  GraphDef def{.producer = Graph::kProducerVersion};
  for (const Node* node : part.graph->nodes()) {
    if (!copies[node->id]) def.nodes.push_back(ExportNode(*node));
  }
  if (part.graph->library().get() != graph.library().get()) {
    def.functions = part.graph->library()->Export();
  }
  const std::vector<Node*> imported = ImportGraphDef(graph, std::move(def), options);
  auto next = imported.begin();
  for (Node*& copy : copies) {
    if (!copy) copy = *next++;
  }
  return copies;
}

std::vector<Output> CopiesOf(const std::vector<Output>& originals,
                             const std::vector<Node*>& copies) {
  std::vector<Output> outputs;
  for (const Output& output : originals) outputs.push_back({copies[output.node->id], output.index});
  return outputs;
}

namespace {

LoopEnds Build(Graph& graph, const std::string& scope, std::span<const Output> initial,
               const Subgraph& condition, const Subgraph& body) {
  const auto add = [&](const char* op, size_t i, std::vector<Output> inputs, AttrMap attrs = {}) {
    attrs.Set("T", initial[i].dtype());
    std::string name = i == 0 ? StrCat(scope, '/', op) : StrCat(scope, '/', op, '_', i);
    return Output{&graph.AddNode(std::move(name), op, std::move(attrs), std::move(inputs)), 0};
  };
  LoopEnds ends;
  std::vector<Output> merges, arguments;
  for (size_t i = 0; i < initial.size(); ++i) {
    const Output enter = add("Enter", i, {initial[i]}, {{"frame_name", scope}});
    ends.enters.push_back(enter.node);
    // The back edge takes the second place once it exists.
    merges.push_back(add("Merge", i, {enter, enter}, {{"N", 2}}));
  }
  Node& goes_on = graph.AddNode(
      scope + "/LoopCond", "LoopCond", {},
      CopiesOf(condition.fetches, CopyPart(graph, scope + "/cond", condition, merges)));
  for (size_t i = 0; i < initial.size(); ++i) {
    Node* fork = add("Switch", i, {merges[i], {&goes_on, 0}}).node;
    ends.exits.push_back(add("Exit", i, {{fork, 0}}).node);
    arguments.push_back(add("Identity", i, {{fork, 1}}));
  }
  const std::vector<Output> results =
      CopiesOf(body.fetches, CopyPart(graph, scope + "/body", body, arguments));
  for (size_t i = 0; i < initial.size(); ++i) {
    merges[i].node->inputs[1] = add("NextIteration", i, {results[i]});
  }
  graph.CheckShapes(goes_on);
  return ends;
}

}  // namespace

LoopEnds AddWhileLoop(Graph& graph, std::string_view name, std::span<const Output> initial,
                      const Subgraph& condition, const Subgraph& body) {
  TFC_REQUIRE(condition.fetches[0].dtype() == DType::kBool, "the condition of loop '", name,
              "' must be bool, but is ", condition.fetches[0].dtype());
  for (size_t i = 0; i < initial.size(); ++i) {
    TFC_REQUIRE(body.fetches[i].dtype() == initial[i].dtype(), "variable ", i, " of loop '", name,
                "' starts as ", initial[i].dtype(), ", but the body makes it ",
                body.fetches[i].dtype());
  }
  const size_t count = graph.nodes().size();
  try {
    return Build(graph, FreeScope(graph, name), initial, condition, body);
  } catch (...) {
    graph.Truncate(count);
    throw;
  }
}

}  // namespace tfcore
