/* Adding operations, and reading back their edges, shapes and attributes. */
#include "graphs.h"

#define CHECK_REFUSED(description, code)             \
  do {                                               \
    CHECK(!TF_FinishOperation(description, status)); \
    CHECK_CODE(status, code);                        \
  } while (0)

TEST(edges) {
  TF_Graph* g = TF_NewGraph();
  TF_Output a = placeholder(g, "a", TF_FLOAT), b = placeholder(g, "b", TF_FLOAT);
  TF_OperationDescription* d = TF_NewOperation(g, "AddN", "sum");
  TF_AddInputList(d, (TF_Output[]){a, b, a}, 3);
  TF_AddControlInput(d, b.oper);
  TF_AddControlInput(d, b.oper);
  TF_SetDevice(d, "/cpu:0");
  TF_Operation* sum = finish(d).oper;

  CHECK_TEXT(TF_OperationName(sum), "sum");
  CHECK_TEXT(TF_OperationOpType(sum), "AddN");
  CHECK_TEXT(TF_OperationDevice(sum), "/cpu:0");
  CHECK(TF_OperationNumInputs(sum) == 3 && TF_OperationNumOutputs(sum) == 1);
  CHECK(TF_OperationInputListLength(sum, "inputs", status) == 3);
  CHECK(TF_OperationOutputListLength(sum, "sum", status) == 1);
  CHECK(TF_OperationInputListLength(sum, "other", status) == -1);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(TF_OperationInputType((TF_Input){sum, 1}) == TF_FLOAT);
  CHECK(TF_OperationInput((TF_Input){sum, 1}).oper == b.oper);
  TF_Output inputs[3];
  TF_OperationAllInputs(sum, inputs, 3);
  CHECK(inputs[1].oper == b.oper && inputs[2].oper == a.oper);

  TF_Input consumers[2];
  CHECK(TF_OperationOutputConsumers(a, consumers, 2) == 2);
  CHECK(consumers[0].oper == sum && consumers[0].index + consumers[1].index == 2);
  OP(g, "Neg", a);
  CHECK(TF_OperationOutputNumConsumers(a) == 3 && TF_OperationOutputNumConsumers(b) == 1);
  TF_Operation* other = NULL;
  CHECK(TF_OperationGetControlInputs(sum, &other, 1) == 1 && other == b.oper);
  CHECK(TF_OperationGetControlOutputs(b.oper, &other, 1) == 1 && other == sum);
  CHECK(TF_OperationNumControlInputs(a.oper) == 0 && TF_OperationNumControlOutputs(sum) == 0);

  size_t position = 0, count = 0;
  while (TF_GraphNextOperation(g, &position)) count++;
  CHECK(count == 4 && !TF_GraphOperationByName(g, "absent"));
  TF_DeleteGraph(g);
}

TEST(references) {
  TF_Graph* g = TF_NewGraph();
  TF_Output v = variable(g, "v"), one = number(g, 1);
  TF_Output assign = OP(g, "Assign", v, one), negated = OP(g, "Neg", v);
  CHECK(TF_OperationOutputType(v) == TF_FLOAT + 100);
  CHECK(TF_OperationInputType((TF_Input){assign.oper, 0}) == TF_FLOAT + 100);
  CHECK(TF_OperationInputType((TF_Input){negated.oper, 0}) == TF_FLOAT);
  CHECK_REFUSED(describe(g, "Assign", NULL, OUTPUTS(one, one)), TF_INVALID_ARGUMENT);
  TF_DeleteGraph(g);
}

