// A run of a session whose feeds and fetches come in several calls.
#pragma once

#include <map>
#include <set>

#include "runtime/session.h"

namespace tfcore {

// Each call runs all that its feeds make ready, and keeps the values that the rest will need, so no
// node runs twice. A V1 loop that lacks only some of its inputs is the exception: what could run of
// it runs again. Safe to use from any thread.
class PartialRun : public RefCounted {
 public:
  // Of the session's graph.
  PartialRun(Ref<Session> session, const std::vector<Output>& feeds,
             const std::vector<Output>& fetches, const std::vector<Node*>& targets);

  // Refuses a tensor that was not declared, was given or taken before, or needs a feed which is yet
  // to come. The run can go on after that, but not after a node fails.
  std::vector<Tensor> Continue(const std::vector<Output>& feeds, std::vector<Tensor> values,
                               const std::vector<Output>& fetches, RunEnvironment* environment);
  // Whether all is given and taken, or a node has failed.
  bool is_over() const;

 private:
  using Key = std::pair<int, int>;  // a node's id, and an output
  class Stage;

  Output OutputAt(Key key) const { return {graph_->nodes()[key.first], key.second}; }
  Subgraph Remainder() const;
  std::vector<bool> Blocked(const std::set<Key>& absent) const;
  void RunStage(const std::vector<bool>& is_blocked, RunEnvironment* environment);

  const Ref<Session> session_;
  const Ref<Graph> graph_;  // a copy with the same ids, which the stages edit
  mutable Mutex mutex_;
  std::set<Key> declared_feeds_, awaited_;
  std::map<Key, Key> sinks_;  // for each declared fetch, the Identity that reads it
  std::set<Key> untaken_;
  std::vector<Node*> targets_;     // those that are yet to run, sinks included
  std::map<Key, Tensor> values_;   // of feeds, and of edges that a stage has cut
  std::map<Key, Tensor> results_;  // of sinks; invalid for one in a branch that was not taken
  bool has_failed_ = false;
};

}  // namespace tfcore
