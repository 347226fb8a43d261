/* TF_SessionPRun. */
#include "graphs.h"

static TF_Graph* g;
static TF_Session* session;
static const char* handle;
static TF_Output a, b;
static const TF_Output kNone = {NULL, 0};

static void set_up(void) {
  session = new_session(g = TF_NewGraph());
  a = placeholder(g, "a", TF_FLOAT);
  b = placeholder(g, "b", TF_FLOAT);
}

static void start(int count, const TF_Output* fetches) {
  TF_DeletePRunHandle(handle);
  TF_SessionPRunSetup(session, (TF_Output[]){a, b}, 2, fetches, count, NULL, 0, &handle, status);
  CHECK_OK(status);
}

static void tear_down(void) {
  TF_DeletePRunHandle(handle);
  handle = NULL;
  end_session(session);
  TF_DeleteGraph(g);
}

/* Either tensor may be kNone. Gives NAN if it fails or fetches nothing. */
static double step(TF_Output feed, float value, TF_Output output) {
  TF_Tensor *fed = float_tensor(value), *result = NULL;
  TF_SessionPRun(session, handle, &feed, &fed, feed.oper != NULL, &output, &result,
                 output.oper != NULL, NULL, 0, status);
  TF_DeleteTensor(fed);
  return result ? take(result) : NAN;
}

TEST(order_and_mistakes) {
  set_up();
  TF_Output twice = OP(g, "Add", a, a), sum = OP(g, "Add", twice, b);
  start(OUTPUTS(twice, sum));
  step(kNone, 0, twice);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  CHECK(step(a, 3, twice) == 6);
  step(a, 3, kNone);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  step(kNone, 0, twice);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  step(twice, 0, kNone);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  step(kNone, 0, a);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  step(b, 1, kNone);
  CHECK(step(kNone, 0, sum) == 7);
  step(kNone, 0, sum);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  start(OUTPUTS(twice, sum)); /* This one is left unfinished. */
  CHECK(step(a, 1, twice) == 2);
  tear_down();
}

TEST(each_node_runs_once) {
  set_up();
  TF_Output v = variable(g, "v"), clear = OP(g, "Assign", v, number(g, 0));
  TF_Output added = OP(g, "AssignAdd", v, a), early = OP(g, "Neg", added);
  TF_OperationDescription* d = describe(g, "Neg", NULL, OUTPUTS(b));
  TF_AddControlInput(d, added.oper);
  TF_Output late = OP(g, "AssignAdd", added, OP(g, "Mul", finish(d), early));
  fetch(session, clear);
  start(OUTPUTS(early, late));
  CHECK(step(a, 2, early) == -2);
  CHECK(step(b, 10, late) == 22);
  CHECK(fetch(session, v) == 22);
  tear_down();
}

TEST(a_branch_across_two_calls) {
  set_up();
  TF_Output positive = OP(g, "Greater", a, number(g, 0)), fork = OP(g, "Switch", a, positive);
  TF_Output sides[] = {OP(g, "Sub", fork, b), OP(g, "Mul", {fork.oper, 1}, b)};
  TF_OperationDescription* d = TF_NewOperation(g, "Merge", "merged");
  TF_AddInputList(d, sides, 2);
  TF_Output merged = finish(d), early = OP(g, "Neg", a);
  for (int sign = -1; sign <= 1; sign += 2) {
    start(OUTPUTS(early, merged));
    CHECK(step(a, 3.0f * sign, early) == -3 * sign);
    CHECK(step(b, 5, merged) == (sign > 0 ? 15 : -8));
  }
  tear_down();
}

TEST(loops_before_and_after) {
  set_up();
  TF_Output cube = power_loop(g, "cube", a, 2);
  TF_Output square = power_loop(g, "square", OP(g, "Add", cube, b), 1);
  start(OUTPUTS(cube, square));
  CHECK(step(a, 2, cube) == 8);
  CHECK(step(b, 1, square) == 81);
  tear_down();
}
