/* TF_GraphToFunction, and the functions of a graph. */
#include "graphs.h"

static TF_Function* try_function(TF_Graph* body, const char* name, int ninputs, TF_Output* inputs,
                                 int noutputs, TF_Output* outputs) {
  return TF_GraphToFunction(body, name, 0, -1, NULL, ninputs, inputs, noutputs, outputs, NULL, NULL,
                            NULL, status);
}

/* Deletes the function. */
static void add_function(TF_Graph* g, TF_Function* function) {
  CHECK_OK(status);
  TF_GraphCopyFunction(g, function, NULL, status);
  CHECK_OK(status);
  TF_DeleteFunction(function);
}

static TF_Function* unary(const char* name, const char* op, unsigned char append_hash) {
  TF_Graph* body = TF_NewGraph();
  TF_Output x = placeholder(body, "x", TF_FLOAT), y = NAMED(body, op, "y", x);
  TF_Function* function = TF_GraphToFunction(body, name, append_hash, -1, NULL, 1, &x, 1, &y, NULL,
                                             NULL, "what it does", status);
  CHECK_OK(status);
  TF_DeleteGraph(body);
  return function;
}

static TF_Buffer* function_def(TF_Function* function) {
  TF_Buffer* buffer = TF_NewBuffer();
  TF_FunctionToFunctionDef(function, buffer, status);
  CHECK_OK(status);
  return buffer;
}

TEST(names_and_text) {
  TF_Graph* body = TF_NewGraph();
  TF_Output a = placeholder(body, "1st/Input", TF_FLOAT), y = NAMED(body, "Neg", "y", a);
  TF_Function* function = try_function(body, "F", OUTPUTS(a), OUTPUTS(y, y, a));
  size_t length;
  char* text = TF_FunctionDebugString(function, &length);
  CHECK(strstr(text, "F(st_input_0:float) -> (y:float, y_0:float, st_input:float) {\n"));
  CHECK(strstr(text, "  y_1 = Neg[T=float](st_input_0)\n") &&
        strstr(text, "return y_0 = y_1:y:0\n"));
  CHECK(strlen(text) == length);
  free(text);
  TF_DeleteFunction(function);
  TF_DeleteGraph(body);

  TF_Function* hashed[] = {unary("F", "Neg", 1), unary("F", "Neg", 1), unary("F", "Abs", 1)};
  CHECK(strlen(TF_FunctionName(hashed[0])) == 13);
  CHECK_TEXT(TF_FunctionName(hashed[1]), TF_FunctionName(hashed[0]));
  CHECK(strcmp(TF_FunctionName(hashed[2]), TF_FunctionName(hashed[0])) != 0);
  CHECK_HOLDS(function_def(hashed[0]), "what it does");
  for (int i = 0; i < 3; i++) TF_DeleteFunction(hashed[i]);
}

