// The graph is cut at each loop's exits, and AddGradients crosses the parts between the cuts. A
// loop is crossed by two new ones: a copy that pushes its variables on lists, and one that pops
// them and goes back through the body, one iteration at a time.
#include "autodiff/loop_gradients.h"

#include <algorithm>
#include <map>

#include "autodiff/graph_gradients.h"
#include "graph/import.h"

namespace tfcore {
namespace {

using Outputs = std::vector<Output>;

// Adds nodes under a scope.
struct Maker {
  std::string Name(std::string_view kind) const {
    return StrCat(scope, '/', kind, '_', graph.nodes().size());
  }
  Output Op(const char* op, Outputs inputs, AttrMap attrs) const {
    return {&graph.AddNode(Name(op), op, std::move(attrs), std::move(inputs)), 0};
  }
  // For ops whose one type is that of their first input.
  Output Op(const char* op, const Outputs& inputs) const {
    return Op(op, inputs, {{"T", inputs[0].dtype()}});
  }
  Output Int(int32_t value) const {
    return Op("Const", {}, {{"dtype", DType::kInt32}, {"value", Tensor::Scalar(value)}});
  }

  Graph& graph;
  std::string scope;
};

// A condition or a body under construction, with a feed for each of the loop's variables.
struct Part : Subgraph {
  Part(const Graph& outer, const Outputs& variables)
      : Subgraph{MakeRef<Graph>(outer.library())}, make{*graph, "step"} {
    for (const Output& variable : variables) {
      feeds.push_back(make.Op("Placeholder", {}, {{"dtype", variable.dtype()}}));
    }
  }

  Maker make;
};

// By node id: whether one of the outputs depends on the node for data.
std::vector<bool> Ancestors(const Graph& graph, Outputs pending) {
  std::vector<bool> is_ancestor(graph.nodes().size());
  while (!pending.empty()) {
    const Node* node = pending.back().node;
    pending.pop_back();
    if (is_ancestor[node->id]) continue;
    is_ancestor[node->id] = true;
    pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
  }
  return is_ancestor;
}

Outputs InitialValues(const LoopRecord& loop) {
  Outputs values;
  for (const Node* enter : loop.ends.enters) values.push_back(enter->inputs[0]);
  return values;
}

// The loops that some y depends on, and that depend on some x.
std::vector<const LoopRecord*> LoopsOnTheWay(const Graph& graph,
                                             const std::vector<LoopRecord>& loops,
                                             const Outputs& ys, const Outputs& xs) {
  std::vector<const LoopRecord*> found;
  const std::vector<bool> before_ys = Ancestors(graph, ys);
  for (const LoopRecord& loop : loops) {
    const std::vector<Node*>& exits = loop.ends.exits;
    if (std::none_of(exits.begin(), exits.end(), [&](Node* exit) { return before_ys[exit->id]; })) {
      continue;
    }
    const std::vector<bool> before = Ancestors(graph, InitialValues(loop));
    if (std::any_of(xs.begin(), xs.end(), [&](Output x) { return before[x.node->id]; })) {
      found.push_back(&loop);
    }
  }
  return found;
}

class Backward {
 public:
  // Only variables of the `types` carry gradients.
  Backward(Maker make, std::vector<const LoopRecord*> loops, TypeSet types)
      : make_(std::move(make)), loops_(std::move(loops)), types_(types) {}

  // An x that no gradient reaches gets zeros.
  Outputs Run(const Outputs& ys, const Outputs& seeds, const Outputs& xs) {
    Outputs sources = xs;
    for (const LoopRecord* loop : loops_) {
      for (Node* exit : loop->ends.exits) {
        if (types_.Has(exit->output_types[0])) sources.push_back({exit, 0});
      }
    }
    for (const Output& source : sources) totals_[{source.node->id, source.index}] = {};
    Accumulate(ys, seeds);
    for (auto loop = loops_.rbegin(); loop != loops_.rend(); ++loop) Cross(**loop);
    Outputs gradients;
    for (const Output& x : xs) gradients.push_back(Total(x));
    return gradients;
  }

