// Matrix products, through cuBLAS.
#pragma once

#include "device/stream.h"

namespace tfcore::gpu {

// A batch of matrices. Strides are in elements.
struct Matrices {
  const float* data;
  bool is_column_major;
  int64_t line_stride;  // between rows, or between columns if those are the consecutive ones
  int64_t batch_stride;
};

struct ProductSize {
  int64_t batch, rows, depth, columns;  // all positive
};

// Queues result = a * b, dense and row-major.
void MultiplyMatrices(Stream& stream, ProductSize size, Matrices a, Matrices b, float* result);

}  // namespace tfcore::gpu