TEST(part_of_a_graph) {
  TF_Graph *body = TF_NewGraph(), *g = TF_NewGraph();
  TF_Output pair = constant(body, NULL, make_tensor(TF_FLOAT, 1, (int64_t[]){2}, (float[]){1, 2}));
  TF_OperationDescription* d = describe(body, "Unpack", NULL, OUTPUTS(pair));
  TF_SetAttrInt(d, "num", 2);
  TF_Output first = finish(d), second = {first.oper, 1}, y = OP(body, "Sub", first, second);
  const TF_Operation* opers[] = {y.oper, first.oper};
  add_function(g, TF_GraphToFunction(body, "Minus", 0, 1, opers, OUTPUTS(second, first), OUTPUTS(y),
                                     (const char*[]){"difference"}, NULL, NULL, status));
  add_function(g, TF_GraphToFunction(body, "Second", 0, 1, opers + 1, OUTPUTS(pair),
                                     OUTPUTS(second), NULL, NULL, NULL, status));
  TF_Output call = OP(g, "Minus", number(g, 1), number(g, 10));
  CHECK(evaluate(g, call) == 9 &&
        TF_OperationOutputListLength(call.oper, "difference", status) == 1);
  pair = constant(g, NULL, make_tensor(TF_FLOAT, 1, (int64_t[]){2}, (float[]){5, 6}));
  CHECK(evaluate(g, OP(g, "Second", pair)) == 6);

  CHECK(!try_function(body, "F", OUTPUTS(first), OUTPUTS(y)));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphToFunction(body, "F", 0, 1, opers, OUTPUTS(first), OUTPUTS(y), NULL, NULL, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphToFunction(body, "F", 0, 0, opers, OUTPUTS(y, y), OUTPUTS(y), NULL, NULL, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphToFunction(body, "F", 0, 0, opers, OUTPUTS(y), OUTPUTS(y, y), (const char*[]){"a", "a"},
                     NULL, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  try_function(body, "F", 0, NULL, OUTPUTS(variable(body, "v")));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteGraph(body);
  TF_DeleteGraph(g);
}

TEST(a_loop_in_a_function) {
  TF_Graph *body = TF_NewGraph(), *g = TF_NewGraph();
  TF_Output x = placeholder(body, "x", TF_FLOAT), y = power_loop(body, "loop", x, 2);
  add_function(g, try_function(body, "Cube", OUTPUTS(x), OUTPUTS(y)));
  CHECK(evaluate(g, OP(g, "Cube", OP(g, "Cube", number(g, 2)))) == 512);
  TF_DeleteGraph(body);
  TF_DeleteGraph(g);
}

TEST(the_gradient_of_a_call) {
  if (!ON_TFCORE) return; /* TensorFlow's C API has none. */
  TF_Graph* g = TF_NewGraph();
  add_function(g, unary("Sine", "Sin", 0));
  TF_Output x = number(g, 1), y = OP(g, "Sine", x), slope;
  TF_AddGradients(g, &y, 1, &x, 1, NULL, status, &slope);
  CHECK_OK(status);
  CHECK_NEAR(evaluate(g, slope), cos(1));
  TF_DeleteGraph(g);
}

TEST(control_outputs) {
  TF_Graph *body = TF_NewGraph(), *g = TF_NewGraph();
  TF_Output x = placeholder(body, "x", TF_FLOAT), y = OP(body, "Neg", x);
  TF_OperationDescription* d = describe(body, "CheckNumerics", NULL, OUTPUTS(x));
  TF_SetAttrString(d, "message", BYTES("x"));
  const TF_Operation* check = finish(d).oper;
  add_function(g, TF_GraphToFunctionWithControlOutputs(
                      body, "Checked", 0, -1, NULL, OUTPUTS(x), OUTPUTS(y), NULL, 1, &check,
                      (const char*[]){"is_finite"}, NULL, NULL, status));
  CHECK_HOLDS(graph_def(g), "is_finite");
  CHECK(evaluate(g, OP(g, "Checked", number(g, 2))) == -2);
  TF_Session* session = new_session(g);
  try_fetch(session, OP(g, "Checked", number(g, INFINITY)));
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  end_session(session);
  TF_DeleteGraph(body);
  TF_DeleteGraph(g);
}

TEST(attributes) {
  TF_Graph *body = TF_NewGraph(), *g = TF_NewGraph();
  TF_Output x = placeholder(body, "x", TF_FLOAT);
  TF_OperationDescription* d = describe(body, "LeakyRelu", NULL, OUTPUTS(x));
  TF_SetAttrPlaceholder(d, "alpha", "slope");
  TF_Output y = finish(d);
  TF_Function* function = try_function(body, "Leaky", OUTPUTS(x), OUTPUTS(y));
  TF_Buffer* value = TF_NewBuffer();
  TF_FunctionGetAttrValueProto(function, "note", value, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_FunctionSetAttrValueProto(function, "note", BYTES(JUNK), status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_FunctionSetAttrValueProto(function, "note", BYTES("\x18\x01"), status);
  TF_FunctionSetAttrValueProto(function, "note", BYTES("\x18\x02"), status);
  TF_FunctionGetAttrValueProto(function, "note", value, status);
  CHECK_HOLDS(value, "\x18\x02");
  add_function(g, function);
  d = describe(g, "Leaky", NULL, OUTPUTS(number(g, -8)));
  TF_SetAttrFloat(d, "slope", 0.5f);
  CHECK(evaluate(g, finish(d)) == -4);
  TF_DeleteGraph(body);
  TF_DeleteGraph(g);
}

TEST(the_library) {
  TF_Graph* g = TF_NewGraph();
  TF_Function *f = unary("F", "Neg", 0), *df = unary("DF", "Abs", 0), *clash = unary("F", "Abs", 0);
  TF_Function *as_op = unary("Relu", "Abs", 0), *copies[3];
  TF_GraphCopyFunction(g, f, df, status);
  TF_GraphCopyFunction(g, f, df, status);
  CHECK_OK(status);
  CHECK_HOLDS(graph_def(g),
              "\x12\x07\x0a\x01"
              "F\x12\x02"
              "DF");
  TF_GraphCopyFunction(g, f, f, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphCopyFunction(g, clash, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphCopyFunction(g, as_op, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_GraphCopyFunction(g, NULL, NULL, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(TF_GraphNumFunctions(g) == 2 && TF_GraphGetFunctions(g, copies, 3, status) == 2);
  CHECK(strlen(TF_FunctionName(copies[0])) + strlen(TF_FunctionName(copies[1])) == 3);
  TF_Buffer* signature = TF_NewBuffer();
  TF_GraphGetOpDef(g, "DF", signature, status);
  CHECK_HOLDS(signature, "DF");

  TF_GraphRemoveFunction(g, "F", status);
  CHECK_OK(status);
  TF_GraphRemoveFunction(g, "F", status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  add_function(g, clash);
  CHECK(evaluate(g, OP(g, "F", number(g, 1))) == 1);
  TF_Function* rest[] = {f, df, as_op, copies[0], copies[1]};
  for (int i = 0; i < 5; i++) TF_DeleteFunction(rest[i]);
  TF_DeleteGraph(g);
}

TEST(one_more_variable_for_a_while) {
  TF_Graph *body = TF_NewGraph(), *g = TF_NewGraph();
  TF_Output a = placeholder(body, "a", TF_FLOAT), b = placeholder(body, "b", TF_FLOAT);
  TF_Output less = OP(body, "Less", a, b), twice = OP(body, "Add", a, a);
  add_function(g, try_function(body, "Below", OUTPUTS(a, b), OUTPUTS(less)));
  add_function(g, try_function(body, "Double", OUTPUTS(a, b), OUTPUTS(twice, b)));
  TF_OperationDescription* d = TF_NewOperation(g, "While", "loop");
  TF_AddInputList(d, (TF_Output[]){number(g, 1)}, 1);
  TF_SetAttrFuncName(d, "cond", BYTES("Below"));
  TF_SetAttrFuncName(d, "body", BYTES("Double"));
  TF_Output loop = finish(d);
  TF_SetAttr(g, loop.oper, "T", &(TF_Buffer){BYTES("\x0a\x04\x32\x02\x01\x01"), NULL}, status);
  CHECK_OK(status);
  TF_AddWhileInputHack(g, number(g, 20), loop.oper, status);
  CHECK_OK(status);
  CHECK(evaluate(g, loop) == 32);
  TF_DeleteGraph(body);
  TF_DeleteGraph(g);
}
