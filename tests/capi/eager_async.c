/* Executors and cancellation. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "eager.h"

static TFE_Executor* use_executor(int limit) {
  TFE_Executor* executor = TFE_NewExecutor(true, true, limit);
  TFE_ContextSetExecutorForThread(context, executor);
  return executor;
}

static bool is_async(void) {
  TFE_Executor* view = TFE_ContextGetExecutorForThread(context);
  const bool result = TFE_ExecutorIsAsync(view);
  TFE_DeleteExecutor(view);
  return result;
}

/* A loop that only the manager can end. */
static TFE_Op* new_endless_loop(TFE_CancellationManager* manager) {
  add_function(make_function("Always", "Less", 100));
  add_function(make_function("Same", "Minimum", 50));
  TFE_Op* op = new_loop("Always", "Same", real(1));
  TFE_OpSetCancellationManager(op, manager, status);
  return op;
}

TEST(an_async_context_keeps_the_order_of_ops) {
  open_context(true);
  CHECK(is_async());
  Handle* variable = new_variable("v");
  Handle* x = real(0);
  run("AssignVariableOp", variable, x);
  for (int i = 0; i < 100; i++) {
    x = run("AddV2", x, real(1));
    run("AssignAddVariableOp", variable, x);
  }
  CHECK(value(read_variable(variable)) == 5050);
  close_context();
}

EAGER_TEST(an_error_stays_until_it_is_cleared) {
  TFE_Executor* executor = use_executor(0);
  run("AddV2", real(1), integer(1)); /* found at once, so never queued */
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  Handle* bad = run("FloorDiv", integer(1), integer(0));
  CHECK_OK(status);
  CHECK(TFE_TensorHandleDataType(bad) == TF_INT32);
  TFE_TensorHandleNumDims(bad, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  for (int i = 0; i < 2; i++) {
    TFE_ExecutorWaitForAllPendingNodes(executor, status);
    CHECK_CODE(status, TF_INVALID_ARGUMENT);
  }
  run("Neg", real(1), NULL);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ExecutorClearError(executor);
  CHECK(value(run("Neg", real(1), NULL)) == -1);

  run("Neg", bad, NULL);
  CHECK_OK(status);
  TFE_ContextAsyncWait(context, status);
  CHECK_CODE(status, TF_INVALID_ARGUMENT);
  TFE_ContextAsyncWait(context, status);
  CHECK_OK(status);
  TFE_DeleteExecutor(executor);
}

EAGER_TEST(own_error_discards_pending_work) {
  Handle* variable = new_variable("v");
  run("AssignVariableOp", variable, real(1));
  TFE_Executor* executor = use_executor(0);
  TFE_CancellationManager* manager = TFE_NewCancellationManager();
  finish(new_endless_loop(manager));
  run("AssignVariableOp", variable, real(2));
  Handle* behind = run("Neg", real(1), NULL);
  CHECK_OK(status);
  TFE_CancellationManagerStartCancel(manager);
  TFE_DeleteCancellationManager(manager);
  TFE_TensorHandleGetStatus(behind, status);
  CHECK_CODE(status, TF_CANCELLED);
  TFE_ExecutorClearError(executor);
  CHECK(value(read_variable(variable)) == 1);
  TFE_DeleteExecutor(executor);
}

static void* note_is_async(void* result) {
  *(bool*)result = is_async();
  return NULL;
}

EAGER_TEST(an_executor_serves_one_thread_until_it_is_deleted) {
  TFE_Executor* executor = use_executor(0);
  bool is_other_async = true;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, note_is_async, &is_other_async) == 0);
  pthread_join(thread, NULL);
  CHECK(is_async() && !is_other_async);
  Handle* pending = run("Neg", real(1), NULL);
  TFE_ExecutorWaitForAllPendingNodes(executor, status);
  TFE_DeleteExecutor(executor);
  CHECK(!is_async());
  CHECK(value(run("Neg", pending, NULL)) == 1);
}

static atomic_bool is_cancel_near;

static void* cancel_soon(void* manager) {
  usleep(20000);
  is_cancel_near = true;
  TFE_CancellationManagerStartCancel(manager);
  return NULL;
}

EAGER_TEST(own_another_thread_can_stop_a_loop) {
  TFE_CancellationManager* manager = TFE_NewCancellationManager();
  TFE_Op* loop = new_endless_loop(manager);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, cancel_soon, manager) == 0);
  finish(loop);
  CHECK_CODE(status, TF_CANCELLED);
  pthread_join(thread, NULL);
  TFE_DeleteCancellationManager(manager);
}

