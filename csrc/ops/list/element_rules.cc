#include "base/nesting.h"
#include "core/copy.h"
#include "core/element_arithmetic.h"
#include "ops/common/scatter.h"
#include "ops/list/elements.h"

namespace tfcore {
namespace {

constexpr int kMaxDepth = 200;
thread_local int depth = 0;

void RequireKnown(const Shape& shape) {
  TFC_REQUIRE(shape.is_fully_known(), "the element shape ", shape,
              " is not fully known, and no element that has been set can complete it");
}

}  // namespace

Shape ElementShapeFrom(const Tensor& tensor) {
  const std::vector<int64_t> dims = tensor.ToInts();
  if (tensor.rank() == 0 && dims[0] == -1) return Shape::Unknown();
  TFC_REQUIRE(tensor.rank() == 1, "element_shape must be a vector or the scalar -1, but is ",
              tensor);
  for (int64_t dim : dims) {
    TFC_REQUIRE(dim >= kUnknownDim, "element_shape has the negative dimension ", dim);
  }
  return Shape(dims);
}

Tensor ZeroElement(DType dtype, const Shape& shape) {
  RequireKnown(shape);
  return Tensor::Zeros(dtype, shape);
}

Tensor ZerosLikeElement(const Tensor& element) {
  const NestingGuard guard(depth, kMaxDepth, "lists and optionals");
  if (!element.valid()) return element;
  if (auto* arithmetic = ElementArithmetic::For(element)) return arithmetic->ZerosLike(element);
  Tensor zeros = Tensor::Zeros(element.dtype(), element.shape());
  if (element.dtype() == DType::kVariant) {
    for (int64_t i = 0; i < element.size(); ++i) {
      const Ref<Object>& object = element.data<Ref<Object>>()[i];
      if (object) zeros.data<Ref<Object>>()[i] = object->ZerosLike();
    }
  }
  return zeros;
}

Tensor AddElements(const Tensor& a, const Tensor& b) {
  const NestingGuard guard(depth, kMaxDepth, "lists and optionals");
  if (!a.valid()) return b;
  if (!b.valid()) return a;
  TFC_REQUIRE(a.dtype() == b.dtype() && a.shape() == b.shape(), "cannot add the elements ", a,
              " and ", b);
  if (auto* arithmetic = ElementArithmetic::For(a)) return arithmetic->Add(a, b);
  Tensor sum = a.Clone();
  if (a.dtype() != DType::kVariant) {
    const int64_t only_row[] = {0};
    ScatterRows(ScatterMode::kAdd, sum, only_row, sum.size(), b);
    return sum;
  }
  for (int64_t i = 0; i < a.size(); ++i) {
    Ref<Object>& total = sum.data<Ref<Object>>()[i];
    const Ref<Object>& term = b.data<Ref<Object>>()[i];
    if (term) total = total ? total->Add(*term) : term;
  }
  return sum;
}

Tensor StackElements(DType dtype, std::span<const Tensor> elements, Shape element_shape) {
  bool all_set = true;
  for (const Tensor& element : elements) {
    if (!element.valid()) {
      all_set = false;
    } else if (element.shape() != element_shape) {
      element_shape = Merge(element_shape, element.shape(), "the shapes of stacked elements");
    }
  }
  RequireKnown(element_shape);
  const int64_t stride = element_shape.num_elements();
  const Shape& shape = element_shape.Insert(0, std::ssize(elements));
  Tensor stacked = all_set ? Tensor(dtype, shape) : Tensor::Zeros(dtype, shape);
  int64_t offset = 0;
  for (const Tensor& element : elements) {
    if (element.valid()) CopyElements(element, 0, stacked, offset, stride);
    offset += stride;
  }
  return stacked;
}

Concatenation ConcatElements(DType dtype, std::span<const Tensor> elements, Shape row_shape) {
  Tensor lengths(DType::kInt64, {std::ssize(elements)});
  int64_t* length = lengths.data<int64_t>();
  int64_t rows = 0;
  for (const Tensor& element : elements) {
    TFC_REQUIRE(element.rank() >= 1, "cannot concatenate scalar elements; stack them instead");
    row_shape = Merge(row_shape, element.shape().Slice(1), "the trailing dimensions of elements");
    *length++ = element.dim(0);
    rows = CheckedAdd(rows, element.dim(0));
  }
  RequireKnown(row_shape);
  Tensor values(dtype, row_shape.Insert(0, rows));
  int64_t offset = 0;
  for (const Tensor& element : elements) {
    CopyElements(element, 0, values, offset, element.size());
    offset += element.size();
  }
  return {std::move(values), std::move(lengths)};
}

std::vector<Tensor> SplitElements(const Tensor& values, const Tensor& lengths) {
  const int64_t rows = WithRankAtLeast(values.shape(), 1, "the tensor to split")[0];
  WithRank(lengths.shape(), 1, "lengths");
  std::vector<Tensor> elements;
  int64_t begin = 0;
  for (int64_t length : lengths.span<int64_t>()) {
    TFC_REQUIRE(length >= 0 && length <= rows - begin, "cannot take ", length, " rows from row ",
                begin, " of ", values);
    elements.push_back(values.Rows(begin, begin + length));
    begin += length;
  }
  TFC_REQUIRE(begin == rows, "lengths add up to ", begin, ", but the tensor has ", rows, " rows");
  return elements;
}

int64_t CheckScatterIndices(const Tensor& indices, const Tensor& values) {
  MergeDims(WithRank(indices.shape(), 1, "indices")[0],
            WithRankAtLeast(values.shape(), 1, "the tensor to scatter")[0],
            "the numbers of indices and of rows");
  int64_t end = 0;
  for (int64_t index : indices.span<int32_t>()) {
    TFC_REQUIRE(index >= 0, "cannot scatter to the negative index ", index);
    if (index >= end) end = index + 1;
  }
  return end;
}

}  // namespace tfcore
