/* Kernels that work on variables and variants.
 *
 * A callback owns the tensors that it is handed, and deletes them. `copy` fills its second tensor
 * from its first; it is called when a variable must be written while something still reads its
 * value, and may be null. A failure of a function for variables also fails the op. */
#ifndef TFCORE_KERNELS_EXPERIMENTAL_H_
#define TFCORE_KERNELS_EXPERIMENTAL_H_

#include "tensorflow/c/kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_VariableInputLockHolder TF_VariableInputLockHolder;
typedef struct TF_CoordinationServiceAgent TF_CoordinationServiceAgent;

/* Gives the variable in one input the value in another. With `validate_shape`, a variable that has
 * a value must keep its shape. */
TF_CAPI_EXPORT void TF_AssignVariable(TF_OpKernelContext* ctx, int input_index, int value_index,
                                      bool validate_shape,
                                      void (*copy)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
                                      TF_Status* status);
/* The same for a V1 reference, which it also forwards to an output. */
TF_CAPI_EXPORT void TF_AssignRefVariable(TF_OpKernelContext* ctx, int input_index, int output_index,
                                         int value_index, bool use_locking, bool validate_shape,
                                         void (*copy)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
                                         TF_Status* status);
/* Under the variable's lock, calls `update` with its value to change in place, the other input,
 * which must have the same shape, and `op`. */
TF_CAPI_EXPORT void TF_AssignUpdateVariable(
    TF_OpKernelContext* ctx, int input_index, int value_index, int op, int is_variant,
    void (*copy)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
    void (*update)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*, int), TF_Status* status);

/* Locks the variables in those inputs, whatever `do_lock` says, in an order that cannot deadlock.
 * They stay locked until the holder is released or the kernel finishes. */
TF_CAPI_EXPORT void TF_MaybeLockVariableInputMutexesInOrder(
    TF_OpKernelContext* ctx, bool do_lock, bool sparse, const int* inputs, size_t count,
    void (*copy)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*), TF_VariableInputLockHolder** holder,
    TF_Status* status);
TF_CAPI_EXPORT void TF_ReleaseVariableInputLockHolder(TF_VariableInputLockHolder* holder);
/* Writing to the tensor changes the variable, and no value that was read before. The caller
 * deletes it. */
TF_CAPI_EXPORT void TF_GetInputTensorFromVariable(TF_OpKernelContext* ctx, int index,
                                                  bool lock_held, bool is_variant, bool sparse,
                                                  void (*copy)(TF_OpKernelContext*, TF_Tensor*,
                                                               TF_Tensor*),
                                                  TF_Tensor** tensor, TF_Status* status);

TF_CAPI_EXPORT bool TF_IsRefInput(TF_OpKernelContext* ctx, int index, TF_Status* status);
/* Does nothing if the input is a resource. */
TF_CAPI_EXPORT void TF_OpKernelContext_ForwardRefInputToRefOutput(TF_OpKernelContext* ctx,
                                                                  int32_t input_index,
                                                                  int32_t output_index);

/* Makes output 0 a reference to a new variable. `allocate` borrows its tensor, and may point it at
 * other memory with TF_TensorBitcastFrom. */
TF_CAPI_EXPORT void TF_TemporaryVariable(TF_OpKernelContext* ctx, TF_DataType type,
                                         const int64_t* dims, int num_dims, TF_StringView* name,
                                         void (*allocate)(TF_OpKernelContext*, TF_Tensor*,
                                                          TF_DataType, const int64_t*, int,
                                                          TF_Status*),
                                         TF_Status* status);
/* Moves the value of the variable in that input to output 0. */
TF_CAPI_EXPORT void TF_DestroyTemporaryVariable(TF_OpKernelContext* ctx, int index,
                                                TF_StringView* name, TF_Status* status);

/* For an input argument that is one tensor. The caller deletes it. */
TF_CAPI_EXPORT void TF_GetInputByName(TF_OpKernelContext* ctx, const char* name, TF_Tensor** tensor,
                                      TF_Status* status);
/* The shape must be fully known, and have the rank `num_dims`. */
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensorShape(TF_OpKernelConstruction* ctx,
                                                               const char* name, int64_t* dims,
                                                               size_t num_dims, TF_Status* status);

/* Set output 0 to the sum of all inputs, or to zeros like input 0, where those are variants such as
 * tensor lists. The callback does the work for each tensor inside, and writes to its last one. */
TF_CAPI_EXPORT void TF_AddNVariant(TF_OpKernelContext* ctx,
                                   void (*add)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*,
                                               TF_Tensor*),
                                   TF_Status* status);
TF_CAPI_EXPORT void TF_ZerosLikeVariant(TF_OpKernelContext* ctx,
                                        void (*zeros)(TF_OpKernelContext*, TF_Tensor*, TF_Tensor*),
                                        TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
