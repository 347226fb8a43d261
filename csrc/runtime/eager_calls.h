// Eager execution by name, of ops and of functions that come and go.
#pragma once

#include "graph/subgraph.h"
#include "runtime/callable.h"
#include "runtime/eager.h"

namespace tfcore {

struct EagerFunction : RefCounted {
  EncodedFunction encoded;
  FunctionDef def;
};

// An op, a function, or an op that calls functions, with its attributes settled. Safe to run from
// many threads.
class EagerCall : public RefCounted {
 public:
  const NodeSpec& node() const { return node_; }
  // Whether it runs library functions as a compiled program, rather than a kernel.
  bool calls_functions() const { return calls_functions_; }
  // These two are for one that does: the graph as written, and its ops as optimised.
  GraphDef Source() const;
  std::vector<std::string> CompiledOps() const { return program_->CompiledOps(); }

  void CheckInputCount(size_t count) const;
  void CheckInput(size_t index, DType dtype) const;
  std::vector<Tensor> Run(std::vector<Tensor> inputs, RunEnvironment& environment) const;

 private:
  friend class EagerCalls;

  NodeSpec node_;
  bool calls_functions_ = false;
  Ref<FunctionLibrary> library_;  // just the functions that it can reach; null if none
  Ref<FunctionSource> functions_;
  // One of these two.
  Ref<PreparedOp> kernel_;
  Ref<Callable> program_;
};

// The functions, named resources and cached calls of one eager context. Safe from any thread.
class EagerCalls {
 public:
  struct Settings {
    bool ops_as_functions = false;
    bool always_jit = false;
  };

  // `config` is the ConfigProto for functions that bring none in their `config_proto` attribute.
  explicit EagerCalls(std::string config);
  EagerCalls(const EagerCalls&) = delete;
  EagerCalls& operator=(const EagerCalls&) = delete;
  ~EagerCalls();

  // Additions of one function are counted, and each removal undoes one.
  void AddFunction(std::string_view function_def);
  void RemoveFunction(std::string_view name);
  Ref<const EagerFunction> FindFunction(std::string_view name) const;
  Ref<const EagerFunction> GetFunction(std::string_view name) const;  // throws kNotFound

  // `op` is null for a function. Kernels keep their state, such as a random op's, between calls.
  Ref<const EagerCall> Prepare(const OpDef* op, const std::string& name, const AttrMap& attrs,
                               Settings settings);
  void ClearCache();

 private:
  struct State;
  Ref<const EagerCall> Build(const OpDef* op, const std::string& name, const AttrMap& attrs,
                             Settings settings) const;

  State* state_;
};

}  // namespace tfcore
