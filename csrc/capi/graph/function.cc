// TF_Function, and the functions of a graph.
#include <algorithm>

#include "capi/graph/types.h"
#include "core/codec.h"
#include "core/op_registry.h"
#include "graph/confine.h"
#include "graph/to_function.h"
#include "proto/wire.h"
#include "tensorflow/c/c_api_experimental.h"

using namespace tfcore;
using namespace tfcore::capi;

namespace {

constexpr uint32_t kAttrsField = 5;     // of a FunctionDef
constexpr uint32_t kGradientField = 2;  // of a FunctionDefLibrary: {1: function, 2: gradient}

std::vector<std::string> Names(const char* const* names, int count) {
  std::vector<std::string> copies;
  for (const char* name : SpanOf(names, names ? count : 0)) copies.emplace_back(&Deref(name));
  return copies;
}

std::vector<Node*> AllButInputs(const Graph& graph, const std::vector<Output>& inputs) {
  std::vector<Node*> body = graph.nodes();
  for (const Output& input : inputs) {
    TFC_REQUIRE(input.node->output_types.size() == 1, "'", input.node->name,
                "' gives an input and has other outputs too, so list the body's operations");
    body[input.node->id] = nullptr;
  }
  std::erase(body, nullptr);
  return body;
}

// Empty if the function has none.
std::string_view GradientOf(const Graph& graph, std::string_view function) {
  for (const proto::Field& field : proto::Fields(graph.unknown_library_fields)) {
    if (field.number == kGradientField && proto::MapEntry(field).key == function) {
      return proto::MapEntry(field).value;
    }
  }
  return {};
}

std::string Describe(const std::vector<ArgDef>& args) {
  std::vector<std::string> parts;
  for (const ArgDef& arg : args) {
    const std::string type = arg.type_attr + arg.type_list_attr;
    parts.push_back(StrCat(arg.name, ':', arg.number_attr, arg.number_attr.empty() ? "" : "*",
                           type.empty() ? SpecName(arg.type) : type));
  }
  return StrJoin(parts);
}

std::string Describe(const NodeDef& node) {
  std::vector<std::string> attrs, inputs, controls;
  for (const auto& [name, value] : node.attrs) {
    const bool is_type = value.kind() == AttrValue::Kind::kType;
    attrs.push_back(StrCat(name, '=', is_type ? SpecName(value.as_type()) : ToString(value)));
  }
  for (const std::string& input : node.inputs) {
    input.starts_with('^') ? controls.push_back(input.substr(1)) : inputs.push_back(input);
  }
  return StrCat(node.name, " = ", node.op, attrs.empty() ? "" : '[' + StrJoin(attrs) + ']', '(',
                StrJoin(inputs), ')', controls.empty() ? "" : " @ " + StrJoin(controls));
}

std::string Describe(const FunctionDef& function) {
  const OpDef& signature = function.signature;
  std::string text = StrCat('\n', signature.name, '(', Describe(signature.inputs), ") -> (",
                            Describe(signature.outputs), ") {\n");
  for (const NodeDef& node : function.nodes) text += StrCat("  ", Describe(node), '\n');
  for (const auto& [name, node] : function.control_results) {
    text += StrCat("  @return ", name, " = ", node, '\n');
  }
  for (const auto& [name, tensor] : function.results) {
    text += StrCat("  return ", name, " = ", tensor, '\n');
  }
  return text + "}\n";
}

}  // namespace

TF_Function* tfcore::capi::NewFunction(std::string_view function_def) {
  RequireMessage("FunctionDef", function_def);
  try {
    return new TF_Function{
        {DecodeFunctionDef(function_def).signature.name, std::string(function_def)}};
  } catch (const Error& error) {
    Fail(Code::kInvalidArgument, "the bytes are not a valid FunctionDef: ", error.message());
  }
}

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash_to_name, int num_opers,
    const TF_Operation* const* opers, int ninputs, const TF_Output* inputs, int noutputs,
    const TF_Output* outputs, const char* const* output_names, int ncontrol_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions*, const char* description, TF_Status* status) {
  TF_Function* function = nullptr;
  WithGraph(graph, status, [&] {
    FunctionPlan plan{.name = std::string(Text(name)),
                      .append_hash = append_hash_to_name != 0,
                      .description = std::string(Text(description))};
    plan.inputs = graph->Unwrap(inputs, ninputs, Code::kOutOfRange);
    plan.outputs = graph->Unwrap(outputs, noutputs, Code::kOutOfRange);
    plan.output_names = Names(output_names, noutputs);
    plan.control_outputs = graph->Unwrap(control_outputs, ncontrol_outputs);
    plan.control_output_names = Names(control_output_names, ncontrol_outputs);
    plan.body = num_opers == -1 ? AllButInputs(*graph->graph, plan.inputs)
                                : graph->Unwrap(opers, num_opers);
    function = new TF_Function{GraphToFunction(*graph->graph, plan)};
  });
  return function;
}

