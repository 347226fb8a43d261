/* Contexts: devices, placement, resources, steps and caches. */
#include <pthread.h>

#include "eager.h"
#include "tensorflow/c/c_api_experimental.h"

static Handle* run_on(const char* device, const char* name, Handle* input) {
  TFE_Op* op = new_op(name, input, NULL);
  TFE_OpSetDevice(op, device, status);
  CHECK_OK(status);
  return finish(op);
}

static Handle* copy_to(const char* device, Handle* handle) {
  return keep(TFE_TensorHandleCopyToDevice(handle, context, device, status));
}

TEST(options) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_ContextOptionsSetConfig(options, "\xff\xff", 2, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ContextOptionsSetDevicePlacementPolicy(options, TFE_DEVICE_PLACEMENT_WARN);
  context = TFE_NewContext(options, status);
  TFE_DeleteContextOptions(options);
  CHECK(TFE_ContextGetDevicePlacementPolicy(context) == TFE_DEVICE_PLACEMENT_WARN);
  CHECK(TFE_GetContextId(context) == 0);
  TF_Buffer* space = TF_NewBuffer();
  TFE_HostAddressSpace(context, space);
  CHECK(space->length == strlen(TASK) && buffer_has(space, TASK));
  TF_DeleteBuffer(space);

  TFE_SetLogicalCpuDevices(context, 2, TASK, status);
  CHECK_OK(status);
  TF_DeviceList* devices = TFE_ContextListDevices(context, status);
  CHECK(TF_DeviceListCount(devices) == 2);
  CHECK_TEXT(TF_DeviceListName(devices, 1, status), CPU1);
  CHECK_TEXT(TF_DeviceListType(devices, 1, status), "CPU");
  TF_DeleteDeviceList(devices);
  close_context();
}

TEST(own_switches_keep_answers) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_ContextOptionsSetTfrt(options, true);
  context = TFE_NewContext(options, status);
  TFE_DeleteContextOptions(options);
  TFE_ContextSetRunEagerOpAsFunction(context, true, status);
  TFE_ContextSetJitCompileRewrite(context, true, status);
  TFE_ContextSetLogDevicePlacement(context, true, status);
  Handle* variable = new_variable("v");
  run("AssignVariableOp", variable, run("Mul", real(2), real(3)));
  CHECK(value(run("Identity", read_variable(variable), NULL)) == 6);
  run("FloorDiv", integer(1), integer(0));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  close_context();
}

EAGER_TEST(ops_go_to_the_device_asked_for) {
  Handle* there = run_on("/cpu:1", "Neg", real(1));
  CHECK(value(there) == -1);
  CHECK_TEXT(TFE_TensorHandleDeviceName(there, status), CPU1);
  CHECK_TEXT(TFE_TensorHandleDeviceType(there, status), "CPU");
  CHECK(TFE_TensorHandleDeviceID(there, status) == 1);
  CHECK_TEXT(TFE_TensorHandleDeviceName(run("Neg", there, NULL), status), CPU0);
  CHECK_TEXT(TFE_TensorHandleDeviceName(run_on("/device:CPU:*", "Neg", there), status), CPU0);
  CHECK_TEXT(TFE_TensorHandleDeviceName(copy_to("CPU:1", real(1)), status), CPU1);
  CHECK(!copy_to("/device:NONE:0", there));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);

  const char* malformed[] = {"CPU:1", "/device:CPU:x", "/task:-1", "/job:", "/what is this"};
  TFE_Op* op = new_op("Neg", NULL, NULL);
  for (int i = 0; i < 5; i++) {
    TFE_OpSetDevice(op, malformed[i], status);
    CHECK_CODE(status, TF_INVALID_ARGUMENT);
  }
  TFE_OpSetDevice(op, "/cpu:1", status);
  CHECK_TEXT(TFE_OpGetDevice(op, status), "/device:CPU:1");
  TFE_DeleteOp(op);
}

