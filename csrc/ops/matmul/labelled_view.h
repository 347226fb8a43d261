// An operand or result of Einsum: a strided view whose axes go by their labels.
#pragma once

#include <optional>

#include "ops/matmul/batched_product.h"
#include "ops/matmul/einsum_rules.h"

namespace tfcore {

class LabelledView {
 public:
  // Axes that share a label become their diagonal, and those of size 1 are left out.
  LabelledView(Tensor tensor, const Labels& labels);
  // A new, dense tensor, with the sizes that the labels have in either view.
  static LabelledView Dense(const Labels& labels, const LabelledView& a, const LabelledView& b);

  const Tensor& tensor() const { return tensor_; }
  Tensor& tensor() { return tensor_; }
  const Labels& labels() const { return labels_; }
  bool Has(int label) const;
  // A label that the view lacks has size 1 and stride 0.
  Shape Sizes(const Labels& labels) const;
  Shape Strides(const Labels& labels) const;

  // The view as matrices, unless that would take a copy.
  std::optional<MatrixLayout> AsMatrices(const Labels& batch, const Labels& rows,
                                         const Labels& columns) const;
  // A dense copy, with all of the view's labels in this order.
  LabelledView Arranged(const Labels& labels) const;
  void CopyTo(LabelledView& target) const;

 private:
  Shape Lookup(const Labels& labels, const Shape& values, int64_t absent) const;
  // The stride of one axis that covers all of these in order, 0 if there are none, or else -1.
  int64_t MergedStride(const Labels& labels) const;

  Tensor tensor_;
  Labels labels_;
  Shape sizes_;
  Shape strides_;
};

}  // namespace tfcore
