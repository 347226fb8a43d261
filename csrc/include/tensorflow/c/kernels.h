/* Writing kernels. Functions copy the strings that they are given, and the caller deletes every
 * TF_Tensor that it gets. */
#ifndef TFCORE_KERNELS_H_
#define TFCORE_KERNELS_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/experimental/stream_executor/stream_executor.h"
#include "tensorflow/core/common_runtime/next_pluggable_device/c/tf_rendezvous_c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_KernelBuilder TF_KernelBuilder;
/* These two are borrowed for the length of the callback that receives them. */
typedef struct TF_OpKernelConstruction TF_OpKernelConstruction;
typedef struct TF_OpKernelContext TF_OpKernelContext;
typedef struct TF_AsyncOpKernelDoneCallback TF_AsyncOpKernelDoneCallback;

/* A plugin defines this. It is called once, and registers the plugin's ops and kernels. */
TF_CAPI_EXPORT void TF_InitKernel(void);

/* `create` makes the state of one kernel, which `compute` gets, perhaps on many threads at once,
 * and `destroy` frees. Only `compute` is required. The caller either registers the builder, which
 * deletes it even on failure, or deletes it. */
TF_CAPI_EXPORT TF_KernelBuilder* TF_NewKernelBuilder(const char* op_name, const char* device_type,
                                                     void* (*create)(TF_OpKernelConstruction*),
                                                     void (*compute)(void*, TF_OpKernelContext*),
                                                     void (*destroy)(void*));
TF_CAPI_EXPORT void TF_RegisterKernelBuilder(const char* kernel_name, TF_KernelBuilder* builder,
                                             TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteKernelBuilder(TF_KernelBuilder* builder);
/* A serialized KernelDef, which ends at its first NUL, replaces all of the builder but its
 * functions. It may be null. */
TF_CAPI_EXPORT void TF_RegisterKernelBuilderWithKernelDef(const char* kernel_def,
                                                          const char* kernel_name,
                                                          TF_KernelBuilder* builder,
                                                          TF_Status* status);

/* This `compute` may return at once. The context lives, and the run waits, until some thread has
 * run `done`, which must happen exactly once. */
TF_CAPI_EXPORT TF_KernelBuilder* TF_NewAsyncKernelBuilder(
    const char* op_name, const char* device_type, void* (*create)(TF_OpKernelConstruction*),
    void (*compute)(void*, TF_OpKernelContext*, TF_AsyncOpKernelDoneCallback* done),
    void (*destroy)(void*));
TF_CAPI_EXPORT void TF_RunAsyncOpKernelDoneCallback(TF_AsyncOpKernelDoneCallback* done);

/* Limits the kernel to nodes whose type attribute has this value. */
TF_CAPI_EXPORT void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder* builder,
                                                    const char* attr_name, TF_DataType type,
                                                    TF_Status* status);
/* Of the kernels that fit a node the highest wins, and then the latest. Built-in ones have 0. Two
 * plugins clash if their kernels differ in nothing but their functions. */
TF_CAPI_EXPORT void TF_KernelBuilder_Priority(TF_KernelBuilder* builder, int32_t priority);
/* Limits the kernel to nodes whose `_kernel` attribute is this label. */
TF_CAPI_EXPORT void TF_KernelBuilder_Label(TF_KernelBuilder* builder, const char* label);
/* Asks for an input or output argument in host memory, although the kernel is for a device. */
TF_CAPI_EXPORT void TF_KernelBuilder_HostMemory(TF_KernelBuilder* builder, const char* arg_name);

/* ---- In `create` ---- */

/* Copies the status. Unless it is TF_OK, the kernel is destroyed and never runs. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction* ctx,
                                                    TF_Status* status);
/* The node's name, borrowed for as long as the kernel lives. */
TF_CAPI_EXPORT TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction* ctx);
TF_CAPI_EXPORT bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction* ctx, const char* name,
                                                    TF_Status* status);
