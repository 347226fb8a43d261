/* Lists of ops and kernels, ApiDefs, and the XLA switches. */
#include "graphs.h"

TEST(ops_and_kernels) {
  CHECK_HOLDS(TF_GetAllOpList(), "\x0a\x06MatMul\x12");
  CHECK_HOLDS(TF_GetAllRegisteredKernels(status),
              "\x0a\x05"
              "Const\x12\x03"
              "CPU");
  CHECK_HOLDS(TF_GetRegisteredKernelsForOp("Relu", status),
              "\x0a\x04Relu\x12\x03"
              "CPU\x1a");
  TF_Buffer* none = TF_GetRegisteredKernelsForOp("Absent", status);
  CHECK_OK(status);
  CHECK(none->length == 0);
  TF_DeleteBuffer(none);
  CHECK(TF_OpIsStateful("RandomUniform", status) && !TF_OpIsStateful("Neg", status));
  TF_OpIsStateful("Absent", status);
  CHECK_CODE(status, TF_NOT_FOUND);
  CHECK_TEXT(TF_GetNumberAttrForOpListInput("ConcatV2", 0, status), "N");
  CHECK(!TF_GetNumberAttrForOpListInput("ConcatV2", 1, status));
  CHECK_CODE(status, TF_NOT_FOUND);
  CHECK(!TF_GetNumberAttrForOpListInput("ConcatV2", 2, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
}

static void ask(const char* op, TF_DataType type, const char* device) {
  TF_AttrBuilder* builder = TF_NewAttrBuilder(op);
  TF_AttrBuilderSetType(builder, "T", type);
  TF_AttrBuilderCheckCanRunOnDevice(builder, device, status);
  TF_DeleteAttrBuilder(builder);
}

TEST(attr_builder) {
  ask("Relu", TF_FLOAT, "CPU");
  CHECK_OK(status);
  ask("Relu", TF_HALF, "CPU");
  CHECK_OK(status);
  ask("Relu", TF_STRING, "CPU");
  CHECK_CODE(status, TF_NOT_FOUND);
  ask("Relu", TF_FLOAT, "ABACUS");
  CHECK_CODE(status, TF_NOT_FOUND);
}

TEST(api_defs) {
  TF_Buffer *ops = TF_GetAllOpList(), junk = {BYTES(JUNK), NULL};
  CHECK(!TF_NewApiDefMap(&junk, status));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_ApiDefMap* map = TF_NewApiDefMap(ops, status);
  TF_DeleteBuffer(ops);
  TF_ApiDefMapPut(
      map,
      BYTES("op { graph_op_name: \"Neg\"\n in_arg { name: \"x\" rename_to: \"value\" }\n"
            "summary: \"Negates `x`.\"\n description: <<END\nOne \"line\",\ntwo.\nEND\n}"),
      status);
  CHECK_OK(status);
  TF_ApiDefMapPut(map, BYTES("op { graph_op_name: \"Abs\" in_arg { name: \"z\" } }"), status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_ApiDefMapPut(map, BYTES("op {{"), status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK_HOLDS(TF_ApiDefMapGet(map, BYTES("Neg"), status), "Negates `value`.");
  CHECK_HOLDS(TF_ApiDefMapGet(map, BYTES("Neg"), status), "\x10One \"line\",\ntwo.");
  CHECK_HOLDS(TF_ApiDefMapGet(map, BYTES("Abs"), status),
              "\x10\x01\x1a\x05\x0a\x03"
              "Abs");
  CHECK(!TF_ApiDefMapGet(map, BYTES("Absent"), status));
  TF_ApiDefMapPut(map, BYTES(""), status);
  CHECK_CODE(status, TF_FAILED_PRECONDITION);
  TF_DeleteApiDefMap(map);
}

TEST(shape_lists) {
  TF_ShapeAndTypeList* list = TF_NewShapeAndTypeList(2);
  TF_ShapeAndTypeListSetShape(list, 0, (int64_t[]){2, 3}, 2);
  TF_ShapeAndTypeListSetUnknownShape(list, 1);
  TF_ShapeAndTypeListSetDtype(list, 1, TF_BOOL);
  CHECK(list->items[0].dims[1] == 3 && list->items[1].num_dims == -1 &&
        list->items[1].dtype == TF_BOOL);
  TF_DeleteShapeAndTypeList(list);
}

TEST(xla_switches) {
  CHECK(!TF_GetXlaAutoJitEnabled() && !TF_GetXlaConstantFoldingDisabled());
  TF_SetXlaAutoJitMode("single-gpu(2)");
  CHECK(TF_GetXlaAutoJitEnabled());
  TF_SetXlaAutoJitMode("-1");
  CHECK(!TF_GetXlaAutoJitEnabled());
  TF_SetXlaAutoJitMode("fusible");
  CHECK(TF_GetXlaAutoJitEnabled());
  TF_SetXlaMinClusterSize(2);
  TF_SetXlaConstantFoldingDisabled(1);
  CHECK(TF_GetXlaConstantFoldingDisabled());
  CHECK(TF_SetXlaEnableLazyCompilation(0) && !TF_SetXlaEnableLazyCompilation(1));
  CHECK(!TF_SetTfXlaCpuGlobalJit(0));
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_EnableXLACompilation(options, 1);
  CHECK(TF_SetTfXlaCpuGlobalJit(0));
  TF_DeleteSessionOptions(options);
  CHECK_HOLDS(TF_CreateConfig(1, 0, 1), "\x52\x04\x1a\x02\x28\x01");
}
