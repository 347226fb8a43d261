#include "autodiff/graph_gradients.h"

#include <unordered_map>

#include "autodiff/backward.h"
#include "autodiff/call_gradient.h"

namespace tfcore {
namespace {

class GraphBuilder final : public Builder {
 public:
  GraphBuilder(Graph& graph, std::string prefix) : graph_(graph), prefix_(std::move(prefix)) {}

  Val Import(Output output) {
    const auto [entry, is_new] = first_ids_.try_emplace(output.node, std::ssize(values_));
    for (int i = 0; is_new && i < std::ssize(output.node->output_types); ++i) {
      values_.push_back({output.node, i});
    }
    return {entry->second + output.index};
  }
  Output Export(Val value) const { return values_[value.id]; }

  Val Apply(const OpDef& op, AttrMap attrs, std::span<const Val> inputs) override {
    std::vector<Output> sources;
    for (Val input : inputs) sources.push_back(Export(input));
    return Add(op.name, std::move(attrs), std::move(sources));
  }
  Val Constant(Tensor value) override {
    return Add("Const", {{"dtype", value.dtype()}, {"value", value}}, {});
  }
  DType TypeOf(Val value) override { return Export(value).dtype(); }
  Shape ShapeOf(Val value) override { return graph_.ShapeOf(Export(value)); }
  Tensor ValueOf(Val value) override { return graph_.ValueOf(Export(value)); }

 private:
  Val Add(const std::string& op, AttrMap attrs, std::vector<Output> inputs) {
    const int uses = name_uses_[op]++;
    std::string name = uses == 0 ? StrCat(prefix_, '/', op) : StrCat(prefix_, '/', op, '_', uses);
    return Import({&graph_.AddNode(std::move(name), op, std::move(attrs), std::move(inputs)), 0});
  }

  Graph& graph_;
  const std::string prefix_;
  std::vector<Output> values_;
  std::unordered_map<const Node*, int> first_ids_;
  std::unordered_map<std::string, int> name_uses_;
};

bool IsPrefixTaken(const Graph& graph, std::string_view prefix) {
  for (const Node* node : graph.nodes()) {
    const std::string& name = node->name;
    if (name.starts_with(prefix) && (name.size() == prefix.size() || name[prefix.size()] == '/')) {
      return true;
    }
  }
  return false;
}

std::string ChoosePrefix(const Graph& graph, std::string_view asked) {
  if (!asked.empty()) {
    TFC_REQUIRE(!IsPrefixTaken(graph, asked), "prefix [", asked,
                "] conflicts with existing nodes in the graph");
    return std::string(asked);
  }
  std::string prefix = "gradients";
  for (int i = 1; IsPrefixTaken(graph, prefix); ++i) prefix = StrCat("gradients_", i);
  return prefix;
}

// The nodes that the outputs depend on, each after its inputs, except on a loop's back edge.
std::vector<Node*> Ancestors(const Graph& graph, std::span<const Output> outputs) {
  std::vector<Node*> ordered;
  std::vector<bool> is_seen(graph.nodes().size());
  std::vector<std::pair<Node*, size_t>> path;
  const auto visit = [&](Node* node) {
    if (!is_seen[node->id]) path.emplace_back(node, 0);
    is_seen[node->id] = true;
  };
  for (const Output& output : outputs) {
    for (visit(output.node); !path.empty();) {
      Node* node = path.back().first;
      const size_t next = path.back().second++;
      if (next < node->inputs.size()) {
        visit(node->inputs[next].node);
      } else {
        ordered.push_back(node);
        path.pop_back();
      }
    }
  }
  return ordered;
}

void RequireReached(Output x, const std::vector<Node*>& ancestors) {
  for (const Node* node : ancestors) {
    if (node == x.node) return;
  }
  Fail(Code::kInvalidArgument, "Cannot compute the partial derivative for node '", x.node->name,
       "' as it's unreachable from the output node(s).");
}

std::vector<Output> Build(Graph& graph, std::string prefix, std::span<const Output> ys,
                          std::span<const Output> xs, std::span<const Output> given_seeds) {
  GraphBuilder builder(graph, std::move(prefix));
  const Builder::Scope scope(builder);
  const std::vector<Node*> ancestors = Ancestors(graph, ys);
  std::vector<ForwardStep> steps;
  for (Node* node : ancestors) {
    ForwardStep& step = steps.emplace_back(node, Vals(), builder.Import({node, 0}));
    if (IsCall(*node)) step.library = graph.library().get();
    for (const Output& input : node->inputs) step.inputs.push_back(builder.Import(input));
  }
  Vals sources;
  for (const Output& x : xs) {
    RequireReached(x, ancestors);
    sources.push_back(builder.Import(x));
  }
  Vals targets;
  Vals seeds;
  for (size_t i = 0; i < ys.size(); ++i) {
    targets.push_back(builder.Import(ys[i]));
    seeds.push_back(given_seeds.empty() ? Op("OnesLike", targets[i])
                                        : builder.Import(given_seeds[i]));
    TFC_REQUIRE(seeds[i].dtype() == ys[i].dtype(), "the gradient given for ", ys[i], " is ",
                seeds[i].dtype(), ", not ", ys[i].dtype());
  }

  const Vals gradients = Backpropagate(steps, targets, seeds, sources);
  std::vector<Output> results;
  for (size_t i = 0; i < xs.size(); ++i) {
    Val gradient = gradients[i];
    if (!gradient && xs[i].dtype() == DType::kResource) {
      gradient = Fill(ShapeOf(sources[i]), 0, graph.HandleOf(xs[i]).dtype);
    }
    results.push_back(builder.Export(gradient ? gradient : ZerosLike(sources[i])));
  }
  return results;
}

}  // namespace

std::vector<Output> AddGradients(Graph& graph, std::string_view prefix, std::span<const Output> ys,
                                 std::span<const Output> xs, std::span<const Output> seeds) {
  TFC_REQUIRE(seeds.empty() || seeds.size() == ys.size(), "there are ", seeds.size(),
              " initial gradients for ", ys.size(), " outputs");
  const size_t size_before = graph.nodes().size();
  try {
    return Build(graph, ChoosePrefix(graph, prefix), ys, xs, seeds);
  } catch (...) {
    graph.Truncate(size_before);
    throw;
  }
}

}  // namespace tfcore
