/* The unified API: the same calls run or trace. */
#include "eager.h"
#include "tensorflow/c/eager/c_api_unified_experimental.h"

typedef TF_AbstractTensor Value;

static Value* owned[64];
static int num_owned;
static const TF_Shape any_shape = {-1, NULL};

static Value* own(Value* tensor) { return owned[num_owned++] = tensor; }

static TF_ExecutionContext* open_eager(void) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TF_ExecutionContext* eager = TF_NewEagerExecutionContext(options, status);
  TFE_DeleteContextOptions(options);
  context = TF_ExecutionContextGetTFEContext(eager, status);
  TF_SetTracingImplementation("graphdef", status);
  CHECK_OK(status);
  return eager;
}

static void close_eager(TF_ExecutionContext* eager) {
  while (num_owned > 0) TF_DeleteAbstractTensor(owned[--num_owned]);
  release_kept();
  TF_DeleteExecutionContext(eager);
}

static Value* constant(float number) {
  Handle* handle = TFE_TensorHandleCopySharingTensor(real(number), status);
  return own(TF_CreateAbstractTensorFromEagerTensor(handle, status));
}

static double number(Value* tensor) {
  CHECK_OK(status);
  return value(TF_AbstractTensorGetEagerTensor(tensor, status));
}

/* The last of `count` outputs, or null. `name` is null in an eager context. */
static Value* apply(TF_ExecutionContext* where, const char* type, const char* name, Value* a,
                    Value* b, int count) {
  TF_AbstractOp* op = TF_NewAbstractOp(where);
  TF_AbstractOpSetOpType(op, type, status);
  if (name) TF_AbstractOpSetOpName(op, name, status);
  if (strcmp(type, "Cast") == 0) TF_AbstractOpSetAttrType(op, "DstT", TF_INT32, status);
  TF_OutputList* outputs = TF_NewOutputList();
  CHECK_OK(status);
  TF_OutputListSetNumOutputs(outputs, count, status);
  Value *inputs[2] = {a, b}, *last = NULL;
  TF_ExecuteOperation(op, b ? 2 : 1, inputs, outputs, status);
  if (TF_GetCode(status) == TF_OK) {
    CHECK(TF_OutputListNumOutputs(outputs) == count);
    for (int i = 0; i < count; i++) last = own(TF_OutputListGet(outputs, i));
  }
  TF_DeleteOutputList(outputs);
  TF_DeleteAbstractOp(op);
  return last;
}

static Value* parameter(TF_ExecutionContext* trace) {
  return own(TF_AddFunctionParameter(trace, TF_FLOAT, any_shape, status));
}

/* Finalizes the trace, and registers it with the target. */
static void define(TF_ExecutionContext* trace, Value* a, Value* b, TF_ExecutionContext* target) {
  TF_OutputList* outputs = TF_NewOutputList();
  TF_OutputListPushBack(outputs, a, status);
  if (b) TF_OutputListPushBack(outputs, b, status);
  TF_AbstractFunction* function = TF_FinalizeFunction(trace, outputs, status);
  TF_DeleteOutputList(outputs);
  if (TF_GetCode(status) == TF_OK) TF_ExecutionContextRegisterFunction(target, function, status);
  TF_DeleteAbstractFunction(function);
}

static Value* formula(TF_ExecutionContext* where, const char* name, Value* x, Value* y) {
  Value* product = apply(where, "Mul", name, x, y, 1);
  return apply(where, "Cast", name, apply(where, "Sub", name, product, y, 1), NULL, 1);
}

TEST(running_and_tracing_agree) {
  TF_ExecutionContext* eager = open_eager();
  CHECK(number(formula(eager, NULL, constant(3), constant(2.25f))) == 4);

  TF_ExecutionContext* trace = TF_CreateFunction("formula", status);
  Value* x = parameter(trace);
  define(trace, x, formula(trace, "one_name", x, parameter(trace)), eager);
  CHECK_OK(status);
  CHECK(TFE_ContextHasFunction(context, "formula"));
  CHECK(number(apply(eager, "formula", NULL, constant(3), constant(2.25f), 2)) == 4);
  CHECK(number(owned[num_owned - 2]) == 3);
  close_eager(eager);
}

TEST(the_two_kinds_do_not_mix) {
  TF_ExecutionContext* eager = open_eager();
  TF_ExecutionContext* trace = TF_CreateFunction("f", status);
  Value* traced = parameter(trace);
  CHECK(!TF_AbstractTensorGetEagerTensor(traced, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TF_ExecutionContextGetTFEContext(trace, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TF_AddFunctionParameter(eager, TF_FLOAT, any_shape, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!apply(trace, "Neg", "neg", constant(1), NULL, 1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_SetTracingImplementation("other", status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteExecutionContext(trace);
  close_eager(eager);
}

TEST(a_traced_op_is_set_up_in_order) {
  TF_SetTracingImplementation("graphdef", status);
  TF_ExecutionContext* trace = TF_CreateFunction("f", status);
  TF_AbstractOp* op = TF_NewAbstractOp(trace);
  TF_AbstractOpSetOpName(op, "early", status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_AbstractOpSetOpType(op, "Placeholder", status);
  TF_AbstractOpSetAttrType(op, "dtype", TF_FLOAT, status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_AbstractOpSetOpName(op, "name", status);
  CHECK_OK(status);
  TF_AbstractOpSetOpName(op, "again", status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_AbstractOpSetOpType(op, "Neg", status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_DeleteAbstractOp(op);
  TF_DeleteExecutionContext(trace);
}

TEST(own_traces_call_functions_and_take_lists) {
  TF_ExecutionContext* eager = open_eager();
  TF_ExecutionContext *inner = TF_CreateFunction("twice", status),
                      *outer = TF_CreateFunction("four_times", status);
  Value* x = parameter(inner);
  define(inner, apply(inner, "AddN", "sum", x, x, 1), NULL, outer);
  Value* once = apply(outer, "twice", "call", parameter(outer), NULL, 1);
  define(outer, apply(outer, "twice", "call", once, NULL, 1), NULL, eager);
  Value* three = apply(eager, "AddN", NULL, constant(1), constant(2), 1);
  CHECK(number(apply(eager, "four_times", NULL, three, NULL, 1)) == 12);
  close_eager(eager);
}

TEST(own_mistakes_get_a_status) {
  TF_ExecutionContext* eager = open_eager();
  TF_ExecutionContext *f = TF_CreateFunction("f", status), *g = TF_CreateFunction("g", status);
  int64_t dims[1] = {3};
  Value* vector = own(TF_AddFunctionParameter(f, TF_FLOAT, (TF_Shape){1, dims}, status));
  CHECK(!apply(f, "MatMul", "product", vector, vector, 1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!apply(f, "Mul", "product", vector, NULL, 1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!apply(eager, "Neg", NULL, vector, NULL, 1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!apply(eager, "Neg", NULL, constant(1), NULL, 0));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  define(g, vector, NULL, eager);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_ExecuteOperation(NULL, 0, NULL, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TF_OutputListGet(NULL, 0));
  TF_DeleteExecutionContext(f);
  close_eager(eager);
}
