/* A kernel plugin: the op SoftShrink, which moves each value `threshold` closer to zero and stops
 * there. docs/plugins.md tells how to build and install it. */
#include <stdlib.h>

#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"

enum { kMaxRank = 254 };

typedef struct {
  float threshold;
} SoftShrink;

static void InferShape(struct TF_ShapeInferenceContext* ctx, TF_Status* status) {
  struct TF_ShapeHandle* shape = TF_NewShapeHandle();
  TF_ShapeInferenceContextGetInput(ctx, 0, shape, status);
  if (TF_GetCode(status) == TF_OK) TF_ShapeInferenceContextSetOutput(ctx, 0, shape, status);
  TF_DeleteShapeHandle(shape);
}

static void* Create(TF_OpKernelConstruction* ctx) {
  TF_Status* status = TF_NewStatus();
  SoftShrink* kernel = calloc(1, sizeof *kernel);
  if (kernel == NULL) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "out of memory");
  } else {
    TF_OpKernelConstruction_GetAttrFloat(ctx, "threshold", &kernel->threshold, status);
    if (TF_GetCode(status) == TF_OK && !(kernel->threshold >= 0)) {
      TF_SetStatus(status, TF_INVALID_ARGUMENT, "threshold must not be negative");
    }
  }
  if (TF_GetCode(status) != TF_OK) TF_OpKernelConstruction_Failure(ctx, status);
  TF_DeleteStatus(status);
  return kernel;
}

static void Compute(void* kernel, TF_OpKernelContext* ctx) {
  const float threshold = ((const SoftShrink*)kernel)->threshold;
  TF_Status* status = TF_NewStatus();
  TF_Tensor* input = NULL;
  TF_Tensor* output = NULL;
  TF_GetInput(ctx, 0, &input, status);
  if (TF_GetCode(status) == TF_OK) {
    int64_t dims[kMaxRank];
    const int rank = TF_NumDims(input);
    for (int axis = 0; axis < rank; ++axis) dims[axis] = TF_Dim(input, axis);
    output = TF_AllocateOutput(ctx, 0, TF_FLOAT, dims, rank, TF_TensorByteSize(input), status);
  }
  if (TF_GetCode(status) == TF_OK) {
    const float* x = TF_TensorData(input);
    float* y = TF_TensorData(output);
    for (int64_t i = 0, count = TF_TensorElementCount(input); i < count; ++i) {
      y[i] = x[i] - (x[i] > threshold ? threshold : x[i] < -threshold ? -threshold : x[i]);
    }
  } else {
    TF_OpKernelContext_Failure(ctx, status);
  }
  TF_DeleteTensor(input);
  TF_DeleteTensor(output);
  TF_DeleteStatus(status);
}

/* tfcore reports a failed registration itself, and then keeps none of the plugin's. */
void TF_InitKernel(void) {
  TF_Status* status = TF_NewStatus();
  struct TF_OpDefinitionBuilder* op = TF_NewOpDefinitionBuilder("SoftShrink");
  TF_OpDefinitionBuilderAddInput(op, "x: float");
  TF_OpDefinitionBuilderAddOutput(op, "y: float");
  TF_OpDefinitionBuilderAddAttr(op, "threshold: float = 0.5");
  TF_OpDefinitionBuilderSetShapeInferenceFunction(op, InferShape);
  TF_RegisterOpDefinition(op, status);
  TF_RegisterKernelBuilder("SoftShrinkCpu",
                           TF_NewKernelBuilder("SoftShrink", "CPU", Create, Compute, free), status);
  TF_DeleteStatus(status);
}
