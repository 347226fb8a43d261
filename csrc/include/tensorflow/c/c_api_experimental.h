/* What TensorFlow calls experimental. The rules at the top of c_api.h hold here too. */
#ifndef TFCORE_C_API_EXPERIMENTAL_H_
#define TFCORE_C_API_EXPERIMENTAL_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The XLA switches, which set the options of tfcore's own fuser. All but the first hold for
 * the whole process, and none leaves anything to free. ---- */

/* Sets `global_jit_level` in the options' ConfigProto, and the process's CPU switch. */
TF_CAPI_EXPORT void TF_EnableXLACompilation(TF_SessionOptions* options, unsigned char enable);
/* These two return the previous setting. */
TF_CAPI_EXPORT unsigned char TF_SetXlaEnableLazyCompilation(unsigned char enable);
TF_CAPI_EXPORT unsigned char TF_SetTfXlaCpuGlobalJit(unsigned char enable);
/* A level ("-1" is off, "1" and "2" are on), "fusible" or "single-gpu(LEVEL)". Borrows the text. */
TF_CAPI_EXPORT void TF_SetXlaAutoJitMode(const char* mode);
TF_CAPI_EXPORT unsigned char TF_GetXlaAutoJitEnabled(void);
/* The fewest ops that are worth fusing. */
TF_CAPI_EXPORT void TF_SetXlaMinClusterSize(int size);
TF_CAPI_EXPORT unsigned char TF_GetXlaConstantFoldingDisabled(void);
TF_CAPI_EXPORT void TF_SetXlaConstantFoldingDisabled(unsigned char disabled);

/* ---- Options and debugging ---- */

/* A ConfigProto. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_CreateConfig(unsigned char enable_xla_compilation,
                                          unsigned char gpu_memory_allow_growth,
                                          unsigned int num_cpu_devices);
/* A RunOptions. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_CreateRunOptions(unsigned char enable_full_trace);
/* The GraphDef in the text format. The caller passes it to free(). */
TF_CAPI_EXPORT const char* TF_GraphDebugString(TF_Graph* graph, size_t* length);
/* The signature, and a line for each node. The caller passes it to free(). */
TF_CAPI_EXPORT char* TF_FunctionDebugString(TF_Function* function, size_t* length);
/* Sets TF_INTERNAL, with a copy of the message. */
TF_CAPI_EXPORT void TF_MakeInternalErrorStatus(TF_Status* status, const char* message);
/* tfcore needs no start-up, and leaves the caller's arguments as they are. */
TF_CAPI_EXPORT void TF_InitMain(const char* usage, int* argc, char*** argv);
/* A TCP port that is free on the loopback interface, or -1. It never dies. Nothing to free. */
TF_CAPI_EXPORT int TF_PickUnusedPortOrDie(void);

/* ---- Graphs and sessions ---- */

/* Whether an import fails if a node is to be colocated with one that is missing, as it does by
 * default. Borrows the options. */
TF_CAPI_EXPORT void TF_ImportGraphDefOptionsSetValidateColocationConstraints(
    TF_ImportGraphDefOptions* options, unsigned char enable);
/* Operations that call the function already keep their signature. Borrows its arguments. */
TF_CAPI_EXPORT void TF_GraphRemoveFunction(TF_Graph* graph, const char* name, TF_Status* status);
/* Fetches the operation "fifo_queue_dequeue_<id>". The caller deletes the tensor. */
TF_CAPI_EXPORT TF_Tensor* TF_DequeueNamedTensor(TF_Session* session, int id, TF_Status* status);
/* Runs "fifo_queue_enqueue_<id>", with "arg_tensor_enqueue_<id>" fed. The tensor stays the
 * caller's. */
TF_CAPI_EXPORT void TF_EnqueueNamedTensor(TF_Session* session, int id, TF_Tensor* tensor,
                                          TF_Status* status);

/* ---- Checkpoints ---- */

typedef struct TF_CheckpointReader TF_CheckpointReader;

/* From a checkpoint's prefix. The caller deletes the reader. */
TF_CAPI_EXPORT TF_CheckpointReader* TF_NewCheckpointReader(const char* prefix, TF_Status* status);
/* Frees the reader. */
TF_CAPI_EXPORT void TF_DeleteCheckpointReader(TF_CheckpointReader* reader);
/* The name of a tensor, in sorted order; null for a bad index. Borrowed from the reader. */
TF_CAPI_EXPORT const char* TF_CheckpointReaderGetVariable(TF_CheckpointReader* reader, int index);
/* Nothing to free. For a name that is missing, the type is 0 and the rank -1. */
TF_CAPI_EXPORT int TF_CheckpointReaderSize(TF_CheckpointReader* reader);
TF_CAPI_EXPORT int TF_CheckpointReaderHasTensor(TF_CheckpointReader* reader, const char* name);
TF_CAPI_EXPORT TF_DataType TF_CheckpointReaderGetVariableDataType(TF_CheckpointReader* reader,
                                                                  const char* name);
