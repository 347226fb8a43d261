// Failures are exceptions inside the library. The C API and the bindings catch them at the edge.
#pragma once

#include <exception>
#include <string>

#include "base/str.h"

namespace tfcore {

// The values are those of TF_Code.
enum class Code : int {
  kOk = 0,
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

class __attribute__((visibility("default"))) Error : public std::exception {
 public:
  Error(Code code, std::string message);
  Error(const Error&) = default;
  Error& operator=(const Error&) = default;
  ~Error() override;

  Code code() const { return code_; }
  const std::string& message() const { return message_; }
  const char* what() const noexcept override;

 private:
  Code code_;
  std::string message_;
};

// Describes the exception being handled, whatever its type. Call it only inside a catch block.
Error CurrentError();

[[noreturn, gnu::cold]] void Throw(Code code, std::initializer_list<StrPiece> message);

template <typename... Args>
[[noreturn, gnu::cold]] void Fail(Code code, const Args&... message) {
  Throw(code, {message...});
}

// Throws kInvalidArgument unless the condition holds. The message is evaluated only on failure.
#define TFC_REQUIRE(condition, ...)                                     \
  do {                                                                  \
    if (!(condition)) [[unlikely]]                                      \
      ::tfcore::Throw(::tfcore::Code::kInvalidArgument, {__VA_ARGS__}); \
  } while (false)

// Size arithmetic that throws kInvalidArgument instead of overflowing.
int64_t CheckedAdd(int64_t a, int64_t b);
int64_t CheckedMul(int64_t a, int64_t b);

}  // namespace tfcore
