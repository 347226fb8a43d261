#include "runtime/partial_run.h"

#include <algorithm>

#include "graph/schedule.h"

namespace tfcore {
namespace {

Output AddOp(Graph& graph, const char* op, AttrMap attrs, std::vector<Output> inputs,
             std::vector<Node*> controls = {}) {
  std::string name = StrCat("_partial_run/", graph.nodes().size());
  return {
      &graph.AddNode(std::move(name), op, std::move(attrs), std::move(inputs), std::move(controls)),
      0};
}

Output AddFalse(Graph& graph, std::vector<Node*> controls = {}) {
  return AddOp(graph, "Const", {{"dtype", DType::kBool}, {"value", Tensor::Scalar(false)}}, {},
               std::move(controls));
}

Output AddEmpty(Graph& graph, DType dtype) {
  return AddOp(graph, "Const", {{"dtype", dtype}, {"value", Tensor(dtype, {0})}}, {});
}

// A tensor that is in a branch which is never taken.
Output AddDead(Graph& graph, DType dtype) {
  return {AddOp(graph, "Switch", {{"T", dtype}}, {AddEmpty(graph, dtype), AddFalse(graph)}).node,
          1};
}

// By node id: whether the node's outputs are inside a V1 loop, where they cannot be fetched.
std::vector<bool> InsideLoops(const Subgraph& subgraph) {
  std::vector<bool> is_inside(subgraph.graph->nodes().size());
  int depth = 0;
  for (const ScheduleItem& item : Schedule(subgraph)) {
    if (!item.node) {
      depth += item.kind == ScheduleItem::kLoopBegin ? 1 : -1;
    } else {
      is_inside[item.node->id] =
          depth + item.node->IsOrRefForm("Enter") > item.node->IsOrRefForm("Exit");
    }
  }
  return is_inside;
}

}  // namespace

PartialRun::PartialRun(Ref<Session> session, const std::vector<Output>& feeds,
                       const std::vector<Output>& fetches, const std::vector<Node*>& targets)
    : session_(std::move(session)), graph_(MakeRef<Graph>(session_->graph()->library())) {
  {
    const Lock lock(session_->graph()->mutex());
    graph_->CopyNewNodes(*session_->graph());
  }
  for (const Output& feed : feeds) {
    TFC_REQUIRE(awaited_.emplace(feed.node->id, feed.index).second, "'", feed, "' is fed twice");
  }
  declared_feeds_ = awaited_;
  for (const Output& fetch : fetches) {
    const Key key(fetch.node->id, fetch.index);
    if (!untaken_.insert(key).second) continue;
    targets_.push_back(AddOp(*graph_, "Identity", {{"T", fetch.dtype()}}, {OutputAt(key)}).node);
    sinks_[key] = {targets_.back()->id, 0};
  }
  for (const Node* target : targets) targets_.push_back(graph_->nodes()[target->id]);
  session_->Compile(Remainder());  // Reports ops that we lack.
}

bool PartialRun::is_over() const {
  const Lock lock(mutex_);
  return has_failed_ || (awaited_.empty() && untaken_.empty());
}

Subgraph PartialRun::Remainder() const {
  Subgraph remainder{graph_, {}, {}, targets_};
  for (const Key& key : awaited_) remainder.feeds.push_back(OutputAt(key));
  for (const auto& [key, value] : values_) remainder.feeds.push_back(OutputAt(key));
  return remainder;
}

// By node id: whether the node needs one of the feeds that are `absent`.
std::vector<bool> PartialRun::Blocked(const std::set<Key>& absent) const {
  std::vector<bool> is_blocked(graph_->nodes().size());
  std::vector<std::vector<int>> consumers(is_blocked.size());
  std::vector<int> pending;
  for (const Node* node : Prune(Remainder())) {
    for (const Output& input : node->inputs) {
      const Key key(input.node->id, input.index);
      if (absent.contains(key)) pending.push_back(node->id);
      if (!awaited_.contains(key) && !values_.contains(key))
        consumers[key.first].push_back(node->id);
    }
    for (const Node* control : node->control_inputs) {
      if (absent.contains({control->id, 0}) && control->Is("Placeholder"))
        pending.push_back(node->id);
      consumers[control->id].push_back(node->id);
    }
  }
  while (!pending.empty()) {
    const int id = pending.back();
    pending.pop_back();
    if (!is_blocked[id]) pending.insert(pending.end(), consumers[id].begin(), consumers[id].end());
    is_blocked[id] = true;
  }
  return is_blocked;
}

std::vector<Tensor> PartialRun::Continue(const std::vector<Output>& feeds,
                                         std::vector<Tensor> values,
                                         const std::vector<Output>& fetches,
                                         RunEnvironment* environment) {
  const Lock lock(mutex_);
  TFC_REQUIRE(!has_failed_, "the partial run has failed");
  std::set<Key> absent = awaited_;
  for (size_t i = 0; i < feeds.size(); ++i) {
    const Key key(feeds[i].node->id, feeds[i].index);
    TFC_REQUIRE(declared_feeds_.contains(key), "'", feeds[i],
                "' is not among the feeds that the run was set up with");
    TFC_REQUIRE(absent.erase(key) == 1, "'", feeds[i], "' has been fed already");
    TFC_REQUIRE(values[i].dtype() == feeds[i].dtype(), "'", feeds[i], "' takes ", feeds[i].dtype(),
                ", but was given ", values[i]);
  }
  const std::vector<bool> is_blocked = Blocked(absent);
  for (const Output& fetch : fetches) {
    const Key key(fetch.node->id, fetch.index);
    TFC_REQUIRE(sinks_.contains(key), "'", fetch,
                "' is not among the fetches that the run was set up with");
    TFC_REQUIRE(untaken_.contains(key), "'", fetch, "' has been fetched already");
    TFC_REQUIRE(!is_blocked[sinks_[key].first], "'", fetch, "' needs a feed that is yet to come");
  }

  has_failed_ = true;  // until the stage is through
  awaited_ = std::move(absent);
  for (size_t i = 0; i < feeds.size(); ++i) {
    // The caller may reuse the memory before a later stage reads it.
    values_[{feeds[i].node->id, feeds[i].index}] = awaited_.empty() ? values[i] : values[i].Clone();
  }
  RunStage(is_blocked, environment);
  std::vector<Tensor> results;
  for (const Output& fetch : fetches) {
    const Key key(fetch.node->id, fetch.index);
    results.push_back(results_[sinks_[key]]);
    TFC_REQUIRE(results.back().valid(), "'", fetch,
                "' has no value, because it is in a branch that was not taken");
    untaken_.erase(key);
  }
  has_failed_ = false;
  return results;
}

// Runs the nodes that are not blocked. The edges from them to those that are get cut.
class PartialRun::Stage {
 public:
  Stage(PartialRun& run, const std::vector<bool>& is_blocked)
      : run_(run),
        graph_(*run.graph_),
        is_blocked_(is_blocked),
        rest_(run.Remainder()),
        is_in_loop_(InsideLoops(rest_)),
        stage_{run.graph_} {}