 private:
  // While it lives, the loops' exits have no inputs.
  class Cut {
   public:
    Cut(Graph& graph, const std::vector<const LoopRecord*>& loops) {
      for (const LoopRecord* loop : loops) {
        for (Node* exit : loop->ends.exits) {
          graph.ShapeOf({exit, 0});
          edges_.emplace_back(exit, std::exchange(exit->inputs, {}));
        }
      }
    }
    ~Cut() {
      for (auto& [exit, inputs] : edges_) exit->inputs = std::move(inputs);
    }

   private:
    std::vector<std::pair<Node*, Outputs>> edges_;
  };

  Output Total(Output source) {
    const Output total = totals_[{source.node->id, source.index}];
    return total.node ? total : make_.Op("ZerosLike", {source});
  }

  // Adds what reaches the sources from `ys` without passing through a loop.
  void Accumulate(const Outputs& ys, const Outputs& seeds) {
    Graph& graph = make_.graph;
    const Cut cut(graph, loops_);
    const std::vector<bool> is_reached = Ancestors(graph, ys);
    Outputs sources;
    for (const auto& [key, total] : totals_) {
      if (is_reached[key.first]) sources.push_back({graph.nodes()[key.first], key.second});
    }
    if (sources.empty()) return;
    const Outputs parts =
        AddGradients(graph, FreeScope(graph, make_.Name("part")), ys, sources, seeds);
    for (size_t i = 0; i < sources.size(); ++i) {
      Output& total = totals_[{sources[i].node->id, sources[i].index}];
      total = total.node ? make_.Op("AddV2", {total, parts[i]}) : parts[i];
    }
  }

  static bool IsInvariant(const LoopRecord& loop, size_t i) {
    return loop.body.fetches[i] == loop.body.feeds[i];
  }

  // Gives the number of iterations and, for each variable, a list of the values with which they
  // began, or its one value if it is invariant.
  Outputs Record(const LoopRecord& loop) const {
    const size_t count = loop.ends.enters.size();
    Outputs start = InitialValues(loop);
    start.push_back(make_.Int(0));
    for (size_t i = 0; i < count; ++i) {
      if (IsInvariant(loop, i)) continue;
      start.push_back(
          make_.Op("EmptyTensorList", {make_.Int(-1), make_.Int(-1)},
                   {{"element_dtype", start[i].dtype()}, {"shape_type", DType::kInt32}}));
    }
    const auto copy = [&](Part& part, const Subgraph& original) {
      const Outputs arguments(part.feeds.begin(), part.feeds.begin() + count);
      part.fetches = CopiesOf(original.fetches, CopyPart(*part.graph, "copy", original, arguments));
    };
    Part condition(make_.graph, start), body(make_.graph, start);
    copy(condition, loop.condition);
    copy(body, loop.body);
    body.fetches.push_back(body.make.Op("AddV2", {body.feeds[count], body.make.Int(1)}));
    for (size_t i = 0; i < count; ++i) {
      if (IsInvariant(loop, i)) continue;
      body.fetches.push_back(body.make.Op("TensorListPushBack",
                                          {body.feeds[body.fetches.size()], body.feeds[i]},
                                          {{"element_dtype", start[i].dtype()}}));
    }
    const LoopEnds ends = AddWhileLoop(make_.graph, make_.Name("record"), start, condition, body);
    Outputs history{{ends.exits[count], 0}};
    for (size_t i = 0, list = count + 1; i < count; ++i) {
      history.push_back(IsInvariant(loop, i) ? start[i] : Output{ends.exits[list++], 0});
    }
    return history;
  }

