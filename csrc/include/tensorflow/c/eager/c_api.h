/* Running ops and functions one at a time, with no graph.
 *
 * Unless a function says otherwise, its pointer arguments are borrowed for the call, and a Delete
 * function accepts null. On failure a function sets `status` and returns null, false or -1.
 * Contexts and handles may be used from many threads at once, and an op from one at a time. */
#ifndef TFCORE_EAGER_C_API_H_
#define TFCORE_EAGER_C_API_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TFE_ContextOptions TFE_ContextOptions;
/* Owns functions, named resources, devices and the kernels built so far. */
typedef struct TFE_Context TFE_Context;
/* A counted reference to a tensor on some device, whose value may still be pending. */
typedef struct TFE_TensorHandle TFE_TensorHandle;
typedef struct TFE_TensorDebugInfo TFE_TensorDebugInfo;
/* An op or a call of a function, being put together. */
typedef struct TFE_Op TFE_Op;

/* What happens to an input that is on another device than its op. */
typedef enum TFE_ContextDevicePlacementPolicy {
  TFE_DEVICE_PLACEMENT_EXPLICIT = 0,        /* the op fails */
  TFE_DEVICE_PLACEMENT_WARN = 1,            /* it is copied, with a warning */
  TFE_DEVICE_PLACEMENT_SILENT = 2,          /* it is copied; the default */
  TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32 = 3 /* it is copied if int32, or else the op fails */
} TFE_ContextDevicePlacementPolicy;

/* ---- Contexts ---- */

/* The caller deletes the options. */
TF_CAPI_EXPORT TFE_ContextOptions* TFE_NewContextOptions(void);
TF_CAPI_EXPORT void TFE_DeleteContextOptions(TFE_ContextOptions* options);
/* Copies a serialized ConfigProto. */
TF_CAPI_EXPORT void TFE_ContextOptionsSetConfig(TFE_ContextOptions* options, const void* proto,
                                                size_t proto_len, TF_Status* status);
/* Whether the context's own executor runs ops in the background. */
TF_CAPI_EXPORT void TFE_ContextOptionsSetAsync(TFE_ContextOptions* options, unsigned char enable);
TF_CAPI_EXPORT void TFE_ContextOptionsSetDevicePlacementPolicy(
    TFE_ContextOptions* options, TFE_ContextDevicePlacementPolicy policy);

/* Copies the options. The caller deletes the context. */
TF_CAPI_EXPORT TFE_Context* TFE_NewContext(const TFE_ContextOptions* options, TF_Status* status);
/* Waits for pending ops and deletes the custom devices. Handles to plain tensors stay usable. */
TF_CAPI_EXPORT void TFE_DeleteContext(TFE_Context* context);
/* The caller deletes the list with TF_DeleteDeviceList. */
TF_CAPI_EXPORT TF_DeviceList* TFE_ContextListDevices(TFE_Context* context, TF_Status* status);
/* Waits for pending ops and forgets the kernels built, so seeded random ops start over. */
TF_CAPI_EXPORT void TFE_ContextClearCaches(TFE_Context* context);

/* Overrides the policy for the calling thread alone. */
TF_CAPI_EXPORT void TFE_ContextSetThreadLocalDevicePlacementPolicy(
    TFE_Context* context, TFE_ContextDevicePlacementPolicy policy);
/* The policy in force on the calling thread. */
TF_CAPI_EXPORT TFE_ContextDevicePlacementPolicy
TFE_ContextGetDevicePlacementPolicy(TFE_Context* context);

/* Steps nest. Resources that last for a step, such as tensor arrays and stacks,
 * are shared by the ops run during it, and let go when the outermost one ends. */
TF_CAPI_EXPORT void TFE_ContextStartStep(TFE_Context* context);
TF_CAPI_EXPORT void TFE_ContextEndStep(TFE_Context* context);

/* While this is on, the context records the graph of each function that it runs. */
TF_CAPI_EXPORT void TFE_ContextEnableRunMetadata(TFE_Context* context);
TF_CAPI_EXPORT void TFE_ContextDisableRunMetadata(TFE_Context* context);
/* Waits for pending ops, then moves what was recorded into the caller's empty buffer, as a
 * serialized RunMetadata. */
TF_CAPI_EXPORT void TFE_ContextExportRunMetadata(TFE_Context* context, TF_Buffer* buffer,
                                                 TF_Status* status);

