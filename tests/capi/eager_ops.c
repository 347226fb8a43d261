/* Ops, attributes and handles. */
#include "eager.h"
#include "tensorflow/c/c_api_experimental.h"

static const int64_t two_by_three[2] = {2, 3};
static const float six[6] = {1, 2, 3, 4, 5, 6};

static void count_free(void* data, size_t size, void* count) {
  (void)size;
  free(data);
  ++*(int*)count;
}

EAGER_TEST(handles_describe_their_tensors) {
  Handle* m = array(TF_FLOAT, 2, two_by_three, six);
  CHECK(TFE_TensorHandleDataType(m) == TF_FLOAT);
  CHECK(TFE_TensorHandleNumDims(m, status) == 2);
  CHECK(TFE_TensorHandleDim(m, 1, status) == 3);
  CHECK(TFE_TensorHandleNumElements(m, status) == 6);
  CHECK(TFE_TensorHandleDeviceMemorySize(m, status) == sizeof six);
  CHECK(memcmp(TFE_TensorHandleDevicePointer(m, status), six, sizeof six) == 0);
  CHECK_TEXT(TFE_TensorHandleBackingDeviceName(m, status), CPU0);
  TFE_TensorDebugInfo* info = TFE_TensorHandleTensorDebugInfo(m, status);
  CHECK(TFE_TensorDebugInfoOnDeviceNumDims(info) == 2);
  CHECK(TFE_TensorDebugInfoOnDeviceDim(info, 0) == 2);
  TFE_DeleteTensorDebugInfo(info);
  TFE_TensorHandleGetStatus(m, status);
  CHECK_OK(status);

  float seven = 7;
  CHECK(value(keep(TFE_NewTensorHandleFromScalar(TF_FLOAT, &seven, 4, status))) == 7);
  TF_Tensor* tensor = TFE_AllocateHostTensor(context, TF_FLOAT, two_by_three, 2, status);
  memcpy(TF_TensorData(tensor), six, sizeof six);
  CHECK(element(keep(TFE_NewTensorHandleFromTensor(context, tensor, status)), 5) == 6);
  TF_DeleteTensor(tensor);
}

