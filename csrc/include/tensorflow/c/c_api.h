/* Graphs, functions and sessions.
 *
 * Rules for every function, unless its comment says otherwise:
 * - Arguments are borrowed for the call. What the library needs of them afterwards, it copies.
 * - A `status` is overwritten. On failure, a pointer that is returned is null.
 * - A TF_Operation belongs to its graph, and lives as long as that does.
 * - "Fills" means that the caller passes an empty TF_Buffer, and deletes it afterwards.
 * - Deleting null does nothing. */
#ifndef TFCORE_C_API_H_
#define TFCORE_C_API_H_

#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/tf_attrtype.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/c/tf_tstring.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_ApiDefMap TF_ApiDefMap;
typedef struct TF_DeprecatedSession TF_DeprecatedSession;
typedef struct TF_DeviceList TF_DeviceList;
typedef struct TF_Function TF_Function;
typedef struct TF_FunctionOptions TF_FunctionOptions;
typedef struct TF_Graph TF_Graph;
typedef struct TF_ImportGraphDefOptions TF_ImportGraphDefOptions;
typedef struct TF_ImportGraphDefResults TF_ImportGraphDefResults;
typedef struct TF_Library TF_Library;
typedef struct TF_Operation TF_Operation;
typedef struct TF_OperationDescription TF_OperationDescription;
typedef struct TF_Server TF_Server;
typedef struct TF_Session TF_Session;
typedef struct TF_SessionOptions TF_SessionOptions;

/* One input of an operation. Lists count once for each of their tensors. */
typedef struct TF_Input {
  TF_Operation* oper;
  int index;
} TF_Input;

/* One output of an operation, counted likewise. */
typedef struct TF_Output {
  TF_Operation* oper;
  int index;
} TF_Output;

/* The TensorFlow release whose interface this is. Static text. */
TF_CAPI_EXPORT const char* TF_Version(void);
/* Replaces the contents of `to`, which stays the caller's, with those of a TensorProto. */
TF_CAPI_EXPORT void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status);

/* ---- Graphs. Several threads may add to one graph and run it. ---- */

/* The caller deletes the graph. */
TF_CAPI_EXPORT TF_Graph* TF_NewGraph(void);
/* Gives up the caller's hold. The graph is freed once its last session is. */
TF_CAPI_EXPORT void TF_DeleteGraph(TF_Graph* graph);
/* Borrowed from the graph; null if it has no such operation. */
TF_CAPI_EXPORT TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* name);
/* Iterates from `*position` = 0, until it returns null. Borrowed from the graph. */
TF_CAPI_EXPORT TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* position);
/* Fills the buffer with a GraphDef. */
TF_CAPI_EXPORT void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* graph_def, TF_Status* status);
/* Fills the buffer with the OpDef of an op, or of one of the graph's functions. */
TF_CAPI_EXPORT void TF_GraphGetOpDef(TF_Graph* graph, const char* op_type, TF_Buffer* op_def,
                                     TF_Status* status);
/* Fills the buffer with a VersionDef. */
TF_CAPI_EXPORT void TF_GraphVersions(TF_Graph* graph, TF_Buffer* version_def, TF_Status* status);

/* Adds to what is known of a shape, from a copy of `dims`. -1 is an unknown dimension or rank. */
TF_CAPI_EXPORT void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims,
                                           int num_dims, TF_Status* status);
/* -1 if the rank is unknown. Nothing to free. */
TF_CAPI_EXPORT int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status);
/* Writes to the caller's array. `num_dims` must be the rank. */
TF_CAPI_EXPORT void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims,
                                           int num_dims, TF_Status* status);
/* Returns whether the value follows from constants and shapes. If so, the caller deletes `*result`.
 */
TF_CAPI_EXPORT unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output,
                                                    TF_Tensor** result, TF_Status* status);
/* What a resource or variant holds, as CppShapeInferenceResult.HandleData. The caller deletes the
 * buffer. Null if nothing is known. */
TF_CAPI_EXPORT TF_Buffer* TF_GetHandleShapeAndType(TF_Graph* graph, TF_Output output);
/* The reverse. Copies the message. */
TF_CAPI_EXPORT void TF_SetHandleShapeAndType(TF_Graph* graph, TF_Output output, const void* proto,
                                             size_t proto_len, TF_Status* status);
/* Whether TF_FinishOperation refuses an op that has no shape function. Until this is called, it
 * takes the shapes of such an op as unknown. Borrows the graph. */
TF_CAPI_EXPORT void TF_SetRequireShapeInferenceFns(TF_Graph* graph, bool require);

/* ---- Adding an operation. A mistake on the way is reported by TF_FinishOperation. ---- */

