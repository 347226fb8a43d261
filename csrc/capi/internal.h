// The types behind the C API's handles, and the guard that keeps exceptions out of C code.
#pragma once

#include "base/function_ref.h"
#include "core/op_def.h"
#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_tensor.h"

struct TSL_Status {
  TF_Code code = TF_OK;
  std::string message;
  std::vector<std::pair<std::string, std::string>> payloads;
};

struct TF_Tensor {
  tfcore::Tensor tensor;
  size_t capacity =
      0;  // the bytes that the caller gave or asked for, which may be more than needed
};

struct TF_OpKernelConstruction {
  const tfcore::NodeSpec& node;
  TF_Status status;
};

namespace tfcore::capi {

// Runs `body`, and reports how it went in `status`, which may be null.
void Guard(TF_Status* status, FunctionRef<void()> body) noexcept;
// The result of `body`, or `fallback` if it throws.
template <typename T, typename Body>
T GuardOr(TF_Status* status, T fallback, Body&& body) noexcept {
  Guard(status, [&] { fallback = body(); });
  return fallback;
}
// For a `body` that returns a pointer.
template <typename Body>
auto GuardOrNull(TF_Status* status, Body&& body) noexcept {
  return GuardOr<decltype(body())>(status, nullptr, body);
}
void ThrowIfFailed(const TF_Status& status);

// Throws if C code passed a null pointer.
template <typename T>
T& Deref(T* pointer) {
  TFC_REQUIRE(pointer, "a required pointer is null");
  return *pointer;
}

// Throws on a negative count, and on null where there should be items.
void CheckArray(const void* items, int64_t count);
template <typename T>
std::span<T> SpanOf(T* items, int64_t count) {
  CheckArray(items, count);
  return {items, static_cast<size_t>(count)};
}

inline std::string_view Text(const char* text) { return text ? text : ""; }
inline TF_DataType ToC(DType type) { return static_cast<TF_DataType>(type); }
inline DType FromC(TF_DataType type) { return DTypeFromNumber(type); }
Shape ShapeFromC(const int64_t* dims, int num_dims);
// A negative `num_dims` is an unknown rank.
Shape PartialShapeFromC(const int64_t* dims, int num_dims);

// On the host, and safe for the caller to write to: it is a copy unless nothing shares it.
TF_Tensor* TensorForCaller(Tensor tensor);
// A view that the runtime will neither write to nor keep, since the caller may still change it.
Tensor BorrowTensor(const TF_Tensor* tensor);

std::string_view BytesOf(const void* data, size_t size);
std::string_view BytesOf(const TF_Buffer* buffer);
TF_Buffer* NewBuffer(std::string_view bytes);
// Throws unless the buffer is empty, since its contents would be lost.
void FillBuffer(TF_Buffer* buffer, std::string_view bytes);
// NUL-terminated, from malloc.
char* NewText(std::string_view text);
// Throws kInvalidArgument unless the bytes parse as that message of proto/schema.h.
void RequireMessage(std::string_view type, std::string_view bytes);

}  // namespace tfcore::capi
