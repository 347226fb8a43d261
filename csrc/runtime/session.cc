#include "runtime/session.h"

#include <map>

#include "runtime/subgraph_callable.h"
#include "runtime/support.h"

namespace tfcore {

struct Session::State {
  // Guarded by the graph's mutex. A key lists the feeds, fetches and targets by node id and output.
  std::map<std::vector<int>, Ref<Callable>> callables;
};

Session::Session(Ref<Graph> graph, Ref<const CompileOptions> options)
    : graph_(std::move(graph)),
      resources_(MakeRef<ResourceManager>()),
      options_(std::move(options)),
      state_(new State) {}

Session::~Session() { delete state_; }

Ref<Callable> Session::MakeCallable(const std::vector<Output>& feeds,
                                    const std::vector<Output>& fetches,
                                    const std::vector<Node*>& targets) {
  Lock lock(graph_->mutex());
  std::vector<int> key{IsOptimizationEnabled(), static_cast<int>(feeds.size()),
                       static_cast<int>(fetches.size())};
  const auto add = [&](const Node* node, int index) {
    TFC_REQUIRE(node->id < std::ssize(graph_->nodes()) && graph_->nodes()[node->id] == node,
                "node '", node->name, "' is not in the session's graph");
    key.insert(key.end(), {node->id, index});
  };
  for (const Output& feed : feeds) add(feed.node, feed.index);
  for (const Output& fetch : fetches) add(fetch.node, fetch.index);
  for (const Node* target : targets) add(target, 0);
  if (const auto known = state_->callables.find(key); known != state_->callables.end()) {
    return known->second;
  }
  return state_->callables[key] = Compile({graph_, feeds, fetches, targets});
}

Ref<Callable> Session::Compile(Subgraph subgraph) const {
  Requirements requirements;
  requirements.AddGraph(*subgraph.graph, subgraph.feeds, subgraph.fetches, subgraph.targets);
  requirements.ThrowIfMissing();
  return MakeSubgraphCallable(std::move(subgraph), {}, resources_, options_);
}

void Session::ForgetCallables() {
  const Lock lock(graph_->mutex());
  state_->callables.clear();
}

std::vector<Tensor> Session::Run(const std::vector<std::pair<std::string, Tensor>>& feeds,
                                 const std::vector<std::string>& fetches,
                                 const std::vector<std::string>& targets) {
  std::vector<Output> fed, fetched;
  std::vector<Node*> target_nodes;
  std::vector<Tensor> values;
  {
    Lock lock(graph_->mutex());
    for (const auto& [name, value] : feeds) {
      fed.push_back(graph_->GetOutput(name));
      values.push_back(value);
    }
    for (const std::string& name : fetches) fetched.push_back(graph_->GetOutput(name));
    for (const std::string& name : targets) {
      Node* node = graph_->FindNode(std::string_view(name).substr(0, name.find(':')));
      if (!node) Fail(Code::kNotFound, "the graph has no node named '", name, "'");
      target_nodes.push_back(node);
    }
  }
  return MakeCallable(fed, fetched, target_nodes)->Run(std::move(values));
}

}  // namespace tfcore