/* TF_FinishOperation frees the description, and must be called while the graph lives. */
TF_CAPI_EXPORT TF_OperationDescription* TF_NewOperation(TF_Graph* graph, const char* op_type,
                                                        const char* name);
/* The same as TF_NewOperation, ownership included. */
TF_CAPI_EXPORT TF_OperationDescription* TF_NewOperationLocked(TF_Graph* graph, const char* op_type,
                                                              const char* name);
/* Frees the description, whatever happens. The operation is borrowed from the graph. */
TF_CAPI_EXPORT TF_Operation* TF_FinishOperation(TF_OperationDescription* description,
                                                TF_Status* status);
/* The same as TF_FinishOperation, ownership included. */
TF_CAPI_EXPORT TF_Operation* TF_FinishOperationLocked(TF_OperationDescription* description,
                                                      TF_Status* status);

/* Copies the name. */
TF_CAPI_EXPORT void TF_SetDevice(TF_OperationDescription* description, const char* device);
/* Gives the op's next argument, which is one tensor. Its operation stays the graph's. */
TF_CAPI_EXPORT void TF_AddInput(TF_OperationDescription* description, TF_Output input);
/* Gives the op's next argument, which is a list. Copies the array. */
TF_CAPI_EXPORT void TF_AddInputList(TF_OperationDescription* description, const TF_Output* inputs,
                                    int count);
/* Makes the operation wait for `input`, which stays the graph's. */
TF_CAPI_EXPORT void TF_AddControlInput(TF_OperationDescription* description, TF_Operation* input);
/* Copies the name of `other` to the attribute `_class`. */
TF_CAPI_EXPORT void TF_ColocateWith(TF_OperationDescription* description, TF_Operation* other);

/* Copies the bytes. */
TF_CAPI_EXPORT void TF_SetAttrString(TF_OperationDescription* description, const char* name,
                                     const void* value, size_t length);
/* Copies the strings. */
TF_CAPI_EXPORT void TF_SetAttrStringList(TF_OperationDescription* description, const char* name,
                                         const void* const* values, const size_t* lengths,
                                         int count);
/* Copies the value. */
TF_CAPI_EXPORT void TF_SetAttrInt(TF_OperationDescription* description, const char* name,
                                  int64_t value);
/* Copies the array. */
TF_CAPI_EXPORT void TF_SetAttrIntList(TF_OperationDescription* description, const char* name,
                                      const int64_t* values, int count);
/* Copies the value. */
TF_CAPI_EXPORT void TF_SetAttrFloat(TF_OperationDescription* description, const char* name,
                                    float value);
/* Copies the array. */
TF_CAPI_EXPORT void TF_SetAttrFloatList(TF_OperationDescription* description, const char* name,
                                        const float* values, int count);
/* Copies the value. */
TF_CAPI_EXPORT void TF_SetAttrBool(TF_OperationDescription* description, const char* name,
                                   unsigned char value);
/* Copies the array. */
TF_CAPI_EXPORT void TF_SetAttrBoolList(TF_OperationDescription* description, const char* name,
                                       const unsigned char* values, int count);
/* Copies the value. */
TF_CAPI_EXPORT void TF_SetAttrType(TF_OperationDescription* description, const char* name,
                                   TF_DataType value);
/* Copies the array. */
TF_CAPI_EXPORT void TF_SetAttrTypeList(TF_OperationDescription* description, const char* name,
                                       const TF_DataType* values, int count);
/* For a function's body: the value is that of the function's own attribute. Copies its name. */
TF_CAPI_EXPORT void TF_SetAttrPlaceholder(TF_OperationDescription* description, const char* name,
                                          const char* placeholder);
/* Copies the name of a function. */
TF_CAPI_EXPORT void TF_SetAttrFuncName(TF_OperationDescription* description, const char* name,
                                       const char* function, size_t length);
/* Copies the dimensions. -1 is an unknown dimension, or as `num_dims` an unknown rank. */
TF_CAPI_EXPORT void TF_SetAttrShape(TF_OperationDescription* description, const char* name,
                                    const int64_t* dims, int num_dims);
/* Copies the shapes. */
TF_CAPI_EXPORT void TF_SetAttrShapeList(TF_OperationDescription* description, const char* name,
                                        const int64_t* const* dims, const int* num_dims, int count);
/* Copies a TensorShapeProto. */
TF_CAPI_EXPORT void TF_SetAttrTensorShapeProto(TF_OperationDescription* description,
                                               const char* name, const void* proto,
                                               size_t proto_len, TF_Status* status);
/* Copies the messages. */
TF_CAPI_EXPORT void TF_SetAttrTensorShapeProtoList(TF_OperationDescription* description,
                                                   const char* name, const void* const* protos,
                                                   const size_t* proto_lens, int count,
                                                   TF_Status* status);
