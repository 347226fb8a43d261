// Failures are exceptions inside the plugin, and statuses at its edge.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "tensorflow/c/tf_status.h"

namespace tfcore::gpu {

using Dims = std::vector<int64_t>;

struct Failure {
  TF_Code code;
  std::string message;
};

// A part of a message.
struct Text {
  Text(const char* text) : value(text) {}
  Text(const std::string& text) : value(text) {}
  Text(int64_t number);
  Text(const Dims& dims);

  std::string value;
};

std::string Join(std::initializer_list<Text> parts);
[[noreturn]] void Fail(TF_Code code, std::initializer_list<Text> parts);

#define TFC_REQUIRE(condition, ...) \
  ((condition) ? void() : ::tfcore::gpu::Fail(TF_INVALID_ARGUMENT, {__VA_ARGS__}))

// Only for a catch block.
void SetToCurrentFailure(TF_Status* status);

template <typename Body>
void Guard(TF_Status* status, Body body) {
  try {
    body();
  } catch (...) {
    SetToCurrentFailure(status);
  }
}

// For calls of the runtime.
class Status {
 public:
  Status() : status_(TF_NewStatus()) {}
  Status(const Status&) = delete;
  Status& operator=(const Status&) = delete;
  ~Status() { TF_DeleteStatus(status_); }

  operator TF_Status*() const { return status_; }
  bool ok() const { return TF_GetCode(status_) == TF_OK; }
  void ThrowIfFailed() const;

 private:
  TF_Status* const status_;
};

}  // namespace tfcore::gpu
