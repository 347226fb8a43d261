#include "core/op_registry.h"
#include "ops/common/output_shapes.h"

namespace tfcore {

TFC_OPS(list, optional) {
  ops.Add("OptionalNone").Out("optional: variant").ShapeFn(shapes::Scalars);
  ops.Add("OptionalFromValue")
      .In("components: Toutput_types")
      .Out("optional: variant")
      .Attr("Toutput_types: list(type) >= 1")
      .ShapeFn(shapes::Scalars);
  ops.Add("OptionalHasValue")
      .In("optional: variant")
      .Out("has_value: bool")
      .ShapeFn(shapes::Scalars);
  ops.Add("OptionalGetValue")
      .In("optional: variant")
      .Out("components: output_types")
      .Attr("output_types: list(type) >= 1")
      .Attr("output_shapes: list(shape) >= 1")
      .ShapeFn(shapes::FromOutputShapes);
}

}  // namespace tfcore
