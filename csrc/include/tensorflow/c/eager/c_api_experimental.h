/* The rest of the eager API: executors, cancellation, custom devices and monitoring. The
 * conventions of tensorflow/c/eager/c_api.h hold here too. */
#ifndef TFCORE_EAGER_C_API_EXPERIMENTAL_H_
#define TFCORE_EAGER_C_API_EXPERIMENTAL_H_

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/c_api_macros.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/monitoring.h"

/* C has neither default member values nor references. There, start from a zeroed struct. */
#ifdef __cplusplus
#define TFCORE_DEFAULT(value) = value
#define TFCORE_BY_REFERENCE(type) type&
extern "C" {
#else
#define TFCORE_DEFAULT(value)
#define TFCORE_BY_REFERENCE(type) type*
#endif

/* ---- Contexts ---- */

/* Either value selects the one runtime. */
TF_CAPI_EXPORT void TFE_ContextOptionsSetTfrt(TFE_ContextOptions* options, bool use_tfrt);
/* The number by which a cluster knows the context: 0, as for any context that is in none. */
TF_CAPI_EXPORT uint64_t TFE_GetContextId(TFE_Context* context);
/* Fills the caller's buffer with "/job:localhost/replica:0/task:0". */
TF_CAPI_EXPORT void TFE_HostAddressSpace(TFE_Context* context, TF_Buffer* buffer);

/* Whether an op runs elsewhere when the device that it asks for is absent or cannot run it. */
TF_CAPI_EXPORT void TFE_ContextSetSoftDevicePlacement(TFE_Context* context, unsigned char enable,
                                                      TF_Status* status);
/* Whether each op and its device are written to standard error. */
TF_CAPI_EXPORT void TFE_ContextSetLogDevicePlacement(TFE_Context* context, unsigned char enable,
                                                     TF_Status* status);
/* Whether a stateless op is compiled like a function of one node. */
TF_CAPI_EXPORT void TFE_ContextSetRunEagerOpAsFunction(TFE_Context* context, unsigned char enable,
                                                       TF_Status* status);
/* Whether every function is compiled as if it were marked `jit_compile`. */
TF_CAPI_EXPORT void TFE_ContextSetJitCompileRewrite(TFE_Context* context, unsigned char enable,
                                                    TF_Status* status);
/* Gives the context the devices CPU:0 to CPU:(num_cpus - 1), which all stand for the host. `prefix`
 * replaces "/job:localhost/replica:0/task:0" in their names, unless it is null or empty. */
TF_CAPI_EXPORT void TFE_SetLogicalCpuDevices(TFE_Context* context, int num_cpus, const char* prefix,
                                             TF_Status* status);

/* The same switch as TFE_ContextEnableRunMetadata and TFE_ContextDisableRunMetadata. */
TF_CAPI_EXPORT void TFE_ContextEnableGraphCollection(TFE_Context* context);
TF_CAPI_EXPORT void TFE_ContextDisableGraphCollection(TFE_Context* context);
/* Fills the caller's empty buffer with the ops of the functions that ran while that switch was on,
 * as optimised, separated by ", ". */
TF_CAPI_EXPORT void TFE_GetExecutedOpNames(TFE_Context* context, TF_Buffer* buffer,
                                           TF_Status* status);

/* These fill the caller's empty buffer with a serialized FunctionDef or GraphDebugInfo. */
TF_CAPI_EXPORT void TFE_ContextGetFunctionDef(TFE_Context* context, const char* function_name,
                                              TF_Buffer* buffer, TF_Status* status);
TF_CAPI_EXPORT void TFE_ContextGetGraphDebugInfo(TFE_Context* context, const char* function_name,
                                                 TF_Buffer* buffer, TF_Status* status);
/* A copy, which the caller deletes with TF_DeleteFunction. */
TF_CAPI_EXPORT TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name,
                                                   TF_Status* status);

/* ---- Handles ---- */

/* An uninitialised tensor, which the caller deletes. */
TF_CAPI_EXPORT TF_Tensor* TFE_AllocateHostTensor(TFE_Context* context, TF_DataType dtype,
                                                 const int64_t* dims, int num_dims,
                                                 TF_Status* status);
/* As TFE_NewTensorHandle. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context* context,
                                                               TF_Tensor* tensor,
                                                               TF_Status* status);
/* Takes `data`, which is memory of the named device, over, and calls `deallocator` once it is no
 * longer needed, also on failure. The caller deletes the handle. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(
    TFE_Context* context, const char* device_name, TF_DataType dtype, const int64_t* dims,
    int num_dims, void* data, size_t len, void (*deallocator)(void* data, size_t len, void* arg),
    void* deallocator_arg, TF_Status* status);
/* One handle for several of one dtype and shape, of which an op uses the one on its device. It
 * takes references of its own. The caller deletes the result. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context,
                                                              TFE_TensorHandle** handles,
                                                              int* num_handles, TF_Status* status);

/* Waits for the value, and gives its memory on its device; for a custom device's handle, the `data`
 * that it was made with. Borrowed, for as long as the handle lives. */
