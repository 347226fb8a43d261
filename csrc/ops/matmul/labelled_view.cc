#include "ops/matmul/labelled_view.h"

#include <algorithm>

#include "core/copy.h"

namespace tfcore {
namespace {

int64_t IndexOf(const Labels& labels, int label) {
  return std::find(labels.begin(), labels.end(), label) - labels.begin();
}

}  // namespace

LabelledView::LabelledView(Tensor tensor, const Labels& labels) : tensor_(std::move(tensor)) {
  const Shape strides = StridesOf(tensor_.shape());
  labels_.reserve(labels.size());
  for (int axis = 0; axis < tensor_.rank(); ++axis) {
    if (Has(labels[axis])) {
      strides_[IndexOf(labels_, labels[axis])] += strides[axis];
    } else if (tensor_.dim(axis) != 1) {
      labels_.push_back(labels[axis]);
      sizes_.Append(tensor_.dim(axis));
      strides_.Append(strides[axis]);
    }
  }
}

LabelledView LabelledView::Dense(const Labels& labels, const LabelledView& a,
                                 const LabelledView& b) {
  Shape shape = a.Sizes(labels);
  const Shape others = b.Sizes(labels);
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = std::max(shape[axis], others[axis]);
  return {Tensor(a.tensor_.dtype(), shape), labels};
}

bool LabelledView::Has(int label) const { return IndexOf(labels_, label) < std::ssize(labels_); }

Shape LabelledView::Lookup(const Labels& labels, const Shape& values, int64_t absent) const {
  Shape found;
  for (const int label : labels)
    found.Append(Has(label) ? values[IndexOf(labels_, label)] : absent);
  return found;
}

Shape LabelledView::Sizes(const Labels& labels) const { return Lookup(labels, sizes_, 1); }
Shape LabelledView::Strides(const Labels& labels) const { return Lookup(labels, strides_, 0); }

int64_t LabelledView::MergedStride(const Labels& labels) const {
  const Shape sizes = Sizes(labels);
  const Shape strides = Strides(labels);
  for (int axis = 1; axis < sizes.rank(); ++axis) {
    if (strides[axis - 1] != sizes[axis] * strides[axis]) return -1;
  }
  return labels.empty() ? 0 : strides.dim(-1);
}

std::optional<MatrixLayout> LabelledView::AsMatrices(const Labels& batch, const Labels& rows,
                                                     const Labels& columns) const {
  const int64_t row_stride = MergedStride(rows);
  const int64_t column_stride = MergedStride(columns);
  if (row_stride < 0 || column_stride < 0) return std::nullopt;
  if (column_stride <= 1) return MatrixLayout{row_stride, false, Strides(batch)};
  if (row_stride <= 1) return MatrixLayout{column_stride, true, Strides(batch)};
  return std::nullopt;
}

LabelledView LabelledView::Arranged(const Labels& labels) const {
  LabelledView copy = Dense(labels, *this, *this);
  CopyTo(copy);
  return copy;
}

void LabelledView::CopyTo(LabelledView& target) const {
  CopyStrided(tensor_.dtype(), target.sizes_.dims(), tensor_.data(), Strides(target.labels_).dims(),
              target.tensor_.data(), target.strides_.dims());
}

}  // namespace tfcore
