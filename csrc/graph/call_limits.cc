#include "graph/call_limits.h"

#include <algorithm>
#include <map>

namespace tfcore {
namespace {

// A few nested calls can inline to an astronomical size.
constexpr int64_t kMaxInlinedNodes = 5'000'000;

struct Extent {
  void Add(const Extent& part) {
    nodes += part.nodes;
    depth = std::max(depth, part.depth);
    TFC_REQUIRE(nodes <= kMaxInlinedNodes, "the graph has more than ", kMaxInlinedNodes,
                " nodes once its functions are inlined");
  }

  int64_t nodes = 0;
  int depth = 0;
};

class Measurer {
 public:
  explicit Measurer(const FunctionLibrary& library) : library_(library) {}

  // `level` counts the calls that enclose the node.
  Extent OfNode(std::string_view op, const AttrMap& attrs, int level) {
    Extent extent{.nodes = 1};
    extent.Add(OfFunction(op, level));
    for (const auto& [name, value] : attrs) extent.Add(OfAttr(value, level));
    return extent;
  }

 private:
  Extent OfAttr(const AttrValue& value, int level) {
    Extent extent;
    if (value.kind() == AttrValue::Kind::kFunction) {
      extent = OfNode(value.as_function().name, value.as_function().attrs, level);
    } else if (value.kind() == AttrValue::Kind::kList) {
      for (const AttrValue& item : value.as_list()) extent.Add(OfAttr(item, level));
    }
    return extent;
  }

  Extent OfFunction(std::string_view name, int level) {
    const FunctionDef* function = library_.Find(name);
    if (!function) return {};
    const auto [position, is_new] = known_.try_emplace(function);
    std::optional<Extent>& known = position->second;
    TFC_REQUIRE(is_new || known, "function '", name,
                "' calls itself; recursive functions are not supported");
    TFC_REQUIRE(level + (known ? known->depth : 1) < kMaxCallDepth,
                "function calls nest more than ", kMaxCallDepth, " deep");
    if (known) return *known;
    Extent extent;
    for (const NodeDef& node : function->nodes) extent.Add(OfNode(node.op, node.attrs, level + 1));
    ++extent.depth;
    known = extent;
    return extent;
  }

  const FunctionLibrary& library_;
  std::map<const FunctionDef*, std::optional<Extent>> known_;  // empty while it is being measured
};

}  // namespace

void CheckCallLimits(const Subgraph& subgraph) {
  Measurer measurer(*subgraph.graph->library());
  Extent total;
  for (const Node* node : Prune(subgraph)) {
    total.Add(measurer.OfNode(node->op->name, node->attrs, 0));
  }
}

}  // namespace tfcore