/* Copies the tensor, which stays the caller's. */
TF_CAPI_EXPORT void TF_SetAttrTensor(TF_OperationDescription* description, const char* name,
                                     TF_Tensor* value, TF_Status* status);
/* Copies the tensors, which stay the caller's. */
TF_CAPI_EXPORT void TF_SetAttrTensorList(TF_OperationDescription* description, const char* name,
                                         TF_Tensor* const* values, int count, TF_Status* status);
/* Copies an AttrValue. */
TF_CAPI_EXPORT void TF_SetAttrValueProto(TF_OperationDescription* description, const char* name,
                                         const void* proto, size_t proto_len, TF_Status* status);

/* ---- Reading an operation. Without a status, a bad argument gives 0, "" or a null `oper`. ---- */

/* Borrowed from the operation. */
TF_CAPI_EXPORT const char* TF_OperationName(TF_Operation* oper);
/* Borrowed from the operation. */
TF_CAPI_EXPORT const char* TF_OperationOpType(TF_Operation* oper);
/* As requested. Borrowed from the operation, until the request changes. */
TF_CAPI_EXPORT const char* TF_OperationDevice(TF_Operation* oper);
/* Fills the buffer with a NodeDef. */
TF_CAPI_EXPORT void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* node_def,
                                          TF_Status* status);

/* Counts and types: nothing to free. The type of a V1 reference is 100 above that of its value. */
TF_CAPI_EXPORT int TF_OperationNumInputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationNumOutputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationNumControlInputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationNumControlOutputs(TF_Operation* oper);
TF_CAPI_EXPORT int TF_OperationOutputNumConsumers(TF_Output output);
TF_CAPI_EXPORT TF_DataType TF_OperationInputType(TF_Input input);
TF_CAPI_EXPORT TF_DataType TF_OperationOutputType(TF_Output output);
TF_CAPI_EXPORT int TF_OperationInputListLength(TF_Operation* oper, const char* argument,
                                               TF_Status* status);
TF_CAPI_EXPORT int TF_OperationOutputListLength(TF_Operation* oper, const char* argument,
                                                TF_Status* status);

/* What feeds the input. Its operation is borrowed from the graph. */
TF_CAPI_EXPORT TF_Output TF_OperationInput(TF_Input input);
/* Writes up to `capacity` entries to the caller's array. */
TF_CAPI_EXPORT void TF_OperationAllInputs(TF_Operation* oper, TF_Output* inputs, int capacity);
/* Writes up to `capacity` entries to the caller's array, and returns how many there are in all. */
TF_CAPI_EXPORT int TF_OperationOutputConsumers(TF_Output output, TF_Input* consumers, int capacity);
/* Likewise. The operations are borrowed from the graph. */
TF_CAPI_EXPORT int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** inputs,
                                                int capacity);
/* Likewise. The operations are borrowed from the graph. */
TF_CAPI_EXPORT int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** outputs,
                                                 int capacity);

typedef struct TF_AttrMetadata {
  unsigned char is_list;
  int64_t list_size; /* -1 unless it is a list */
  TF_AttrType type;  /* of the value, or of a list's items */
  /* The bytes of a string or the rank of a shape, summed over a list. Otherwise -1. */
  int64_t total_size;
} TF_AttrMetadata;

/* Tells how much room the getters below need. Nothing to free. */
TF_CAPI_EXPORT TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation* oper, const char* name,
                                                           TF_Status* status);
/* Copies up to `capacity` bytes to the caller's memory, with no NUL after them. */
TF_CAPI_EXPORT void TF_OperationGetAttrString(TF_Operation* oper, const char* name, void* value,
                                              size_t capacity, TF_Status* status);
/* Copies the strings to the caller's `storage`, and points `values` at them there. */
TF_CAPI_EXPORT void TF_OperationGetAttrStringList(TF_Operation* oper, const char* name,
                                                  void** values, size_t* lengths, int capacity,
                                                  void* storage, size_t storage_size,
                                                  TF_Status* status);
/* Writes to the caller's variable. */
TF_CAPI_EXPORT void TF_OperationGetAttrInt(TF_Operation* oper, const char* name, int64_t* value,
                                           TF_Status* status);
/* Writes up to `capacity` values to the caller's array. */
TF_CAPI_EXPORT void TF_OperationGetAttrIntList(TF_Operation* oper, const char* name,
                                               int64_t* values, int capacity, TF_Status* status);
/* Writes to the caller's variable. */
TF_CAPI_EXPORT void TF_OperationGetAttrFloat(TF_Operation* oper, const char* name, float* value,
                                             TF_Status* status);