/* Always TF_UNIMPLEMENTED: there are no remote contexts. */
TF_CAPI_EXPORT void TFE_ContextSetServerDef(TFE_Context* context, int keep_alive_secs,
                                            const void* proto, size_t proto_len, TF_Status* status);

/* ---- Functions ---- */

/* These copy a function, which TFE_NewOp then finds by name. Adding the same one again only counts
 * it; a different one under that name is an error. */
TF_CAPI_EXPORT void TFE_ContextAddFunction(TFE_Context* context, TF_Function* function,
                                           TF_Status* status);
TF_CAPI_EXPORT void TFE_ContextAddFunctionDef(TFE_Context* context,
                                              const char* serialized_function_def, size_t size,
                                              TF_Status* status);
/* Undoes one addition. */
TF_CAPI_EXPORT void TFE_ContextRemoveFunction(TFE_Context* context, const char* name,
                                              TF_Status* status);
TF_CAPI_EXPORT unsigned char TFE_ContextHasFunction(TFE_Context* context, const char* name);

/* ---- Handles ---- */

/* Shares the tensor's memory. The caller deletes both, in any order. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status);
/* Drops one reference. */
TF_CAPI_EXPORT void TFE_DeleteTensorHandle(TFE_TensorHandle* handle);
/* Adds a reference, which the caller deletes. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* handle,
                                                                   TF_Status* status);
/* The value on the named device, sharing memory where it can. The caller deletes the result. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* handle,
                                                              TFE_Context* context,
                                                              const char* device_name,
                                                              TF_Status* status);

TF_CAPI_EXPORT TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* handle);
/* These three wait for a pending value, and report the error of the op that should have made it. */
TF_CAPI_EXPORT int TFE_TensorHandleNumDims(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT int64_t TFE_TensorHandleDim(TFE_TensorHandle* handle, int axis, TF_Status* status);
/* Where the value was made, and where its memory is. Borrowed, for as long as the handle lives. */
TF_CAPI_EXPORT const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* handle,
                                                             TF_Status* status);
/* Waits for the value, and gives it on the host. The caller deletes the tensor, and must not write
 * to it, since it may share memory with the handle. */
TF_CAPI_EXPORT TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* handle, TF_Status* status);

/* The shape that the value has on its device. The caller deletes the result. */
TF_CAPI_EXPORT TFE_TensorDebugInfo* TFE_TensorHandleTensorDebugInfo(TFE_TensorHandle* handle,
                                                                    TF_Status* status);
TF_CAPI_EXPORT void TFE_DeleteTensorDebugInfo(TFE_TensorDebugInfo* info);
TF_CAPI_EXPORT int TFE_TensorDebugInfoOnDeviceNumDims(TFE_TensorDebugInfo* info);
/* -1 for an axis that the value lacks. */
TF_CAPI_EXPORT int64_t TFE_TensorDebugInfoOnDeviceDim(TFE_TensorDebugInfo* info, int axis);

/* ---- Ops ---- */

/* The caller deletes the op. */
TF_CAPI_EXPORT TFE_Op* TFE_NewOp(TFE_Context* context, const char* op_or_function_name,
                                 TF_Status* status);
TF_CAPI_EXPORT void TFE_DeleteOp(TFE_Op* op);

/* Borrowed, until the op is deleted or reset. */
TF_CAPI_EXPORT const char* TFE_OpGetName(const TFE_Op* op, TF_Status* status);
/* Borrowed. */
TF_CAPI_EXPORT TFE_Context* TFE_OpGetContext(const TFE_Op* op, TF_Status* status);
/* A full or partial name, such as "/device:CPU:0". Only its form is checked here. */
TF_CAPI_EXPORT void TFE_OpSetDevice(TFE_Op* op, const char* device_name, TF_Status* status);
/* The device asked for or, after a run, the one used. Borrowed, until either changes. */
TF_CAPI_EXPORT const char* TFE_OpGetDevice(const TFE_Op* op, TF_Status* status);

/* Each gives the next input argument, and sets the type and length attributes that follow from it.
 * The op takes references of its own. */
TF_CAPI_EXPORT void TFE_OpAddInput(TFE_Op* op, TFE_TensorHandle* input, TF_Status* status);
TF_CAPI_EXPORT void TFE_OpAddInputList(TFE_Op* op, TFE_TensorHandle** inputs, int num_inputs,
                                       TF_Status* status);
