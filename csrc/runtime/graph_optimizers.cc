#include "runtime/graph_optimizers.h"

#include <algorithm>
#include <set>

#include "base/logging.h"
#include "core/device_registry.h"
#include "graph/link.h"
#include "graph/schedule.h"
#include "passes/flat_graph.h"
#include "runtime/support.h"

namespace tfcore {
namespace {

Mutex registry_mutex;

std::vector<const GraphOptimizer*>& Registered() {
  static auto* const optimizers = new std::vector<const GraphOptimizer*>;
  return *optimizers;
}

OptimizerItem ItemOf(const FlatGraph& flat) {
  std::set<std::string> nodes;
  OptimizerItem item{EncodeGraphDef(flat.def)};
  for (const std::string& fetch : flat.fetches) {
    const TensorName tensor = ParseTensorName(fetch);
    nodes.emplace(tensor.node);
    item.fetches.push_back(flat.is_function ? fetch : StrCat(tensor.node, ':', tensor.index));
  }
  if (!flat.is_function)
    item.fetches.insert(item.fetches.end(), flat.targets.begin(), flat.targets.end());
  nodes.insert(flat.targets.begin(), flat.targets.end());
  nodes.insert(flat.feeds.begin(), flat.feeds.end());
  item.nodes_to_preserve.assign(nodes.begin(), nodes.end());
  if (!flat.is_function) item.fed_tensors = flat.feeds;
  return item;
}

bool UsesDeviceType(const GraphDef& def, const std::string& type) {
  const std::string part = StrCat("/device:", type, ':');
  return std::any_of(def.nodes.begin(), def.nodes.end(), [&](const NodeDef& node) {
    return node.device.find(part) != std::string::npos;
  });
}

void Restrict(PassSwitches& passes, const PassSwitches& allowed) {
  passes.constant_folding &= allowed.constant_folding;
  passes.common_subgraph_elimination &= allowed.common_subgraph_elimination;
  passes.arithmetic_optimization &= allowed.arithmetic_optimization;
  passes.loop_optimization &= allowed.loop_optimization;
  passes.remapping &= allowed.remapping;
  passes.shape_optimization &= allowed.shape_optimization;
  passes.layout_optimizer &= allowed.layout_optimizer;
}

}  // namespace

GraphOptimizer::~GraphOptimizer() = default;

void RegisterGraphOptimizer(const GraphOptimizer* optimizer) {
  Lock lock(registry_mutex);
  Registered().push_back(optimizer);
  NoteSettingsChange();
}

PluginRewriter::PluginRewriter(Ref<const CompileOptions> options)
    : options_(std::move(options)), placer_(*options_), passes_(options_->passes) {
  Lock lock(registry_mutex);
  if (passes_.any && options_->use_plugin_optimizers) optimizers_ = Registered();
}

const Subgraph& PluginRewriter::RewriteMain(const Subgraph& subgraph, std::span<const Tensor> bound,
                                            const DeviceSpec& scope) {
  if (!main_.graph) main_ = Rewrite(subgraph, bound, scope);
  return main_;
}

Subgraph PluginRewriter::Instantiate(const Ref<FunctionLibrary>& library,
                                     const FunctionName& function, const DeviceSpec& scope) {
  if (optimizers_.empty()) return InstantiateFunction(library, function);
  std::string key = StrCat(function.name, ' ', scope);
  for (const AttrDef& attr : library->Get(function.name).signature.attrs) {
    if (const AttrValue* value = function.attrs.Find(attr.name)) key += StrCat(' ', *value);
  }
  Subgraph& known = functions_[{library.get(), key}];
  if (!known.graph) known = Rewrite(InstantiateFunction(library, function), {}, scope);
  return known;
}

Subgraph PluginRewriter::Rewrite(Subgraph subgraph, std::span<const Tensor> bound,
                                 const DeviceSpec& scope) {
  if (optimizers_.empty()) return subgraph;
  FlatGraph flat;
  try {
    flat = Flatten(subgraph, bound, placer_, scope);
  } catch (const Error&) {
    return subgraph;  // The graph itself is at fault, and Lower says how.
  }
  if (std::ssize(flat.def.nodes) < options_->min_graph_nodes) return subgraph;
  for (const GraphOptimizer* optimizer : optimizers_) {
    if (!UsesDeviceType(flat.def, optimizer->device_type)) continue;
    Restrict(passes_, optimizer->passes);
    try {
      GraphDef rewritten = DecodeGraphDef(optimizer->Optimize(ItemOf(flat)));
      Subgraph result = Unflatten(flat, rewritten, subgraph);
      Requirements requirements;
      requirements.AddGraph(*result.graph, result.feeds, result.fetches, result.targets);
      requirements.ThrowIfMissing();
      Schedule(result);  // Rejects a cycle.
      rewritten.functions = result.graph->library()->Export();
      flat.def = std::move(rewritten);
      subgraph = std::move(result);
    } catch (const Error& error) {
      if (error.code() == Code::kAborted) continue;
      const std::string problem = StrCat("the graph optimizer plugin for ", optimizer->device_type,
                                         " failed: ", error.message());
      if (options_->fail_on_optimizer_errors) Fail(error.code(), problem);
      Warn(problem + "\nThe graph runs without its changes.");
    }
  }
  return subgraph;
}

}  // namespace tfcore
