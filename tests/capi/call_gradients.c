/* TF_AddGradients through function calls. */
#include "graphs.h"

/* Adds the function y = x * x or, with `inner`, y = inner(x) * x. */
static void add_function(TF_Graph* g, const char* name, const char* inner, TF_Function** made) {
  TF_Graph* body = TF_NewGraph();
  if (inner) TF_GraphCopyFunction(body, *made, NULL, status);
  TF_Output x = placeholder(body, "x", TF_FLOAT);
  TF_Output y = OP(body, "Mul", inner ? OP(body, inner, x) : x, x);
  if (inner) TF_DeleteFunction(*made);
  *made = TF_GraphToFunction(body, name, 0, -1, NULL, 1, &x, 1, &y, NULL, NULL, NULL, status);
  CHECK_OK(status);
  TF_GraphCopyFunction(g, *made, NULL, status);
  CHECK_OK(status);
  TF_DeleteGraph(body);
}

TEST(nested_calls_twice) {
  if (!ON_TFCORE) return; /* TensorFlow's C API has no gradient for a call. */
  TF_Graph* g = TF_NewGraph();
  TF_Function* function = NULL;
  add_function(g, "Squared", NULL, &function);
  add_function(g, "Cubed", "Squared", &function);
  TF_DeleteFunction(function);
  TF_Output x = placeholder(g, "x", TF_FLOAT), y = OP(g, "Cubed", x), first, second;
  TF_AddGradients(g, &y, 1, &x, 1, NULL, status, &first);
  CHECK_OK(status);
  TF_AddGradients(g, &first, 1, &x, 1, NULL, status, &second);
  CHECK_OK(status);
  CHECK_NEAR(evaluate_at(g, first, x, 5), 75);
  CHECK_NEAR(evaluate_at(g, second, x, 5), 30);
  TF_DeleteGraph(g);
}
