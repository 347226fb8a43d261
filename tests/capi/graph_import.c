/* TF_GraphImportGraphDef and its options. */
#include "graphs.h"

static TF_Graph* g;
static TF_ImportGraphDefOptions* options;
static TF_Buffer* def; /* y = -x, which waits for `gate`; z = y * x, colocated with x */

static void set_up(void) {
  TF_Graph* source = TF_NewGraph();
  TF_Output x = constant(source, "x", float_tensor(3));
  TF_OperationDescription* d = describe(source, "Neg", "y", OUTPUTS(x));
  TF_AddControlInput(d, finish(TF_NewOperation(source, "NoOp", "gate")).oper);
  d = describe(source, "Mul", "z", OUTPUTS(finish(d), x));
  TF_ColocateWith(d, x.oper);
  TF_SetDevice(d, "/device:CPU:0");
  finish(d);
  def = graph_def(source);
  TF_DeleteGraph(source);
  g = TF_NewGraph();
  options = TF_NewImportGraphDefOptions();
}

static void tear_down(void) {
  TF_DeleteImportGraphDefOptions(options);
  TF_DeleteBuffer(def);
  TF_DeleteGraph(g);
}

static void import(void) {
  TF_GraphImportGraphDef(g, def, options, status);
  CHECK_OK(status);
}

TEST(names) {
  set_up();
  import();
  TF_GraphImportGraphDef(g, def, options, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
  import();
  CHECK(TF_OperationInput((TF_Input){named(g, "y_1").oper, 0}).oper == named(g, "x_1").oper);
  CHECK_HOLDS(graph_def(g), "loc:@x_1");
  TF_ImportGraphDefOptionsSetPrefix(options, "a");
  TF_ImportGraphDefOptionsSetUniquifyPrefix(options, 1);
  import();
  import();
  CHECK(evaluate(g, named(g, "a_1/z")) == -9);
  CHECK_HOLDS(graph_def(g), "loc:@a_1/x");
  TF_ImportGraphDefOptionsSetPrefix(options, "no spaces");
  TF_GraphImportGraphDef(g, def, options, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  tear_down();
}

TEST(default_device) {
  set_up();
  TF_ImportGraphDefOptionsSetDefaultDevice(options, "/device:CPU:1");
  import();
  CHECK_TEXT(TF_OperationDevice(named(g, "y").oper), "/device:CPU:1");
  CHECK_TEXT(TF_OperationDevice(named(g, "z").oper), "/device:CPU:0");
  tear_down();
}

TEST(mappings_and_results) {
  set_up();
  TF_Output five = number(g, 5);
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, five);
  TF_ImportGraphDefOptionsAddInputMapping(options, "z", 0, five);
  TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 0, five);
  TF_ImportGraphDefOptionsAddInputMapping(options, "y", 3, five);
  TF_ImportGraphDefOptionsRemapControlDependency(options, "gate", five.oper);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "x", 0);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  TF_ImportGraphDefOptionsAddReturnOperation(options, "z");
  CHECK(TF_ImportGraphDefOptionsNumReturnOutputs(options) == 2);
  CHECK(TF_ImportGraphDefOptionsNumReturnOperations(options) == 1);
  TF_ImportGraphDefResults* results = TF_GraphImportGraphDefWithResults(g, def, options, status);
  CHECK_OK(status);

  int count, *indexes;
  TF_Output* outputs;
  TF_Operation **opers, *control;
  const char** names;
  TF_ImportGraphDefResultsReturnOutputs(results, &count, &outputs);
  CHECK(count == 2 && outputs[0].oper == five.oper && outputs[1].oper == named(g, "y").oper);
  CHECK(TF_OperationGetControlInputs(outputs[1].oper, &control, 1) == 1 && control == five.oper);
  TF_ImportGraphDefResultsReturnOperations(results, &count, &opers);
  CHECK(count == 1 && evaluate(g, (TF_Output){opers[0], 0}) == -25);
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &count, &names, &indexes);
  CHECK(count == 2 && strcmp(names[1], "y") == 0 && indexes[1] == 3);
  TF_DeleteImportGraphDefResults(results);
  tear_down();
}

TEST(control_dependencies) {
  set_up();
  TF_Operation* first = number(g, 0).oper;
  TF_ImportGraphDefOptionsAddControlDependency(options, first);
  import();
  CHECK(TF_OperationNumControlOutputs(first) == 2); /* x and gate; the rest follow from those */
  CHECK(TF_OperationNumControlInputs(named(g, "x").oper) == 1);
  CHECK(TF_OperationNumControlInputs(named(g, "z").oper) == 0);
  tear_down();
}

