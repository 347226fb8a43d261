#include "core/op_registry.h"

namespace tfcore {

TFC_OPS(math, cast) {
  ops.Add("Cast")
      .In("x: SrcT")
      .Out("y: DstT")
      .Attr("SrcT: type")
      .Attr("DstT: type")
      .Attr("Truncate: bool = false")
      .ShapeFn(shapes::Unchanged);
  ops.Add("Bucketize")
      .In("input: T")
      .Out("output: int32")
      .Attr("T: {int32, int64, float, double}")
      .Attr("boundaries: list(float)")
      .ShapeFn(shapes::Unchanged);
}

}  // namespace tfcore
