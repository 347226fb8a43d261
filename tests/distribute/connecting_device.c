/* The example device, with kernels for the collectives that only say how they were called. */
#define TF_InitKernel InitExampleKernels
#include "example_device.c"
#undef TF_InitKernel

#include <stdio.h>
#include <unistd.h>

static void NewId(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  const int32_t id = getpid();
  const int64_t size = sizeof id;
  TF_Tensor* output = TF_AllocateOutput(ctx, 0, TF_UINT8, &size, 1, sizeof id, status);
  if (IsOk(status)) memcpy(TF_TensorData(output), &id, sizeof id);
  dprintf(STDOUT_FILENO, "made %d\n", id);
  Finish(ctx, status, &output, 1);
}

static void Join(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* inputs[3];
  int32_t numbers[3];
  for (int i = 0; i < 3; ++i) {
    TF_GetInput(ctx, i, &inputs[i], status);
    memcpy(&numbers[i], TF_TensorData(inputs[i]), sizeof numbers[i]);
  }
  dprintf(STDOUT_FILENO, "join %d %d %d\n", numbers[0], numbers[1], numbers[2]);
  const char* failing = getenv("FAILING_RANK");
  if (failing && atoi(failing) == numbers[1]) TF_SetStatus(status, TF_UNAVAILABLE, "no cable");
  Finish(ctx, status, inputs, 3);
}

static void PassOn(UNUSED void* kernel, TF_OpKernelContext* ctx) {
  TF_Status* status = TF_NewStatus();
  TF_Tensor* input = NULL;
  TF_GetInput(ctx, 0, &input, status);
  TF_SetOutput(ctx, 0, input, status);
  Finish(ctx, status, &input, 1);
}

void TF_InitKernel(void) {
  InitExampleKernels();
  TF_Status* status = TF_NewStatus();
  TF_KernelBuilder* builder =
      TF_NewKernelBuilder("_CollectiveNewId", DEVICE_TYPE, NULL, NewId, NULL);
  TF_KernelBuilder_HostMemory(builder, "id");
  TF_RegisterKernelBuilder("NewId", builder, status);

  builder = TF_NewKernelBuilder("_CollectiveJoin", DEVICE_TYPE, NULL, Join, NULL);
  const char* const on_host[] = {"id", "rank", "group_size", "group_key"};
  for (int i = 0; i < 4; ++i) TF_KernelBuilder_HostMemory(builder, on_host[i]);
  TF_RegisterKernelBuilder("Join", builder, status);

  builder = FloatKernel("CollectiveReduceV2", "T", PassOn, status);
  TF_RegisterKernelBuilder("Reduce", builder, status);
  TF_DeleteStatus(status);
}