TEST(mistakes) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = number(g, 1);
  CHECK_REFUSED(describe(g, "AddN", NULL, OUTPUTS(x)), TF_INVALID_ARGUMENT);
  CHECK_REFUSED(describe(g, "Neg", NULL, OUTPUTS(x, x)), TF_INVALID_ARGUMENT);
  if (ON_TFCORE) CHECK_REFUSED(describe(g, "Neg", "a name", OUTPUTS(x)), TF_INVALID_ARGUMENT);
  CHECK_REFUSED(describe(g, "Neg", NULL, OUTPUTS({x.oper, 1})), TF_INVALID_ARGUMENT);
  CHECK_REFUSED(describe(g, "Neg", NULL, OUTPUTS({NULL, 0})), TF_INVALID_ARGUMENT);
  TF_OperationDescription* d = describe(g, "Neg", NULL, OUTPUTS(x));
  TF_SetAttrType(d, "T", TF_INT32);
  CHECK_REFUSED(d, TF_INVALID_ARGUMENT);
  d = describe(g, "LeakyRelu", "again", OUTPUTS(x));
  TF_SetAttrFloat(d, "alpha", 1);
  TF_SetAttrFloat(d, "alpha", 2);
  CHECK_REFUSED(d, TF_INVALID_ARGUMENT);
  CHECK_REFUSED(describe(g, "MatMul", "again", OUTPUTS(x, x)), TF_INVALID_ARGUMENT);
  CHECK(TF_OperationOutputNumConsumers(x) == 0);
  NAMED(g, "Neg", "again", x);
  TF_DeleteGraph(g);
}

TEST(shapes) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT);
  CHECK(TF_GraphGetTensorNumDims(g, x, status) == -1);
  TF_GraphSetTensorShape(g, x, (int64_t[]){2, -1}, 2, status);
  TF_GraphSetTensorShape(g, x, (int64_t[]){-1, 3}, 2, status);
  TF_GraphSetTensorShape(g, x, NULL, -1, status);
  CHECK_OK(status);
  int64_t dims[2];
  TF_GraphGetTensorShape(g, OP(g, "Neg", x), dims, 2, status);
  CHECK(dims[0] == 2 && dims[1] == 3);
  TF_GraphGetTensorShape(g, x, dims, 1, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);

  TF_Tensor* value = NULL;
  CHECK(TF_TryEvaluateConstant(g, OP(g, "Size", x), &value, status) && take(value) == 6);
  CHECK(!TF_TryEvaluateConstant(g, OP(g, "Neg", x), &value, status));
  CHECK_OK(status);
  TF_Output size = constant(g, NULL, make_tensor(TF_INT32, 1, (int64_t[]){1}, (int32_t[]){100000}));
  CHECK(TF_TryEvaluateConstant(g, OP(g, "Fill", size, number(g, 7)), &value, status));
  CHECK(TF_TensorElementCount(value) == 100000 && take(value) == 7);
  TF_DeleteGraph(g);
}

