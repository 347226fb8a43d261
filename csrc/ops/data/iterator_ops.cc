// Iterators: resources that hold a position in a dataset.
#include "core/op_registry.h"
#include "ops/common/output_shapes.h"

namespace tfcore {
namespace {

void GetNextShape(ShapeContext& c) {
  WithRank(c.input(0), 0, "iterator");
  shapes::FromOutputShapes(c);
}

OpBuilder& WithElementAttrs(OpBuilder& op) {
  return op.Attr("output_types: list(type) >= 1").Attr("output_shapes: list(shape) >= 1");
}

}  // namespace

TFC_OPS(data, iterator) {
  for (const char* name : {"Iterator", "IteratorV2"}) {
    WithElementAttrs(ops.Add(name).Attr("shared_name: string").Attr("container: string"))
        .Out("handle: resource")
        .ShapeFn(shapes::Scalars);
  }
  WithElementAttrs(ops.Add("OneShotIterator").Attr("dataset_factory: func"))
      .Attr("container: string = ''")
      .Attr("shared_name: string = ''")
      .Out("handle: resource")
      .ShapeFn(shapes::Scalars);
  for (const char* name : {"AnonymousIterator", "AnonymousIteratorV3"}) {
    WithElementAttrs(ops.Add(name)).Out("handle: resource").ShapeFn(shapes::Scalars);
  }
  WithElementAttrs(ops.Add("AnonymousIteratorV2"))
      .Out("handle: resource")
      .Out("deleter: variant")
      .ShapeFn(shapes::Scalars);
  ops.Add("DeleteIterator").In("handle: resource").In("deleter: variant").ShapeFn(shapes::Scalars);
  ops.Add("MakeIterator").In("dataset: variant").In("iterator: resource").ShapeFn(shapes::Scalars);
  WithElementAttrs(ops.Add("IteratorGetNextAsOptional"))
      .In("iterator: resource")
      .Out("optional: variant")
      .ShapeFn(shapes::Scalars);
  for (const char* name : {"IteratorGetNext", "IteratorGetNextSync"}) {
    WithElementAttrs(ops.Add(name))
        .In("iterator: resource")
        .Out("components: output_types")
        .ShapeFn(GetNextShape);
  }
  ops.Add("IteratorToStringHandle")
      .In("resource_handle: resource")
      .Out("string_handle: string")
      .ShapeFn(shapes::Scalars);
  for (const char* name : {"IteratorFromStringHandle", "IteratorFromStringHandleV2"}) {
    ops.Add(name)
        .In("string_handle: string")
        .Out("resource_handle: resource")
        .Attr("output_types: list(type) >= 0 = []")
        .Attr("output_shapes: list(shape) >= 0 = []")
        .ShapeFn(shapes::Scalars);
  }
}

}  // namespace tfcore