/* The handles added so far, with lists flattened. */
TF_CAPI_EXPORT int TFE_OpGetFlatInputCount(const TFE_Op* op, TF_Status* status);
/* Borrowed from the op. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_OpGetFlatInput(const TFE_Op* op, int index, TF_Status* status);
/* How many tensors a named argument has, given the attributes so far. */
TF_CAPI_EXPORT int TFE_OpGetInputLength(TFE_Op* op, const char* input_name, TF_Status* status);
TF_CAPI_EXPORT int TFE_OpGetOutputLength(TFE_Op* op, const char* output_name, TF_Status* status);

/* The declared type of an attribute, or of its items if `*is_list` comes back as 1. */
TF_CAPI_EXPORT TF_AttrType TFE_OpGetAttrType(TFE_Op* op, const char* attr_name,
                                             unsigned char* is_list, TF_Status* status);
TF_CAPI_EXPORT TF_AttrType TFE_OpNameGetAttrType(TFE_Context* context,
                                                 const char* op_or_function_name,
                                                 const char* attr_name, unsigned char* is_list,
                                                 TF_Status* status);

/* The setters copy their values. An attribute keeps the first value that it gets, which may be the
 * one that an input implied. A setter with no status leaves its error for TFE_Execute to report. */
TF_CAPI_EXPORT void TFE_OpSetAttrString(TFE_Op* op, const char* attr_name, const void* value,
                                        size_t length);
TF_CAPI_EXPORT void TFE_OpSetAttrInt(TFE_Op* op, const char* attr_name, int64_t value);
TF_CAPI_EXPORT void TFE_OpSetAttrFloat(TFE_Op* op, const char* attr_name, float value);
TF_CAPI_EXPORT void TFE_OpSetAttrBool(TFE_Op* op, const char* attr_name, unsigned char value);
TF_CAPI_EXPORT void TFE_OpSetAttrType(TFE_Op* op, const char* attr_name, TF_DataType value);
/* -1 stands for an unknown dimension, or as `num_dims` for an unknown rank. */
TF_CAPI_EXPORT void TFE_OpSetAttrShape(TFE_Op* op, const char* attr_name, const int64_t* dims,
                                       int num_dims, TF_Status* status);
/* Copies the name and the attributes of `value`. */
TF_CAPI_EXPORT void TFE_OpSetAttrFunction(TFE_Op* op, const char* attr_name, const TFE_Op* value);
TF_CAPI_EXPORT void TFE_OpSetAttrFunctionName(TFE_Op* op, const char* attr_name, const char* data,
                                              size_t length);
TF_CAPI_EXPORT void TFE_OpSetAttrTensor(TFE_Op* op, const char* attr_name, TF_Tensor* tensor,
                                        TF_Status* status);
TF_CAPI_EXPORT void TFE_OpSetAttrStringList(TFE_Op* op, const char* attr_name,
                                            const void* const* values, const size_t* lengths,
                                            int num_values);
TF_CAPI_EXPORT void TFE_OpSetAttrIntList(TFE_Op* op, const char* attr_name, const int64_t* values,
                                         int num_values);
TF_CAPI_EXPORT void TFE_OpSetAttrFloatList(TFE_Op* op, const char* attr_name, const float* values,
                                           int num_values);
TF_CAPI_EXPORT void TFE_OpSetAttrBoolList(TFE_Op* op, const char* attr_name,
                                          const unsigned char* values, int num_values);
TF_CAPI_EXPORT void TFE_OpSetAttrTypeList(TFE_Op* op, const char* attr_name,
                                          const TF_DataType* values, int num_values);
TF_CAPI_EXPORT void TFE_OpSetAttrShapeList(TFE_Op* op, const char* attr_name, const int64_t** dims,
                                           const int* num_dims, int num_values, TF_Status* status);
TF_CAPI_EXPORT void TFE_OpSetAttrFunctionList(TFE_Op* op, const char* attr_name,
                                              const TFE_Op** values, int num_values);

/* Runs the op, or queues it if the thread's executor is asynchronous. `*num_results` is the room in
 * `results` before, and the number of outputs after. The caller deletes each result. The op lets go
 * of its inputs and keeps its attributes, so it can be given new inputs and run again. */
TF_CAPI_EXPORT void TFE_Execute(TFE_Op* op, TFE_TensorHandle** results, int* num_results,
                                TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
