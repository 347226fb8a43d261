/* A custom device that wraps host handles, and counts what it is asked to do. */
#include "eager.h"

#define CUSTOM0 TASK "/device:CUSTOM:0"
#define CUSTOM1 TASK "/device:CUSTOM:1"

typedef struct {
  const char* name;
  int copies_in, copies_out, ops, packs, deletions;
} Device;

static int live_wrappers;
static bool pins;

static int rank_of(void* inner, TF_Status* s) { return TFE_TensorHandleNumDims(inner, s); }
static int64_t dim_of(void* inner, int axis, TF_Status* s) {
  return TFE_TensorHandleDim(inner, axis, s);
}
static void unwrap(void* inner) {
  live_wrappers--;
  TFE_DeleteTensorHandle(inner);
}

static Handle* wrap(const char* device, Handle* inner, TF_Status* s) {
  const TFE_CustomDeviceTensorHandle methods = {TFE_CUSTOM_DEVICE_VERSION, rank_of, dim_of, unwrap,
                                                NULL};
  live_wrappers++;
  return TFE_NewCustomDeviceTensorHandle(context, device, TFE_TensorHandleDataType(inner), inner,
                                         methods, s);
}

static Handle* copy_in(TFE_Context* owner, Handle* handle, TF_Status* s, void* info) {
  Device* device = info;
  CHECK(owner == context);
  device->copies_in++;
  return wrap(device->name, TFE_TensorHandleCopySharingTensor(handle, s), s);
}

static Handle* copy_out(TFE_Context* owner, Handle* handle, const char* target, TF_Status* s,
                        void* info) {
  ((Device*)info)->copies_out++;
  return TFE_TensorHandleCopyToDevice(TFE_TensorHandleDevicePointer(handle, s), owner, target, s);
}

static void forward(const TFE_Op* original, int* count, Handle** outputs, TF_Status* s,
                    void* info) {
  Device* device = info;
  device->ops++;
  TFE_Op* op = TFE_NewOp(TFE_OpGetContext(original, s), TFE_OpGetName(original, s), s);
  TFE_OpAddAttrs(op, TFE_OpGetAttrs(original));
  for (int i = 0; i < TFE_OpGetFlatInputCount(original, s); i++) {
    Handle* input = TFE_OpGetFlatInput(original, i, s);
    const bool is_wrapped = strcmp(TFE_TensorHandleDeviceName(input, s), device->name) == 0;
    TFE_OpAddInput(op, is_wrapped ? TFE_TensorHandleDevicePointer(input, s) : input, s);
  }
  TFE_Execute(op, outputs, count, s);
  TFE_DeleteOp(op);
  for (int i = 0; TF_GetCode(s) == TF_OK && i < *count; i++) {
    outputs[i] = wrap(device->name, outputs[i], s);
  }
}

static void note_deletion(void* info) { ((Device*)info)->deletions++; }

static Handle* pack_last(TFE_Context* owner, Handle** handles, int count, TF_Status* s,
                         void* info) {
  (void)owner;
  ((Device*)info)->packs++;
  return TFE_TensorHandleCopySharingTensor(handles[count - 1], s);
}

static bool shall_pin(const TFE_Op* op, TF_Status* s) {
  (void)op, (void)s;
  return pins;
}

static void add_device(Device* device, bool with_options) {
  const TFE_CustomDevice methods = {TFE_CUSTOM_DEVICE_VERSION,
                                    copy_in,
                                    copy_out,
                                    forward,
                                    note_deletion,
                                    with_options ? pack_last : NULL,
                                    with_options ? shall_pin : NULL};
  TFE_RegisterCustomDevice(context, methods, device->name, device, status);
}

static Device first, second;

static void add_devices(void) {
  first = (Device){.name = CUSTOM0};
  second = (Device){.name = CUSTOM1};
  add_device(&first, false);
  add_device(&second, true);
  CHECK_OK(status);
}

static Handle* on(const char* device, Handle* handle) {
  return keep(TFE_TensorHandleCopyToDevice(handle, context, device, status));
}

static TFE_Op* placed(const char* device, TFE_Op* op) {
  TFE_OpSetDevice(op, device, status);
  return op;
}

#define CHECK_ON(handle, device) CHECK_TEXT(TFE_TensorHandleDeviceName(handle, status), device)

