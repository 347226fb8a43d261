/* A run of bytes, usually a serialized protobuf message. */
#ifndef TFCORE_TF_BUFFER_H_
#define TFCORE_TF_BUFFER_H_

#include "tensorflow/c/c_api_macros.h"

#ifdef __cplusplus
extern "C" {
#endif

/* TF_DeleteBuffer calls `data_deallocator`, unless that is null. A function that "fills" a buffer
 * needs one whose `data` is null, and sets all three members. */
typedef struct TF_Buffer {
  const void* data;
  size_t length;
  void (*data_deallocator)(void* data, size_t length);
} TF_Buffer;

/* Copies the bytes. The caller deletes the buffer. */
TF_CAPI_EXPORT TF_Buffer* TF_NewBufferFromString(const void* data, size_t length);
/* An empty buffer, which the caller deletes. */
TF_CAPI_EXPORT TF_Buffer* TF_NewBuffer(void);
/* Frees the buffer, and its data if it has a deallocator. */
TF_CAPI_EXPORT void TF_DeleteBuffer(TF_Buffer* buffer);
/* A copy of the struct. The data stays the buffer's. */
TF_CAPI_EXPORT TF_Buffer TF_GetBuffer(TF_Buffer* buffer);

#ifdef __cplusplus
}
#endif

#endif
