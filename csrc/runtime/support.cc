#include "runtime/support.h"

#include <algorithm>
#include <tuple>

#include "core/kernel.h"
#include "graph/subgraph.h"
#include "passes/lower.h"
#include "passes/placer.h"

namespace tfcore {
namespace {

// Who defines ops that TensorFlow itself lacks, or that only one of its back ends has.
std::string ProviderOf(std::string_view op) {
  constexpr std::pair<std::string_view, const char*> kByPrefix[] = {
      {"Addons>", "tensorflow-addons"},
      {"IO>", "tensorflow-io"},
      {"TFText>", "tensorflow-text"},
      {"Sentencepiece", "tensorflow-text"},
      {"Wordpiece", "tensorflow-text"},
      {"FastWordpiece", "tensorflow-text"},
      {"FastBertNormalize", "tensorflow-text"},
      {"CaseFoldUTF8", "tensorflow-text"},
      {"NormalizeUTF8", "tensorflow-text"},
      {"RegexSplitWithOffsets", "tensorflow-text"},
      {"WhitespaceTokenize", "tensorflow-text"},
      {"UnicodeScriptTokenize", "tensorflow-text"},
      {"SentenceFragments", "tensorflow-text"},
      {"SimpleML", "tensorflow-decision-forests"},
      {"TFRA>", "tensorflow-recommenders-addons"},
      {"Scann>", "scann"},
      {"Tfq", "tensorflow-quantum"},
      {"Horovod", "horovod"},
      {"TRTEngineOp", "TensorFlow built with TensorRT"},
      {"CudnnRNN", "TensorFlow on a GPU, through cuDNN"},
      {"Xla", "TensorFlow's XLA compiler"},
      {"TPU", "TensorFlow on a TPU"},
      {"PyFunc", "the Python program that built the model"},
      {"EagerPyFunc", "the Python program that built the model"},
  };
  for (const auto& [prefix, provider] : kByPrefix) {
    if (op.starts_with(prefix)) return provider;
  }
  return "";
}

// Adds to a sorted list. Returns false if the name was there already.
bool InsertSorted(std::vector<std::string>& names, const std::string& name) {
  const auto at = std::lower_bound(names.begin(), names.end(), name);
  if (at != names.end() && *at == name) return false;
  names.insert(at, name);
  return true;
}

}  // namespace

void Requirements::AddGraph(Graph& graph, const std::vector<Output>& feeds,
                            const std::vector<Output>& fetches, const std::vector<Node*>& targets) {
  for (const Node* node : Prune({Ref<Graph>::Share(&graph), feeds, fetches, targets})) {
    AddNode(*node, graph.library(), 0);
  }
}

void Requirements::AddFunction(const Ref<FunctionLibrary>& library, std::string_view name) {
  AddFunction(library, {std::string(name)}, 0);
}

void Requirements::AddFunction(const Ref<FunctionLibrary>& library, const FunctionName& function,
                               int depth) {
  TFC_REQUIRE(depth <= kMaxCallDepth, "function calls nest more than ", kMaxCallDepth, " deep");
  std::string instance = function.name;
  for (const AttrDef& attr : library->Get(function.name).signature.attrs) {
    if (const AttrValue* value = function.attrs.Find(attr.name)) instance += StrCat(' ', *value);
  }
  if (!InsertSorted(visited_functions_, instance)) return;
  const Subgraph body = InstantiateFunction(library, function);
  for (const Node* node : Prune(body)) AddNode(*node, library, depth);
}

void Requirements::AddNode(const Node& node, const Ref<FunctionLibrary>& library, int depth) {
  if (node.is_known_op) {
    for (const FunctionName& function : FunctionsCalledBy(node))
      AddFunction(library, function, depth + 1);
  }
  if (node.is_function_call) return;
  const std::string& op = node.op->name;
  InsertSorted(ops_, op);
  if (IsStructuralOp(op)) return;
  std::string reason = node.is_known_op ? KernelRegistry::Global().WhyNoKernel(node)
                                        : "tfcore does not have this op";
  if (reason.empty() || (node.is_known_op && HasAcceleratorKernel(node))) return;
  auto entry = std::find_if(missing_.begin(), missing_.end(), [&](const MissingOp& other) {
    return std::tie(other.op, other.reason) >= std::tie(op, reason);
  });
  if (entry == missing_.end() || entry->op != op || entry->reason != reason) {
    entry = missing_.insert(entry, {op, std::move(reason), ProviderOf(op), node.name});
  }
  ++entry->count;
}

void Requirements::ThrowIfMissing() const {
  if (missing_.empty()) return;
  std::string message = "the model needs ops that cannot run here:";
  for (const MissingOp& entry : missing_) {
    message += StrCat("\n  ", entry.op, ": ", entry.reason);
    if (!entry.provider.empty()) message += "; it comes from " + entry.provider;
    message += StrCat(" (node '", entry.node, "'");
    message += entry.count > 1 ? StrCat(" and ", entry.count - 1, " more)") : ")";
  }
  Fail(Code::kNotFound, message);
}

std::vector<std::string> OpsAddedByRewrites(const std::vector<std::string>& ops) {
  constexpr std::pair<std::string_view, const char*> kAdditions[] = {
#define TFC_REWRITE_ADDS(trigger, added) {#trigger, #added},
#include "passes/added_ops.inc"
#undef TFC_REWRITE_ADDS
  };
  std::vector<std::string> added;
  for (const auto& [trigger, op] : kAdditions) {
    if (std::find(ops.begin(), ops.end(), trigger) != ops.end()) InsertSorted(added, op);
  }
  return added;
}

}  // namespace tfcore
