#include "ops/array/padding.h"

#include "core/copy.h"
#include "ops/common/elements.h"

namespace tfcore::array {

Tensor Pad(const Tensor& input, const Shape& before, const Shape& shape, Border border,
           const Tensor& constant) {
  if (shape == input.shape()) return input;
  if (input.size() == 0) return Filled(constant, shape);
  const DType dtype = input.dtype();
  Tensor result(dtype, shape);
  const Shape strides = StridesOf(shape);
  const Shape no_strides = Shape::OfRank(shape.rank(), 0);

  // The box written so far. It starts as the input, and grows to the full size one axis at a time.
  Shape extent = input.shape();
  int64_t corner = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) corner += before[axis] * strides[axis];
  CopyStrided(dtype, extent.dims(), input.data(), StridesOf(extent).dims(),
              ElementAt(result, corner), strides.dims());

  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const int64_t size = extent[axis];
    const int64_t stride = strides[axis];
    // Writes `count` layers from position `to` on, mirroring those from position `from` down.
    const auto write_border = [&](int64_t to, int64_t count, int64_t from) {
      if (count == 0) return;
      extent[axis] = count;
      Shape mirrored = strides;
      mirrored[axis] = -stride;
      const bool is_constant = border == Border::kConstant;
      CopyStrided(dtype, extent.dims(),
                  is_constant ? constant.data() : ElementAt(result, corner + from * stride),
                  (is_constant ? no_strides : mirrored).dims(),
                  ElementAt(result, corner + to * stride), strides.dims());
    };
    const int64_t skip = border == Border::kReflect ? 1 : 0;
    write_border(-before[axis], before[axis], before[axis] - 1 + skip);
    write_border(size, shape[axis] - size - before[axis], size - 1 - skip);
    extent[axis] = shape[axis];
    corner -= before[axis] * stride;
  }
  return result;
}

}  // namespace tfcore::array
