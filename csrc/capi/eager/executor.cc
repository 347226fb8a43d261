// Executors, and cancelling what they run.
#include "capi/eager/objects.h"

using namespace tfcore;
using namespace tfcore::capi;

TFE_Executor* TFE_NewExecutor(bool is_async, bool, int in_flight_nodes_limit) {
  return new TFE_Executor{MakeRef<OpQueue>(is_async, in_flight_nodes_limit)};
}

void TFE_DeleteExecutor(TFE_Executor* executor) {
  if (executor && !executor->is_view) executor->queue->Close();
  delete executor;
}

bool TFE_ExecutorIsAsync(TFE_Executor* executor) { return executor && executor->queue->is_async(); }

void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor, TF_Status* status) {
  Guard(status, [&] { Deref(executor).queue->Wait(); });
}

void TFE_ExecutorClearError(TFE_Executor* executor) {
  if (executor) executor->queue->ClearError();
}

void TFE_ContextSetExecutorForThread(TFE_Context* context, TFE_Executor* executor) {
  if (!context) return;
  Lock lock(context->mutex);
  context->ChoicesOfThisThread().queue = executor ? executor->queue : nullptr;
  std::erase_if(context->threads, [](const auto& entry) {
    const auto& [queue, policy] = entry.second;
    return !policy && (!queue || queue->is_closed());
  });
}

TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context) {
  return context ? new TFE_Executor{context->SettingsOfThisThread().queue, true} : nullptr;
}

void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status) {
  Guard(status, [&] {
    if (const std::optional<Error> error = Deref(context).AwaitExecutors(true)) throw Error(*error);
  });
}

TFE_CancellationManager* TFE_NewCancellationManager() { return new TFE_CancellationManager; }

void TFE_DeleteCancellationManager(TFE_CancellationManager* manager) {
  if (manager && manager->cancellation->HasCallbacks()) manager->cancellation->Cancel();
  delete manager;
}

void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager) {
  // Whoever sees the cancellation may delete the manager at once.
  if (manager) Ref<Cancellation>(manager->cancellation)->Cancel();
}

bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager) {
  return manager && manager->cancellation->IsRunningCallbacks();
}

bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager) {
  return manager && manager->cancellation->IsCancelled() &&
         !manager->cancellation->IsRunningCallbacks();
}

TFE_CancellationToken TFE_CancellationManagerGetToken(TFE_CancellationManager* manager) {
  return manager ? manager->cancellation->NewToken() : -1;
}

bool TFE_CancellationManagerRegisterCallback(TFE_CancellationManager* manager,
                                             TFE_CancellationToken token,
                                             const TFE_CancelCallback* callback, const char*) {
  return manager && callback && callback->callback &&
         manager->cancellation->Register(token, {callback->callback, callback->context});
}

bool TFE_CancellationManagerDeregisterCallback(TFE_CancellationManager* manager,
                                               TFE_CancellationToken token) {
  return manager && manager->cancellation->Deregister(token, true);
}

bool TFE_CancellationManagerTryDeregisterCallback(TFE_CancellationManager* manager,
                                                  TFE_CancellationToken token) {
  return manager && manager->cancellation->Deregister(token, false);
}

void TFE_OpSetCancellationManager(TFE_Op* op, TFE_CancellationManager* manager, TF_Status* status) {
  Guard(status, [&] { Deref(op).cancellation = Deref(manager).cancellation; });
}