TF_CAPI_EXPORT void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status);
/* The size of that memory in bytes; 0 on failure. */
TF_CAPI_EXPORT size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status);
/* The "CPU" and the 0 of ".../device:CPU:0". The text is borrowed from the handle. */
TF_CAPI_EXPORT const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status);
/* Waits for the value, and reports the error of the op that should have made it. */
TF_CAPI_EXPORT void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status);

/* ---- Ops ---- */

/* Makes the op as good as new, for another op or function. `device_name` may be null. */
TF_CAPI_EXPORT void TFE_OpReset(TFE_Op* op, const char* op_or_function_name,
                                const char* device_name, TF_Status* status);
/* Copies a serialized AttrValue. Despite the `const`, this changes the op. */
TF_CAPI_EXPORT void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* attr_name,
                                            const void* proto, size_t proto_len, TF_Status* status);

typedef struct TFE_OpAttrs TFE_OpAttrs;
/* Borrowed, for as long as the op lives. */
TF_CAPI_EXPORT const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op);
/* Copies the attributes that the op does not have yet. */
TF_CAPI_EXPORT void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs);
/* Fills the caller's empty buffer with a serialized NameAttrList. */
TF_CAPI_EXPORT void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* buffer,
                                         TF_Status* status);

/* ---- Executors ---- */

/* Runs ops in the order given: at once, or on a thread of its own. When an op fails there, the ops
 * behind it are dropped and their handles carry its error. New ops then fail with that error until
 * it is cleared. */
typedef struct TFE_Executor TFE_Executor;

/* With a limit above 0, TFE_Execute waits while that many ops are pending. `enable_streaming`
 * concerns remote devices only. The caller deletes the executor. */
TF_CAPI_EXPORT TFE_Executor* TFE_NewExecutor(bool is_async, bool enable_streaming,
                                             int in_flight_nodes_limit);
/* One from TFE_NewExecutor finishes its pending ops, and threads that used it go back to their
 * context's own. */
TF_CAPI_EXPORT void TFE_DeleteExecutor(TFE_Executor* executor);
TF_CAPI_EXPORT bool TFE_ExecutorIsAsync(TFE_Executor* executor);
/* Reports the executor's error, and leaves it in place. */
TF_CAPI_EXPORT void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor, TF_Status* status);
TF_CAPI_EXPORT void TFE_ExecutorClearError(TFE_Executor* executor);
/* Sends the calling thread's ops to the executor, which stays the caller's. */
TF_CAPI_EXPORT void TFE_ContextSetExecutorForThread(TFE_Context* context, TFE_Executor* executor);
/* A view of the calling thread's executor. The caller deletes the view, which leaves the executor
 * running. */
TF_CAPI_EXPORT TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context);
/* Waits for the executors of all threads, reports the first error, and clears them all. */
TF_CAPI_EXPORT void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status);

/* ---- Cancellation ---- */

typedef struct TFE_CancellationManager TFE_CancellationManager;
typedef int64_t TFE_CancellationToken;
typedef struct TFE_CancelCallback {
  void (*callback)(void* context);
  void* context;
} TFE_CancelCallback;

/* The caller deletes the manager. */
TF_CAPI_EXPORT TFE_CancellationManager* TFE_NewCancellationManager(void);
/* Cancels first, if any callback is still registered. */
TF_CAPI_EXPORT void TFE_DeleteCancellationManager(TFE_CancellationManager* manager);
/* Runs the callbacks on the calling thread. A second call does nothing. */
TF_CAPI_EXPORT void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager);
/* True while the callbacks run. */
TF_CAPI_EXPORT bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager);
/* True once they have run. */
TF_CAPI_EXPORT bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager);
/* A new name for one callback. */
TF_CAPI_EXPORT TFE_CancellationToken
TFE_CancellationManagerGetToken(TFE_CancellationManager* manager);
/* Copies `*callback`. False if cancelling has begun, and then it is never called. */
TF_CAPI_EXPORT bool TFE_CancellationManagerRegisterCallback(TFE_CancellationManager* manager,
                                                            TFE_CancellationToken token,
                                                            const TFE_CancelCallback* callback,
                                                            const char* callback_name);
/* Both are false if cancelling has begun. The first then waits until the callbacks have run. */
TF_CAPI_EXPORT bool TFE_CancellationManagerDeregisterCallback(TFE_CancellationManager* manager,
                                                              TFE_CancellationToken token);
TF_CAPI_EXPORT bool TFE_CancellationManagerTryDeregisterCallback(TFE_CancellationManager* manager,
                                                                 TFE_CancellationToken token);
/* Lets the manager stop a function or loop, which then fails with TF_CANCELLED. The manager stays
 * the caller's, and may be deleted before the op. */
TF_CAPI_EXPORT void TFE_OpSetCancellationManager(TFE_Op* op, TFE_CancellationManager* manager,
                                                 TF_Status* status);

/* ---- Custom devices ---- */

#define TFE_CUSTOM_DEVICE_VERSION 4

/* A device that the caller implements, usually by wrapping others. Each callback borrows its
 * arguments, and hands the handles that it makes over to the runtime. */
