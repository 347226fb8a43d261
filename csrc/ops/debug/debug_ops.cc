#include "core/op_registry.h"

namespace tfcore {
namespace {

void PrintV2Shape(ShapeContext& c) { WithRank(c.input(0), 0); }

}  // namespace

TFC_OPS(debug, debug) {
  ops.Add("Assert")
      .In("condition: bool")
      .In("data: T")
      .Attr("T: list(type) >= 1")
      .Attr("summarize: int = 3")
      .Stateful()
      .ShapeFn(shapes::Scalars);
  for (const char* name : {"CheckNumerics", "CheckNumericsV2"}) {
    ops.Add(name)
        .In("tensor: T")
        .Out("output: T")
        .Attr("T: {bfloat16, half, float, double}")
        .Attr("message: string")
        .Stateful()
        .ShapeFn(shapes::Unchanged);
  }
  ops.Add("Print")
      .In("input: T")
      .In("data: U")
      .Out("output: T")
      .Attr("T: type")
      .Attr("U: list(type) >= 0")
      .Attr("message: string = ''")
      .Attr("first_n: int = -1")
      .Attr("summarize: int = 3")
      .Stateful()
      .ShapeFn(shapes::Unchanged);
  ops.Add("PrintV2")
      .In("input: string")
      .Attr("output_stream: string = 'stderr'")
      .Attr("end: string = '\\n'")
      .Stateful()
      .ShapeFn(PrintV2Shape);
  ops.Add("Timestamp").Out("ts: double").Stateful().ShapeFn(shapes::Scalars);

  ops.Add("ScalarSummary")
      .In("tags: string")
      .In("values: T")
      .Out("summary: string")
      .Attr("T: realnumbertype")
      .ShapeFn(shapes::Scalars);
  ops.Add("HistogramSummary")
      .In("tag: string")
      .In("values: T")
      .Out("summary: string")
      .Attr("T: realnumbertype = DT_FLOAT")
      .ShapeFn(shapes::Scalars);
  ops.Add("MergeSummary")
      .In("inputs: N * string")
      .Out("summary: string")
      .Attr("N: int >= 1")
      .ShapeFn(shapes::Scalars);
}

}  // namespace tfcore
