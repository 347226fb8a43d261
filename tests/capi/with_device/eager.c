/* Eager ops with the example device plugin, whose path is in PLUGIN. It has a kernel for Mul, and
 * none for Neg. */
#include "../eager.h"

#include "tensorflow/c/c_api_experimental.h"

#define DEVICE0 TASK "/device:EXAMPLE:0"
#define DEVICE1 TASK "/device:EXAMPLE:1"
#define CHECK_IN(handle, device) \
  CHECK_TEXT(TFE_TensorHandleBackingDeviceName(handle, status), device)

static Handle* run_on(const char* device, const char* name, Handle* a, Handle* b) {
  TFE_Op* op = new_op(name, a, b);
  TFE_OpSetDevice(op, device, status);
  return finish(op);
}

static void use_devices(void) {
  Handle* product = run("Mul", real(2), real(3));
  CHECK(value(product) == 6);
  CHECK_TEXT(TFE_TensorHandleDeviceName(product, status), DEVICE0);
  CHECK_IN(product, DEVICE0);
  CHECK_IN(run("Neg", product, NULL), CPU0);
  CHECK_IN(run_on(DEVICE1, "Mul", product, product), DEVICE1);
  CHECK(value(results[0]) == 36);
  CHECK_IN(run_on(CPU1, "Mul", product, product), CPU1);
  CHECK_IN(keep(TFE_TensorHandleCopyToDevice(product, context, "EXAMPLE:1", status)), DEVICE1);
  CHECK_IN(keep(TFE_TensorHandleCopyToDevice(product, context, CPU0, status)), CPU0);

  TFE_Op* op = new_op("VarHandleOp", NULL, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrShape(op, "shape", NULL, 0, status);
  TFE_OpSetDevice(op, DEVICE1, status);
  Handle* variable = finish(op);
  run("AssignVariableOp", variable, real(1));
  run("AssignAddVariableOp", variable, product);
  CHECK(value(read_variable(variable)) == 7);
  CHECK_IN(results[0], DEVICE1);

  add_function(make_function("Triple", "Mul", 3));
  CHECK(value(run("Triple", product, NULL)) == 18);
  CHECK_IN(run_on(DEVICE1, "Triple", product, NULL), DEVICE1);

  run_on(DEVICE0, "Neg", product, NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ContextSetSoftDevicePlacement(context, true, status);
  CHECK(value(run_on(DEVICE0, "Neg", product, NULL)) == -6);
  CHECK_TEXT(TFE_TensorHandleDeviceName(results[0], status), CPU0);

  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  CHECK(value(run("Mul", product, product)) == 36);
  run("Mul", product, real(2));
  if (TF_GetCode(status) == TF_OK) TFE_ContextAsyncWait(context, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

TEST(ops_use_a_device_that_comes_after_the_context) {
  open_context(false);
  CHECK(value(run("Mul", real(2), real(3))) == 6);
  TF_DeletePluggableDeviceLibraryHandle(TF_LoadPluggableDeviceLibrary(getenv("PLUGIN"), status));
  CHECK_OK(status);
  TF_DeviceList* devices = TFE_ContextListDevices(context, status);
  CHECK(TF_DeviceListCount(devices) == 4);
  CHECK_TEXT(TF_DeviceListType(devices, 3, status), "EXAMPLE");
  TF_DeleteDeviceList(devices);
  use_devices();
  close_context();

  open_context(true);
  use_devices();
  close_context();
}
