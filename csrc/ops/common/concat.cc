#include "ops/common/concat.h"

#include <array>

#include "core/copy.h"
#include "ops/common/elements.h"

namespace tfcore {
namespace {

using Pair = std::array<int64_t, 2>;

// Seen as matrices that have the axes before `axis` for rows, the parts go side by side.
Tensor Join(int64_t count, TensorAt part, Shape shape, int axis) {
  if (count == 1) return part(0).Reshaped(std::move(shape));
  Tensor result(part(0).dtype(), std::move(shape));
  if (result.size() == 0) return result;
  const int64_t rows = result.shape().num_elements(0, axis);
  int64_t column = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Tensor& source = part(i);
    if (source.size() == 0) continue;
    const int64_t width = source.size() / rows;
    if (rows == 1) {
      CopyElements(source, 0, result, column, width);
    } else {
      CopyStrided(result.dtype(), Pair{rows, width}, source.data(), Pair{width, 1},
                  ElementAt(result, column), Pair{result.size() / rows, 1});
    }
    column += width;
  }
  return result;
}

}  // namespace

Tensor ConcatTensors(int64_t count, TensorAt part, int64_t axis) {
  TFC_REQUIRE(count > 0, "there is nothing to concatenate");
  const Tensor& first = part(0);
  TFC_REQUIRE(first.rank() > 0, "scalars cannot be concatenated; stack them instead");
  const int along = NormalizeAxis(axis, first.rank());
  Shape shape = first.shape();
  for (int64_t i = 1; i < count; ++i) {
    const Tensor& next = part(i);
    bool fits = next.dtype() == first.dtype() && next.rank() == first.rank();
    for (int d = 0; fits && d < first.rank(); ++d) fits = d == along || next.shape()[d] == shape[d];
    TFC_REQUIRE(fits, "cannot concatenate along axis ", along, ": part 0 is ", first, " and part ",
                i, " is ", next);
    shape[along] = CheckedAdd(shape[along], next.shape()[along]);
  }
  return Join(count, part, std::move(shape), along);
}

Tensor ConcatTensors(std::span<const Tensor> parts, int64_t axis) {
  return ConcatTensors(
      std::ssize(parts), [&](int64_t i) -> const Tensor& { return parts[i]; }, axis);
}

Tensor StackTensors(int64_t count, TensorAt part, int64_t axis) {
  TFC_REQUIRE(count > 0, "there is nothing to stack");
  const Tensor& first = part(0);
  const int along = NormalizeAxis(axis, first.rank() + 1);
  for (int64_t i = 1; i < count; ++i) {
    const Tensor& next = part(i);
    TFC_REQUIRE(next.dtype() == first.dtype() && next.shape() == first.shape(),
                "cannot stack: part 0 is ", first, " and part ", i, " is ", next);
  }
  Shape shape = first.shape();
  shape.Insert(along, count);
  return Join(count, part, std::move(shape), along);
}

Tensor StackTensors(std::span<const Tensor> parts, int64_t axis) {
  return StackTensors(
      std::ssize(parts), [&](int64_t i) -> const Tensor& { return parts[i]; }, axis);
}

Tensor SliceAxis(const Tensor& input, int axis, int64_t begin, int64_t size) {
  Shape shape = input.shape();
  const int64_t length = std::exchange(shape[axis], size);
  if (size == 0 || input.size() == 0) return {input.dtype(), std::move(shape)};
  const int64_t rows = shape.num_elements(0, axis);
  const int64_t inner = input.size() / (rows * length);
  if (rows == 1 || size == length) return ViewFrom(input, begin * inner, std::move(shape));
  Tensor result(input.dtype(), std::move(shape));
  CopyStrided(input.dtype(), Pair{rows, size * inner}, ElementAt(input, begin * inner),
              Pair{length * inner, 1}, result.data(), Pair{size * inner, 1});
  return result;
}

}  // namespace tfcore
