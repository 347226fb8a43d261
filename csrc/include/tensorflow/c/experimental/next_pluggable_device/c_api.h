/* Resources of a plugin's own, and a second way to reach variables. TensorFlow's header of this
 * name also has PJRT and its coordination service, which tfcore does not. */
#ifndef TFCORE_NEXT_PLUGGABLE_DEVICE_C_API_H_
#define TFCORE_NEXT_PLUGGABLE_DEVICE_C_API_H_

#include "tensorflow/c/kernels_experimental.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A resource belongs to the session that runs the kernel, and `deleter` gets it when that closes.
 * Those of eager ops and of functions last as long as the process. */

/* Takes `resource` over. If the name is taken, it is deleted at once: TF_ALREADY_EXISTS. */
TF_CAPI_EXPORT void TF_CreatePluginResource(TF_OpKernelContext* ctx, const char* container,
                                            const char* name, void* resource,
                                            void (*deleter)(void*), TF_Status* status);
/* Lends the resource, which is null on failure. `create` must not ask for other resources. */
TF_CAPI_EXPORT void TF_LookupOrCreatePluginResource(TF_OpKernelContext* ctx, const char* container,
                                                    const char* name, void** resource,
                                                    void* (*create)(void*), void* create_argument,
                                                    void (*deleter)(void*), TF_Status* status);

/* The variable in one input, until the kernel finishes. Deleting it also unlocks the variable. */
typedef struct TF_VariableInfo TF_VariableInfo;

TF_CAPI_EXPORT TF_VariableInfo* TF_CreateVariableInfoFromContext(TF_OpKernelContext* ctx, int index,
                                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteVariableInfo(TF_VariableInfo* info);
/* Lock all that a kernel needs in one call, which cannot deadlock. */
TF_CAPI_EXPORT void TF_LockVariableInfos(TF_VariableInfo** infos, int count, TF_Status* status);
/* Replaces the value with uninitialised memory of the same shape. */
TF_CAPI_EXPORT void TF_AllocateTempForVariableInfo(TF_OpKernelContext* ctx, TF_VariableInfo* info,
                                                   TF_Status* status);
/* Writing to the tensor changes the variable. The caller deletes it. */
TF_CAPI_EXPORT TF_Tensor* TF_GetTensorFromVariableInfo(TF_VariableInfo* info, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