typedef struct TFE_CustomDevice {
  int version TFCORE_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  TFE_TensorHandle* (*copy_tensor_to_device)(TFE_Context* context, TFE_TensorHandle* tensor,
                                             TF_Status* status, void* device_info);
  TFE_TensorHandle* (*copy_tensor_from_device)(TFE_Context* context, TFE_TensorHandle* tensor,
                                               const char* target_device_name, TF_Status* status,
                                               void* device_info);
  /* Stands in for TFE_Execute, for an op that names this device, or that names none and has an
   * input on it. */
  void (*execute)(const TFE_Op* op, int* num_outputs, TFE_TensorHandle** outputs, TF_Status* status,
                  void* device_info);
  void (*delete_device)(void* device_info);
  /* Optional. Stands in for TFE_CreatePackedTensorHandle, if one of the handles is on this device.
   */
  TFE_TensorHandle* (*pack)(TFE_Context* context, TFE_TensorHandle** handles, int num_handles,
                            TF_Status* status, void* device_info)TFCORE_DEFAULT(nullptr);
  /* Optional. Decides whether an op with an input on this device runs here. */
  bool (*shall_pin_to_this_device)(const TFE_Op* op, TF_Status* status) TFCORE_DEFAULT(nullptr);
} TFE_CustomDevice;

/* The name is a new one, in full: "/job:localhost/replica:0/task:0/device:CUSTOM:0". Takes
 * `device_info` over, and calls `delete_device` with the context's end, or at once on failure. */
TF_CAPI_EXPORT void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                                             const char* device_name, void* device_info,
                                             TF_Status* status);
TF_CAPI_EXPORT bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name);

/* How to ask about the `data` behind a custom device's handle. */
typedef struct TFE_CustomDeviceTensorHandleMethods {
  int version TFCORE_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  int (*num_dims)(void* data, TF_Status* status);
  int64_t (*dim)(void* data, int axis, TF_Status* status);
  void (*deallocator)(void* data);
  /* Optional, and never called: no function of this API prints a handle. */
  TF_Buffer* (*summarize)(void* data, TF_Status* status)TFCORE_DEFAULT(nullptr);
} TFE_CustomDeviceTensorHandle;

/* Takes `data` over, and calls the deallocator once it is no longer needed, also on failure. The
 * caller deletes the handle. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(
    TFE_Context* context, const char* device_name, TF_DataType dtype, void* data,
    TFE_CustomDeviceTensorHandle methods, TF_Status* status);

/* ---- Remote contexts and the coordination service ----
 * Each of these sets TF_UNIMPLEMENTED, and neither takes nor gives anything. */

TF_CAPI_EXPORT void TFE_ContextSetServerDefWithTimeout(TFE_Context* context, int keep_alive_secs,
                                                       const void* proto, size_t proto_len,
                                                       int64_t timeout_ms, TF_Status* status,
                                                       bool clear_existing_contexts);
TF_CAPI_EXPORT void TFE_ContextSetServerDefWithTimeoutAndRetries(
    TFE_Context* context, int keep_alive_secs, const void* proto, size_t proto_len,
    int64_t timeout_ms, int retries, TF_Status* status, bool clear_existing_contexts);
TF_CAPI_EXPORT void TFE_ContextUpdateServerDef(TFE_Context* context, int keep_alive_secs,
                                               const void* proto, size_t proto_len,
                                               TF_Status* status);
TF_CAPI_EXPORT void TFE_ContextUpdateServerDefWithTimeout(TFE_Context* context, int keep_alive_secs,
                                                          const void* proto, size_t proto_len,
                                                          int64_t timeout_ms, TF_Status* status);
TF_CAPI_EXPORT void TFE_InitializeLocalOnlyContext(TFE_Context* context, int keep_alive_secs,
                                                   const void* proto, size_t proto_len,
                                                   TF_Status* status);
TF_CAPI_EXPORT bool TFE_ContextCheckAlive(TFE_Context* context, const char* worker_name,
                                          TF_Status* status);
TF_CAPI_EXPORT void TFE_InsertConfigKeyValue(TFE_Context* context, const char* key,
                                             const char* value, TF_Status* status);
TF_CAPI_EXPORT void TFE_GetConfigKeyValue(TFE_Context* context, const char* key, int64_t timeout_ms,
                                          TF_Buffer* value, TF_Status* status);
TF_CAPI_EXPORT void TFE_DeleteConfigKeyValue(TFE_Context* context, const char* key,
                                             TF_Status* status);
TF_CAPI_EXPORT void TFE_ReportErrorToCluster(TFE_Context* context, int error_code,
                                             const char* error_message, TF_Status* status);
TF_CAPI_EXPORT void TFE_GetTaskStates(TFE_Context* context,
                                      TFCORE_BY_REFERENCE(const TF_Buffer) tasks, void* states,
                                      TF_Status* status);
TF_CAPI_EXPORT void TFE_WaitAtBarrier(TFE_Context* context, const char* barrier_id,
                                      int64_t timeout_ms, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
