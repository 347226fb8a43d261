/* Shorthand for the eager tests. Those whose names do not start with "own_" also pass with
 * TensorFlow's library, which tests/oracle/test_c_eager.py checks. */
#ifndef TFCORE_TESTS_EAGER_H_
#define TFCORE_TESTS_EAGER_H_

#include "check.h"
#include "tensorflow/c/eager/c_api_experimental.h"

#define TASK "/job:localhost/replica:0/task:0"
#define CPU0 TASK "/device:CPU:0"
#define CPU1 TASK "/device:CPU:1"

typedef TFE_TensorHandle Handle;

static TFE_Context* context;
static Handle* kept[512];
static int num_kept;
static Handle* results[4];
static int num_results;

/* Has the handle deleted with the context. */
static inline Handle* keep(Handle* handle) {
  CHECK(num_kept < 512);
  return kept[num_kept++] = handle;
}

static inline void release_kept(void) {
  while (num_kept > 0) TFE_DeleteTensorHandle(kept[--num_kept]);
}

/* A context with two CPUs. */
static inline void open_context(bool is_async) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_ContextOptionsSetConfig(options, "\n\7\n\3CPU\20\2", 9, status);
  CHECK_OK(status);
  TFE_ContextOptionsSetAsync(options, is_async);
  context = TFE_NewContext(options, status);
  CHECK_OK(status);
  TFE_DeleteContextOptions(options);
}

static inline void close_context(void) {
  release_kept();
  TFE_DeleteContext(context);
  context = NULL;
}

#define EAGER_TEST(name)         \
  static void body_##name(void); \
  TEST(name) {                   \
    open_context(false);         \
    body_##name();               \
    close_context();             \
  }                              \
  static void body_##name(void)

static inline Handle* array(TF_DataType type, int rank, const int64_t* dims, const void* data) {
  TF_Tensor* tensor = make_tensor(type, rank, dims, data);
  Handle* handle = TFE_NewTensorHandle(tensor, status);
  CHECK_OK(status);
  TF_DeleteTensor(tensor);
  return keep(handle);
}
static inline Handle* real(float value) { return array(TF_FLOAT, 0, NULL, &value); }
static inline Handle* integer(int32_t value) { return array(TF_INT32, 0, NULL, &value); }
static inline Handle* truth(bool value) { return array(TF_BOOL, 0, NULL, &value); }

/* One element of a float or int32 tensor. */
static inline double element(Handle* handle, int index) {
  CHECK_OK(status);
  TF_Tensor* tensor = TFE_TensorHandleResolve(handle, status);
  CHECK_OK(status);
  CHECK(index < TF_TensorElementCount(tensor));
  const void* data = TF_TensorData(tensor);
  const double result = TF_TensorType(tensor) == TF_FLOAT ? (double)((const float*)data)[index]
                                                          : (double)((const int32_t*)data)[index];
  TF_DeleteTensor(tensor);
  return result;
}
static inline double value(Handle* handle) { return element(handle, 0); }

/* Either input may be null. */
static inline TFE_Op* new_op(const char* name, Handle* a, Handle* b) {
  TFE_Op* op = TFE_NewOp(context, name, status);
  CHECK_OK(status);
  if (a) TFE_OpAddInput(op, a, status);
  if (b) TFE_OpAddInput(op, b, status);
  CHECK_OK(status);
  return op;
}

/* These fill `results` and give the first, or null. They leave the status to the caller. */
static inline Handle* execute(TFE_Op* op) {
  num_results = 4;
  TFE_Execute(op, results, &num_results, status);
  if (TF_GetCode(status) != TF_OK || num_results == 0) return NULL;
  for (int i = 0; i < num_results; i++) keep(results[i]);
  return results[0];
}
static inline Handle* finish(TFE_Op* op) {
  Handle* first = execute(op);
  TFE_DeleteOp(op);
  return first;
}
static inline Handle* run(const char* name, Handle* a, Handle* b) {
  return finish(new_op(name, a, b));
}

static inline Handle* new_variable(const char* name) {
  TFE_Op* op = new_op("VarHandleOp", NULL, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrShape(op, "shape", NULL, 0, status);
  TFE_OpSetAttrString(op, "shared_name", name, strlen(name));
  return finish(op);
}

static inline Handle* read_variable(Handle* variable) {
  TFE_Op* op = new_op("ReadVariableOp", variable, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  return finish(op);
}

static inline bool buffer_has(const TF_Buffer* buffer, const char* text) {
  for (size_t i = 0; i + strlen(text) <= buffer->length; i++) {
    if (memcmp((const char*)buffer->data + i, text, strlen(text)) == 0) return true;
  }
  return false;
}

static inline TF_OperationDescription* describe(TF_Graph* graph, const char* type, int count,
                                                const TF_Output* inputs) {
  static int nodes;
  char name[32];
  snprintf(name, sizeof name, "node%d", nodes++);
  TF_OperationDescription* description = TF_NewOperation(graph, type, name);
  for (int i = 0; i < count; i++) TF_AddInput(description, inputs[i]);
  return description;
}

static inline TF_Output output_of(TF_OperationDescription* description) {
  TF_Output output = {TF_FinishOperation(description, status), 0};
  CHECK_OK(status);
  return output;
}

static inline TF_Output float_constant(TF_Graph* graph, float number) {
  TF_OperationDescription* c = TF_NewOperation(graph, "Const", "c");
  TF_Tensor* tensor = make_tensor(TF_FLOAT, 0, NULL, &number);
  TF_SetAttrType(c, "dtype", TF_FLOAT);
  TF_SetAttrTensor(c, "value", tensor, status);
  TF_DeleteTensor(tensor);
  return output_of(c);
}

/* The function name(x) = op(x, constant), of floats. The caller deletes it. */
static inline TF_Function* make_function(const char* name, const char* op, float constant) {
  TF_Graph* graph = TF_NewGraph();
  TF_OperationDescription* x = TF_NewOperation(graph, "Placeholder", "x");
  TF_SetAttrType(x, "dtype", TF_FLOAT);
  const TF_Output input = output_of(x);
  const TF_Output inputs[2] = {input, float_constant(graph, constant)};
  const TF_Output y = output_of(describe(graph, op, 2, inputs));
  const char* y_name = "y";
  TF_Function* function =
      TF_GraphToFunction(graph, name, 0, -1, NULL, 1, inputs, 1, &y, &y_name, NULL, NULL, status);
  CHECK_OK(status);
  TF_DeleteGraph(graph);
  return function;
}

/* Adds the function to the context, and deletes it. */
static inline void add_function(TF_Function* function) {
  TFE_ContextAddFunction(context, function, status);
  TF_DeleteFunction(function);
}

static inline void set_function(TFE_Op* op, const char* attr, const char* name) {
  TFE_OpSetAttrFunctionName(op, attr, name, strlen(name));
}

static inline TFE_Op* new_loop(const char* condition, const char* body, Handle* start) {
  TFE_Op* op = new_op("While", NULL, NULL);
  TFE_OpAddInputList(op, &start, 1, status);
  set_function(op, "cond", condition);
  set_function(op, "body", body);
  return op;
}

#endif