TEST(a_device_is_deleted_once_whether_or_not_it_registers) {
  open_context(false);
  add_devices();
  CHECK(TFE_IsCustomDevice(context, CUSTOM0) && !TFE_IsCustomDevice(context, CPU0));
  Device bad[3] = {{.name = CUSTOM0}, {.name = CPU0}, {.name = "/device:CUSTOM:2"}};
  for (int i = 0; i < 3; i++) {
    add_device(&bad[i], false);
    CHECK_CODE(status, i < 2 ? TF_ALREADY_EXISTS : TF_INVALID_ARGUMENT);
    CHECK(bad[i].deletions == 1);
  }
  CHECK(!wrap("nowhere", TFE_TensorHandleCopySharingTensor(real(1), status), status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  on(CUSTOM0, real(1));
  CHECK(first.deletions == 0 && live_wrappers == 1);
  close_context();
  CHECK(first.deletions == 1 && second.deletions == 1 && live_wrappers == 0);
}

EAGER_TEST(handles_on_a_device) {
  add_devices();
  const int64_t dims[2] = {1, 2};
  const float data[2] = {3, 4};
  Handle* x = on(CUSTOM1, array(TF_FLOAT, 2, dims, data));
  CHECK_ON(x, CUSTOM1);
  CHECK_TEXT(TFE_TensorHandleDeviceType(x, status), "CUSTOM");
  CHECK(TFE_TensorHandleDeviceID(x, status) == 1);
  CHECK(TFE_TensorHandleDim(x, 1, status) == 2 && TFE_TensorHandleNumElements(x, status) == 2);
  CHECK(second.copies_in == 1 && second.copies_out == 0);
  CHECK(element(x, 1) == 4);
  CHECK_ON(on(CPU1, x), CPU1);
  CHECK(second.copies_out == 2);
}

EAGER_TEST(ops_follow_their_inputs_unless_placed) {
  add_devices();
  TFE_Op* op = placed(CUSTOM0, new_op("LeakyRelu", real(-4), NULL));
  TFE_OpSetAttrFloat(op, "alpha", 0.5f);
  Handle* x = finish(op);
  CHECK_ON(x, CUSTOM0);
  Handle* y = run("Mul", real(3), x);
  CHECK_ON(y, CUSTOM0);
  CHECK(first.ops == 2 && first.copies_out == 0);
  Handle* z = finish(placed(CPU0, new_op("Neg", y, NULL)));
  CHECK_ON(z, CPU0);
  CHECK(first.ops == 2 && first.copies_out == 1 && value(z) == 6);

  run("MatMul", x, x);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("Mul", x, on(CUSTOM1, z));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(first.ops == 3 && second.ops == 0);
}

EAGER_TEST(a_resource_outranks_the_placement) {
  add_devices();
  Handle* plain = new_variable("v");
  run("AssignVariableOp", plain, on(CUSTOM0, real(5)));
  CHECK(first.ops == 0 && first.copies_out == 1);
  TFE_Op* op = placed(CPU0, new_op("ReadVariableOp", on(CUSTOM0, plain), NULL));
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  CHECK(value(finish(op)) == 5 && first.ops == 1);
}

EAGER_TEST(optional_callbacks) {
  add_devices();
  Handle* parts[2] = {on(CUSTOM1, real(1)), on(CUSTOM1, real(2))};
  pins = false;
  CHECK_ON(run("Neg", parts[0], NULL), CPU0);
  pins = true;
  CHECK_ON(run("Neg", parts[0], NULL), CUSTOM1);
  CHECK_ON(finish(placed(CPU0, new_op("Neg", parts[0], NULL))), CUSTOM1);

  int count = 2;
  CHECK(value(keep(TFE_CreatePackedTensorHandle(context, parts, &count, status))) == 2);
  CHECK(second.packs == 1);
  parts[0] = parts[1] = on(CUSTOM0, real(1));
  CHECK(!TFE_CreatePackedTensorHandle(context, parts, &count, status));
  CHECK_CODE(status, TF_UNIMPLEMENTED);
}

TEST(own_deleted_device_is_never_called) {
  open_context(false);
  add_devices();
  Handle* x = on(CUSTOM0, real(1));
  TFE_DeleteContext(context);
  CHECK(!TFE_TensorHandleResolve(x, status));
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  release_kept();
  CHECK(first.copies_out == 0 && live_wrappers == 0);
}
