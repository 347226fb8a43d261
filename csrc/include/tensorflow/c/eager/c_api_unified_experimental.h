/* One way to write ops down, whether they run at once or are traced into a function.
 *
 * Unless a function says otherwise, its pointer arguments are borrowed for the call, and a Delete
 * function accepts null. */
#ifndef TFCORE_EAGER_C_API_UNIFIED_EXPERIMENTAL_H_
#define TFCORE_EAGER_C_API_UNIFIED_EXPERIMENTAL_H_

#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/tf_datatype.h"
#include "tensorflow/c/tf_status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An eager context, or a function being traced. */
typedef struct TF_ExecutionContext TF_ExecutionContext;
/* An eager handle, or a value in a function being traced. */
typedef struct TF_AbstractTensor TF_AbstractTensor;
typedef struct TF_AbstractOp TF_AbstractOp;
typedef struct TF_AbstractFunction TF_AbstractFunction;
/* Holds tensors without owning them. */
typedef struct TF_OutputList TF_OutputList;

/* -1 stands for an unknown dimension, or as `num_dims` for an unknown rank. */
typedef struct TF_Shape {
  int num_dims;
  int64_t* dim_sizes;
} TF_Shape;

/* ---- Contexts ---- */

/* "graphdef" and "mlir" both select the one tracer. Any other name is an error. */
TF_CAPI_EXPORT void TF_SetTracingImplementation(const char* name, TF_Status* status);
/* Starts a trace. The caller finalizes or deletes it. */
TF_CAPI_EXPORT TF_ExecutionContext* TF_CreateFunction(const char* function_name, TF_Status* status);
/* The caller deletes the context. */
TF_CAPI_EXPORT TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options,
                                                                TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteExecutionContext(TF_ExecutionContext* context);
/* An eager context under its other type: the same object, to be deleted once. */
TF_CAPI_EXPORT TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context,
                                                             TF_Status* status);

/* ---- Tensors ---- */

/* The next parameter of a trace. The caller deletes the tensor. */
TF_CAPI_EXPORT TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* trace,
                                                          TF_DataType dtype, TF_Shape shape,
                                                          TF_Status* status);
/* These two give the same reference under its other type, to be deleted once. */
TF_CAPI_EXPORT TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(TFE_TensorHandle* handle,
                                                                         TF_Status* status);
TF_CAPI_EXPORT TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor,
                                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor);

/* The caller deletes the list. */
TF_CAPI_EXPORT TF_OutputList* TF_NewOutputList(void);
/* Leaves the tensors in it alone. */
TF_CAPI_EXPORT void TF_DeleteOutputList(TF_OutputList* list);
/* Makes room for the outputs of an op. */
TF_CAPI_EXPORT void TF_OutputListSetNumOutputs(TF_OutputList* list, int num_outputs,
                                               TF_Status* status);
TF_CAPI_EXPORT int TF_OutputListNumOutputs(TF_OutputList* list);
/* Adds no reference. Null for an index that the list lacks. */
TF_CAPI_EXPORT TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index);
/* The tensor stays the caller's. */
TF_CAPI_EXPORT void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor,
                                          TF_Status* status);

/* ---- Ops ---- */

/* The caller deletes the op. */
TF_CAPI_EXPORT TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context);
TF_CAPI_EXPORT void TF_DeleteAbstractOp(TF_AbstractOp* op);
/* Names an op or a registered function. Call it first. */
TF_CAPI_EXPORT void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* op_type,
                                           TF_Status* status);
/* Names the node, in a trace only. Call it second. A name that is taken gets a suffix. */
TF_CAPI_EXPORT void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* op_name,
                                           TF_Status* status);
TF_CAPI_EXPORT void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* attr_name,
                                             TF_DataType value, TF_Status* status);
/* Runs or traces the op, and puts its outputs in the list. The caller deletes each of them. */
TF_CAPI_EXPORT void TF_ExecuteOperation(TF_AbstractOp* op, int num_inputs,
                                        TF_AbstractTensor* const* inputs, TF_OutputList* outputs,
                                        TF_Status* status);

/* ---- Functions ---- */

/* Ends a trace and deletes it, even on failure. The caller deletes the function. */
TF_CAPI_EXPORT TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* trace,
                                                        TF_OutputList* results, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteAbstractFunction(TF_AbstractFunction* function);
/* Copies the function, and those that were registered with its trace, into an eager context or
 * another trace. Ops there can then call it by name. */
TF_CAPI_EXPORT void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                                        TF_AbstractFunction* function,
                                                        TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif
