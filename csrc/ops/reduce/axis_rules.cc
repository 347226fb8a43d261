#include "ops/reduce/axis_rules.h"

namespace tfcore {

Shape ShapeAfterReducing(const Shape& shape, std::span<const int64_t> axes, bool keep_dims) {
  Shape reduced = Shape::OfRank(shape.rank(), 0);
  for (const int64_t axis : axes) {
    TFC_REQUIRE(reduced[NormalizeAxis(axis, shape.rank())]++ == 0, "the axes [", StrJoin(axes),
                "] name one axis twice");
  }
  Shape result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!reduced[axis] || keep_dims) result.Append(reduced[axis] ? 1 : shape[axis]);
  }
  return result;
}

}  // namespace tfcore