EAGER_TEST(memory_lives_until_its_last_handle_or_op_goes) {
  int frees = 0;
  void* data = memcpy(aligned_alloc(64, 64), six, sizeof six);
  Handle* first = TFE_NewTensorHandleFromDeviceMemory(context, CPU0, TF_FLOAT, two_by_three, 2,
                                                      data, sizeof six, count_free, &frees, status);
  CHECK(TFE_TensorHandleDevicePointer(first, status) == data);
  Handle* second = TFE_TensorHandleCopySharingTensor(first, status);
  TFE_DeleteTensorHandle(first);
  TFE_Op* op = new_op("Square", second, NULL);
  TFE_DeleteTensorHandle(second);
  CHECK(frees == 0);
  CHECK(element(finish(op), 2) == 9);
  release_kept();
  CHECK(frees == 1);

  CHECK(!TFE_NewTensorHandleFromDeviceMemory(context, "nowhere", TF_FLOAT, NULL, 0, malloc(4), 4,
                                             count_free, &frees, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(frees == 2);
}

EAGER_TEST(an_attribute_keeps_its_first_value) {
  TFE_Op* op = new_op("LeakyRelu", real(-1), NULL);
  TFE_OpSetAttrFloat(op, "alpha", 0.5f);
  TFE_OpSetAttrFloat(op, "alpha", 0.25f);
  TFE_OpSetAttrType(op, "T", TF_DOUBLE);
  CHECK(value(finish(op)) == -0.5);
}

EAGER_TEST(an_op_can_be_given_new_inputs_or_be_reset) {
  Handle* x = real(-1);
  TFE_Op* op = new_op("LeakyRelu", x, NULL);
  TFE_OpSetAttrValueProto(op, "alpha", "\x25\0\0\x80\x3e", 5, status);
  CHECK(TFE_OpGetFlatInputCount(op, status) == 1 && TFE_OpGetFlatInput(op, 0, status) == x);
  CHECK(TFE_OpGetContext(op, status) == context);
  CHECK_TEXT(TFE_OpGetDevice(op, status), "");
  CHECK(value(execute(op)) == -0.25);
  CHECK_TEXT(TFE_OpGetDevice(op, status), CPU0);
  CHECK(TFE_OpGetFlatInputCount(op, status) == 0);
  TFE_OpAddInput(op, real(-8), status);
  CHECK(value(execute(op)) == -2);

  TFE_OpReset(op, "Neg", "/device:CPU:1", status);
  CHECK_TEXT(TFE_OpGetName(op, status), "Neg");
  TFE_OpAddInput(op, integer(3), status);
  CHECK(value(finish(op)) == -3);
  CHECK_TEXT(TFE_TensorHandleDeviceName(results[0], status), CPU1);
}

EAGER_TEST(lists_of_inputs) {
  Handle* mixed[2] = {real(1), integer(2)};
  TFE_Op* op = new_op("IdentityN", NULL, NULL);
  CHECK(TFE_OpGetInputLength(op, "input", status) == -1);
  CHECK_CODE(status, TF_NOT_FOUND);
  TFE_OpAddInputList(op, mixed, 2, status);
  CHECK(TFE_OpGetInputLength(op, "input", status) == 2);
  CHECK(TFE_OpGetOutputLength(op, "output", status) == 2);
  CHECK(TFE_OpGetOutputLength(op, "other", status) == -1);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  finish(op);
  CHECK(num_results == 2 && value(results[1]) == 2);

  /* One handle at a time, as tfjs-node gives them: the caller then sets the attributes. */
  op = new_op("AddN", real(1), real(2));
  TFE_OpSetAttrInt(op, "N", 2);
  TFE_OpSetAttrType(op, "T", TF_FLOAT);
  CHECK(value(finish(op)) == 3);

  op = new_op("Neg", NULL, NULL);
  TFE_OpAddInputList(op, mixed, 1, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_DeleteOp(op);
  op = new_op("AddN", NULL, NULL);
  TFE_OpAddInputList(op, mixed, 2, status);
  CHECK_OK(status);
  finish(op);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(tensor_and_list_attributes) {
  TF_Tensor* tensor = make_tensor(TF_FLOAT, 2, two_by_three, six);
  TFE_Op* op = new_op("Const", NULL, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrTensor(op, "value", tensor, status);
  memset(TF_TensorData(tensor), 0, sizeof six);
  TF_DeleteTensor(tensor);
  Handle* m = finish(op);
  CHECK(element(m, 5) == 6);

  const float limits[2] = {1.5f, 3.5f};
  op = new_op("Bucketize", m, NULL);
  TFE_OpSetAttrFloatList(op, "boundaries", limits, 2);
  CHECK(element(finish(op), 2) == 1 && element(results[0], 3) == 2);
}

/* Each attribute must come out as these bytes of an AttrValue. */
EAGER_TEST(attributes_serialize_and_copy) {
  TFE_Op* from = new_op("NoOp", NULL, NULL);
  const void* strings[2] = {"ab", "c"};
  const size_t lengths[2] = {2, 1};
  TFE_OpSetAttrStringList(from, "s", strings, lengths, 2);
  TFE_OpSetAttrBoolList(from, "b", (const unsigned char*)"\1\1", 2);
  const TF_DataType types[2] = {TF_FLOAT, TF_INT64};
  TFE_OpSetAttrTypeList(from, "t", types, 2);
  TFE_OpSetAttrIntList(from, "i", two_by_three, 2);
  const int64_t* dims[2] = {two_by_three, NULL};
  const int ranks[2] = {1, -1};
  TFE_OpSetAttrShapeList(from, "h", dims, ranks, 2, status);
  TFE_OpSetAttrInt(from, "n", 5);
  TFE_Op* to = new_op("NoOp", NULL, NULL);
  TFE_OpSetAttrInt(to, "n", 7);
  TFE_OpAddAttrs(to, TFE_OpGetAttrs(from));
  TFE_DeleteOp(from);

  TF_Buffer* bytes = TF_NewBuffer();
  TFE_OpAttrsSerialize(TFE_OpGetAttrs(to), bytes, status);
  CHECK_OK(status);
  CHECK(buffer_has(bytes, "\n\4NoOp"));
  CHECK(buffer_has(bytes, "\1s\22\11\n\7\22\2ab\22\1c"));
  CHECK(buffer_has(bytes, "\1b\22\6\n\4\52\2\1\1"));
  CHECK(buffer_has(bytes, "\1t\22\6\n\4\62\2\1\11"));
  CHECK(buffer_has(bytes, "\1i\22\6\n\4\32\2\2\3"));
  CHECK(buffer_has(bytes, "\1h\22\14\n\12\72\4\22\2\10\2\72\2\30\1"));
  CHECK(buffer_has(bytes, "\1n\22\2\30\7"));
  TF_DeleteBuffer(bytes);
  TFE_DeleteOp(to);
}

EAGER_TEST(own_results_keep_their_strings_when_the_caller_frees_the_input) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
  TF_StringCopy(TF_TensorData(tensor), "text", 4);
  Handle* same = run("Identity", keep(TFE_NewTensorHandle(tensor, status)), NULL);
  TF_StringDealloc(TF_TensorData(tensor));
  TF_DeleteTensor(tensor);
  CHECK(value(run("StringLength", same, NULL)) == 4);
}

EAGER_TEST(attribute_types) {
  unsigned char is_list = 9;
  CHECK(TFE_OpNameGetAttrType(context, "Conv2D", "strides", &is_list, status) == TF_ATTR_INT);
  CHECK(is_list == 1);
  CHECK(TFE_OpNameGetAttrType(context, "While", "cond", &is_list, status) == TF_ATTR_FUNC);
  CHECK(is_list == 0);
  CHECK(TFE_OpNameGetAttrType(context, "Const", "value", &is_list, status) == TF_ATTR_TENSOR);
  TFE_OpNameGetAttrType(context, "Const", "other", &is_list, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_OpNameGetAttrType(context, "Other", "other", &is_list, status);
  CHECK_CODE(status, TF_NOT_FOUND);
}

EAGER_TEST(ops_that_do_not_fit) {
  run("AddV2", truth(true), truth(true));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("AddV2", real(1), integer(1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("AddV2", real(1), NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("AddN", real(1), real(1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("Cast", real(1), NULL);
  CHECK_CODE(status, TF_NOT_FOUND);
  TFE_Op* op = new_op("LeakyRelu", real(1), NULL);
  TFE_OpSetAttrValueProto(op, "alpha", "\xff", 1, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_OpSetAttrInt(op, "alpha", 1);
  finish(op);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(shapes_are_inferred_without_running) {
  TF_ShapeAndTypeList *inputs = TF_NewShapeAndTypeList(2), *outputs = NULL;
  const int64_t right[2] = {3, -1};
  TF_ShapeAndTypeListSetShape(inputs, 0, two_by_three, 2);
  TF_ShapeAndTypeListSetShape(inputs, 1, right, 2);
  TFE_Op* op = new_op("MatMul", NULL, NULL);
  TFE_InferShapes(op, inputs, NULL, NULL, NULL, &outputs, NULL, status);
  CHECK_OK(status);
  CHECK(outputs->num_items == 1 && outputs->items[0].num_dims == 2);
  CHECK(outputs->items[0].dims[0] == 2 && outputs->items[0].dims[1] == -1);
  TF_DeleteShapeAndTypeList(outputs);
  TF_DeleteShapeAndTypeList(inputs);

  inputs = TF_NewShapeAndTypeList(2);
  TF_ShapeAndTypeListSetShape(inputs, 0, two_by_three, 2);
  TF_ShapeAndTypeListSetShape(inputs, 1, two_by_three, 2);
  TFE_InferShapes(op, inputs, NULL, NULL, NULL, &outputs, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteShapeAndTypeList(inputs);

  const int32_t wanted[2] = {-1, 2};
  TF_Tensor* values[2] = {NULL, make_tensor(TF_INT32, 1, two_by_three, wanted)};
  inputs = TF_NewShapeAndTypeList(2);
  TF_ShapeAndTypeListSetShape(inputs, 0, two_by_three, 2);
  TF_ShapeAndTypeListSetUnknownShape(inputs, 1);
  TFE_OpReset(op, "Reshape", NULL, status);
  TFE_InferShapes(op, inputs, values, NULL, NULL, &outputs, NULL, status);
  CHECK_OK(status);
  CHECK(outputs->items[0].dims[0] == 3 && outputs->items[0].dims[1] == 2);
  TF_DeleteShapeAndTypeList(outputs);
  TF_DeleteShapeAndTypeList(inputs);
  TF_DeleteTensor(values[1]);
  TFE_DeleteOp(op);
}

#define REFUSES(call)                        \
  do {                                       \
    call;                                    \
    CHECK_CODE(status, TF_INVALID_ARGUMENT); \
  } while (0)

EAGER_TEST(own_nulls_and_bad_indices_get_a_status) {
  Handle* x = real(1);
  TFE_Op* op = new_op("Neg", x, NULL);
  int one = 1;
  const int64_t huge[2] = {INT64_MAX, 4};
  REFUSES(TFE_NewContext(NULL, status));
  REFUSES(TFE_ContextListDevices(NULL, status));
  REFUSES(TFE_ContextAddFunction(context, NULL, status));
  REFUSES(TFE_ContextExportRunMetadata(context, NULL, status));
  REFUSES(TFE_SetLogicalCpuDevices(context, -1, NULL, status));
  REFUSES(TFE_NewTensorHandle(NULL, status));
  REFUSES(TFE_NewTensorHandleFromScalar(TF_DOUBLE, &one, sizeof one, status));
  REFUSES(TFE_AllocateHostTensor(context, TF_FLOAT, huge, 2, status));
  REFUSES(TFE_AllocateHostTensor(context, (TF_DataType)77, NULL, 0, status));
  REFUSES(TFE_TensorHandleDim(x, 0, status));
  REFUSES(TFE_TensorHandleDim(x, -1, status));
  REFUSES(TFE_TensorHandleResolve(NULL, status));
  REFUSES(TFE_TensorHandleDeviceName(NULL, status));
  REFUSES(TFE_TensorHandleCopyToDevice(NULL, context, CPU0, status));
  REFUSES(TFE_CreatePackedTensorHandle(context, NULL, &one, status));
  REFUSES(TFE_NewOp(NULL, "Neg", status));
  REFUSES(TFE_OpAddInput(op, NULL, status));
  REFUSES(TFE_OpAddInputList(op, &x, -1, status));
  REFUSES(TFE_OpGetFlatInput(op, 1, status));
  REFUSES(TFE_OpSetAttrShape(op, "shape", NULL, 2, status));
  REFUSES(TFE_OpSetAttrTensor(op, "value", NULL, status));
  REFUSES(TFE_OpSetCancellationManager(op, NULL, status));
  REFUSES(TFE_InferShapes(op, NULL, NULL, NULL, NULL, NULL, NULL, status));
  REFUSES(TFE_ExecutorWaitForAllPendingNodes(NULL, status));
  REFUSES(TFE_Execute(NULL, results, &one, status));
  REFUSES(TFE_Execute(op, NULL, &one, status));
  REFUSES(TFE_Execute(op, results, NULL, status));
  TFE_OpSetAttrInt(NULL, "a", 1);
  TFE_ContextEndStep(context);
  TFE_DeleteOp(NULL);
  TFE_DeleteTensorHandle(NULL);
  TFE_DeleteExecutor(NULL);
  TFE_DeleteContext(NULL);
  CHECK(value(finish(op)) == -1);
}

EAGER_TEST(own_setter_without_a_status_fails_the_run) {
  TFE_Op* op = new_op("Squeeze", real(1), NULL);
  TFE_OpSetAttrIntList(op, "squeeze_dims", NULL, 3);
  finish(op);
  CHECK(strstr(TF_Message(status), "'squeeze_dims' of Squeeze"));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(own_ever_new_attributes_leave_random_state_alone) {
  const int64_t one = 1;
  const int32_t length = 1;
  Handle* shape = array(TF_INT32, 1, &one, &length);
  double draws[2];
  for (int round = 0; round < 2; round++) {
    TFE_Op* op = new_op("RandomUniform", shape, NULL);
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    TFE_OpSetAttrInt(op, "seed", 1);
    draws[round] = value(finish(op));
    for (int i = 0; i < 5000 && round == 0; i++) {
      const int mark = num_kept;
      op = new_op("LeakyRelu", real(-1), NULL);
      TFE_OpSetAttrFloat(op, "alpha", (float)i);
      CHECK(value(finish(op)) == -i);
      while (num_kept > mark) TFE_DeleteTensorHandle(kept[--num_kept]);
    }
  }
  CHECK(draws[0] != draws[1]);
}