/* Writes up to `capacity` values to the caller's array. */
TF_CAPI_EXPORT void TF_OperationGetAttrFloatList(TF_Operation* oper, const char* name,
                                                 float* values, int capacity, TF_Status* status);
/* Writes to the caller's variable. */
TF_CAPI_EXPORT void TF_OperationGetAttrBool(TF_Operation* oper, const char* name,
                                            unsigned char* value, TF_Status* status);
/* Writes up to `capacity` values to the caller's array. */
TF_CAPI_EXPORT void TF_OperationGetAttrBoolList(TF_Operation* oper, const char* name,
                                                unsigned char* values, int capacity,
                                                TF_Status* status);
/* Writes to the caller's variable. */
TF_CAPI_EXPORT void TF_OperationGetAttrType(TF_Operation* oper, const char* name,
                                            TF_DataType* value, TF_Status* status);
/* Writes up to `capacity` values to the caller's array. */
TF_CAPI_EXPORT void TF_OperationGetAttrTypeList(TF_Operation* oper, const char* name,
                                                TF_DataType* values, int capacity,
                                                TF_Status* status);
/* Writes up to `capacity` dimensions to the caller's array. */
TF_CAPI_EXPORT void TF_OperationGetAttrShape(TF_Operation* oper, const char* name, int64_t* dims,
                                             int capacity, TF_Status* status);
/* Copies the dimensions to the caller's `storage`, and points `dims` at them there. */
TF_CAPI_EXPORT void TF_OperationGetAttrShapeList(TF_Operation* oper, const char* name,
                                                 int64_t** dims, int* num_dims, int capacity,
                                                 int64_t* storage, int storage_size,
                                                 TF_Status* status);
/* Fills the buffer with a TensorShapeProto. */
TF_CAPI_EXPORT void TF_OperationGetAttrTensorShapeProto(TF_Operation* oper, const char* name,
                                                        TF_Buffer* value, TF_Status* status);
/* Makes up to `capacity` buffers, each of which the caller deletes. */
TF_CAPI_EXPORT void TF_OperationGetAttrTensorShapeProtoList(TF_Operation* oper, const char* name,
                                                            TF_Buffer** values, int capacity,
                                                            TF_Status* status);
/* The caller deletes `*value`. */
TF_CAPI_EXPORT void TF_OperationGetAttrTensor(TF_Operation* oper, const char* name,
                                              TF_Tensor** value, TF_Status* status);
/* Makes up to `capacity` tensors, each of which the caller deletes. */
TF_CAPI_EXPORT void TF_OperationGetAttrTensorList(TF_Operation* oper, const char* name,
                                                  TF_Tensor** values, int capacity,
                                                  TF_Status* status);
/* Fills the buffer with an AttrValue. */
TF_CAPI_EXPORT void TF_OperationGetAttrValueProto(TF_Operation* oper, const char* name,
                                                  TF_Buffer* value, TF_Status* status);
/* Nothing to free. */
TF_CAPI_EXPORT int TF_OperationGetNumAttrs(TF_Operation* oper);
/* -1 for a bad index. Nothing to free. */
TF_CAPI_EXPORT int TF_OperationGetAttrNameLength(TF_Operation* oper, int index);
/* Copies that many bytes to the caller's memory, with no NUL after them. */
TF_CAPI_EXPORT void TF_OperationGetAttrName(TF_Operation* oper, int index, char* name,
                                            TF_Status* status);

/* ---- Changing an operation. A session that has run with it in its graph logs a warning, and
 * goes on with the operation as it was. ---- */

/* Feeds `input` from another tensor of the same type and a compatible shape. Both stay the graph's.
 */
TF_CAPI_EXPORT void TF_UpdateEdge(TF_Graph* graph, TF_Output source, TF_Input input,
                                  TF_Status* status);
/* Both operations stay the graph's. */
TF_CAPI_EXPORT void TF_AddOperationControlInput(TF_Graph* graph, TF_Operation* oper,
                                                TF_Operation* input);
/* The operations stay the graph's. */
TF_CAPI_EXPORT void TF_RemoveAllControlInputs(TF_Graph* graph, TF_Operation* oper);
/* Copies an AttrValue. */
TF_CAPI_EXPORT void TF_SetAttr(TF_Graph* graph, TF_Operation* oper, const char* name,
                               TF_Buffer* attr_value, TF_Status* status);
/* Removes the attribute, or puts it back to its default. Borrows its arguments. */
TF_CAPI_EXPORT void TF_ClearAttr(TF_Graph* graph, TF_Operation* oper, const char* name,
                                 TF_Status* status);
