/* TF_NewWhile and TF_AddGradients. */
#include "graphs.h"

static TF_Output gradient(TF_Graph* g, TF_Output y, TF_Output x) {
  TF_Output result;
  TF_AddGradients(g, &y, 1, &x, 1, NULL, status, &result);
  CHECK_OK(status);
  return result;
}

/* x to the power 9: two rounds of cubing, each a loop itself. */
static TF_Output nested_loop(TF_Graph* g, TF_Output x) {
  TF_Output start[] = {integer(g, 0), x}, results[2];
  TF_WhileParams loop = TF_NewWhile(g, start, 2, status);
  loop.name = "outer";
  loop.cond_output = OP(loop.cond_graph, "Less", loop.cond_inputs[0], integer(loop.cond_graph, 2));
  loop.body_outputs[0] =
      OP(loop.body_graph, "Add", loop.body_inputs[0], integer(loop.body_graph, 1));
  loop.body_outputs[1] = power_loop(loop.body_graph, "inner", loop.body_inputs[1], 2);
  TF_FinishWhile(&loop, status, results);
  CHECK_OK(status);
  return results[1];
}

TEST(loops) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT), y = power_loop(g, "loop", x, 3);
  CHECK_TEXT(TF_OperationName(y.oper), "loop/Exit_1");
  CHECK(evaluate_at(g, y, x, 2) == 16);
  CHECK(evaluate_at(g, power_loop(g, "never", x, 0), x, 2) == 2);
  CHECK(evaluate_at(g, nested_loop(g, x), x, 2) == 512);
  TF_DeleteGraph(g);
}

TEST(faulty_loops) {
  TF_Graph* g = TF_NewGraph();
  TF_Output start = integer(g, 0), result;
  TF_NewWhile(g, NULL, 0, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  for (int fault = 0; fault < 6 + ON_TFCORE; fault++) {
    TF_WhileParams loop = TF_NewWhile(g, &start, 1, status);
    TF_Output less = OP(loop.cond_graph, "Less", loop.cond_inputs[0], loop.cond_inputs[0]);
    char name[] = {(char)('a' + fault), 0};
    if (fault != 0) loop.name = name;
    if (fault != 1) loop.cond_output = fault == 2 ? loop.cond_inputs[0] : less;
    if (fault != 3) loop.body_outputs[0] = fault == 4 ? start : loop.body_inputs[0];
    if (fault == 5) loop.cond_output.index = 100;
    if (fault == 6) loop.body_outputs[0] = number(loop.body_graph, 1);
    TF_FinishWhile(&loop, status, &result);
    CHECK_CODE(status, TF_INVALID_ARGUMENT);
  }
  TF_WhileParams dropped = TF_NewWhile(g, &start, 1, status);
  TF_AbortWhile(&dropped);
  if (ON_TFCORE) CHECK(TF_OperationOutputNumConsumers(start) == 0);
  TF_DeleteGraph(g);
}

TEST(gradients) {
  TF_Graph* g = TF_NewGraph();
  TF_Output x = number(g, 3), w = number(g, 2), apart = number(g, 0);
  TF_Output ys[] = {OP(g, "Mul", x, w), OP(g, "Square", x)}, xs[] = {x, w}, dy[2];
  TF_AddGradients(g, ys, 2, xs, 2, (TF_Output[]){number(g, 10), number(g, 100)}, status, dy);
  CHECK_OK(status);
  CHECK(evaluate(g, dy[0]) == 620 && evaluate(g, dy[1]) == 30);
  CHECK(strncmp(TF_OperationName(dy[0].oper), "gradients/", 10) == 0);
  CHECK(strncmp(TF_OperationName(gradient(g, ys[1], x).oper), "gradients_1/", 12) == 0);

  TF_Output n = integer(g, 4);
  CHECK(evaluate(g, gradient(g, OP(g, "Mul", n, n), n)) == 8);

  TF_AddGradientsWithPrefix(g, "mine", ys, 1, xs, 1, NULL, status, dy);
  CHECK(strncmp(TF_OperationName(dy[0].oper), "mine/", 5) == 0);
  TF_AddGradientsWithPrefix(g, "mine", ys, 1, xs, 1, NULL, status, dy);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_AddGradients(g, ys, 1, &apart, 1, NULL, status, dy);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TF_DeleteGraph(g);
}

TEST(gradient_of_a_counting_loop) {
  if (!ON_TFCORE) return; /* TensorFlow builds a graph that it cannot run. */
  TF_Graph* g = TF_NewGraph();
  TF_Output x = integer(g, 0), y;
  TF_WhileParams loop = TF_NewWhile(g, &x, 1, status);
  loop.name = "count";
  loop.cond_output = OP(loop.cond_graph, "Less", loop.cond_inputs[0], integer(loop.cond_graph, 10));
  loop.body_outputs[0] =
      OP(loop.body_graph, "Add", loop.body_inputs[0], integer(loop.body_graph, 1));
  TF_FinishWhile(&loop, status, &y);
  CHECK(evaluate(g, gradient(g, y, x)) == 1);
  TF_DeleteGraph(g);
}

/* TensorFlow's C API cannot run a loop's gradient that needs the values of its iterations. */
TEST(gradients_that_need_a_loops_values) {
  if (!ON_TFCORE) return;
  TF_Graph* g = TF_NewGraph();
  TF_Output x = placeholder(g, "x", TF_FLOAT), fourth = power_loop(g, "fourth", x, 3);
  CHECK_NEAR(evaluate_at(g, gradient(g, fourth, x), x, 2), 4 * pow(2, 3));
  CHECK_NEAR(evaluate_at(g, gradient(g, power_loop(g, "never", x, 0), x), x, 2), 1);
  CHECK_NEAR(evaluate_at(g, gradient(g, nested_loop(g, x), x), x, 1.5), 9 * pow(1.5, 8));
  /* (x^4 + x)^2 * x, with paths through both loops and around them */
  TF_Output y = OP(g, "Mul", power_loop(g, "square", OP(g, "Add", fourth, x), 1), x);
  CHECK_NEAR(evaluate_at(g, gradient(g, y, x), x, 2), 2 * 18 * 33 * 2 + 18 * 18);
  CHECK_NEAR(evaluate_at(g, gradient(g, y, fourth), x, 2), 2 * 18 * 2);
  TF_DeleteGraph(g);
}