TF_Function* TF_GraphToFunction(const TF_Graph* graph, const char* name,
                                unsigned char append_hash_to_name, int num_opers,
                                const TF_Operation* const* opers, int ninputs,
                                const TF_Output* inputs, int noutputs, const TF_Output* outputs,
                                const char* const* output_names, const TF_FunctionOptions* options,
                                const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(graph, name, append_hash_to_name, num_opers, opers,
                                              ninputs, inputs, noutputs, outputs, output_names, 0,
                                              nullptr, nullptr, options, description, status);
}

TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_len, TF_Status* status) {
  return GuardOrNull(status, [&] { return NewFunction(BytesOf(proto, proto_len)); });
}

void TF_DeleteFunction(TF_Function* function) { delete function; }

const char* TF_FunctionName(TF_Function* function) {
  return function ? function->encoded.name.c_str() : "";
}

void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def, TF_Status* status) {
  Guard(status, [&] {
    FillBuffer(function_def, FunctionWithoutConfinement(Deref(function).encoded.bytes));
  });
}

char* TF_FunctionDebugString(TF_Function* function, size_t* length) {
  std::string text;
  Guard(nullptr, [&] { text = Describe(DecodeFunctionDef(Deref(function).encoded.bytes)); });
  if (length) *length = text.size();
  return GuardOrNull(nullptr, [&] { return NewText(text); });
}

void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name, const void* proto,
                                  size_t proto_len, TF_Status* status) {
  Guard(status, [&] {
    const std::string_view key = &Deref(name), value = BytesOf(proto, proto_len);
    ParseAttrValue(value);
    std::string& bytes = Deref(function).encoded.bytes;
    bytes =
        WithoutField(bytes, kAttrsField,
                     [&](std::string_view entry) { return proto::FindBytes(entry, 1) == key; }) +
        proto::Writer().Entry(kAttrsField, key, value).bytes();
  });
}

void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name, TF_Buffer* value,
                                  TF_Status* status) {
  Guard(status, [&] {
    const AttrMap attrs = DecodeFunctionDef(Deref(function).encoded.bytes).attrs;
    TFC_REQUIRE(attrs.Has(Text(name)), "function '", function->encoded.name, "' has no attribute '",
                Text(name), "'");
    FillBuffer(value, EncodeAttrValue(attrs.Get(name)));
  });
}

void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function, const TF_Function* gradient,
                          TF_Status* status) {
  WithGraph(graph, status, [&] {
    TFC_REQUIRE(function, "the function is null");
    Graph& target = *graph->graph;
    const std::string& name = function->encoded.name;
    const std::string_view known = GradientOf(target, name);
    TFC_REQUIRE(!gradient || known.empty() || known == gradient->encoded.name, "function '", name,
                "' already has the gradient '", known, "'");
    for (const TF_Function* added : {function, gradient}) {
      if (!added) continue;
      TFC_REQUIRE(!added->encoded.name.empty(), "the function has no name");
      TFC_REQUIRE(!OpRegistry::Global().Find(added->encoded.name), "function '",
                  added->encoded.name, "' has the name of an op");
      target.library()->Add(added->encoded);
    }
    if (!gradient || !known.empty()) return;
    target.unknown_library_fields +=
        proto::Writer().Entry(kGradientField, name, gradient->encoded.name).bytes();
  });
}

// Sessions share the library, so the graph moves on to a new one.
void TF_GraphRemoveFunction(TF_Graph* graph, const char* name, TF_Status* status) {
  WithGraph(graph, status, [&] {
    Graph& target = *graph->graph;
    TFC_REQUIRE(target.library()->Has(Text(name)), "the graph has no function named '", Text(name),
                "'");
    auto rest = MakeRef<FunctionLibrary>();
    for (EncodedFunction& function : target.library()->Export()) {
      if (function.name != name) rest->Add(std::move(function));
    }
    target.ReplaceLibrary(std::move(rest));
    target.unknown_library_fields =
        WithoutField(target.unknown_library_fields, kGradientField,
                     [&](std::string_view entry) { return proto::FindBytes(entry, 1) == name; });
  });
}

int TF_GraphNumFunctions(TF_Graph* graph) {
  int count = 0;
  WithGraph(graph, nullptr,
            [&] { count = static_cast<int>(graph->graph->library()->Export().size()); });
  return count;
}

int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int capacity,
                         TF_Status* status) {
  int count = 0;
  WithGraph(graph, status, [&] {
    CheckArray(functions, capacity);
    for (EncodedFunction& function : graph->graph->library()->Export()) {
      if (count < capacity) functions[count++] = new TF_Function{std::move(function)};
    }
  });
  return count;
}
