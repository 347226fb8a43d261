#include "runtime/load_saved_model.h"

#include "graph/confine.h"
#include "graph/import.h"

namespace tfcore {
namespace {

// One run of the session.
struct Step {
  std::vector<Output> feeds;
  std::vector<Tensor> values;
  std::vector<Node*> targets;
};

std::string Prefixed(std::string_view prefix, std::string_view name) {
  return StrCat(prefix, prefix.empty() ? "" : "/", name);
}

// Exporters name an op by itself, as a control input, or by one of its outputs.
Node* FindOp(const Graph& graph, std::string_view prefix, std::string_view name) {
  if (name.starts_with('^')) name.remove_prefix(1);
  return graph.FindNode(Prefixed(prefix, name.substr(0, name.rfind(':'))));
}

bool HasVariables(const Graph& graph, std::string_view prefix) {
  const std::string scope = Prefixed(prefix, "");
  for (const Node* node : graph.nodes()) {
    if (IsVariableNode(*node) && node->name.starts_with(scope)) return true;
  }
  return false;
}

std::vector<Step> PlanInitialization(Graph& graph, const SavedModel& model, const MetaGraph& meta,
                                     std::string_view prefix) {
  Step with_assets;
  const auto feed = [&](Step& step, std::string_view tensor, std::string_view path) {
    const Output output = graph.GetOutput(Prefixed(prefix, tensor));
    for (const Output& fed : step.feeds) {
      if (fed == output) return;
    }
    step.feeds.push_back(output);
    step.values.push_back(Tensor::String(path));
  };
  for (const MetaGraph::Asset& asset : meta.assets) {
    // Graphs that were pruned after export may list assets that they no longer use.
    if (FindOp(graph, prefix, asset.tensor)) feed(with_assets, asset.tensor, asset.path);
  }

  std::vector<Step> steps;
  const auto add_step = [&](std::string_view op) -> Step& {
    Node* target = FindOp(graph, prefix, op);
    if (!target) {
      Fail(Code::kDataLoss, model.directory(), " is damaged: loading it takes the op '", op,
           "', which its graph lacks");
    }
    steps.emplace_back(with_assets).targets = {target};
    return steps.back();
  };
  if (!meta.restore_op.empty() && model.has_variables()) {
    feed(add_step(meta.restore_op), meta.restore_prefix_tensor, model.variables_prefix());
  } else if (!meta.restore_op.empty() && HasVariables(graph, prefix)) {
    // A frozen graph may keep its saver, and rightly has no checkpoint. This one has lost it.
    Fail(Code::kNotFound, "the model has variables, but ", model.variables_prefix(),
         ".index is missing");
  }
  if (!meta.init_op.empty()) add_step(meta.init_op);
  return steps;
}

}  // namespace

bool IsVariableNode(const Node& node) {
  return node.Is("VarHandleOp") || node.Is("VariableV2") || node.Is("Variable");
}

Ref<Session> LoadSavedModel(const SavedModel& model, const MetaGraph& meta, Ref<Graph> graph) {
  {
    const Lock lock(graph->mutex());
    GraphDef def = DecodeGraphDef(meta.graph_def);
    Confine(def, {model.directory()});
    ImportGraphDef(*graph, std::move(def));
  }
  auto session = MakeRef<Session>(std::move(graph));
  InitializeSession(*session, model, meta);
  return session;
}

void InitializeSession(Session& session, const SavedModel& model, const MetaGraph& meta,
                       std::string_view prefix) {
  Graph& graph = *session.graph();
  std::vector<Step> steps;
  {
    const Lock lock(graph.mutex());
    Requirements requirements;
    AddInitialization(requirements, graph, model, meta, prefix);
    requirements.ThrowIfMissing();
    steps = PlanInitialization(graph, model, meta, prefix);
  }
  for (Step& step : steps) {
    session.MakeCallable(step.feeds, {}, step.targets)->Run(std::move(step.values));
  }
}

void AddInitialization(Requirements& requirements, Graph& graph, const SavedModel& model,
                       const MetaGraph& meta, std::string_view prefix) {
  for (const Step& step : PlanInitialization(graph, model, meta, prefix)) {
    requirements.AddGraph(graph, step.feeds, {}, step.targets);
  }
}

}  // namespace tfcore