  void Run(RunEnvironment* environment) {
    const std::vector<Node*> nodes = Prune(rest_);
    has_branches_ = std::any_of(nodes.begin(), nodes.end(),
                                [](const Node* node) { return node->IsOrRefForm("Switch"); });
    std::vector<Node*> later_targets;
    for (Node* target : run_.targets_)
      (is_blocked_[target->id] ? later_targets : stage_.targets).push_back(target);
    for (const auto& [fetch, sink] : run_.sinks_) {
      if (!is_blocked_[sink.first] && !run_.results_.contains(sink)) Keep(run_.OutputAt(sink));
    }
    const size_t sink_count = kept_.size();
    for (Node* node : nodes) {
      if (is_blocked_[node->id] || is_in_loop_[node->id]) CutEdgesTo(*node);
    }

    std::vector<Tensor> arguments;
    for (const auto& [key, value] : run_.values_) {
      stage_.feeds.push_back(run_.OutputAt(key));
      arguments.push_back(value);
    }
    std::vector<Tensor> fetched =
        run_.session_->Compile(stage_)->Run(std::move(arguments), environment);
    run_.targets_ = std::move(later_targets);
    for (size_t i = 0; i < kept_.size(); ++i) {
      const bool is_live = !has_branches_ || fetched[2 * i + 1].ToInt() == 0;
      Tensor value = is_live ? std::move(fetched[has_branches_ ? 2 * i : i]) : Tensor();
      const Key key(kept_[i].node->id, kept_[i].index);
      if (i < sink_count) {
        run_.results_[key] = Owned(std::move(value));
      } else if (is_live) {
        run_.values_[key] = Owned(std::move(value));
      }
    }
    for (const auto& [edge, source] : cuts_) {
      const bool is_live = run_.values_.contains({source.node->id, source.index});
      *edge = is_live ? source : AddDead(graph_, source.dtype());
    }
    for (const auto& [edge, variable] : references_) *edge = variable;
    for (const auto& [edge, gate] : gates_) *edge = gate;
  }