EAGER_TEST(an_absent_device_needs_soft_placement) {
  run_on("/device:GPU:7", "Neg", real(1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ContextSetSoftDevicePlacement(context, true, status);
  CHECK(value(run_on("/device:GPU:7", "Neg", real(1))) == -1);
}

static void* read_policy(void* policy) {
  *(int*)policy = TFE_ContextGetDevicePlacementPolicy(context);
  return NULL;
}

EAGER_TEST(the_policy_decides_on_copies_and_is_per_thread) {
  Handle *x = copy_to(CPU1, real(1)), *i = copy_to(CPU1, integer(1));
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_EXPLICIT);
  run("Neg", x, NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("Neg", i, NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(value(run("Neg", copy_to(CPU0, x), NULL)) == -1);

  int policy = -1;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, read_policy, &policy) == 0);
  pthread_join(thread, NULL);
  CHECK(policy == TFE_DEVICE_PLACEMENT_SILENT);

  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_SILENT_FOR_INT32);
  run("Neg", x, NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(value(run("Neg", i, NULL)) == -1);
  TFE_ContextSetThreadLocalDevicePlacementPolicy(context, TFE_DEVICE_PLACEMENT_WARN);
  CHECK(value(run("Neg", x, NULL)) == -1);
}

EAGER_TEST(packed_handles) {
  Handle* parts[2] = {real(1), copy_to(CPU1, real(2))};
  int count = 2;
  Handle* packed = keep(TFE_CreatePackedTensorHandle(context, parts, &count, status));
  CHECK_TEXT(TFE_TensorHandleDeviceName(packed, status), TASK "/device:COMPOSITE:0");
  CHECK(TFE_TensorHandleNumDims(packed, status) == 0);
  CHECK(!TFE_TensorHandleResolve(packed, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(own_op_takes_the_part_on_its_device) {
  Handle* parts[3] = {real(1), copy_to(CPU1, real(2)), integer(3)};
  int count = 2;
  Handle* packed = keep(TFE_CreatePackedTensorHandle(context, parts, &count, status));
  CHECK(value(run_on(CPU0, "Neg", packed)) == -1 && value(run_on(CPU1, "Neg", packed)) == -2);
  count = 3;
  CHECK(!TFE_CreatePackedTensorHandle(context, parts, &count, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(each_context_has_its_own_named_resources) {
  run("AssignVariableOp", new_variable("v"), real(4));
  release_kept();
  CHECK(value(read_variable(new_variable("v"))) == 4);
  release_kept();
  TFE_Context* first = context;
  open_context(false);
  read_variable(new_variable("v"));
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  close_context();
  context = first;
}

EAGER_TEST(a_tensor_array_ends_with_the_outermost_step) {
  TFE_ContextStartStep(context);
  TFE_ContextStartStep(context);
  TFE_Op* op = new_op("TensorArrayV3", integer(2), NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  Handle* tensor_array = finish(op);
  Handle* flow = results[1];
  TFE_ContextEndStep(context);
  CHECK(value(run("TensorArraySizeV3", tensor_array, flow)) == 2);
  TFE_ContextEndStep(context);
  run("TensorArraySizeV3", tensor_array, flow);
  CHECK_CODE(status, TF_NOT_FOUND);
}

static double draw(void) {
  const int64_t one = 1;
  const int32_t length = 1;
  TFE_Op* op = new_op("RandomUniform", array(TF_INT32, 1, &one, &length), NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrInt(op, "seed", 7);
  return value(finish(op));
}

EAGER_TEST(clearing_caches_restarts_seeded_ops) {
  const double first = draw(), second = draw();
  CHECK(first != second);
  TFE_ContextClearCaches(context);
  CHECK(draw() == first && draw() == second);
}

TEST(own_handles_and_ops_may_outlive_their_context) {
  open_context(true);
  Handle* sum = run("AddV2", real(1), real(2));
  TFE_Op* op = new_op("Neg", sum, NULL);
  TFE_DeleteContext(context);
  CHECK(value(sum) == 3);
  finish(op);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  release_kept();
}

#define LACKS(call)                       \
  do {                                    \
    call;                                 \
    CHECK_CODE(status, TF_UNIMPLEMENTED); \
  } while (0)

EAGER_TEST(own_cluster_functions_say_that_they_are_missing) {
  TF_Buffer empty = {0};
  LACKS(TFE_GetServerDef("", status));
  LACKS(TFE_ContextSetServerDef(context, 0, "", 0, status));
  LACKS(TFE_ContextSetServerDefWithTimeout(context, 0, "", 0, 0, status, false));
  LACKS(TFE_ContextSetServerDefWithTimeoutAndRetries(context, 0, "", 0, 0, 0, status, false));
  LACKS(TFE_ContextUpdateServerDef(context, 0, "", 0, status));
  LACKS(TFE_ContextUpdateServerDefWithTimeout(context, 0, "", 0, 0, status));
  LACKS(TFE_InitializeLocalOnlyContext(context, 0, "", 0, status));
  LACKS(TFE_ContextCheckAlive(context, "", status));
  LACKS(TFE_EnableCollectiveOps(context, "", 0, status));
  LACKS(TFE_CollectiveOpsCheckPeerHealth(context, "", 0, status));
  LACKS(TFE_InsertConfigKeyValue(context, "", "", status));
  LACKS(TFE_GetConfigKeyValue(context, "", 0, &empty, status));
  LACKS(TFE_DeleteConfigKeyValue(context, "", status));
  LACKS(TFE_ReportErrorToCluster(context, 0, "", status));
  LACKS(TFE_GetTaskStates(context, &empty, NULL, status));
  LACKS(TFE_WaitAtBarrier(context, "", 0, status));
}