/* Copies a FullTypeDef, which is exported with the operation and not otherwise used. */
TF_CAPI_EXPORT void TF_SetFullType(TF_Graph* graph, TF_Operation* oper, const TF_Buffer* full_type);
/* Copies the name. */
TF_CAPI_EXPORT void TF_SetRequestedDevice(TF_Graph* graph, TF_Operation* oper, const char* device);
/* Appends an input to a While, once its attribute `T` has an entry for it. Both stay the graph's.
 */
TF_CAPI_EXPORT void TF_AddWhileInputHack(TF_Graph* graph, TF_Output source, TF_Operation* loop,
                                         TF_Status* status);

/* ---- Importing a GraphDef. An import that fails adds no operations. ---- */

/* The caller deletes the options. */
TF_CAPI_EXPORT TF_ImportGraphDefOptions* TF_NewImportGraphDefOptions(void);
/* Frees the options. */
TF_CAPI_EXPORT void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions* options);
/* "a" turns "x" into "a/x". Copies the prefix. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions* options,
                                                      const char* prefix);
/* For nodes that name no device. Copies the name. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions* options,
                                                             const char* device);
/* Whether a name that is taken gets a suffix, instead of failing. Borrows the options. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions* options,
                                                             unsigned char enable);
/* Whether a prefix that is in use gets a suffix. Borrows the options. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions* options,
                                                              unsigned char enable);
/* Has the nodes that read `name:index` read `replacement` instead. Copies the name. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions* options,
                                                            const char* name, int index,
                                                            TF_Output replacement);
/* Has the nodes that wait for `name` wait for `replacement` instead. Copies the name. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsRemapControlDependency(
    TF_ImportGraphDefOptions* options, const char* name, TF_Operation* replacement);
/* Has all imported nodes wait for `oper`, which stays the graph's. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions* options,
                                                                 TF_Operation* oper);
/* Asks for a tensor by its name in the GraphDef. Copies the name. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions* options,
                                                            const char* name, int index);
/* Asks for an operation by its name in the GraphDef. Copies the name. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions* options,
                                                               const char* name);
/* How many of each were asked for. Nothing to free. */
TF_CAPI_EXPORT int TF_ImportGraphDefOptionsNumReturnOutputs(
    const TF_ImportGraphDefOptions* options);
TF_CAPI_EXPORT int TF_ImportGraphDefOptionsNumReturnOperations(
    const TF_ImportGraphDefOptions* options);

/* Copies the GraphDef. */
TF_CAPI_EXPORT void TF_GraphImportGraphDef(TF_Graph* graph, const TF_Buffer* graph_def,
                                           const TF_ImportGraphDefOptions* options,
                                           TF_Status* status);
/* Also writes the tensors asked for, which must number `count`, to the caller's array. */
TF_CAPI_EXPORT void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph* graph,
                                                            const TF_Buffer* graph_def,
                                                            const TF_ImportGraphDefOptions* options,
                                                            TF_Output* outputs, int count,
                                                            TF_Status* status);
/* The caller deletes the results. */
TF_CAPI_EXPORT TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResults(
    TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options,
    TF_Status* status);
/* The same, ownership included. The buffer holds a serialized GraphDef here too, where TensorFlow
 * takes the address of a C++ object of its own. */
TF_CAPI_EXPORT TF_ImportGraphDefResults* TF_GraphImportGraphDefWithResultsNoSerialization(
    TF_Graph* graph, const TF_Buffer* graph_def, const TF_ImportGraphDefOptions* options,
    TF_Status* status);
/* The array is borrowed from the results. */
TF_CAPI_EXPORT void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults* results,
                                                          int* count, TF_Output** outputs);
/* The array is borrowed from the results. */
TF_CAPI_EXPORT void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults* results,
                                                             int* count, TF_Operation*** opers);
/* The input mappings for tensors that the GraphDef lacks. The arrays are borrowed from the results.
 */
TF_CAPI_EXPORT void TF_ImportGraphDefResultsMissingUnusedInputMappings(
    TF_ImportGraphDefResults* results, int* count, const char*** names, int** indexes);
/* Frees the results. The operations stay in the graph. */
TF_CAPI_EXPORT void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults* results);

/* ---- Loops and gradients ---- */

/* A loop under construction. The caller builds the condition and the body in the two graphs, from
 * the inputs given, and sets `cond_output`, `body_outputs` and a unique `name`. */
typedef struct TF_WhileParams {
  const int ninputs;
  TF_Graph* const cond_graph;
  const TF_Output* const cond_inputs;
  TF_Output cond_output; /* a scalar bool */
  TF_Graph* const body_graph;
  const TF_Output* const body_inputs;
  TF_Output* const body_outputs;
  const char* name; /* stays the caller's */
} TF_WhileParams;

