#include "core/op_registry.h"

namespace tfcore {
namespace {

void RawShape(ShapeContext& c) { c.set_output(0, Shape(c.input(0)).Append(kUnknownDim)); }

void PaddedRawShape(ShapeContext& c) {
  WithRank(c.input(1), 0, "fixed_length");
  if (!c.value(1)) return RawShape(c);
  const int64_t bytes = c.value(1)->ToInt();
  const auto width = static_cast<int64_t>(SizeOf(c.attrs().GetType("out_type")));
  TFC_REQUIRE(bytes > 0 && bytes % width == 0, "fixed_length must be a positive multiple of ",
              width, ", but is ", bytes);
  c.set_output(0, Shape(c.input(0)).Append(bytes / width));
}

void CsvShape(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape fallback = WithRankAtMost(c.input(i + 1), 1, "a record default");
    TFC_REQUIRE(fallback.num_elements() <= 1,
                "a record default has at most one value, but default ", i, " has shape ", fallback);
    c.set_output(i, c.input(0));
  }
}

}  // namespace

TFC_OPS(parsing, decode) {
  const std::string raw_types =
      "out_type: {half, float, double, int32, uint16, uint8, int16, int8, int64, ";
  ops.Add("DecodeRaw")
      .In("bytes: string")
      .Out("output: out_type")
      .Attr(raw_types + "complex64, complex128, bool, bfloat16}")
      .Attr("little_endian: bool = true")
      .ShapeFn(RawShape);
  ops.Add("DecodePaddedRaw")
      .In("input_bytes: string")
      .In("fixed_length: int32")
      .Out("output: out_type")
      .Attr(raw_types + "bfloat16}")
      .Attr("little_endian: bool = true")
      .ShapeFn(PaddedRawShape);
  ops.Add("DecodeCSV")
      .In("records: string")
      .In("record_defaults: OUT_TYPE")
      .Out("output: OUT_TYPE")
      .Attr("OUT_TYPE: list({float, double, int32, int64, string}) >= 1")
      .Attr("field_delim: string = ','")
      .Attr("use_quote_delim: bool = true")
      .Attr("na_value: string = ''")
      .Attr("select_cols: list(int) = []")
      .ShapeFn(CsvShape);
  ops.Add("ParseTensor")
      .In("serialized: string")
      .Out("output: out_type")
      .Attr("out_type: type")
      .ShapeFn(shapes::Unknown);
  ops.Add("SerializeTensor")
      .In("tensor: T")
      .Out("serialized: string")
      .Attr("T: type")
      .ShapeFn(shapes::Scalars);
}

}  // namespace tfcore
