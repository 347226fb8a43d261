/* Dense, row-major arrays. Deleting a TF_Tensor drops one reference to its memory. */
#ifndef TFCORE_TF_TENSOR_H_
#define TFCORE_TF_TENSOR_H_

#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Tensor TF_Tensor;

typedef struct TF_AllocatorAttributes {
  size_t struct_size;
  TF_Bool on_host;
} TF_AllocatorAttributes;
#define TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE TF_OFFSET_OF_END(TF_AllocatorAttributes, on_host)

/* Takes `data` over, and calls `deallocator` once it is no longer needed, also on failure. Returns
 * null if the type or the shape is bad or `len` is too small. The caller deletes the tensor. */
TF_CAPI_EXPORT TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims,
                                       void* data, size_t len,
                                       void (*deallocator)(void* data, size_t len, void* arg),
                                       void* deallocator_arg);
/* As TF_NewTensor, with uninitialised memory of its own. The elements of a string tensor start out
 * empty, and the tensor frees what is stored in them. Those given to TF_NewTensor stay the
 * caller's. */
TF_CAPI_EXPORT TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims,
                                            size_t len);
/* Frees the tensor, and its memory unless something else shares that. */
TF_CAPI_EXPORT void TF_DeleteTensor(TF_Tensor* tensor);
/* Returns the tensor if it alone owns its memory, and else null. It stays the caller's. */
TF_CAPI_EXPORT TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor);
/* Copies the dimensions. Does nothing if they need more memory than the tensor has. */
TF_CAPI_EXPORT void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims);

/* These five only read the tensor, and leave nothing to free. TF_Dim is -1 for a bad axis. */
TF_CAPI_EXPORT TF_DataType TF_TensorType(const TF_Tensor* tensor);
TF_CAPI_EXPORT int TF_NumDims(const TF_Tensor* tensor);
TF_CAPI_EXPORT int64_t TF_Dim(const TF_Tensor* tensor, int axis);
TF_CAPI_EXPORT int64_t TF_TensorElementCount(const TF_Tensor* tensor);
TF_CAPI_EXPORT size_t TF_TensorByteSize(const TF_Tensor* tensor);
/* Borrowed, for as long as the tensor lives. */
TF_CAPI_EXPORT void* TF_TensorData(const TF_Tensor* tensor);

/* Whether the data starts at a multiple of TF_TensorDefaultAlignment(). Nothing to free. */
TF_CAPI_EXPORT bool TF_TensorIsAligned(const TF_Tensor* tensor);
TF_CAPI_EXPORT size_t TF_TensorDefaultAlignment(void);

/* Makes `to` a view of the bytes of `from`, with another type and shape. Both stay the caller's. */
TF_CAPI_EXPORT void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                                         const int64_t* dims, int num_dims, TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
