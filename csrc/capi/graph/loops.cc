// TF_NewWhile and TF_AddGradients.
#include "autodiff/loop_gradients.h"
#include "capi/graph/types.h"
#include "graph/link.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

// A graph that starts with a placeholder for each of the loop's variables.
Ref<TF_Graph> NewPart(TF_Graph& parent, const std::vector<Output>& initial, const char* name) {
  auto part = MakeRef<TF_Graph>();
  part->graph = MakeRef<Graph>(parent.graph->library());
  part->parent = Ref<TF_Graph>::Share(&parent);
  part->initial_values = initial;
  for (size_t i = 0; i < initial.size(); ++i) {
    part->graph->AddNode(StrCat(name, i), "Placeholder", {{"dtype", initial[i].dtype()}}, {});
  }
  return part;
}

TF_Output* NewInputs(TF_Graph& part) {
  auto* inputs = new TF_Output[part.initial_values.size()];
  for (const Node* node : part.graph->nodes()) inputs[node->id] = {part.Wrap(node), 0};
  return inputs;
}

Subgraph FinishedPart(const TF_Graph& part, const TF_Output* outputs, int count,
                      const char* field) {
  Subgraph subgraph{part.graph};
  for (size_t i = 0; i < part.initial_values.size(); ++i) {
    subgraph.feeds.push_back({part.graph->nodes()[i], 0});
  }
  try {
    subgraph.fetches = part.Unwrap(outputs, count);
  } catch (const Error& error) {
    Fail(error.code(), "TF_WhileParams.", field, " is not set right: ", error.message());
  }
  return subgraph;
}

}  // namespace

TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int ninputs, TF_Status* status) {
  Ref<TF_Graph> condition, body;
  WithGraph(graph, status, [&] {
    const std::vector<Output> initial = graph->Unwrap(inputs, ninputs);
    TFC_REQUIRE(ninputs > 0, "a loop needs at least one variable");
    condition = NewPart(*graph, initial, "cond_input");
    body = NewPart(*graph, initial, "body_input");
  });
  constexpr TF_Output kUnset = {nullptr, -1};
  if (!body) return {0, nullptr, nullptr, kUnset, nullptr, nullptr, nullptr, nullptr};
  auto* outputs = new TF_Output[ninputs];
  std::fill_n(outputs, ninputs, kUnset);
  const TF_Output *condition_inputs = NewInputs(*condition), *body_inputs = NewInputs(*body);
  return {ninputs,     condition.Leak(), condition_inputs, kUnset,
          body.Leak(), body_inputs,      outputs,          nullptr};
}

void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status, TF_Output* outputs) {
  Guard(status, [&] {
    TFC_REQUIRE(params && params->cond_graph && params->body_graph && params->body_graph->parent,
                "the TF_WhileParams must come from a TF_NewWhile that succeeded");
    const TF_Graph& body = *params->body_graph;
    LoopRecord loop{.inner = body.loops};
    loop.condition = FinishedPart(*params->cond_graph, &params->cond_output, 1, "cond_output");
    loop.body = FinishedPart(body, params->body_outputs, params->ninputs, "body_outputs");
    TFC_REQUIRE(params->name, "TF_WhileParams.name is null");
    CheckArray(outputs, params->ninputs);

    TF_Graph& graph = *body.parent;
    const Lock lock(graph.mutex);
    loop.ends = AddWhileLoop(*graph.graph, *params->name ? params->name : "while",
                             body.initial_values, loop.condition, loop.body);
    for (const Node* exit : loop.ends.exits) *outputs++ = {graph.Wrap(exit), 0};
    graph.loops.push_back(std::move(loop));
  });
  TF_AbortWhile(params);
}

void TF_AbortWhile(const TF_WhileParams* params) {
  if (!params) return;
  TF_DeleteGraph(params->cond_graph);
  TF_DeleteGraph(params->body_graph);
  delete[] params->cond_inputs;
  delete[] params->body_inputs;
  delete[] params->body_outputs;
}

void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y, int ny,
                               TF_Output* x, int nx, TF_Output* dx, TF_Status* status,
                               TF_Output* dy) {
  WithGraph(graph, status, [&] {
    const std::vector<Output> ys = graph->Unwrap(y, ny), xs = graph->Unwrap(x, nx);
    const std::vector<Output> seeds = graph->Unwrap(dx, dx ? ny : 0);
    CheckArray(dy, nx);
    for (const Node* node : graph->graph->nodes()) RequireAllInputs(*node);
    for (const Output& gradient :
         AddGradientsThroughLoops(*graph->graph, graph->loops, Text(prefix), ys, xs, seeds)) {
      *dy++ = graph->Wrap(gradient);
    }
  });
}

void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx, TF_Output* dx,
                     TF_Status* status, TF_Output* dy) {
  TF_AddGradientsWithPrefix(graph, nullptr, y, ny, x, nx, dx, status, dy);
}