 private:
  // A value may be a view of a feed, which stays the caller's.
  static Tensor Owned(Tensor value) {
    return value.valid() && !value.buffer()->is_writable() ? value.Clone() : value;
  }

  // Fetches the output. Where it may be dead, a Merge with a stand-in tells whether it is.
  void Keep(Output output) {
    kept_.push_back(output);
    if (!has_branches_) return stage_.fetches.push_back(output);
    Node* merge = AddOp(graph_, "Merge", {{"T", output.dtype()}, {"N", 2}},
                        {output, AddEmpty(graph_, output.dtype())})
                      .node;
    stage_.fetches.insert(stage_.fetches.end(), {{merge, 0}, {merge, 1}});
  }

  bool RunsNow(const Node& node) const { return !is_blocked_[node.id] && !is_in_loop_[node.id]; }

  void CutEdgesTo(Node& node) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      Output& edge = node.inputs[i];
      const Key key(edge.node->id, edge.index);
      if (run_.awaited_.contains(key) || run_.values_.contains(key) || !RunsNow(*edge.node))
        continue;
      if (node.InputArg(i).is_ref) {  // It goes on to the variable itself.
        stage_.targets.push_back(edge.node);
        Output variable = edge;
        while (!variable.node->inputs.empty()) variable = variable.node->inputs[0];
        references_.emplace_back(&edge, variable);
      } else if (!edge.is_ref() || !edge.node->inputs.empty()) {  // A variable is read when needed.
        // Through a node of its own, so that other readers of a reference still get one.
        const Output value = AddOp(graph_, "Identity", {{"T", edge.dtype()}}, {edge});
        Keep(value);
        cuts_.emplace_back(&edge, value);
      }
    }
    // A control edge passes through a constant, which is dead if its source is.
    for (Node*& control : node.control_inputs) {
      if (!RunsNow(*control) || control->op->name.starts_with("Placeholder")) continue;
      const Output token = AddFalse(graph_, {control});
      Node* gate = AddOp(graph_, "Identity", {{"T", DType::kBool}}, {token}).node;
      Keep(token);
      cuts_.emplace_back(gate->inputs.data(), token);
      gates_.emplace_back(&control, gate);
    }
  }

  PartialRun& run_;
  Graph& graph_;
  const std::vector<bool>& is_blocked_;
  const Subgraph rest_;
  const std::vector<bool> is_in_loop_;
  bool has_branches_ = false;
  Subgraph stage_;
  std::vector<Output> kept_;  // the sinks first
  // What to point edges at, once the stage has run.
  std::vector<std::pair<Output*, Output>> cuts_, references_;
  std::vector<std::pair<Node**, Node*>> gates_;
};

void PartialRun::RunStage(const std::vector<bool>& is_blocked, RunEnvironment* environment) {
  Stage(*this, is_blocked).Run(environment);
}

}  // namespace tfcore
