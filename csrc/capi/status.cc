#include <cerrno>
#include <cstring>

#include "capi/internal.h"

namespace {

TF_Code CodeOfErrno(int number) {
  static const struct {
    TF_Code code;
    std::initializer_list<int> numbers;
  } kCodes[] = {
      {TF_OK, {0}},
      {TF_INVALID_ARGUMENT,
       {EINVAL, ENAMETOOLONG, E2BIG, EDESTADDRREQ, EDOM, EFAULT, EILSEQ, ENOPROTOOPT, ENOSTR,
        ENOTSOCK, ENOTTY, EPROTOTYPE, ESPIPE}},
      {TF_DEADLINE_EXCEEDED, {ETIMEDOUT, ETIME}},
      {TF_NOT_FOUND, {ENODEV, ENOENT, ENXIO, ESRCH}},
      {TF_ALREADY_EXISTS, {EEXIST, EADDRNOTAVAIL, EALREADY}},
      {TF_PERMISSION_DENIED, {EPERM, EACCES, EROFS}},
      {TF_FAILED_PRECONDITION,
       {ENOTEMPTY, EISDIR, ENOTDIR, EADDRINUSE, EBADF, EBUSY, ECHILD, EISCONN, ENOTBLK, ENOTCONN,
        EPIPE, ESHUTDOWN, ETXTBSY}},
      {TF_RESOURCE_EXHAUSTED,
       {ENOSPC, EDQUOT, EMFILE, EMLINK, ENFILE, ENOBUFS, ENODATA, ENOMEM, ENOSR, EUSERS}},
      {TF_OUT_OF_RANGE, {EFBIG, EOVERFLOW, ERANGE}},
      {TF_UNIMPLEMENTED,
       {ENOSYS, ENOTSUP, EAFNOSUPPORT, EPFNOSUPPORT, EPROTONOSUPPORT, ESOCKTNOSUPPORT, EXDEV}},
      {TF_UNAVAILABLE,
       {EAGAIN, ECONNREFUSED, ECONNABORTED, ECONNRESET, EINTR, EHOSTDOWN, EHOSTUNREACH, ENETDOWN,
        ENETRESET, ENETUNREACH, ENOLCK, ENOLINK}},
      {TF_ABORTED, {EDEADLK, ESTALE}},
      {TF_CANCELLED, {ECANCELED}},
  };
  for (const auto& [code, numbers] : kCodes) {
    for (const int listed : numbers) {
      if (listed == number) return code;
    }
  }
  return TF_UNKNOWN;
}

}  // namespace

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

void CheckArray(const void* items, int64_t count) {
  TFC_REQUIRE(count >= 0, "a count is negative: ", count);
  TFC_REQUIRE(items || count == 0, "an array of ", count, " items is null");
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

void TF_SetStatusFromIOError(TF_Status* status, int error_number, const char* context) {
  const std::string message =
      tfcore::StrCat(tfcore::capi::Text(context), "; ", std::strerror(error_number));
  TF_SetStatus(status, CodeOfErrno(error_number), message.c_str());
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (!status || status->code == TF_OK || !key) return;
  std::erase_if(status->payloads, [&](const auto& payload) { return payload.first == key; });
  status->payloads.emplace_back(key, tfcore::capi::Text(value));
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* argument) {
  if (!status || !visitor) return;
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), argument);
}
