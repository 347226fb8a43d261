// The graph IR. Passes never rewrite a graph that users hold.
// A Graph does no locking of its own: hold mutex() wherever another thread might add to it.
#pragma once

#include "base/mutex.h"
#include "core/shape_context.h"
#include "graph/function_library.h"

namespace tfcore {

struct Node;

// One output of a node.
struct Output {
  DType dtype() const;
  bool is_ref() const;
  bool operator==(const Output&) const = default;

  Node* node = nullptr;
  int index = 0;
};
// "node:0".
std::string ToString(Output output);
bool IsValidNodeName(std::string_view name);

// Files name ops that we lack, often in parts that nobody runs. Such a node gets a stand-in `op`
// with no arguments, `is_known_op` is false, and its `output_types` go only as far as other nodes
// use them, with the types that those expect.
struct Node : NodeSpec {
  using NodeSpec::NodeSpec;
  bool Is(std::string_view op_name) const { return op->name == op_name; }
  // For V1 control flow: "Merge" stands for RefMerge too.
  bool IsOrRefForm(std::string_view op_name) const;

  int id = 0;  // the position in Graph::nodes()
  std::vector<Output> inputs;
  std::vector<Node*> control_inputs;
  std::string device;  // as requested
  std::string unknown_fields;
  bool is_known_op = true;
  bool is_function_call = false;  // `op` is the signature of a function in the library
};

class Graph : public RefCounted {
 public:
  // The GraphDef version that we write.
  static constexpr int kProducerVersion = 2474;

  explicit Graph(Ref<FunctionLibrary> library = MakeRef<FunctionLibrary>());

  // Adds a node of a registered op or a library function. Throws, leaving the graph as it was, if
  // the name is taken or malformed, or if the attributes or input types do not fit the schema.
  Node& AddNode(std::string name, std::string_view op, AttrMap attrs, std::vector<Output> inputs,
                std::vector<Node*> control_inputs = {});
  // Takes a node as it is, unchecked and unlisted by name. For the importer and for passes.
  Node& Adopt(Node node);
  // Lets FindNode find an adopted node.
  void ListByName(Node& node);
  // Removes the nodes added since there were `count`, to undo an addition that failed.
  void Truncate(size_t count);
  // Call it after editing a node in place: what was inferred for it may no longer hold.
  void NoteChange(Node& node);
  // Nodes that call a function of the old library keep its signature.
  void ReplaceLibrary(Ref<FunctionLibrary> library);
  // Appends copies of the nodes of `source` that come after those that this graph has copied
  // already. They keep their ids, and `source` must outlive them.
  void CopyNewNodes(const Graph& source);

  const std::vector<Node*>& nodes() const { return nodes_; }
  Node* FindNode(std::string_view name) const;
  // From "node:1", or "node" for output 0. Throws kNotFound or kInvalidArgument.
  Output GetOutput(std::string_view name);
  // The schema for a node's `op` field: a library function's, a registered op's, or a stand-in.
  void ResolveOp(std::string_view op, Node& node);

  // Runs the node's shape function, and throws if that rejects the node.
  void CheckShapes(Node& node);
  // Inferred on first use. Unknown where a shape function fails.
  Shape ShapeOf(Output output);
  HandleInfo HandleOf(Output output);
  // The value, if it is small and follows from constants and shapes alone; else invalid.
  Tensor ValueOf(Output output);
  // Adds to what is known; throws on a contradiction.
  void SetShape(Output output, const Shape& shape);
  void SetHandle(Output output, HandleInfo info);

  const Ref<FunctionLibrary>& library() const { return library_; }
  Mutex& mutex() const { return mutex_; }

  // Taken from the first GraphDef imported, and written back on export.
  int producer = kProducerVersion;
  std::string unknown_fields;
  std::string unknown_library_fields;

 private:
  ~Graph() override;
  struct State;

  std::vector<Node*> nodes_;
  Ref<FunctionLibrary> library_;
  State* state_;
  mutable Mutex mutex_;
};

}  // namespace tfcore
