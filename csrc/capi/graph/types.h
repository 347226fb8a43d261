// The types behind TF_Graph and TF_Operation.
#pragma once

#include <deque>

#include "capi/handles.h"
#include "graph/while_loop.h"

struct TF_Operation {
  TF_Graph* graph;
  tfcore::Node* node;
  // Who reads the node, by TF_Graph::IndexConsumers. A control edge has the index -1.
  std::vector<TF_Input> consumers;
};

namespace tfcore::capi {

// What a graph knows of a session on it. Guarded by the graph's mutex.
struct SessionLink {
  size_t known_nodes = 0;  // the session has its own copy of that many
  std::string missed_change;
};

}  // namespace tfcore::capi

// The caller, each session and each description hold a reference. Members need `mutex` held.
struct TF_Graph : tfcore::RefCounted {
  TF_Operation* Wrap(const tfcore::Node* node);
  TF_Output Wrap(tfcore::Output output) { return {Wrap(output.node), output.index}; }

  // These throw on null, on what belongs to another graph, and with `code` on a bad index.
  tfcore::Node& Unwrap(const TF_Operation* oper) const;
  tfcore::Output Unwrap(TF_Output output, tfcore::Code code = tfcore::Code::kInvalidArgument) const;
  std::vector<tfcore::Node*> Unwrap(const TF_Operation* const* opers, int count) const;
  std::vector<tfcore::Output> Unwrap(const TF_Output* outputs, int count,
                                     tfcore::Code code = tfcore::Code::kInvalidArgument) const;

  // Brings each operation's `consumers` up to date.
  void IndexConsumers();
  // Has the sessions that know the node warn of the change, which they will not see.
  void NoteChange(const tfcore::Node& node, std::string_view change);

  mutable tfcore::Mutex mutex;
  tfcore::Ref<tfcore::Graph> graph = tfcore::MakeRef<tfcore::Graph>();
  std::vector<tfcore::capi::SessionLink*> sessions;
  std::vector<tfcore::LoopRecord> loops;  // those of TF_FinishWhile, for their gradients
  // Set in the two graphs of a loop under construction.
  tfcore::Ref<TF_Graph> parent;
  std::vector<tfcore::Output> initial_values;

  bool requires_shape_functions = false;
  size_t indexed_nodes = 0;  // set it to 0 after changing an edge

 private:
  std::deque<TF_Operation> operations_;  // by node id, made on demand
};

namespace tfcore::capi {

// Guard, with the graph locked.
void WithGraph(const TF_Graph* graph, TF_Status* status, FunctionRef<void()> body) noexcept;
// Guard, with the operation's graph locked.
void WithNode(const TF_Operation* oper, TF_Status* status, FunctionRef<void(Node&)> body) noexcept;

// Throws kInvalidArgument on bytes that are not that message.
AttrValue ParseAttrValue(std::string_view bytes);
GraphDef ParseGraphDef(std::string_view bytes);

// Throws kNotFound for a node whose op neither TensorFlow nor tfcore has, as TensorFlow's import
// does. One that only tfcore lacks is accepted, since it may be in a part that is never run.
void RequireRealOps(const GraphDef& def, const FunctionLibrary& library);

// The message, without the occurrences of a field for which `is_dropped` holds.
std::string WithoutField(std::string_view message, uint32_t number,
                         FunctionRef<bool(std::string_view payload)> is_dropped);

}  // namespace tfcore::capi