TEST(a_failure_adds_nothing) {
  if (!ON_TFCORE) return; /* TensorFlow crashes. */
  set_up();
  TF_Output output;
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 4);
  TF_GraphImportGraphDefWithReturnOutputs(g, def, options, &output, 0, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphImportGraphDefWithReturnOutputs(g, def, options, &output, 1, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  size_t position = 0;
  CHECK(!TF_GraphNextOperation(g, &position));
  tear_down();

  set_up();
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, integer(g, 1));
  TF_GraphImportGraphDef(g, def, options, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(!TF_GraphOperationByName(g, "x"));
  tear_down();
}

TEST(faulty_graphs) {
  set_up();
  /* A NoOp that waits for itself, and one that is colocated with a node "b" that is absent. */
  TF_Buffer cycle = {BYTES("\x0a\x0d\x0a\x01"
                           "a\x12\x04NoOp\x1a\x02^a"),
                     NULL};
  TF_Buffer lonely = {BYTES("\x0a\x1f\x0a\x01"
                            "a\x12\x04NoOp\x2a\x14\x0a\x06_class\x12\x0a\x0a\x08\x12\x06loc:@b"),
                      NULL};
  TF_GraphImportGraphDef(g, &cycle, options, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphImportGraphDef(g, &lonely, options, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_ImportGraphDefOptionsSetValidateColocationConstraints(options, 0);
  TF_GraphImportGraphDef(g, &lonely, options, status);
  CHECK_OK(status);
  tear_down();
}

TEST(ops_that_are_not_there) {
  set_up();
  TF_Buffer invented = {BYTES("\x0a\x0b\x0a\x01q\x12\x06NoSuch"), NULL};
  TF_Buffer for_tpus = {BYTES("\x0a\x19\x0a\x01q\x12\x14TPUCompilationResult"), NULL};
  TF_GraphImportGraphDef(g, &invented, options, status);
  CHECK_CODE(status, TF_NOT_FOUND);
  TF_GraphImportGraphDef(g, &for_tpus, options, status);
  CHECK_OK(status);
  if (ON_TFCORE) {
    TF_Session* session = new_session(g);
    const TF_Operation* target = named(g, "q").oper;
    CHECK(fetch(session, number(g, 1)) == 1);
    TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &target, 1, NULL, status);
    CHECK_CODE(status, TF_NOT_FOUND);
    end_session(session);
  }
  tear_down();
}

/* Whatever is accepted can also be inspected and run, though it may fail. */
TEST(damaged_bytes) {
  if (!ON_TFCORE) return;
  set_up();
  import();
  TF_DeleteBuffer(def);
  NAMED(g, "Identity", "result", power_loop(g, "loop", named(g, "z"), 2));
  def = graph_def(g);
  int accepted = 0;
  for (size_t at = 0; at < def->length; at++) {
    unsigned char* byte = (unsigned char*)def->data + at;
    const unsigned char flip = (unsigned char)(1 << at * 5 % 8);
    TF_Graph* damaged = TF_NewGraph();
    *byte ^= flip;
    TF_GraphImportGraphDef(damaged, def, options, status);
    *byte ^= flip;
    TF_Output result = {TF_GraphOperationByName(damaged, "result"), 0};
    accepted += TF_GetCode(status) == TF_OK;
    CHECK(TF_GetCode(status) == TF_OK || !result.oper);
    TF_GraphGetTensorNumDims(damaged, result, status);
    free((void*)TF_GraphDebugString(damaged, NULL));
    TF_Session* session = new_session(damaged);
    TF_Buffer timeout = {BYTES("\x10\x05"), NULL};
    TF_Tensor* value;
    TF_SessionRun(session, &timeout, NULL, NULL, 0, &result, &value, 1, NULL, 0, NULL, status);
    CHECK((TF_GetCode(status) == TF_OK) == (value != NULL));
    TF_DeleteTensor(value);
    end_session(session);
    TF_DeleteGraph(damaged);
  }
  CHECK(accepted > 10 && accepted < (int)def->length / 2);
  tear_down();
}

TEST(one_loop_imported_twice_in_a_row) {
  if (!ON_TFCORE) return; /* TensorFlow takes the two for one, and fails. */
  set_up();
  TF_Graph* source = TF_NewGraph();
  NAMED(source, "Identity", "y", power_loop(source, "loop", placeholder(source, "x", TF_FLOAT), 1));
  TF_Buffer* square = graph_def(source);
  TF_Output value = number(g, 3);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  for (int i = 0; i < 2; i++) {
    TF_ImportGraphDefOptionsSetPrefix(options, i ? "second" : "first");
    TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, value);
    TF_GraphImportGraphDefWithReturnOutputs(g, square, options, &value, 1, status);
    CHECK_OK(status);
  }
  CHECK(evaluate(g, value) == 81);
  TF_DeleteBuffer(square);
  TF_DeleteGraph(source);
  tear_down();
}
