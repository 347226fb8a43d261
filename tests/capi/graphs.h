/* Building and running graphs in few words. Each helper checks the status. */
#ifndef TFCORE_TESTS_GRAPHS_H_
#define TFCORE_TESTS_GRAPHS_H_

#include "check.h"
#include "tensorflow/c/c_api_experimental.h"

#define COUNT(type, ...) ((int)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)))
#define OUTPUTS(...) COUNT(TF_Output, __VA_ARGS__), ((TF_Output[]){__VA_ARGS__})
/* A literal, which may hold NULs, as a pointer and a length. */
#define BYTES(literal) literal, sizeof(literal) - 1
#define JUNK "\xff\xff\xff junk"

static inline int contains(const void* data, size_t size, const char* part, size_t part_size) {
  for (size_t i = 0; i + part_size <= size; i++) {
    if (memcmp((const char*)data + i, part, part_size) == 0) return 1;
  }
  return 0;
}

/* Checks that the buffer has the bytes of a literal in it, and deletes it. */
#define CHECK_HOLDS(buffer, literal)                             \
  do {                                                           \
    TF_Buffer* held_ = (buffer);                                 \
    CHECK(contains(held_->data, held_->length, BYTES(literal))); \
    TF_DeleteBuffer(held_);                                      \
  } while (0)

static inline TF_Tensor* float_tensor(float value) {
  return make_tensor(TF_FLOAT, 0, NULL, &value);
}

/* The first element of a float or int32 tensor, which is deleted. */
static inline double take(TF_Tensor* tensor) {
  CHECK(tensor);
  const void* data = TF_TensorData(tensor);
  const double value =
      TF_TensorType(tensor) == TF_FLOAT ? *(const float*)data : (double)*(const int32_t*)data;
  TF_DeleteTensor(tensor);
  return value;
}

static inline TF_Output finish(TF_OperationDescription* description) {
  TF_Output output = {TF_FinishOperation(description, status), 0};
  CHECK_OK(status);
  return output;
}

static inline TF_OperationDescription* describe(TF_Graph* graph, const char* type, const char* name,
                                                int count, const TF_Output* inputs) {
  static int unnamed;
  char fresh[32];
  snprintf(fresh, sizeof fresh, "n%d", unnamed++);
  TF_OperationDescription* description = TF_NewOperation(graph, type, name ? name : fresh);
  for (int i = 0; i < count; i++) TF_AddInput(description, inputs[i]);
  return description;
}
#define NAMED(graph, type, name, ...) finish(describe(graph, type, name, OUTPUTS(__VA_ARGS__)))
#define OP(graph, type, ...) NAMED(graph, type, NULL, __VA_ARGS__)

/* Takes the tensor. */
static inline TF_Output constant(TF_Graph* graph, const char* name, TF_Tensor* value) {
  TF_OperationDescription* description = describe(graph, "Const", name, 0, NULL);
  TF_SetAttrType(description, "dtype", TF_TensorType(value));
  TF_SetAttrTensor(description, "value", value, status);
  TF_DeleteTensor(value);
  return finish(description);
}

static inline TF_Output number(TF_Graph* graph, float value) {
  return constant(graph, NULL, float_tensor(value));
}

static inline TF_Output integer(TF_Graph* graph, int32_t value) {
  return constant(graph, NULL, make_tensor(TF_INT32, 0, NULL, &value));
}

static inline TF_Output placeholder(TF_Graph* graph, const char* name, TF_DataType type) {
  TF_OperationDescription* description = describe(graph, "Placeholder", name, 0, NULL);
  TF_SetAttrType(description, "dtype", type);
  return finish(description);
}

/* A V1 variable that holds one float. */
static inline TF_Output variable(TF_Graph* graph, const char* name) {
  TF_OperationDescription* description = describe(graph, "VariableV2", name, 0, NULL);
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrShape(description, "shape", NULL, 0);
  return finish(description);
}

static inline TF_Output named(TF_Graph* graph, const char* name) {
  TF_Output output = {TF_GraphOperationByName(graph, name), 0};
  if (!output.oper) FAIL("no operation is named %s", name);
  return output;
}

/* The caller deletes it. */
static inline TF_Buffer* graph_def(TF_Graph* graph) {
  TF_Buffer* buffer = TF_NewBuffer();
  TF_GraphToGraphDef(graph, buffer, status);
  CHECK_OK(status);
  return buffer;
}

static inline TF_Session* new_session(TF_Graph* graph) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  CHECK_OK(status);
  TF_DeleteSessionOptions(options);
  return session;
}

static inline void end_session(TF_Session* session) {
  TF_CloseSession(session, status);
  CHECK_OK(status);
  TF_DeleteSession(session, status);
  CHECK_OK(status);
}

/* Leaves the status for the caller to check. */
static inline TF_Tensor* try_fetch(TF_Session* session, TF_Output output) {
  TF_Tensor* result = NULL;
  TF_SessionRun(session, NULL, NULL, NULL, 0, &output, &result, 1, NULL, 0, NULL, status);
  return result;
}

static inline double fetch(TF_Session* session, TF_Output output) {
  TF_Tensor* result = try_fetch(session, output);
  CHECK_OK(status);
  return take(result);
}

/* In a session of its own. */
static inline double evaluate(TF_Graph* graph, TF_Output output) {
  TF_Session* session = new_session(graph);
  const double value = fetch(session, output);
  end_session(session);
  return value;
}

static inline double evaluate_at(TF_Graph* graph, TF_Output output, TF_Output input, float value) {
  TF_Session* session = new_session(graph);
  TF_Tensor *fed = float_tensor(value), *result = NULL;
  TF_SessionRun(session, NULL, &input, &fed, 1, &output, &result, 1, NULL, 0, NULL, status);
  CHECK_OK(status);
  TF_DeleteTensor(fed);
  end_session(session);
  return take(result);
}

/* x to the power 1 + n, by a loop of n multiplications. */
static inline TF_Output power_loop(TF_Graph* graph, const char* name, TF_Output x, int n) {
  TF_Output start[] = {integer(graph, 0), x, x}, results[3];
  TF_WhileParams loop = TF_NewWhile(graph, start, 3, status);
  CHECK_OK(status);
  loop.name = name;
  loop.cond_output = OP(loop.cond_graph, "Less", loop.cond_inputs[0], integer(loop.cond_graph, n));
  loop.body_outputs[0] =
      OP(loop.body_graph, "Add", loop.body_inputs[0], integer(loop.body_graph, 1));
  loop.body_outputs[1] = OP(loop.body_graph, "Mul", loop.body_inputs[1], loop.body_inputs[2]);
  loop.body_outputs[2] = loop.body_inputs[2];
  TF_FinishWhile(&loop, status, results);
  CHECK_OK(status);
  return results[1];
}

#endif