/* `list_size` is -1 unless the attribute is a list. `total_size` is the number of bytes in its
 * strings or of dimensions in its shapes, and -1 for other types. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction* ctx,
                                                        const char* name, int32_t* list_size,
                                                        int32_t* total_size, TF_Status* status);

TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrType(TF_OpKernelConstruction* ctx,
                                                        const char* name, TF_DataType* value,
                                                        TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt32(TF_OpKernelConstruction* ctx,
                                                         const char* name, int32_t* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt64(TF_OpKernelConstruction* ctx,
                                                         const char* name, int64_t* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrFloat(TF_OpKernelConstruction* ctx,
                                                         const char* name, float* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrBool(TF_OpKernelConstruction* ctx,
                                                        const char* name, TF_Bool* value,
                                                        TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensor(TF_OpKernelConstruction* ctx,
                                                          const char* name, TF_Tensor** value,
                                                          TF_Status* status);
/* Writes at most `capacity` bytes, and no closing NUL. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction* ctx,
                                                          const char* name, char* value,
                                                          size_t capacity, TF_Status* status);

/* A serialized NameAttrList. The caller deletes the buffer, which is null on failure. */
TF_CAPI_EXPORT TF_Buffer* TF_OpKernelConstruction_GetAttrFunction(TF_OpKernelConstruction* ctx,
                                                                  const char* name,
                                                                  TF_Status* status);
/* Likewise, a NodeDef. Its inputs have the names of the op's arguments. */
TF_CAPI_EXPORT TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction* ctx,
                                                             TF_Status* status);

/* These write at most `capacity` items. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTypeList(TF_OpKernelConstruction* ctx,
                                                            const char* name, TF_DataType* values,
                                                            int capacity, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt32List(TF_OpKernelConstruction* ctx,
                                                             const char* name, int32_t* values,
                                                             int capacity, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt64List(TF_OpKernelConstruction* ctx,
                                                             const char* name, int64_t* values,
                                                             int capacity, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrFloatList(TF_OpKernelConstruction* ctx,
                                                             const char* name, float* values,
                                                             int capacity, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrBoolList(TF_OpKernelConstruction* ctx,
                                                            const char* name, TF_Bool* values,
                                                            int capacity, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensorList(TF_OpKernelConstruction* ctx,
                                                              const char* name, TF_Tensor** values,
                                                              int capacity, TF_Status* status);
/* The strings go into the caller's `storage`, and `values` point into that. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction* ctx,
                                                              const char* name, char** values,
                                                              size_t* lengths, int capacity,
                                                              void* storage, size_t storage_size,
                                                              TF_Status* status);

/* ---- In `compute`, which must set every output or report a failure ---- */

/* Copies the status. */
TF_CAPI_EXPORT void TF_OpKernelContext_Failure(TF_OpKernelContext* ctx, TF_Status* status);
/* The node's name, borrowed for as long as the kernel lives. */
TF_CAPI_EXPORT TF_StringView TF_GetOpKernelName(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT int TF_NumInputs(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT int TF_NumOutputs(TF_OpKernelContext* ctx);
/* 0 for an index out of range. A reference has its dtype's number plus 100. */
TF_CAPI_EXPORT TF_DataType TF_InputDatatype(TF_OpKernelContext* ctx, int index);
TF_CAPI_EXPORT TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* ctx, int index);

/* Others share an input's memory: do not write to it. */
TF_CAPI_EXPORT void TF_GetInput(TF_OpKernelContext* ctx, int index, TF_Tensor** tensor,
                                TF_Status* status);

typedef struct TF_InputRange_Args {
  size_t struct_size;
  void* priv;
  int start;
  int stop;
  TF_Status* status; /* the caller's */
} TF_InputRange_Args;
#define TF_InputRange_Args_STRUCT_SIZE TF_OFFSET_OF_END(TF_InputRange_Args, status)

/* Reports the indices, from `start` up to but without `stop`, that an input argument covers. */
TF_CAPI_EXPORT void TF_InputRange(TF_OpKernelContext* ctx, const char* name,
                                  TF_InputRange_Args* args);

/* Shares the tensor's memory; the caller still deletes the tensor. */
TF_CAPI_EXPORT void TF_SetOutput(TF_OpKernelContext* ctx, int index, const TF_Tensor* tensor,
                                 TF_Status* status);

/* These return null on failure. The first two also set the output. */
TF_CAPI_EXPORT TF_Tensor* TF_AllocateOutput(TF_OpKernelContext* ctx, int index, TF_DataType type,
                                            const int64_t* dims, int num_dims, size_t len,
                                            TF_Status* status);
/* Reuses the memory of a candidate input that nothing else needs, if there is one, and reports
 * which in `forwarded` (-1 for none), unless that is null. */
TF_CAPI_EXPORT TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* ctx,
                                                          const int* candidates, int num_candidates,
                                                          int index, const int64_t* dims,
                                                          int num_dims, int* forwarded,
                                                          TF_Status* status);