TEST(handle_data) {
  TF_Graph* g = TF_NewGraph();
  TF_OperationDescription* d = TF_NewOperation(g, "VarHandleOp", "v");
  TF_SetAttrType(d, "dtype", TF_FLOAT);
  TF_SetAttrShape(d, "shape", (int64_t[]){4, 5}, 2);
  TF_Buffer* data = TF_GetHandleShapeAndType(g, finish(d));
  TF_Output handle = placeholder(g, "handle", TF_RESOURCE);
  CHECK(!TF_GetHandleShapeAndType(g, handle));
  TF_SetHandleShapeAndType(g, handle, data->data, data->length, status);
  CHECK_OK(status);
  d = describe(g, "ReadVariableOp", NULL, OUTPUTS(handle));
  TF_SetAttrType(d, "dtype", TF_FLOAT);
  CHECK(TF_GraphGetTensorNumDims(g, finish(d), status) == 2);
  TF_SetHandleShapeAndType(g, handle, BYTES(JUNK), status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteBuffer(data);
  TF_DeleteGraph(g);
}

static void check_metadata(TF_Operation* oper, const char* name, int64_t list_size,
                           TF_AttrType type, int64_t total_size) {
  const TF_AttrMetadata found = TF_OperationGetAttrMetadata(oper, name, status);
  CHECK_OK(status);
  if (found.is_list != (list_size >= 0) || found.list_size != list_size || found.type != type ||
      found.total_size != total_size) {
    FAIL("%s has list_size %d, type %d and total_size %d", name, (int)found.list_size, found.type,
         (int)found.total_size);
  }
}

/* An op takes any attribute whose name starts with an underscore. */
TEST(single_attributes) {
  TF_Graph* g = TF_NewGraph();
  TF_OperationDescription* d = TF_NewOperation(g, "NoOp", "holder");
  TF_Tensor* tensor = float_tensor(2);
  TF_SetAttrString(d, "_string", BYTES("a\0c"));
  TF_SetAttrInt(d, "_int", -5);
  TF_SetAttrFloat(d, "_float", 1.5f);
  TF_SetAttrBool(d, "_bool", 1);
  TF_SetAttrType(d, "_type", TF_HALF);
  TF_SetAttrShape(d, "_shape", (int64_t[]){-1, 3}, 2);
  TF_SetAttrShape(d, "_unknown", NULL, -1);
  TF_SetAttrTensorShapeProto(d, "_shape_proto", BYTES("\x12\x02\x08\x07"), status);
  TF_SetAttrTensor(d, "_tensor", tensor, status);
  TF_SetAttrFuncName(d, "_function", BYTES("f"));
  TF_SetAttrValueProto(d, "_proto", BYTES("\x18\x2a"), status);
  TF_SetAttrValueProto(d, "_junk", BYTES(JUNK), status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  *(float*)TF_TensorData(tensor) = 3;
  TF_DeleteTensor(tensor);
  TF_Operation* oper = finish(d).oper;

  check_metadata(oper, "_string", -1, TF_ATTR_STRING, 3);
  check_metadata(oper, "_int", -1, TF_ATTR_INT, -1);
  check_metadata(oper, "_shape", -1, TF_ATTR_SHAPE, 2);
  check_metadata(oper, "_unknown", -1, TF_ATTR_SHAPE, -1);
  check_metadata(oper, "_tensor", -1, TF_ATTR_TENSOR, -1);
  check_metadata(oper, "_function", -1, TF_ATTR_FUNC, -1);
  char text[4] = "xxx";
  TF_OperationGetAttrString(oper, "_string", text, 2, status);
  CHECK(memcmp(text, "a\0x", 3) == 0);
  int64_t ints[2];
  float real;
  unsigned char flag;
  TF_DataType type;
  TF_OperationGetAttrInt(oper, "_int", ints, status);
  TF_OperationGetAttrInt(oper, "_proto", ints + 1, status);
  TF_OperationGetAttrFloat(oper, "_float", &real, status);
  TF_OperationGetAttrBool(oper, "_bool", &flag, status);
  TF_OperationGetAttrType(oper, "_type", &type, status);
  CHECK(ints[0] == -5 && ints[1] == 42 && real == 1.5f && flag == 1 && type == TF_HALF);
  TF_OperationGetAttrShape(oper, "_shape", ints, 2, status);
  CHECK(ints[0] == -1 && ints[1] == 3);
  TF_OperationGetAttrTensor(oper, "_tensor", &tensor, status);
  CHECK(take(tensor) == 2);
  TF_Buffer* buffer = TF_NewBuffer();
  TF_OperationGetAttrTensorShapeProto(oper, "_shape_proto", buffer, status);
  CHECK_OK(status);
  TF_OperationGetAttrValueProto(oper, "_proto", buffer, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT); /* It is full. */
  CHECK_HOLDS(buffer, "\x12\x02\x08\x07");
  TF_OperationGetAttrValueProto(oper, "_proto", buffer = TF_NewBuffer(), status);
  CHECK_HOLDS(buffer, "\x18\x2a");

  TF_OperationGetAttrMetadata(oper, "absent", status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_OperationGetAttrString(oper, "_int", text, 2, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_OperationGetAttrShape(oper, "absent", ints, 2, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_OperationGetAttrTensor(oper, "absent", &tensor, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_OperationGetAttrIntList(oper, "absent", ints, 2, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteGraph(g);
}

TEST(list_attributes) {
  TF_Graph* g = TF_NewGraph();
  TF_OperationDescription* d = TF_NewOperation(g, "NoOp", "holder");
  TF_Tensor* tensors[] = {float_tensor(1), float_tensor(2)};
  TF_SetAttrStringList(d, "_strings", (const void*[]){"ab", "cde"}, (size_t[]){2, 3}, 2);
  TF_SetAttrIntList(d, "_ints", (int64_t[]){1, 2, 3}, 3);
  TF_SetAttrFloatList(d, "_floats", (float[]){1, 2}, 2);
  TF_SetAttrBoolList(d, "_bools", (unsigned char[]){0, 1}, 2);
  TF_SetAttrTypeList(d, "_types", (TF_DataType[]){TF_BOOL, TF_STRING}, 2);
  TF_SetAttrShapeList(d, "_shapes", (const int64_t*[]){(int64_t[]){1, 2}, NULL, (int64_t[]){3}},
                      (int[]){2, -1, 1}, 3);
  TF_SetAttrTensorShapeProtoList(d, "_protos", (const void*[]){"\x12\x02\x08\x07"}, (size_t[]){4},
                                 1, status);
  TF_SetAttrTensorList(d, "_tensors", tensors, 2, status);
  TF_DeleteTensor(tensors[0]);
  TF_DeleteTensor(tensors[1]);
  TF_Operation* oper = finish(d).oper;

  check_metadata(oper, "_strings", 2, TF_ATTR_STRING, 5);
  check_metadata(oper, "_bools", 2, TF_ATTR_BOOL, -1);
  check_metadata(oper, "_shapes", 3, TF_ATTR_SHAPE, 3);
  check_metadata(OP(g, "Squeeze", number(g, 1)).oper, "squeeze_dims", 0, TF_ATTR_INT, -1);
  void* strings[2];
  size_t lengths[2];
  char storage[5];
  TF_OperationGetAttrStringList(oper, "_strings", strings, lengths, 2, storage, 5, status);
  CHECK(lengths[1] == 3 && memcmp(strings[1], "cde", 3) == 0);
  TF_OperationGetAttrStringList(oper, "_strings", strings, lengths, 2, storage, 4, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  int64_t ints[3] = {0}, *dims[3];
  float floats[2];
  unsigned char flags[2];
  TF_DataType types[2];
  TF_OperationGetAttrIntList(oper, "_ints", ints, 2, status);
  TF_OperationGetAttrFloatList(oper, "_floats", floats, 2, status);
  TF_OperationGetAttrBoolList(oper, "_bools", flags, 2, status);
  TF_OperationGetAttrTypeList(oper, "_types", types, 2, status);
  CHECK(ints[1] == 2 && ints[2] == 0 && floats[1] == 2 && flags[1] == 1 && types[1] == TF_STRING);
  int ranks[3];
  TF_OperationGetAttrShapeList(oper, "_shapes", dims, ranks, 3, ints, 3, status);
  CHECK(ranks[0] == 2 && ranks[1] == -1 && dims[0][1] == 2 && dims[2][0] == 3);
  TF_OperationGetAttrShapeList(oper, "_shapes", dims, ranks, 3, ints, 2, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_Buffer* proto;
  TF_OperationGetAttrTensorShapeProtoList(oper, "_protos", &proto, 1, status);
  CHECK_HOLDS(proto, "\x12\x02\x08\x07");
  TF_OperationGetAttrTensorList(oper, "_tensors", tensors, 2, status);
  CHECK(take(tensors[0]) == 1 && take(tensors[1]) == 2);
  TF_DeleteGraph(g);
}

TEST(attribute_names_and_colocation) {
  TF_Graph* g = TF_NewGraph();
  TF_Output a = placeholder(g, "a", TF_FLOAT), b = placeholder(g, "b", TF_FLOAT);
  TF_OperationDescription* d = TF_NewOperation(g, "NoOp", "holder");
  TF_ColocateWith(d, b.oper);
  TF_ColocateWith(d, a.oper);
  TF_ColocateWith(d, b.oper);
  TF_Operation* oper = finish(d).oper;
  check_metadata(oper, "_class", 2, TF_ATTR_STRING, 12);
  char name[8] = "";
  CHECK(TF_OperationGetNumAttrs(oper) == 1 && TF_OperationGetAttrNameLength(oper, 0) == 6);
  TF_OperationGetAttrName(oper, 0, name, status);
  CHECK_TEXT(name, "_class");
  TF_OperationGetAttrName(oper, 1, name, status);
  CHECK_CODE(status, TF_OUT_OF_RANGE);
  TF_Buffer* def = TF_NewBuffer();
  TF_OperationToNodeDef(oper, def, status);
  CHECK_HOLDS(def, "loc:@a\x12\x06loc:@b");
  TF_DeleteGraph(g);
}

TEST(changes) {
  TF_Graph* g = TF_NewGraph();
  TF_Output one = number(g, -1), two = number(g, -2), y = OP(g, "LeakyRelu", one);
  TF_UpdateEdge(g, two, (TF_Input){y.oper, 0}, status);
  CHECK_OK(status);
  CHECK(TF_OperationOutputNumConsumers(one) == 0 && TF_OperationOutputNumConsumers(two) == 1);
  TF_UpdateEdge(g, two, (TF_Input){y.oper, 1}, status);
  CHECK_CODE(status, TF_OUT_OF_RANGE);
  TF_Buffer half = {BYTES("\x25\x00\x00\x00\x3f"), NULL};
  TF_SetAttr(g, y.oper, "alpha", &half, status);
  CHECK_NEAR(evaluate(g, y), -1);
  TF_ClearAttr(g, y.oper, "alpha", status);
  CHECK_NEAR(evaluate(g, y), -0.4);

  TF_AddOperationControlInput(g, y.oper, one.oper);
  CHECK(TF_OperationNumControlOutputs(one.oper) == 1);
  TF_RemoveAllControlInputs(g, y.oper);
  CHECK(TF_OperationNumControlOutputs(one.oper) == 0);
  TF_SetRequestedDevice(g, y.oper, "/cpu:0");
  CHECK_TEXT(TF_OperationDevice(y.oper), "/cpu:0");
  TF_SetFullType(g, y.oper, &(TF_Buffer){BYTES("\x08\x03"), NULL});
  CHECK_HOLDS(graph_def(g), "\x3a\x02\x08\x03");
  TF_DeleteGraph(g);
}

TEST(descriptions_of_the_graph) {
  TF_Graph* g = TF_NewGraph();
  NAMED(g, "Neg", "y", constant(g, "x", float_tensor(1.5f)));
  size_t length = 0;
  const char* text = TF_GraphDebugString(g, &length);
  CHECK(strlen(text) == length && strstr(text, "  op: \"Neg\"\n  input: \"x\"\n"));
  CHECK(strstr(text, "type: DT_FLOAT"));
  free((void*)text);
  TF_Buffer* buffer = TF_NewBuffer();
  TF_GraphGetOpDef(g, "Absent", buffer, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_GraphGetOpDef(g, "MatMul", buffer, status);
  CHECK_HOLDS(buffer, "transpose_a");
  TF_GraphVersions(g, buffer = TF_NewBuffer(), status);
  CHECK_HOLDS(buffer, "\x08\xaa\x13");
  CHECK(strncmp(TF_Version(), "2.21.", 5) == 0);
  TF_DeleteGraph(g);
}
