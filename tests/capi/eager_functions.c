/* Functions, and the ops that call them. */
#include "eager.h"
#include "tensorflow/c/c_api_experimental.h"

static TF_Output parameter(TF_Graph* graph, TF_DataType type) {
  TF_OperationDescription* description = describe(graph, "Placeholder", 0, NULL);
  TF_SetAttrType(description, "dtype", type);
  return output_of(description);
}

static void add_graph(TF_Graph* graph, const char* name, int count, const TF_Output* inputs,
                      TF_Output result) {
  add_function(
      TF_GraphToFunction(graph, name, 0, -1, NULL, count, inputs, 1, &result, 0, 0, 0, status));
  CHECK_OK(status);
  TF_DeleteGraph(graph);
}

/* Adds name(x) = inner(inner(x)), and not `inner`. */
static void add_twice(const char* name, TF_Function* inner) {
  TF_Graph* graph = TF_NewGraph();
  TF_GraphCopyFunction(graph, inner, NULL, status);
  const TF_Output x = parameter(graph, TF_FLOAT);
  const TF_Output once = output_of(describe(graph, TF_FunctionName(inner), 1, &x));
  add_graph(graph, name, 1, &x, output_of(describe(graph, TF_FunctionName(inner), 1, &once)));
}

EAGER_TEST(additions_are_counted) {
  TF_Function* function = make_function("F", "Mul", 3);
  TFE_ContextAddFunction(context, function, status);
  add_function(function);
  CHECK_OK(status);
  TFE_ContextRemoveFunction(context, "F", status);
  CHECK(value(run("F", real(2), NULL)) == 6);
  TFE_ContextRemoveFunction(context, "F", status);
  CHECK(!TFE_ContextHasFunction(context, "F"));
  CHECK(!TFE_NewOp(context, "F", status));
  CHECK_CODE(status, TF_NOT_FOUND);

  add_function(make_function("F", "Mul", 5));
  CHECK(value(run("F", real(2), NULL)) == 10);
  add_function(make_function("F", "Mul", 7));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  add_function(make_function("Neg", "Mul", 7));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(a_function_can_be_read_back) {
  add_function(make_function("F", "Mul", 3));
  TF_Buffer *def = TF_NewBuffer(), *info = TF_NewBuffer();
  TFE_ContextGetFunctionDef(context, "G", def, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TFE_ContextGetFunctionDef(context, "F", def, status);
  TFE_ContextGetGraphDebugInfo(context, "F", info, status);
  CHECK_OK(status);
  TF_Function* copy = TFE_ContextGetFunction(context, "F", status);
  CHECK_TEXT(TF_FunctionName(copy), "F");
  TF_DeleteFunction(copy);

  TFE_ContextRemoveFunction(context, "F", status);
  TFE_ContextAddFunctionDef(context, "\xff\xff", 2, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ContextAddFunctionDef(context, (const char*)def->data, def->length, status);
  CHECK(value(run("F", real(2), NULL)) == 6);
  TF_DeleteBuffer(def);
  TF_DeleteBuffer(info);
}

EAGER_TEST(arguments_are_checked) {
  add_function(make_function("F", "Mul", 3));
  run("F", NULL, NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("F", real(1), real(1));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  run("F", integer(1), NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

EAGER_TEST(functions_call_functions) {
  TF_Function* inner = make_function("Inner", "Mul", 3);
  add_twice("Outer", inner);
  run("Outer", real(1), NULL);
  CHECK_CODE(status, TF_NOT_FOUND);
  add_function(inner);
  CHECK(value(run("Outer", real(1), NULL)) == 9);
}

EAGER_TEST(own_caller_follows_a_replaced_function) {
  TF_Function* inner = make_function("Inner", "Mul", 3);
  add_twice("Outer", inner);
  add_function(inner);
  CHECK(value(run("Outer", real(1), NULL)) == 9);
  TFE_ContextRemoveFunction(context, "Inner", status);
  run("Outer", real(1), NULL);
  CHECK_CODE(status, TF_NOT_FOUND);
  add_function(make_function("Inner", "Mul", 5));
  CHECK(value(run("Outer", real(1), NULL)) == 25);
}

EAGER_TEST(a_function_sees_a_variable_change) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output handle = parameter(graph, TF_RESOURCE);
  TF_OperationDescription* read = describe(graph, "ReadVariableOp", 1, &handle);
  TF_SetAttrType(read, "dtype", TF_FLOAT);
  add_graph(graph, "Read", 1, &handle, output_of(read));
  Handle* variable = new_variable("v");
  for (int i = 0; i < 3; i++) {
    run("AssignVariableOp", variable, real((float)i));
    CHECK(value(run("Read", variable, NULL)) == i);
  }
}

static Handle* finish_on_float(TFE_Op* op, float input) {
  const TF_DataType type = TF_FLOAT;
  Handle* x = real(input);
  TFE_OpAddInputList(op, &x, 1, status);
  TFE_OpSetAttrTypeList(op, "Tout", &type, 1);
  return finish(op);
}

EAGER_TEST(control_flow) {
  add_function(make_function("Double", "Mul", 2));
  add_function(make_function("Halve", "RealDiv", 2));
  add_function(make_function("IsSmall", "Less", 100));
  CHECK(value(finish(new_loop("IsSmall", "Double", real(3)))) == 192);

  TFE_Op* callees[2] = {new_op("Double", NULL, NULL), new_op("Halve", NULL, NULL)};
  for (int i = 0; i < 2; i++) {
    TFE_Op* op = new_op("If", truth(i == 0), NULL);
    TFE_OpSetAttrFunction(op, "then_branch", callees[0]);
    set_function(op, "else_branch", "Halve");
    CHECK(value(finish_on_float(op, 8)) == (i == 0 ? 16 : 4));

    op = new_op("Case", integer(i), NULL);
    TFE_OpSetAttrFunctionList(op, "branches", (const TFE_Op**)callees, 2);
    CHECK(value(finish_on_float(op, 8)) == (i == 0 ? 16 : 4));

    op = new_op(i == 0 ? "PartitionedCall" : "StatefulPartitionedCall", NULL, NULL);
    TFE_OpSetAttrFunction(op, "f", callees[i]);
    CHECK(value(finish_on_float(op, 8)) == (i == 0 ? 16 : 4));
  }
  TFE_DeleteOp(callees[0]);
  TFE_DeleteOp(callees[1]);
  finish(new_loop("IsSmall", "Missing", real(3)));
  CHECK_CODE(status, TF_NOT_FOUND);
}

static TFE_Op* of_float_scalars(TFE_Op* op, const char* types_attr) {
  const TF_DataType type = TF_FLOAT;
  const int64_t* dims = NULL;
  const int rank = 0;
  TFE_OpSetAttrTypeList(op, types_attr, &type, 1);
  TFE_OpSetAttrShapeList(op, "output_shapes", &dims, &rank, 1, status);
  return op;
}

EAGER_TEST(a_dataset_maps_a_function) {
  add_function(make_function("Triple", "Mul", 3));
  const int64_t two = 2;
  const float data[2] = {1, 2};
  Handle* rows = array(TF_FLOAT, 1, &two, data);
  TFE_Op* op = new_op("TensorSliceDataset", NULL, NULL);
  TFE_OpAddInputList(op, &rows, 1, status);
  op = new_op("MapDataset", finish(of_float_scalars(op, "Toutput_types")), NULL);
  TFE_OpAddInputList(op, NULL, 0, status);
  set_function(op, "f", "Triple");
  Handle* dataset = finish(of_float_scalars(op, "output_types"));
  CHECK_OK(status);
  op = new_op("AnonymousIteratorV3", NULL, NULL);
  Handle* iterator = finish(of_float_scalars(op, "output_types"));
  run("MakeIterator", dataset, iterator);
  for (int i = 0; i < 3; i++) {
    Handle* next =
        finish(of_float_scalars(new_op("IteratorGetNext", iterator, NULL), "output_types"));
    if (i < 2) CHECK(value(next) == 3 * data[i]);
  }
  CHECK_CODE(status, TF_OUT_OF_RANGE);
}

EAGER_TEST(config_proto_must_parse) {
  add_function(make_function("F", "Mul", 3));
  TFE_Op* op = new_op("F", real(1), NULL);
  unsigned char is_list;
  CHECK(TFE_OpGetAttrType(op, "config_proto", &is_list, status) == TF_ATTR_STRING);
  CHECK_OK(status);
  TFE_OpSetAttrString(op, "config_proto", "\xff\xff", 2);
  finish(op);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

/* The ops that are left of Twins, which computes -x * -x. */
static void expect_ops(const char* config, const char* expected) {
  TFE_Op* op = new_op("Twins", real(3), NULL);
  TFE_OpSetAttrString(op, "config_proto", config, strlen(config));
  CHECK(value(finish(op)) == 9);
  TF_Buffer *names = TF_NewBuffer(), *metadata = TF_NewBuffer();
  TFE_GetExecutedOpNames(context, names, status);
  char text[64];
  snprintf(text, sizeof text, "%.*s", (int)names->length, names->length ? (char*)names->data : "");
  CHECK_TEXT(text, expected);
  TFE_ContextExportRunMetadata(context, metadata, status);
  CHECK_OK(status);
  CHECK(buffer_has(metadata, "Twins/node") == (*expected != 0));
  TF_DeleteBuffer(names);
  TF_DeleteBuffer(metadata);
}

static void add_twins(void) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = parameter(graph, TF_FLOAT);
  const TF_Output twins[2] = {output_of(describe(graph, "Neg", 1, &x)),
                              output_of(describe(graph, "Neg", 1, &x))};
  add_graph(graph, "Twins", 1, &x, output_of(describe(graph, "Mul", 2, twins)));
}

EAGER_TEST(own_xla_switches_steer_the_fuser) {
  /* graph_options { optimizer_options { global_jit_level: OFF } } */
  const char* unfused = "\122\15\32\13\50\377\377\377\377\377\377\377\377\377\1";
  add_twins();
  TFE_ContextEnableRunMetadata(context);
  expect_ops(unfused, "Neg, Mul");
  TF_SetXlaAutoJitMode("2");
  expect_ops(unfused, "_Fused, Neg, Mul");
  TF_SetXlaAutoJitMode("-1");
  expect_ops("", "Neg, Mul");
  TF_SetXlaAutoJitMode("0");
  TF_SetXlaMinClusterSize(3);
  expect_ops("", "Neg, Mul");
  TF_SetXlaMinClusterSize(2);
  expect_ops("", "_Fused, Neg, Mul");
}

EAGER_TEST(own_xla_switch_stops_constant_folding) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = parameter(graph, TF_FLOAT);
  const TF_Output minus_three = float_constant(graph, -3);
  const TF_Output factors[2] = {x, output_of(describe(graph, "Neg", 1, &minus_three))};
  add_graph(graph, "Twins", 1, &x, output_of(describe(graph, "Mul", 2, factors)));
  TFE_ContextEnableRunMetadata(context);
  expect_ops("", "Mul");
  TF_SetXlaConstantFoldingDisabled(1);
  expect_ops("", "_Fused, Neg, Mul");
  TF_SetXlaConstantFoldingDisabled(0);
}

EAGER_TEST(own_config_proto_steers_the_optimiser) {
  /* graph_options { rewrite_options { disable_meta_optimizer: true } } */
  const char* unoptimised = "\122\5\122\3\230\1\1";
  add_twins();
  expect_ops("", "");
  TFE_ContextEnableRunMetadata(context);
  expect_ops("", "_Fused, Neg, Mul");
  expect_ops(unoptimised, "Neg, Neg, Mul");
  TFE_ContextSetJitCompileRewrite(context, true, status);
  expect_ops(unoptimised, "_Fused, Neg, Mul");
  TFE_ContextDisableRunMetadata(context);
  expect_ops("", "");
}