TF_CAPI_EXPORT TF_Tensor* TF_AllocateTemp(TF_OpKernelContext* ctx, TF_DataType type,
                                          const int64_t* dims, int num_dims,
                                          TF_AllocatorAttributes* attributes, TF_Status* status);
/* An output that is already set. */
TF_CAPI_EXPORT TF_Tensor* TF_GetMutableOutput(TF_OpKernelContext* ctx, int index,
                                              TF_Status* status);

/* ---- In `compute`: the device ---- */

/* Where the kernel puts its work. A CPU kernel has none: TF_FAILED_PRECONDITION. */
TF_CAPI_EXPORT SP_Stream TF_GetStream(TF_OpKernelContext* ctx, TF_Status* status);
TF_CAPI_EXPORT int TF_GetDeviceId(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT TF_StringView TF_GetDeviceName(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT bool TF_IsHostMemoryInput(TF_OpKernelContext* ctx, int index, TF_Status* status);
TF_CAPI_EXPORT bool TF_IsHostMemoryOutput(TF_OpKernelContext* ctx, int index, TF_Status* status);
/* The context lives, and the run waits, until each increment has had its decrement. */
TF_CAPI_EXPORT void TF_IncNumDeferredOps(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT void TF_DecNumDeferredOps(TF_OpKernelContext* ctx);

/* ---- In `compute`: the run ---- */

/* Both give one number for all kernels of a run, and another for the next run. */
TF_CAPI_EXPORT int64_t TF_StepId(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT int64_t TF_GetStepId(TF_OpKernelContext* ctx);
/* Always 0: tfcore runs a loop's iterations one at a time, and does not number them. */
TF_CAPI_EXPORT uint64_t TF_GetFrameId(TF_OpKernelContext* ctx);
TF_CAPI_EXPORT int64_t TF_GetIterId(TF_OpKernelContext* ctx);
/* The version that tfcore writes, to which it brings older graphs. */
TF_CAPI_EXPORT int TF_GetGraphDefVersion(TF_OpKernelContext* ctx);
/* The name of the op's argument: a compiled graph does not keep the producer's. */
TF_CAPI_EXPORT TF_StringView TF_GetOpKernelRequestedInput(TF_OpKernelContext* ctx, size_t index);
TF_CAPI_EXPORT TF_StringView TF_GetResourceMgrDefaultContainerName(TF_OpKernelContext* ctx);
/* It lasts for the run. Kernels run in order, so one that waits to receive must follow the sender.
 */
TF_CAPI_EXPORT TF_RendezvousThunk TF_GetRendezvous(TF_OpKernelContext* ctx);

/* These fill a buffer that the caller has made, and that is empty. */
TF_CAPI_EXPORT void TF_GetSerializedFunctionDefLibrary(TF_OpKernelContext* ctx, TF_Buffer* library,
                                                       TF_Status* status);
TF_CAPI_EXPORT void TF_GetSerializedConfigProto(TF_OpKernelContext* ctx, TF_Buffer* config,
                                                TF_Status* status);
/* Describes the resource in an input. */
TF_CAPI_EXPORT void TF_GetSerializedResourceHandleProto(TF_OpKernelContext* ctx, int index,
                                                        TF_Buffer* handle, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