EAGER_TEST(own_limit_holds_the_caller_back) {
  TFE_Executor* executor = use_executor(1);
  TFE_CancellationManager* manager = TFE_NewCancellationManager();
  finish(new_endless_loop(manager));
  CHECK_OK(status);
  is_cancel_near = false;
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, cancel_soon, manager) == 0);
  run("Neg", real(1), NULL);
  CHECK(is_cancel_near);
  CHECK_CODE(status, TF_CANCELLED);
  pthread_join(thread, NULL);
  TFE_DeleteCancellationManager(manager);
  TFE_DeleteExecutor(executor);
}

EAGER_TEST(a_cancelled_manager_stops_functions_but_not_kernels) {
  TFE_CancellationManager* manager = TFE_NewCancellationManager();
  TFE_CancellationManagerStartCancel(manager);
  add_function(make_function("F", "Mul", 3));
  TFE_Op* op = new_op("F", real(1), NULL);
  TFE_OpSetCancellationManager(op, manager, status);
  finish(op);
  CHECK_CODE(status, TF_CANCELLED);
  op = new_op("Neg", real(1), NULL);
  TFE_OpSetCancellationManager(op, manager, status);
  CHECK(value(finish(op)) == -1);
  TFE_DeleteCancellationManager(manager);
}

static TFE_CancellationManager* cancelling;

static void count_call(void* count) {
  CHECK(TFE_CancellationManagerIsCancelling(cancelling));
  CHECK(!TFE_CancellationManagerIsCancelled(cancelling));
  ++*(int*)count;
}

TEST(callbacks_run_once_unless_deregistered) {
  TFE_CancellationManager* manager = cancelling = TFE_NewCancellationManager();
  int calls[3] = {0};
  TFE_CancellationToken tokens[3];
  TFE_CancelCallback callback = {count_call, NULL};
  for (int i = 0; i < 3; i++) {
    tokens[i] = TFE_CancellationManagerGetToken(manager);
    callback.context = &calls[i];
    CHECK(TFE_CancellationManagerRegisterCallback(manager, tokens[i], &callback, "count"));
  }
  const TFE_CancellationToken late = TFE_CancellationManagerGetToken(manager);
  CHECK(TFE_CancellationManagerDeregisterCallback(manager, tokens[0]));
  CHECK(TFE_CancellationManagerTryDeregisterCallback(manager, tokens[1]));
  CHECK(!TFE_CancellationManagerIsCancelled(manager));
  TFE_CancellationManagerStartCancel(manager);
  TFE_CancellationManagerStartCancel(manager);
  CHECK(TFE_CancellationManagerIsCancelled(manager));
  CHECK(!TFE_CancellationManagerIsCancelling(manager));
  CHECK(!TFE_CancellationManagerDeregisterCallback(manager, tokens[2]));
  CHECK(!TFE_CancellationManagerRegisterCallback(manager, late, &callback, "late"));
  TFE_DeleteCancellationManager(manager);
  CHECK(calls[0] == 0 && calls[1] == 0 && calls[2] == 1);
}

static void* add_up(void* input) {
  TF_Status* own_status = TF_NewStatus();
  TFE_Executor* executor = use_executor(4);
  Handle* sum = TFE_TensorHandleCopySharingTensor(input, own_status);
  for (int i = 0; i < 300; i++) {
    TFE_Op* op = TFE_NewOp(context, "Increment", own_status);
    TFE_OpAddInput(op, sum, own_status);
    TFE_DeleteTensorHandle(sum);
    int count = 1;
    TFE_Execute(op, &sum, &count, own_status);
    CHECK_OK(own_status);
    TFE_DeleteOp(op);
    if (i % 100 == 0) TFE_ContextClearCaches(context);
  }
  TFE_DeleteExecutor(executor);
  TF_DeleteStatus(own_status);
  return sum;
}

EAGER_TEST(own_threads_share_a_context) {
  add_function(make_function("Increment", "AddV2", 1));
  Handle* start = real(5);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, add_up, start) == 0);
  for (int i = 0; i < 4; i++) {
    void* sum;
    pthread_join(threads[i], &sum);
    CHECK(value(keep(sum)) == 305);
  }
}