/* If it succeeds, the caller must pass the result to TF_FinishWhile or to TF_AbortWhile. */
TF_CAPI_EXPORT TF_WhileParams TF_NewWhile(TF_Graph* graph, TF_Output* inputs, int ninputs,
                                          TF_Status* status);
/* Adds the loop, and writes its `ninputs` results to the caller's array. Frees what `params` holds,
 * whatever happens. */
TF_CAPI_EXPORT void TF_FinishWhile(const TF_WhileParams* params, TF_Status* status,
                                   TF_Output* outputs);
/* Frees what `params` holds. */
TF_CAPI_EXPORT void TF_AbortWhile(const TF_WhileParams* params);

/* Adds operations that give the derivative of the sum of all `y` by each `x`, and writes their `nx`
 * outputs to the caller's `dy`. `dx` is null, or has a weight for each `y`. */
TF_CAPI_EXPORT void TF_AddGradients(TF_Graph* graph, TF_Output* y, int ny, TF_Output* x, int nx,
                                    TF_Output* dx, TF_Status* status, TF_Output* dy);
/* The same, with names under a prefix that is not in use yet. Copies the prefix. */
TF_CAPI_EXPORT void TF_AddGradientsWithPrefix(TF_Graph* graph, const char* prefix, TF_Output* y,
                                              int ny, TF_Output* x, int nx, TF_Output* dx,
                                              TF_Status* status, TF_Output* dy);

/* ---- Functions ---- */

/* Makes a function of the given operations or, if `num_opers` is -1, of all but those of `inputs`.
 * `output_names`, `options` and `description` may be null. The caller deletes the function. */
TF_CAPI_EXPORT TF_Function* TF_GraphToFunction(
    const TF_Graph* graph, const char* name, unsigned char append_hash_to_name, int num_opers,
    const TF_Operation* const* opers, int ninputs, const TF_Output* inputs, int noutputs,
    const TF_Output* outputs, const char* const* output_names, const TF_FunctionOptions* options,
    const char* description, TF_Status* status);
/* The same, with operations that run on every call. The caller deletes the function. */
TF_CAPI_EXPORT TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* graph, const char* name, unsigned char append_hash_to_name, int num_opers,
    const TF_Operation* const* opers, int ninputs, const TF_Output* inputs, int noutputs,
    const TF_Output* outputs, const char* const* output_names, int ncontrol_outputs,
    const TF_Operation* const* control_outputs, const char* const* control_output_names,
    const TF_FunctionOptions* options, const char* description, TF_Status* status);
/* Copies a FunctionDef. The caller deletes the function. */
TF_CAPI_EXPORT TF_Function* TF_FunctionImportFunctionDef(const void* proto, size_t proto_len,
                                                         TF_Status* status);
/* Frees the function. Graphs keep their copies. */
TF_CAPI_EXPORT void TF_DeleteFunction(TF_Function* function);
/* Borrowed from the function. */
TF_CAPI_EXPORT const char* TF_FunctionName(TF_Function* function);
/* Fills the buffer with a FunctionDef. */
TF_CAPI_EXPORT void TF_FunctionToFunctionDef(TF_Function* function, TF_Buffer* function_def,
                                             TF_Status* status);
/* Copies an AttrValue. */
TF_CAPI_EXPORT void TF_FunctionSetAttrValueProto(TF_Function* function, const char* name,
                                                 const void* proto, size_t proto_len,
                                                 TF_Status* status);
/* Fills the buffer with an AttrValue. */
TF_CAPI_EXPORT void TF_FunctionGetAttrValueProto(TF_Function* function, const char* name,
                                                 TF_Buffer* value, TF_Status* status);
/* Makes the function's name an op type of the graph. `gradient` may be null. Copies both. */
TF_CAPI_EXPORT void TF_GraphCopyFunction(TF_Graph* graph, const TF_Function* function,
                                         const TF_Function* gradient, TF_Status* status);
/* Nothing to free. */
TF_CAPI_EXPORT int TF_GraphNumFunctions(TF_Graph* graph);
/* Makes up to `capacity` copies, each of which the caller deletes, and returns their number. */
TF_CAPI_EXPORT int TF_GraphGetFunctions(TF_Graph* graph, TF_Function** functions, int capacity,
                                        TF_Status* status);

/* ---- Sessions. Several threads may run one at once. ---- */

/* The caller deletes the options. */
TF_CAPI_EXPORT TF_SessionOptions* TF_NewSessionOptions(void);
/* Copies the name. Sessions run in this process only, which is the empty target. */
TF_CAPI_EXPORT void TF_SetTarget(TF_SessionOptions* options, const char* target);
/* Copies a ConfigProto. */
TF_CAPI_EXPORT void TF_SetConfig(TF_SessionOptions* options, const void* proto, size_t proto_len,
                                 TF_Status* status);
