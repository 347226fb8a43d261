// The unified API. Its eager objects are those of the eager API; the traced ones are here.
#include "capi/eager/objects.h"
#include "core/op_registry.h"
#include "graph/to_function.h"

using namespace tfcore;
using namespace tfcore::capi;

struct TF_OutputList {
  std::vector<TF_AbstractTensor*> tensors;
};

struct TF_AbstractFunction {
  std::vector<EncodedFunction> functions;  // those that it may call, and then itself
};

namespace {

struct Trace final : TF_ExecutionContext {
  // Gives the node a suffix if it needs one.
  Node& AddNode(const std::string& name, std::string_view op, AttrMap attrs,
                std::vector<Output> inputs) {
    std::string unique = name;
    while (graph->FindNode(unique)) unique = StrCat(name, '_', ++suffixes);
    const size_t count = graph->nodes().size();
    Node& node = graph->AddNode(unique, op, std::move(attrs), std::move(inputs));
    try {
      graph->CheckShapes(node);
    } catch (...) {
      graph->Truncate(count);
      throw;
    }
    return node;
  }

  const Ref<Graph> graph = MakeRef<Graph>();
  FunctionPlan plan;
  int suffixes = 0;
};

struct TracedTensor final : TF_AbstractTensor {
  TracedTensor(Ref<Graph> owner, Output value) : graph(std::move(owner)), output(value) {}

  const Ref<Graph> graph;
  const Output output;
};

struct TracedOp final : TF_AbstractOp {
  Ref<Trace> trace;
  const OpDef* schema = nullptr;
  std::string name;
  AttrMap attrs;
};

template <typename Wanted, typename Base>
Wanted& As(Base* object, const char* wanted) {
  auto* cast = dynamic_cast<Wanted*>(&Deref(object));
  TFC_REQUIRE(cast, "this call needs ", wanted);
  return *cast;
}

Trace& AsTrace(TF_ExecutionContext* context) {
  return As<Trace>(context, "a context from TF_CreateFunction, not an eager one");
}

TFE_TensorHandle& AsHandle(TF_AbstractTensor* tensor) {
  return As<TFE_TensorHandle>(tensor, "an eager tensor, not a traced one");
}

Output OutputIn(const Trace& trace, TF_AbstractTensor* tensor) {
  const auto& traced = As<TracedTensor>(tensor, "a traced tensor, not an eager one");
  TFC_REQUIRE(traced.graph.get() == trace.graph.get(), "'", traced.output,
              "' belongs to another function than '", trace.plan.name, "'");
  return traced.output;
}

// Inputs come flat, and there is no call to set a list's length. So the lists of an op share, in
// equal parts, the inputs that its other arguments leave over.
void InferFromFlatInputs(const OpDef& op, const std::vector<DType>& types, AttrMap& attrs) {
  const auto is_list = [](const ArgDef& arg) {
    return !arg.number_attr.empty() || !arg.type_list_attr.empty();
  };
  int64_t lists = 0;
  for (const ArgDef& arg : op.inputs) lists += is_list(arg);
  const int64_t spare = std::ssize(types) - (std::ssize(op.inputs) - lists);
  TFC_REQUIRE(lists == 0 ? spare == 0 : spare >= 0 && spare % lists == 0, op.name, " cannot take ",
              types.size(), " inputs");
  std::vector<std::vector<DType>> arguments;
  auto next = types.begin();
  for (const ArgDef& arg : op.inputs) {
    const auto first = std::exchange(next, next + (is_list(arg) ? spare / lists : 1));
    arguments.emplace_back(first, next);
  }
  InferAttrs(op, arguments, attrs);
}

void AddToTrace(TracedOp& op, std::span<TF_AbstractTensor* const> inputs, TF_OutputList& outputs) {
  TFC_REQUIRE(!op.name.empty(), "a traced op needs a type and a name before it is executed");
  std::vector<Output> values;
  std::vector<DType> types;
  for (TF_AbstractTensor* input : inputs) {
    types.push_back(values.emplace_back(OutputIn(*op.trace, input)).dtype());
  }
  AttrMap attrs = op.attrs;
  InferFromFlatInputs(*op.schema, types, attrs);
  Node& node = op.trace->AddNode(op.name, op.schema->name, std::move(attrs), std::move(values));
  op.trace->plan.body.push_back(&node);
  outputs.tensors.clear();
  for (int i = 0; i < std::ssize(node.output_types); ++i) {
    outputs.tensors.push_back(new TracedTensor(op.trace->graph, {&node, i}));
  }
}

void RunEagerly(TFE_Op& op, std::span<TF_AbstractTensor* const> inputs, TF_OutputList& outputs) {
  std::vector<DType> types;
  op.inputs.clear();
  for (TF_AbstractTensor* input : inputs) {
    types.push_back(op.inputs.emplace_back(HandleRef::Share(&AsHandle(input)))->dtype);
  }
  InferFromFlatInputs(op.schema(), types, op.attrs.values);
  std::vector<TFE_TensorHandle*> results(outputs.tensors.size());
  int count = static_cast<int>(results.size());
  op.Execute(results.data(), count);
  outputs.tensors.assign(results.begin(), results.begin() + count);
}

}  // namespace

void TF_SetTracingImplementation(const char* name, TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(Text(name) == "graphdef" || Text(name) == "mlir", "there is no tracer named '",
                Text(name), "'; the names are 'graphdef' and 'mlir'");
  });
}

TF_ExecutionContext* TF_CreateFunction(const char* function_name, TF_Status* status) {
  return GuardOrNull(status, [&] {
    TFC_REQUIRE(!Text(function_name).empty(), "a function needs a name");
    auto* trace = new Trace;
    trace->plan.name = function_name;
    return trace;
  });
}

TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options, TF_Status* status) {
  return TFE_NewContext(options, status);
}

void TF_DeleteExecutionContext(TF_ExecutionContext* context) {
  if (auto* eager = dynamic_cast<TFE_Context*>(context)) return TFE_DeleteContext(eager);
  if (context) context->Release();
}

TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context, TF_Status* status) {
  return GuardOrNull(status,
                     [&] { return &As<TFE_Context>(context, "an eager context, not a trace"); });
}

TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* context, TF_DataType dtype,
                                           TF_Shape shape, TF_Status* status) {
  return GuardOrNull(status, [&] {
    Trace& trace = AsTrace(context);
    const AttrMap attrs{{"dtype", FromC(dtype)},
                        {"shape", PartialShapeFromC(shape.dim_sizes, shape.num_dims)}};
    Node& node =
        trace.AddNode(StrCat("input_", trace.plan.inputs.size()), "Placeholder", attrs, {});
    return new TracedTensor(trace.graph, trace.plan.inputs.emplace_back(Output{&node}));
  });
}

TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(TFE_TensorHandle* handle,
                                                          TF_Status* status) {
  return GuardOrNull(status, [&] { return &Deref(handle); });
}

TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor, TF_Status* status) {
  return GuardOrNull(status, [&] { return &AsHandle(tensor); });
}

void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor) {
  if (tensor) tensor->Release();
}

TF_OutputList* TF_NewOutputList() { return new TF_OutputList; }

void TF_DeleteOutputList(TF_OutputList* list) { delete list; }

void TF_OutputListSetNumOutputs(TF_OutputList* list, int num_outputs, TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(num_outputs >= 0, "a list cannot have ", num_outputs, " outputs");
    Deref(list).tensors.assign(num_outputs, nullptr);
  });
}

int TF_OutputListNumOutputs(TF_OutputList* list) {
  return list ? static_cast<int>(list->tensors.size()) : 0;
}

TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index) {
  return index >= 0 && index < TF_OutputListNumOutputs(list) ? list->tensors[index] : nullptr;
}

void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor, TF_Status* status) {
  Guard(status, [&] { Deref(list).tensors.push_back(&Deref(tensor)); });
}

TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context) {
  if (auto* eager = dynamic_cast<TFE_Context*>(context)) {
    auto* op = new TFE_Op;
    op->context = Ref<TFE_Context>::Share(eager);
    return op;
  }
  if (!context) return nullptr;
  auto* op = new TracedOp;
  op->trace = Ref<Trace>::Share(static_cast<Trace*>(context));
  return op;
}

void TF_DeleteAbstractOp(TF_AbstractOp* op) {
  if (op) op->Release();
}

void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* op_type, TF_Status* status) {
  Guard(status, [&] {
    auto* traced = dynamic_cast<TracedOp*>(&Deref(op));
    if (!traced) return static_cast<TFE_Op*>(op)->Reset(Text(op_type));
    if (!traced->name.empty()) Fail(Code::kFailedPrecondition, "the op already has a type");
    const FunctionDef* function = traced->trace->graph->library()->Find(Text(op_type));
    traced->schema = function ? &function->signature : &OpRegistry::Global().Get(Text(op_type));
  });
}

void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* op_name, TF_Status* status) {
  Guard(status, [&] {
    auto& traced = As<TracedOp>(op, "a traced op: eager ones have no names");
    if (!traced.name.empty()) Fail(Code::kFailedPrecondition, "the op already has a name");
    if (!traced.schema) Fail(Code::kFailedPrecondition, "set the op's type before its name");
    TFC_REQUIRE(!Text(op_name).empty(), "the name is empty");
    traced.name = op_name;
  });
}

void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* attr_name, TF_DataType value,
                              TF_Status* status) {
  Guard(status, [&] {
    TFC_REQUIRE(attr_name, "the attribute's name is null");
    auto* traced = dynamic_cast<TracedOp*>(&Deref(op));
    if (!traced) return static_cast<TFE_Op*>(op)->SetAttr(attr_name, FromC(value));
    if (traced->name.empty()) {
      Fail(Code::kFailedPrecondition, "set the op's type and name before its attributes");
    }
    traced->attrs.Set(attr_name, FromC(value));
  });
}

void TF_ExecuteOperation(TF_AbstractOp* op, int num_inputs, TF_AbstractTensor* const* inputs,
                         TF_OutputList* outputs, TF_Status* status) {
  Guard(status, [&] {
    if (auto* traced = dynamic_cast<TracedOp*>(&Deref(op))) {
      return AddToTrace(*traced, SpanOf(inputs, num_inputs), Deref(outputs));
    }
    RunEagerly(*static_cast<TFE_Op*>(op), SpanOf(inputs, num_inputs), Deref(outputs));
  });
}

TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* context, TF_OutputList* results,
                                         TF_Status* status) {
  return GuardOrNull(status, [&] {
    const auto trace = Ref<Trace>::Adopt(&AsTrace(context));
    for (TF_AbstractTensor* result : Deref(results).tensors) {
      trace->plan.outputs.push_back(OutputIn(*trace, result));
    }
    std::vector<EncodedFunction> functions = trace->graph->library()->Export();
    functions.push_back(GraphToFunction(*trace->graph, trace->plan));
    return new TF_AbstractFunction{std::move(functions)};
  });
}

void TF_DeleteAbstractFunction(TF_AbstractFunction* function) { delete function; }

void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                         TF_AbstractFunction* function, TF_Status* status) {
  Guard(status, [&] {
    for (const EncodedFunction& encoded : Deref(function).functions) {
      if (auto* eager = dynamic_cast<TFE_Context*>(context)) {
        eager->calls.AddFunction(encoded.bytes);
      } else {
        AsTrace(context).graph->library()->Add(encoded);
      }
    }
  });
}
