// The types behind the C API's handles, and the guard that keeps exceptions out of C code.
#pragma once

#include "base/function_ref.h"
#include "core/op_def.h"
#include "tensorflow/c/tf_tensor.h"

struct TSL_Status {
  TF_Code code = TF_OK;
  std::string message;
};

struct TF_Tensor {
  tfcore::Tensor tensor;
};

struct TF_OpKernelConstruction {
  const tfcore::NodeSpec& node;
  TF_Status status;
};

namespace tfcore::capi {

// Runs `body`, and reports how it went in `status`, which may be null.
void Guard(TF_Status* status, FunctionRef<void()> body) noexcept;
void ThrowIfFailed(const TF_Status& status);

// Throws if C code passed a null pointer.
template <typename T>
T& Deref(T* pointer) {
  TFC_REQUIRE(pointer, "a required pointer is null");
  return *pointer;
}

inline std::string_view Text(const char* text) { return text ? text : ""; }
inline TF_DataType ToC(DType type) { return static_cast<TF_DataType>(type); }
Shape ShapeFromC(const int64_t* dims, int num_dims);

}  // namespace tfcore::capi
