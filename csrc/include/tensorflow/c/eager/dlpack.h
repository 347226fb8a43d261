/* Sharing tensors with other libraries through DLPack, without copies. The `void*` here stand for
 * the structs of DLPack's own header. */
#ifndef TFCORE_EAGER_DLPACK_H_
#define TFCORE_EAGER_DLPACK_H_

#include "tensorflow/c/eager/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A DLDevice, which the caller releases with free(). */
TF_CAPI_EXPORT void* TFE_GetDLDevice(TFE_TensorHandle* handle, TF_Status* status);
/* Waits for the value, and gives a DLManagedTensor that shares its memory and may outlive the
 * handle. Whoever ends up with it calls its deleter once. */
TF_CAPI_EXPORT void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status);
/* Takes a DLManagedTensor in host memory over, unless it fails. Data that is not dense and
 * row-major is copied. The caller deletes the handle. */
TF_CAPI_EXPORT TFE_TensorHandle* TFE_HandleFromDLPack(void* managed_tensor, TF_Status* status,
                                                      TFE_Context* context);
/* Releases a DLManagedTensor that nobody took over. */
TF_CAPI_EXPORT void TFE_CallDLManagedTensorDeleter(void* managed_tensor);

#ifdef __cplusplus
}

/* TensorFlow declares them in its namespace. */
namespace tensorflow {
const char* const kDlTensorCapsuleName = "dltensor";
using ::TFE_CallDLManagedTensorDeleter;
using ::TFE_GetDLDevice;
using ::TFE_HandleFromDLPack;
using ::TFE_HandleToDLPack;
}  // namespace tensorflow
#endif

#endif
