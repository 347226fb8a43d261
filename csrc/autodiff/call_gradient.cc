#include "autodiff/call_gradient.h"

#include "graph/schedule.h"

namespace tfcore {
namespace {

bool CanRepeat(const Node& node) {
  return !node.op->is_stateful || IsCall(node) || node.Is("ReadVariableOp") ||
         node.Is("ResourceGather") || node.Is("ResourceGatherNd");
}

// Applies the ops of a function's body to the arguments.
Vals Inline(FunctionLibrary& library, const FunctionName& function, const Vals& arguments,
            int depth) {
  TFC_REQUIRE(depth < kMaxCallDepth, "function '", function.name, "' calls itself");
  const Subgraph body = InstantiateFunction(Ref<FunctionLibrary>::Share(&library), function);
  TFC_REQUIRE(arguments.size() == body.feeds.size(), "function '", function.name, "' takes ",
              body.feeds.size(), " arguments");
  std::vector<Vals> values(body.graph->nodes().size());
  for (size_t i = 0; i < arguments.size(); ++i) values[body.feeds[i].node->id] = {arguments[i]};
  const auto values_of = [&](const std::vector<Output>& outputs) {
    Vals found;
    for (const Output& output : outputs) found.push_back(values[output.node->id].at(output.index));
    return found;
  };
  for (const ScheduleItem& item : Schedule({body.graph, body.feeds, body.fetches})) {
    const Node* node = item.node;
    if (item.kind != ScheduleItem::kNode || !CanRepeat(*node)) {
      Fail(Code::kUnimplemented, "function '", function.name,
           "' has a loop, an effect or random numbers, so only Python can differentiate it");
    }
    if (IsCall(*node)) {
      values[node->id] =
          Inline(library, FunctionsCalledBy(*node)[0], values_of(node->inputs), depth + 1);
      continue;
    }
    const Val first = Builder::Current().Apply(*node->op, node->attrs, values_of(node->inputs));
    for (int i = 0; i < std::ssize(node->output_types); ++i) values[node->id].push_back(first[i]);
  }
  return values_of(body.fetches);
}

}  // namespace

bool IsCall(const Node& node) {
  return node.is_function_call || node.Is("PartitionedCall") || node.Is("StatefulPartitionedCall");
}

void CallGradient(Grad& g, FunctionLibrary& library) {
  g.Through([&](Grad& call) {
    Vals arguments;
    for (int i = 0; i < call.num_inputs(); ++i) arguments.push_back(call.x(i));
    return Inline(library, FunctionsCalledBy(static_cast<const Node&>(g.node()))[0], arguments, 0);
  });
}

}  // namespace tfcore
