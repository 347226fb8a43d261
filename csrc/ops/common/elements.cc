#include "ops/common/elements.h"

#include "core/copy.h"

namespace tfcore {

int64_t IntAt(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DType::kInt32) return tensor.data<int32_t>()[index];
  if (tensor.dtype() == DType::kInt64) return tensor.data<int64_t>()[index];
  return ViewFrom(tensor, index, {}).ToInt();
}

Tensor ViewFrom(const Tensor& tensor, int64_t first, Shape shape) {
  if (shape.num_elements() == 0) return {tensor.dtype(), std::move(shape)};
  const ptrdiff_t offset = static_cast<const char*>(ElementAt(tensor, first)) -
                           static_cast<const char*>(tensor.buffer()->data());
  return {tensor.dtype(), std::move(shape), tensor.buffer(), static_cast<size_t>(offset)};
}

Tensor Filled(const Tensor& value, Shape shape) {
  Tensor result(value.dtype(), std::move(shape));
  if (result.size() > 0) FillElements(value.dtype(), value.data(), result.data(), result.size());
  return result;
}

}  // namespace tfcore
