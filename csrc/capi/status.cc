#include "capi/internal.h"

namespace tfcore::capi {

void Guard(TF_Status* status, FunctionRef<void()> body) noexcept {
  try {
    body();
    if (status) *status = {};
  } catch (...) {
    const Error error = CurrentError();
    TF_SetStatus(status, static_cast<TF_Code>(error.code()), error.what());
  }
}

void ThrowIfFailed(const TF_Status& status) {
  if (status.code == TF_OK) return;
  const bool is_known = status.code > TF_OK && status.code <= TF_UNAUTHENTICATED;
  throw Error(is_known ? static_cast<Code>(status.code) : Code::kUnknown, status.message);
}

}  // namespace tfcore::capi

TF_Status* TF_NewStatus() { return new TF_Status; }

void TF_DeleteStatus(TF_Status* status) { delete status; }

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  if (status) *status = {code, std::string(code == TF_OK ? "" : tfcore::capi::Text(message))};
}

TF_Code TF_GetCode(const TF_Status* status) { return status ? status->code : TF_INVALID_ARGUMENT; }

const char* TF_Message(const TF_Status* status) {
  return status ? status->message.c_str() : "the status is null";
}
