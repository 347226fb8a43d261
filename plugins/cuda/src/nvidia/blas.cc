#include "nvidia/blas.h"

#include <cublas_v2.h>

#include "nvidia/libraries.h"

namespace tfcore::gpu {
namespace {

void CheckCublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  Fail(status == CUBLAS_STATUS_ALLOC_FAILED ? TF_RESOURCE_EXHAUSTED : TF_INTERNAL,
       {call, " failed: ", TFC_IMPORTED(kCublas, cublasGetStatusString)(status)});
}

#define TFC_CUBLAS(function, ...) \
  CheckCublas(TFC_IMPORTED(kCublas, function)(__VA_ARGS__), #function)

// Its default math mode keeps float32's full precision.
cublasHandle_t CublasOf(Stream& stream) {
  if (!stream.cublas) {
    cublasHandle_t handle = nullptr;
    TFC_CUBLAS(cublasCreate_v2, &handle);
    TFC_CUBLAS(cublasSetStream_v2, handle, stream.handle);
    stream.cublas = handle;
  }
  return static_cast<cublasHandle_t>(stream.cublas);
}

cublasOperation_t OperationOf(const Matrices& matrices) {
  return matrices.is_column_major ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

// cuBLAS reads a row-major matrix as its transpose, so it is asked for result' = b' * a'.
void MultiplyMatrices(Stream& stream, ProductSize size, Matrices a, Matrices b, float* result) {
  const float one = 1, zero = 0;
  const int columns = kCublas.Int(size.columns);
  const std::lock_guard lock(stream.mutex);
  TFC_CUBLAS(cublasSgemmStridedBatched, CublasOf(stream), OperationOf(b), OperationOf(a), columns,
             kCublas.Int(size.rows), kCublas.Int(size.depth), &one, b.data,
             kCublas.Int(b.line_stride), b.batch_stride, a.data, kCublas.Int(a.line_stride),
             a.batch_stride, &zero, result, columns, size.rows * size.columns,
             kCublas.Int(size.batch));
}

}  // namespace tfcore::gpu