  // One iteration backwards. The feeds are Record's results, and then the gradients of `active`.
  void StepBack(const LoopRecord& loop, const std::vector<size_t>& active, Part& step) const {
    const Maker& make = step.make;
    step.fetches = {make.Op("Sub", {step.feeds[0], make.Int(1)})};
    Outputs values;
    for (size_t i = 0; i < loop.body.feeds.size(); ++i) {
      Output history = step.feeds[1 + i], value = history;
      if (!IsInvariant(loop, i)) {
        history = make.Op("TensorListPopBack", {history, make.Int(-1)},
                          {{"element_dtype", loop.body.feeds[i].dtype()}});
        value = make.Op("Identity", {{history.node, 1}});
      }
      step.fetches.push_back(history);
      values.push_back(value);
    }
    const std::vector<Node*> copies = CopyPart(*step.graph, "copy", loop.body, values);
    std::vector<LoopRecord> inner = loop.inner;
    for (LoopRecord& record : inner) {
      for (Node*& enter : record.ends.enters) enter = copies[enter->id];
      for (Node*& exit : record.ends.exits) exit = copies[exit->id];
    }
    const Outputs results = CopiesOf(loop.body.fetches, copies);
    const Outputs seeds(step.feeds.end() - active.size(), step.feeds.end());
    Outputs ys, xs;
    for (const size_t i : active) {
      ys.push_back(results[i]);
      xs.push_back(values[i]);
    }
    Backward backward(make, LoopsOnTheWay(*step.graph, inner, ys, xs), types_);
    for (const Output& gradient : backward.Run(ys, seeds, xs)) step.fetches.push_back(gradient);
  }

  void Cross(const LoopRecord& loop) {
    for (const Subgraph* part : {&loop.condition, &loop.body}) {
      for (const Node* node : Prune(*part)) {
        TFC_REQUIRE(!node->op->is_stateful, "the loop of '", loop.ends.exits[0]->name,
                    "' has no gradient, because '", node->name, "' in it is stateful");
      }
    }
    std::vector<size_t> active;
    Outputs start = Record(loop), initial;
    for (size_t i = 0; i < loop.ends.exits.size(); ++i) {
      if (!types_.Has(loop.body.feeds[i].dtype())) continue;
      active.push_back(i);
      start.push_back(Total({loop.ends.exits[i], 0}));
      initial.push_back(loop.ends.enters[i]->inputs[0]);
    }
    Part condition(make_.graph, start), step(make_.graph, start);
    condition.fetches = {condition.make.Op("Greater", {condition.feeds[0], condition.make.Int(0)})};
    StepBack(loop, active, step);
    const LoopEnds ends = AddWhileLoop(make_.graph, make_.Name("back"), start, condition, step);
    Outputs gradients;
    for (Node* exit : std::span(ends.exits).last(active.size())) gradients.push_back({exit, 0});
    Accumulate(initial, gradients);
  }

  const Maker make_;
  const std::vector<const LoopRecord*> loops_;
  const TypeSet types_;
  std::map<std::pair<int, int>, Output> totals_;  // by node id and output; null until reached
};

}  // namespace

Outputs AddGradientsThroughLoops(Graph& graph, const std::vector<LoopRecord>& loops,
                                 std::string_view prefix, const Outputs& ys, const Outputs& xs,
                                 const Outputs& seeds) {
  std::vector<const LoopRecord*> crossed = LoopsOnTheWay(graph, loops, ys, xs);
  if (crossed.empty()) return AddGradients(graph, prefix, ys, xs, seeds);

  TFC_REQUIRE(prefix.empty() || !IsScopeTaken(graph, prefix), "the prefix '", prefix,
              "' is in use in the graph");
  TypeSet types = kHalfTypes | kFloatTypes | kComplexTypes;
  const std::vector<bool> is_reached = Ancestors(graph, ys);
  for (const Output& x : xs) {
    TFC_REQUIRE(is_reached[x.node->id], "no output depends on ", x);
    TFC_REQUIRE(kNumberTypes.Has(x.dtype()), "a gradient through a loop must be by numbers, but ",
                x, " is ", x.dtype(), ": read it first, and ask for the gradient by that value");
    types = types | x.dtype();
  }
  const size_t count = graph.nodes().size();
  try {
    const Maker make{graph, FreeScope(graph, prefix.empty() ? "gradients" : prefix)};
    return Backward(make, std::move(crossed), types).Run(ys, seeds, xs);
  } catch (...) {
    graph.Truncate(count);
    throw;
  }
}

}  // namespace tfcore
