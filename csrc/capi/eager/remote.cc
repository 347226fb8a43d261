// The functions for TensorFlow's gRPC servers and its coordination service, which tfcore lacks.
#include "capi/internal.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/c_api_experimental.h"

namespace {

void Refuse(const char* function, TF_Status* status) {
  tfcore::capi::Guard(status, [&] {
    tfcore::Fail(tfcore::Code::kUnimplemented, function,
                 " needs TensorFlow's gRPC servers or coordination service, which tfcore lacks");
  });
}

}  // namespace

TF_Buffer* TFE_GetServerDef(const char*, TF_Status* status) {
  Refuse(__func__, status);
  return nullptr;
}

bool TFE_ContextCheckAlive(TFE_Context*, const char*, TF_Status* status) {
  Refuse(__func__, status);
  return false;
}

// The status is an input here, and no collective can be under way.
void TFE_AbortCollectiveOps(TFE_Context*, TF_Status*) {}

void TFE_ContextSetServerDef(TFE_Context*, int, const void*, size_t, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_ContextSetServerDefWithTimeout(TFE_Context*, int, const void*, size_t, int64_t,
                                        TF_Status* status, bool) {
  Refuse(__func__, status);
}

void TFE_ContextSetServerDefWithTimeoutAndRetries(TFE_Context*, int, const void*, size_t, int64_t,
                                                  int, TF_Status* status, bool) {
  Refuse(__func__, status);
}

void TFE_ContextUpdateServerDef(TFE_Context*, int, const void*, size_t, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_ContextUpdateServerDefWithTimeout(TFE_Context*, int, const void*, size_t, int64_t,
                                           TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_InitializeLocalOnlyContext(TFE_Context*, int, const void*, size_t, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_EnableCollectiveOps(TFE_Context*, const void*, size_t, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_CollectiveOpsCheckPeerHealth(TFE_Context*, const char*, int64_t, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_InsertConfigKeyValue(TFE_Context*, const char*, const char*, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_GetConfigKeyValue(TFE_Context*, const char*, int64_t, TF_Buffer*, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_DeleteConfigKeyValue(TFE_Context*, const char*, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_ReportErrorToCluster(TFE_Context*, int, const char*, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_GetTaskStates(TFE_Context*, const TF_Buffer&, void*, TF_Status* status) {
  Refuse(__func__, status);
}

void TFE_WaitAtBarrier(TFE_Context*, const char*, int64_t, TF_Status* status) {
  Refuse(__func__, status);
}