/* Frees the options. Sessions keep their copies. */
TF_CAPI_EXPORT void TF_DeleteSessionOptions(TF_SessionOptions* options);

/* The caller deletes the session, which keeps the graph alive until then. */
TF_CAPI_EXPORT TF_Session* TF_NewSession(TF_Graph* graph, const TF_SessionOptions* options,
                                         TF_Status* status);
/* Imports the MetaGraph that has these tags into an empty graph, and restores its variables. Fills
 * `meta_graph_def`, unless that is null. The caller deletes the session. */
TF_CAPI_EXPORT TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* options,
                                                        const TF_Buffer* run_options,
                                                        const char* directory,
                                                        const char* const* tags, int num_tags,
                                                        TF_Graph* graph, TF_Buffer* meta_graph_def,
                                                        TF_Status* status);
/* Cancels runs, those to come too, and frees the variables. The caller still deletes the session.
 */
TF_CAPI_EXPORT void TF_CloseSession(TF_Session* session, TF_Status* status);
/* Frees the session, closed or not, and its variables. */
TF_CAPI_EXPORT void TF_DeleteSession(TF_Session* session, TF_Status* status);
/* Takes in the operations added since the last run, as the next one would. Borrows the session. */
TF_CAPI_EXPORT void TF_ExtendSession(TF_Session* session, TF_Status* status);

/* The inputs stay the caller's. The caller deletes each of `output_values`, which are all null on
 * failure. `run_options` (a RunOptions) may be null, and so may `run_metadata`, which it fills. */
TF_CAPI_EXPORT void TF_SessionRun(TF_Session* session, const TF_Buffer* run_options,
                                  const TF_Output* inputs, TF_Tensor* const* input_values,
                                  int ninputs, const TF_Output* outputs, TF_Tensor** output_values,
                                  int noutputs, const TF_Operation* const* targets, int ntargets,
                                  TF_Buffer* run_metadata, TF_Status* status);
/* Starts a run whose feeds and fetches come in several calls. The caller passes `*handle` to
 * TF_DeletePRunHandle. */
TF_CAPI_EXPORT void TF_SessionPRunSetup(TF_Session* session, const TF_Output* inputs, int ninputs,
                                        const TF_Output* outputs, int noutputs,
                                        const TF_Operation* const* targets, int ntargets,
                                        const char** handle, TF_Status* status);
/* Gives some of the feeds and takes some of the fetches, each once. Ownership is as in
 * TF_SessionRun. */
TF_CAPI_EXPORT void TF_SessionPRun(TF_Session* session, const char* handle, const TF_Output* inputs,
                                   TF_Tensor* const* input_values, int ninputs,
                                   const TF_Output* outputs, TF_Tensor** output_values,
                                   int noutputs, const TF_Operation* const* targets, int ntargets,
                                   TF_Status* status);
/* Frees the text of the handle. The run's own state goes when it is complete, or with the session.
 */
TF_CAPI_EXPORT void TF_DeletePRunHandle(const char* handle);

/* Closes every session of the process, as TensorFlow does, which frees the resources in all of
 * their containers. The caller still deletes the sessions. */
TF_CAPI_EXPORT void TF_Reset(const TF_SessionOptions* options, const char** containers,
                             int ncontainers, TF_Status* status);

/* ---- Deprecated sessions, which own their graph and know tensors by name ---- */

/* The caller deletes the session. */
TF_CAPI_EXPORT TF_DeprecatedSession* TF_NewDeprecatedSession(const TF_SessionOptions* options,
                                                             TF_Status* status);
/* Cancels runs, those to come too, and frees the variables. The caller still deletes the session.
 */
TF_CAPI_EXPORT void TF_CloseDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status);
/* Frees the session. */
TF_CAPI_EXPORT void TF_DeleteDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status);
/* Copies the nodes of a GraphDef, which may refer to those of earlier calls. */
TF_CAPI_EXPORT void TF_ExtendGraph(TF_DeprecatedSession* session, const void* proto,
                                   size_t proto_len, TF_Status* status);
/* Ownership is as in TF_SessionRun. */
TF_CAPI_EXPORT void TF_Run(TF_DeprecatedSession* session, const TF_Buffer* run_options,
                           const char** input_names, TF_Tensor** inputs, int ninputs,
                           const char** output_names, TF_Tensor** outputs, int noutputs,
                           const char** target_names, int ntargets, TF_Buffer* run_metadata,
                           TF_Status* status);
/* The caller passes `*handle` to TF_DeletePRunHandle. */
TF_CAPI_EXPORT void TF_PRunSetup(TF_DeprecatedSession* session, const char** input_names,
                                 int ninputs, const char** output_names, int noutputs,
                                 const char** target_names, int ntargets, const char** handle,
                                 TF_Status* status);
