// Graph optimizer plugins: starting and running them, and what they may ask about a graph.
#include <algorithm>

#include "capi/lookup_only_ops.h"
#include "capi/plugin.h"
#include "capi/plugin_struct.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "graph/link.h"
#include "passes/flat_graph.h"
#include "proto/wire.h"
#include "runtime/graph_optimizers.h"
#include "tensorflow/c/experimental/grappler/grappler.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_GrapplerItem {
  const OptimizerItem& item;
};

struct TF_GraphProperties {
  const TF_GrapplerItem* item = nullptr;
  Ref<Graph> graph;                  // once inferred
  std::vector<std::string> results;  // the `_Retval` nodes, which have no output
  bool has_input_values = false;
  bool has_output_values = false;
};

struct TF_FunctionLibraryDefinition {
  Ref<FunctionLibrary> library = MakeRef<FunctionLibrary>();
};

namespace {

class PluginOptimizer final : public GraphOptimizer {
 public:
  explicit PluginOptimizer(const TP_Optimizer& functions) : functions_(functions) {}

  std::string Optimize(const OptimizerItem& item) const override {
    const TF_Buffer input{item.graph_def.data(), item.graph_def.size(), nullptr};
    const TF_GrapplerItem wrapped{item};
    TF_Buffer output{};
    TF_Status status;
    void* state = functions_.create_func ? functions_.create_func() : nullptr;
    functions_.optimize_func(state, &input, &wrapped, &output, &status);
    std::string result;
    if (output.data && status.code == TF_OK) result = BytesOf(&output);
    if (output.data_deallocator)
      output.data_deallocator(const_cast<void*>(output.data), output.length);
    if (functions_.destroy_func) functions_.destroy_func(state);
    ThrowIfFailed(status);
    return result;
  }

 private:
  const TP_Optimizer functions_;
};

void MeasureNames(const std::vector<std::string>& names, int* count, size_t* storage_size) {
  Deref(count) = static_cast<int>(names.size());
  Deref(storage_size) = 0;
  for (const std::string& name : names) *storage_size += name.size();
}

void CopyNames(const std::vector<std::string>& names, char** values, size_t* lengths, int count,
               void* storage, size_t storage_size) {
  const auto starts = SpanOf(values, count);
  const auto sizes = SpanOf(lengths, count);
  size_t used = 0;
  for (size_t i = 0; i < std::min(names.size(), starts.size()); ++i) {
    TFC_REQUIRE(storage && names[i].size() <= storage_size - used, "a storage of ", storage_size,
                " bytes is too small for the names");
    starts[i] = static_cast<char*>(storage) + used;
    used += sizes[i] = names[i].copy(starts[i], names[i].size());
  }
}

enum class Side : uint8_t { kInputs, kOutputs };

std::vector<Output> TensorsOf(TF_GraphProperties* properties, const char* name, Side side) {
  const Ref<Graph>& graph = Deref(properties).graph;
  Node* node = graph ? graph->FindNode(Text(name)) : nullptr;
  if (!node) return {};
  if (side == Side::kInputs) return node->inputs;
  if (std::count(properties->results.begin(), properties->results.end(), node->name) > 0) return {};
  std::vector<Output> outputs;
  outputs.reserve(node->output_types.size());
  for (int i = 0; i < std::ssize(node->output_types); ++i) outputs.push_back({node, i});
  return outputs;
}

void DescribeTensors(TF_GraphProperties* properties, const char* name, Side side,
                     TF_Buffer** buffers, int count) {
  constexpr int kRefOffset = 100;
  const std::vector<Output> tensors = TensorsOf(properties, name, side);
  const auto into = SpanOf(buffers, count);
  const bool with_values =
      side == Side::kInputs ? properties->has_input_values : properties->has_output_values;
  for (size_t i = 0; i < std::min(tensors.size(), into.size()); ++i) {
    const Output tensor = tensors[i];
    proto::Writer message;
    message.Int(1, static_cast<int>(tensor.dtype()) + (tensor.is_ref() ? kRefOffset : 0));
    message.Bytes(2, EncodeShape(properties->graph->ShapeOf(tensor)));
    if (with_values) {
      const Tensor value = tensor.node->Is("Const") ? tensor.node->attrs.GetTensor("value")
                                                    : properties->graph->ValueOf(tensor);
      if (value.valid()) message.Bytes(3, EncodeTensor(value));
    }
    FillBuffer(into[i], message.bytes());
  }
}

}  // namespace

void capi::StartOptimizerPlugin(void* entry) {
  PluginStruct<TP_OptimizerRegistrationParams> params(TP_OPTIMIZER_REGISTRATION_PARAMS_STRUCT_SIZE);
  PluginStruct<TP_OptimizerConfigs> configs(TP_OPTIMIZER_CONFIGS_STRUCT_SIZE);
  PluginStruct<TP_Optimizer> functions(TP_OPTIMIZER_STRUCT_SIZE);
  params->major_version = GO_MAJOR;
  params->minor_version = GO_MINOR;
  params->patch_version = GO_PATCH;
  params->optimizer_configs = &configs.value;
  params->optimizer = &functions.value;
  CallPlugin(reinterpret_cast<decltype(&TF_InitGraph)>(entry), &params.value);
  params.Accept("TP_OptimizerRegistrationParams");
  configs.Accept("TP_OptimizerConfigs");
  functions.Accept("TP_Optimizer");
  RequireMajorVersion(params.value, GO_MAJOR, "graph optimizer");
  RequireMember(params->device_type, "device_type");
  RequireMember(functions->optimize_func, "optimize_func");

  PluginOptimizer optimizer(functions.value);
  optimizer.device_type = params->device_type;
  optimizer.passes = {
      .constant_folding = configs->constant_folding != TF_TriState_Off,
      .common_subgraph_elimination = configs->common_subgraph_elimination != TF_TriState_Off,
      .arithmetic_optimization = configs->arithmetic_optimization != TF_TriState_Off,
      .loop_optimization = configs->loop_optimization != TF_TriState_Off,
      .remapping = configs->remapping != TF_TriState_Off,
      .shape_optimization = configs->shape_optimization != TF_TriState_Off,
      .layout_optimizer = configs->layout_optimizer != TF_TriState_Off};
  Stage("optimizer", optimizer.device_type,
        [optimizer] { RegisterGraphOptimizer(new PluginOptimizer(optimizer)); });
}

