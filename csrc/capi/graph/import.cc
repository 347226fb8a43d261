// TF_GraphImportGraphDef and its options.
#include "graph/import.h"

#include <algorithm>
#include <map>
#include <set>

#include "capi/graph/types.h"
#include "core/op_registry.h"
#include "graph/link.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

// A node of the GraphDef, and one of its outputs or kControl.
using Key = std::pair<std::string, int>;
constexpr int kControl = -1;

}  // namespace

struct TF_ImportGraphDefOptions {
  std::string prefix, default_device;
  bool uniquify_names = false, uniquify_prefix = false, validate_colocation = true;
  std::map<Key, TF_Output> mappings;
  std::vector<TF_Operation*> control_dependencies;
  std::vector<Key> return_outputs;
  std::vector<std::string> return_operations;
};

struct TF_ImportGraphDefResults {
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> operations;
  std::deque<std::string> missing_storage;
  std::vector<const char*> missing_names;
  std::vector<int> missing_indexes;
};

namespace {

class Import {
 public:
  Import(TF_Graph& graph, const TF_ImportGraphDefOptions& options)
      : graph_(graph), options_(options) {}

  TF_ImportGraphDefResults Run(GraphDef def) {
    RequireRealOps(def, *graph_.graph->library());
    for (const NodeDef& node : def.nodes) positions_.try_emplace(node.name, positions_.size());
    for (const NodeDef& node : def.nodes) Survey(node);
    for (const std::string& name : options_.return_operations) RequireNode(name);
    const size_t count = graph_.graph->nodes().size();
    nodes_ = ImportGraphDef(*graph_.graph, std::move(def), Translate());
    std::vector<Output> outputs;
    try {
      for (const Key& key : options_.return_outputs) outputs.push_back(Resolve(key));
    } catch (...) {
      graph_.graph->Truncate(count);
      throw;
    }

    TF_ImportGraphDefResults results;
    for (const Output& output : outputs) results.outputs.push_back(graph_.Wrap(output));
    for (const std::string& name : options_.return_operations) {
      results.operations.push_back(graph_.Wrap(nodes_[positions_[name]]));
    }
    for (const auto& [key, replacement] : options_.mappings) {
      if (Exists(key) || std::count(used_.begin(), used_.end(), key) > 0) continue;
      results.missing_names.push_back(results.missing_storage.emplace_back(key.first).c_str());
      results.missing_indexes.push_back(key.second);
    }
    return results;
  }

 private:
  void Survey(const NodeDef& node) {
    for (const std::string& peer : ColocatedNodes(node.attrs)) {
      TFC_REQUIRE(!options_.validate_colocation || positions_.contains(peer), "node '", node.name,
                  "' is to be colocated with '", peer, "', which is not in the GraphDef");
    }
    if (options_.mappings.empty()) return;
    for (const std::string_view input : node.inputs) {
      const bool is_control = input.starts_with('^');
      const TensorName name = ParseTensorName(input.substr(is_control ? 1 : 0));
      Key key(name.node, is_control ? kControl : name.index);
      if (options_.mappings.contains(key)) used_.push_back(std::move(key));
    }
  }

  ImportOptions Translate() const {
    // TensorFlow lets a prefix be used twice, and ends up with names that clash. Ours get suffixes.
    ImportOptions result{.prefix = options_.prefix,
                         .uniquify_names = options_.uniquify_names || !options_.prefix.empty(),
                         .allow_absent_keys = true,
                         .default_device = options_.default_device,
                         .is_strict = true};
    if (result.prefix.ends_with('/')) result.prefix.pop_back();
    if (options_.uniquify_prefix && !result.prefix.empty()) {
      result.prefix = FreeScope(*graph_.graph, result.prefix);
    }
    for (const auto& [key, to] : options_.mappings) {
      TFC_REQUIRE((key.second == kControl) == (to.index == kControl), "the input mapping for '",
                  key.first, "' mixes a control edge and a tensor");
      if (key.second == kControl) {
        result.control_map.emplace_back(key.first, &graph_.Unwrap(to.oper));
      } else {
        result.input_map.emplace_back(StrCat(key.first, ':', key.second), graph_.Unwrap(to));
      }
    }
    for (const TF_Operation* oper : options_.control_dependencies) {
      result.control_dependencies.push_back(&graph_.Unwrap(oper));
    }
    return result;
  }

  size_t RequireNode(const std::string& name) const {
    const auto found = positions_.find(name);
    TFC_REQUIRE(found != positions_.end(), "'", name, "' is asked for, but is not in the GraphDef");
    return found->second;
  }

  bool Exists(const Key& key) const {
    const auto found = positions_.find(key.first);
    return found != positions_.end() &&
           key.second < std::ssize(nodes_[found->second]->output_types);
  }