/* Ownership is as in TF_SessionRun. */
TF_CAPI_EXPORT void TF_PRun(TF_DeprecatedSession* session, const char* handle,
                            const char** input_names, TF_Tensor** inputs, int ninputs,
                            const char** output_names, TF_Tensor** outputs, int noutputs,
                            const char** target_names, int ntargets, TF_Status* status);

/* ---- Devices ---- */

/* The caller deletes the list. */
TF_CAPI_EXPORT TF_DeviceList* TF_SessionListDevices(TF_Session* session, TF_Status* status);
/* The caller deletes the list. */
TF_CAPI_EXPORT TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession* session,
                                                              TF_Status* status);
/* Frees the list. */
TF_CAPI_EXPORT void TF_DeleteDeviceList(TF_DeviceList* list);
/* Nothing to free. */
TF_CAPI_EXPORT int TF_DeviceListCount(const TF_DeviceList* list);
/* Borrowed from the list. */
TF_CAPI_EXPORT const char* TF_DeviceListName(const TF_DeviceList* list, int index,
                                             TF_Status* status);
/* "CPU", for one. Borrowed from the list. */
TF_CAPI_EXPORT const char* TF_DeviceListType(const TF_DeviceList* list, int index,
                                             TF_Status* status);
/* -1 on failure. Nothing to free. */
TF_CAPI_EXPORT int64_t TF_DeviceListMemoryBytes(const TF_DeviceList* list, int index,
                                                TF_Status* status);
/* Tells this device from one of the same name in another process. 0 on failure. Nothing to free. */
TF_CAPI_EXPORT uint64_t TF_DeviceListIncarnation(const TF_DeviceList* list, int index,
                                                 TF_Status* status);

/* ---- Ops, kernels and plugins ---- */

/* Loads a library that registers ops and kernels. The caller deletes the handle. */
TF_CAPI_EXPORT TF_Library* TF_LoadLibrary(const char* path, TF_Status* status);
/* An OpList of the library's ops. The bytes are borrowed from the handle. */
TF_CAPI_EXPORT TF_Buffer TF_GetOpList(TF_Library* library);
/* Frees the handle. The library stays loaded. */
TF_CAPI_EXPORT void TF_DeleteLibraryHandle(TF_Library* library);
/* Loads a filesystem plugin, which stays loaded. Borrows the path. */
TF_CAPI_EXPORT void TF_RegisterFilesystemPlugin(const char* path, TF_Status* status);
/* An OpList of all ops. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_GetAllOpList(void);
/* A KernelList. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
/* A KernelList. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_GetRegisteredKernelsForOp(const char* op_type, TF_Status* status);

/* Starts with a plain ApiDef for each op of an OpList, which it copies. The caller deletes the map.
 */
TF_CAPI_EXPORT TF_ApiDefMap* TF_NewApiDefMap(TF_Buffer* op_list, TF_Status* status);
/* Frees the map. */
TF_CAPI_EXPORT void TF_DeleteApiDefMap(TF_ApiDefMap* map);
/* Merges in a copy of ApiDefs in the text format. Fails after the first TF_ApiDefMapGet. */
TF_CAPI_EXPORT void TF_ApiDefMapPut(TF_ApiDefMap* map, const char* text, size_t text_len,
                                    TF_Status* status);
/* An ApiDef, which the caller deletes. Null, with TF_OK, for an op that the map lacks. */
TF_CAPI_EXPORT TF_Buffer* TF_ApiDefMapGet(TF_ApiDefMap* map, const char* op_type,
                                          size_t op_type_len, TF_Status* status);

/* Sends the text of the op PrintV2 to `listener` from now on, instead of to a stream. The listener
 * borrows the text until it returns. */
TF_CAPI_EXPORT void TF_RegisterLogListener(void (*listener)(const char* message));

/* ---- TensorFlow's gRPC server, which tfcore lacks. These answer TF_UNIMPLEMENTED, so there is
 * never a server to own. ---- */

TF_CAPI_EXPORT TF_Server* TF_NewServer(const void* proto, size_t proto_len, TF_Status* status);
TF_CAPI_EXPORT void TF_ServerStart(TF_Server* server, TF_Status* status);
TF_CAPI_EXPORT void TF_ServerStop(TF_Server* server, TF_Status* status);
TF_CAPI_EXPORT void TF_ServerJoin(TF_Server* server, TF_Status* status);
/* Empty, static text. */
TF_CAPI_EXPORT const char* TF_ServerTarget(TF_Server* server);
/* Has nothing to free. */
TF_CAPI_EXPORT void TF_DeleteServer(TF_Server* server);

#ifdef __cplusplus
}
#endif

#endif