void TF_GetNodesToPreserveListSize(const TF_GrapplerItem* item, int* num_values,
                                   size_t* storage_size, TF_Status* status) {
  Guard(status,
        [&] { MeasureNames(Deref(item).item.nodes_to_preserve, num_values, storage_size); });
}

void TF_GetNodesToPreserveList(const TF_GrapplerItem* item, char** values, size_t* lengths,
                               int num_values, void* storage, size_t storage_size,
                               TF_Status* status) {
  Guard(status, [&] {
    CopyNames(Deref(item).item.nodes_to_preserve, values, lengths, num_values, storage,
              storage_size);
  });
}

void TF_GetFetchNodesListSize(const TF_GrapplerItem* item, int* num_values, size_t* storage_size,
                              TF_Status* status) {
  Guard(status, [&] { MeasureNames(Deref(item).item.fetches, num_values, storage_size); });
}

void TF_GetFetchNodesList(const TF_GrapplerItem* item, char** values, size_t* lengths,
                          int num_values, void* storage, size_t storage_size, TF_Status* status) {
  Guard(status, [&] {
    CopyNames(Deref(item).item.fetches, values, lengths, num_values, storage, storage_size);
  });
}

TF_GraphProperties* TF_NewGraphProperties(const TF_GrapplerItem* item) {
  return new TF_GraphProperties{item};
}

void TF_DeleteGraphProperties(TF_GraphProperties* properties) { delete properties; }

void TF_InferStatically(TF_GraphProperties* properties, TF_Bool assume_valid_feeds, TF_Bool,
                        TF_Bool include_input_values, TF_Bool include_output_values,
                        TF_Status* status) {
  Guard(status, [&] {
    const OptimizerItem& item = Deref(Deref(properties).item).item;
    const std::vector<std::string>& fed = item.fed_tensors;
    GraphDef def = DecodeGraphDef(item.graph_def);
    properties->results.clear();
    for (NodeDef& node : def.nodes) {
      if (node.op == "_Retval") properties->results.push_back(node.name);
      if (!assume_valid_feeds && std::count(fed.begin(), fed.end(), node.name) > 0) {
        node.attrs.Set("shape", Shape::Unknown());
      }
    }
    properties->graph = ImportFlatGraph(std::move(def));
    properties->has_input_values = include_input_values != 0;
    properties->has_output_values = include_output_values != 0;
  });
}

void TF_GetInputPropertiesListSize(TF_GraphProperties* properties, const char* name,
                                   int* num_values, TF_Status* status) {
  Guard(status, [&] {
    Deref(num_values) = static_cast<int>(TensorsOf(properties, name, Side::kInputs).size());
  });
}

void TF_GetOutputPropertiesListSize(TF_GraphProperties* properties, const char* name,
                                    int* num_values, TF_Status* status) {
  Guard(status, [&] {
    Deref(num_values) = static_cast<int>(TensorsOf(properties, name, Side::kOutputs).size());
  });
}

void TF_GetInputPropertiesList(TF_GraphProperties* properties, const char* name,
                               TF_Buffer** buffers, int num_values, TF_Status* status) {
  Guard(status, [&] { DescribeTensors(properties, name, Side::kInputs, buffers, num_values); });
}

void TF_GetOutputPropertiesList(TF_GraphProperties* properties, const char* name,
                                TF_Buffer** buffers, int num_values, TF_Status* status) {
  Guard(status, [&] { DescribeTensors(properties, name, Side::kOutputs, buffers, num_values); });
}

TF_FunctionLibraryDefinition* TF_NewFunctionLibraryDefinition(const TF_Buffer* graph_def,
                                                              TF_Status* status) {
  TF_FunctionLibraryDefinition* result = nullptr;
  Guard(status, [&] {
    RequireMessage("GraphDef", BytesOf(graph_def));
    TF_FunctionLibraryDefinition definition;
    for (EncodedFunction& function : DecodeGraphDef(BytesOf(graph_def)).functions) {
      definition.library->Add(std::move(function));
    }
    result = new TF_FunctionLibraryDefinition(std::move(definition));
  });
  return result;
}

void TF_DeleteFunctionLibraryDefinition(TF_FunctionLibraryDefinition* library) { delete library; }

void TF_LookUpOpDef(TF_FunctionLibraryDefinition* library, const char* name, TF_Buffer* op_def,
                    TF_Status* status) {
  Guard(status, [&] {
    const std::string op(Text(name));
    const std::optional<OpDef> extra =
        OpRegistry::Global().Find(op) ? std::nullopt : LookupOnlyOp(op);
    if (extra) return FillBuffer(op_def, EncodeOpDef(*extra));
    const FunctionDef* function = Deref(library).library->Find(op);
    FillBuffer(op_def, EncodeOpDef(function ? function->signature : OpRegistry::Global().Get(op)));
  });
}