TF_CAPI_EXPORT int TF_CheckpointReaderGetVariableNumDims(TF_CheckpointReader* reader,
                                                         const char* name);
/* Writes to the caller's array. `num_dims` must be the rank. */
TF_CAPI_EXPORT void TF_CheckpointReaderGetVariableShape(TF_CheckpointReader* reader,
                                                        const char* name, int64_t* dims,
                                                        int num_dims, TF_Status* status);
/* The caller deletes the tensor. */
TF_CAPI_EXPORT TF_Tensor* TF_CheckpointReaderGetTensor(TF_CheckpointReader* reader,
                                                       const char* name, TF_Status* status);

/* ---- Questions about ops ---- */

typedef struct TF_AttrBuilder TF_AttrBuilder;

/* Collects the type attributes of an op. The caller deletes the builder. */
TF_CAPI_EXPORT TF_AttrBuilder* TF_NewAttrBuilder(const char* op_type);
/* Frees the builder. */
TF_CAPI_EXPORT void TF_DeleteAttrBuilder(TF_AttrBuilder* builder);
/* Copies the name. */
TF_CAPI_EXPORT void TF_AttrBuilderSetType(TF_AttrBuilder* builder, const char* name,
                                          TF_DataType value);
/* Copies the name and the array. */
TF_CAPI_EXPORT void TF_AttrBuilderSetTypeList(TF_AttrBuilder* builder, const char* name,
                                              const TF_DataType* values, int count);
/* TF_NOT_FOUND unless a kernel for that type of device takes the types. Borrows its arguments. */
TF_CAPI_EXPORT void TF_AttrBuilderCheckCanRunOnDevice(TF_AttrBuilder* builder,
                                                      const char* device_type, TF_Status* status);
/* The attribute that gives the length of an input list. Static text. */
TF_CAPI_EXPORT const char* TF_GetNumberAttrForOpListInput(const char* op_type, int input_index,
                                                          TF_Status* status);
/* Nothing to free. */
TF_CAPI_EXPORT int TF_OpIsStateful(const char* op_type, TF_Status* status);

/* ---- Shape inference for eager ops ---- */

typedef struct TF_ShapeAndType {
  int num_dims; /* -1 if unknown */
  int64_t* dims;
  TF_DataType dtype;
} TF_ShapeAndType;

typedef struct TF_ShapeAndTypeList {
  int num_items;
  TF_ShapeAndType* items;
} TF_ShapeAndTypeList;

/* Its items start as scalars of no type. The caller deletes the list. */
TF_CAPI_EXPORT TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int count);
/* Copies the dimensions. */
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index,
                                                const int64_t* dims, int num_dims);
/* Frees the item's dimensions. */
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index);
/* Borrows the list. */
TF_CAPI_EXPORT void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index,
                                                TF_DataType dtype);
/* Frees the list and its items. */
TF_CAPI_EXPORT void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list);
/* Frees an array that TFE_InferShapes made, and the lists in it. */
TF_CAPI_EXPORT void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists, int count);
/* Runs the op's shape function. The inputs stay the caller's, and all but `input_shapes` may be
 * null. The caller deletes `*output_shapes`, and `*output_resource_shapes_and_types` if asked for.
 */
TF_CAPI_EXPORT void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes,
                                    TF_Tensor** input_tensors,
                                    TF_ShapeAndTypeList* input_tensor_as_shapes,
                                    TF_ShapeAndTypeList** input_resource_shapes_and_types,
                                    TF_ShapeAndTypeList** output_shapes,
                                    TF_ShapeAndTypeList*** output_resource_shapes_and_types,
                                    TF_Status* status);

/* Copies one element. The caller deletes the handle. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType dtype, void* data,
                                                               size_t length, TF_Status* status);

/* ---- Device plugins ---- */

/* The caller deletes the handle. */
TF_CAPI_EXPORT TF_Library* TF_LoadPluggableDeviceLibrary(const char* path, TF_Status* status);
/* Frees the handle. The library stays loaded. */
TF_CAPI_EXPORT void TF_DeletePluggableDeviceLibraryHandle(TF_Library* library);

/* ---- TensorFlow's clusters. docs/c-api.md lists what answers TF_UNIMPLEMENTED. ---- */

/* A ServerDef, from the text format. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TFE_GetServerDef(const char* text, TF_Status* status);
/* These three borrow their arguments. */
TF_CAPI_EXPORT void TFE_EnableCollectiveOps(TFE_Context* context, const void* proto,
                                            size_t proto_len, TF_Status* status);
TF_CAPI_EXPORT void TFE_AbortCollectiveOps(TFE_Context* context, TF_Status* status);
TF_CAPI_EXPORT void TFE_CollectiveOpsCheckPeerHealth(TFE_Context* context, const char* task,
                                                     int64_t timeout_in_ms, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
