#pragma once

#include "graph/subgraph.h"
#include "runtime/callable.h"

namespace tfcore {

// Runs parts of a graph, and owns its variables and tables. Safe to use from many threads. It takes
// the graph's mutex while it reads the graph, so nodes may be added between and during runs.
class Session : public RefCounted {
 public:
  // Without options, the process's defaults hold.
  explicit Session(Ref<Graph> graph, Ref<const CompileOptions> options = nullptr);

  const Ref<Graph>& graph() const { return graph_; }
  const Ref<ResourceManager>& resources() const { return resources_; }

  // Takes the feeds' values and gives the fetches'; `targets` run for their effects. Any tensor may
  // be fed. Results are cached. Throws kNotFound, listing them all, if what is left after pruning
  // needs ops that we lack.
  Ref<Callable> MakeCallable(const std::vector<Output>& feeds, const std::vector<Output>& fetches,
                             const std::vector<Node*>& targets);

  // The same, uncached, for any graph. The caller holds no graph's mutex when it runs the result.
  Ref<Callable> Compile(Subgraph subgraph) const;
  // Empties the cache, to free what was compiled for a single use.
  void ForgetCallables();

  // By name: "node:0" or "node" for tensors, "node" for targets.
  std::vector<Tensor> Run(const std::vector<std::pair<std::string, Tensor>>& feeds,
                          const std::vector<std::string>& fetches,
                          const std::vector<std::string>& targets = {});

 private:
  ~Session() override;
  struct State;

  Ref<Graph> graph_;
  Ref<ResourceManager> resources_;
  Ref<const CompileOptions> options_;
  State* state_;
};

}  // namespace tfcore