  Output Resolve(const Key& key) const {
    if (const auto to = options_.mappings.find(key); to != options_.mappings.end()) {
      return {to->second.oper->node, to->second.index};
    }
    Node* node = nodes_[RequireNode(key.first)];
    return key.second == kControl ? Output{node, kControl} : OutputOf(*node, key.second);
  }

  TF_Graph& graph_;
  const TF_ImportGraphDefOptions& options_;
  std::map<std::string, size_t> positions_;
  std::vector<Key> used_;  // the mappings that some input has
  std::vector<Node*> nodes_;
};

template <typename T>
void Lend(std::vector<T>* items, int* count, T** array) {
  if (count) *count = items ? static_cast<int>(items->size()) : 0;
  if (array) *array = items ? items->data() : nullptr;
}

}  // namespace

void tfcore::capi::RequireRealOps(const GraphDef& def, const FunctionLibrary& library) {
  constexpr std::string_view kAbsentOps =
#include "capi/graph/absent_ops.inc"
      ;
  std::set<std::string_view> checked;
  for (const EncodedFunction& function : def.functions) checked.insert(function.name);
  for (const NodeDef& node : def.nodes) {
    if (!checked.insert(node.op).second || OpRegistry::Global().Find(node.op) ||
        library.Has(node.op) || kAbsentOps.find(StrCat(' ', node.op, ' ')) != kAbsentOps.npos) {
      continue;
    }
    Fail(Code::kNotFound, "node '", node.name, "' has the op '", node.op,
         "', which is not registered. If a plugin defines it, call TF_LoadLibrary first");
  }
}

TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions() { return new TF_ImportGraphDefOptions; }

void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options) { delete options; }

void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options, const char* prefix) {
  if (options) options->prefix = Text(prefix);
}

void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                              const char* device) {
  if (options) options->default_device = Text(device);
}

void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                              unsigned char enable) {
  if (options) options->uniquify_names = enable != 0;
}

void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                               unsigned char enable) {
  if (options) options->uniquify_prefix = enable != 0;
}

void TF_ImportGraphDefOptionsSetValidateColocationConstraints(TF_ImportGraphDefOptions* options,
                                                              unsigned char enable) {
  if (options) options->validate_colocation = enable != 0;
}

void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options, const char* name,
                                             int index, TF_Output replacement) {
  if (options) options->mappings[Key(Text(name), index)] = replacement;
}

void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions* options,
                                                    const char* name, TF_Operation* replacement) {
  TF_ImportGraphDefOptionsAddInputMapping(options, name, kControl, {replacement, kControl});
}

void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                  TF_Operation* oper) {
  if (options) options->control_dependencies.push_back(oper);
}

void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options, const char* name,
                                             int index) {
  if (options) options->return_outputs.emplace_back(Text(name), index);
}

void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                const char* name) {
  if (options) options->return_operations.emplace_back(Text(name));
}

int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions* options) {
  return options ? static_cast<int>(options->return_outputs.size()) : 0;
}

int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions* options) {
  return options ? static_cast<int>(options->return_operations.size()) : 0;
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Status* status) {
  TF_ImportGraphDefResults* results = nullptr;
  WithGraph(graph, status, [&] {
    results = new TF_ImportGraphDefResults(
        Import(*graph, Deref(options)).Run(ParseGraphDef(BytesOf(graph_def))));
  });
  return results;
}

TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResultsNoSerialization(
    TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options,
    TF_Status* status) {
  return TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
}

void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                            const TF_ImportGraphDefOptions* options, TF_Status* status) {
  delete TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
}

void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph, const TF_Buffer* graph_def,
                                             const TF_ImportGraphDefOptions* options,
                                             TF_Output* outputs, int count, TF_Status* status) {
  WithGraph(graph, status, [&] {
    TFC_REQUIRE(count == std::ssize(Deref(options).return_outputs), "the options ask for ",
                options->return_outputs.size(), " outputs, but there is room for ", count);
    CheckArray(outputs, count);
    const auto results = Import(*graph, *options).Run(ParseGraphDef(BytesOf(graph_def)));
    std::copy(results.outputs.begin(), results.outputs.end(), outputs);
  });
}

void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results, int* count,
                                           TF_Output** outputs) {
  Lend(results ? &results->outputs : nullptr, count, outputs);
}

void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results, int* count,
                                              TF_Operation*** opers) {
  Lend(results ? &results->operations : nullptr, count, opers);
}

void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults* results,
                                                        int* count, const char*** names,
                                                        int** indexes) {
  Lend(results ? &results->missing_names : nullptr, count, names);
  Lend(results ? &results->missing_indexes : nullptr, count, indexes);
}

void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results) { delete results; }
