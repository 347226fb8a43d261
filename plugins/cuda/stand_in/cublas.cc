// cuBLAS, whose matrices are column-major.
#include "cublas_v2.h"
#include "stand_in.h"

namespace {

// A batch of matrices that have this shape after their operation.
struct Operand {
  bool IsValid(int batch) const {
    const int64_t line = op == CUBLAS_OP_N ? rows : columns;
    const int64_t elements = Index(batch - 1, rows - 1, columns - 1) + 1;
    return rows > 0 && columns > 0 && leading >= line &&
           stand_in::IsOnDevice(data, elements * sizeof(float));
  }
  int64_t Index(int64_t item, int64_t row, int64_t column) const {
    return item * stride + (op == CUBLAS_OP_N ? row + column * leading : column + row * leading);
  }

  const float* data;
  cublasOperation_t op;
  int64_t rows, columns, leading, stride;
};

}  // namespace

const char* cublasGetStatusString(cublasStatus_t) { return "an argument is invalid"; }

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = new StandInHandle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t op_a,
                                         cublasOperation_t op_b, int m, int n, int k,
                                         const float* alpha, const float* a, int lda,
                                         long long stride_a, const float* b, int ldb,
                                         long long stride_b, const float* beta, float* c, int ldc,
                                         long long stride_c, int batch) {
  const Operand x{a, op_a, m, k, lda, stride_a}, y{b, op_b, k, n, ldb, stride_b};
  const Operand z{c, CUBLAS_OP_N, m, n, ldc, stride_c};
  const auto multiply = [=] {
    for (int64_t i = 0; i < int64_t{batch} * m * n; ++i) {
      const int64_t item = i / m / n, row = i % m, column = i / m % n;
      double sum = 0;
      for (int j = 0; j < k; ++j) sum += a[x.Index(item, row, j)] * b[y.Index(item, j, column)];
      c[z.Index(item, row, column)] = static_cast<float>(sum);
    }
  };
  const bool ok = *alpha == 1 && *beta == 0 && batch > 0 && x.IsValid(batch) && y.IsValid(batch) &&
                  z.IsValid(batch) && stand_in::Enqueue(handle->stream, multiply);
  return ok ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
