// Running a kernel over a batch of matrices. Whatever the op's dtype, the kernel sees double or
// Complex128, and its results are rounded once at the end.
#pragma once

#include "core/kernel.h"
#include "ops/linalg/matrix.h"

namespace tfcore {

inline constexpr TypeSet kMatrixTypes = kFloatTypes | kComplexTypes | DType::kFloat16;

// One position of the batch.
class BatchItem {
 public:
  BatchItem(const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs, int64_t index,
            int64_t count)
      : inputs_(inputs), outputs_(outputs), index_(index), count_(count) {}

  template <typename T>
  Matrix<T> input(int i) const {
    const int64_t rows = inputs_[i].dim(-2), cols = inputs_[i].dim(-1);
    return {rows, cols, inputs_[i].data<T>() + index_ * rows * cols};
  }
  // An output of indices is int64_t.
  template <typename T>
  T* output(int i) const {
    return outputs_[i].data<T>() + index_ * (outputs_[i].size() / count_);
  }
  template <typename T>
  void set_output(int i, const Matrix<T>& value) const {
    std::copy(value.values().begin(), value.values().end(), output<T>(i));
  }

 private:
  const std::vector<Tensor>& inputs_;
  std::vector<Tensor>& outputs_;
  int64_t index_;
  int64_t count_;
};

// Checks the inputs, makes the outputs, and calls one of the two functions for each position.
// The first two inputs are matrices, and their batch shapes broadcast.
void RunBatch(KernelContext& ctx, FunctionRef<void(const BatchItem&)> real,
              FunctionRef<void(const BatchItem&)> complex);

//   ForEachMatrix(ctx, [&]<typename T>(const BatchItem& item) { ... });
template <typename Body>
void ForEachMatrix(KernelContext& ctx, const Body& body) {
  RunBatch(
      ctx, [&](const BatchItem& item) { body.template operator()<double>(item); },
      [&](const BatchItem& item) { body.template operator()<Complex128>(item); });
}

}  // namespace tfcore
