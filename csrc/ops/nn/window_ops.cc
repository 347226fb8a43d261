// Pooling, dilation and patch extraction.
#include "core/op_registry.h"
#include "ops/nn/window_rules.h"

namespace tfcore {
namespace {

// The V2 ops take the window's size and strides as their last two inputs.
Shape PooledShape(const ShapeContext& context, const Shape& input) {
  if (context.node().op->FindAttr("ksize")) return WindowRule(context.node()).OutputShape(input);
  const auto read = [&](int index) {
    Merge(context.input(index), {4}, "the shape of ksize or strides and the input's rank");
    return context.value(index) ? context.value(index)->ToInts() : std::vector<int64_t>();
  };
  const int last = context.num_inputs() - 1;
  return WindowRule(context.node(), read(last - 1), read(last)).OutputShape(input);
}

void PoolShape(ShapeContext& context) {
  for (Shape& output : context.outputs()) output = PooledShape(context, context.input(0));
}

// Checks that the inputs from 1 up to `end` are like the result of pooling `input`.
Shape MergePooled(const ShapeContext& context, const Shape& input, int end) {
  Shape pooled = PooledShape(context, input);
  for (int i = 1; i < end; ++i) {
    TFC_REQUIRE(context.input(i).IsCompatibleWith(pooled), context.node().InputArg(i).name,
                " has shape ", context.input(i), ", but pooling ", input, " gives ", pooled);
    pooled = Merge(pooled, context.input(i));
  }
  return pooled;
}

void MaxPoolGradShape(ShapeContext& context) {
  context.set_output(0,
                     WithRank(context.input(0), MergePooled(context, context.input(0), 3).rank()));
}

void MaxPoolGradGradShape(ShapeContext& context) {
  const Shape input =
      Merge(context.input(0), context.input(2), "the shapes of orig_input and grad");
  context.set_output(0, MergePooled(context, input, 2));
}

void AvgPoolGradShape(ShapeContext& context) {
  WithRank(context.input(0), 1, "orig_input_shape");
  const Shape input = context.ValueAsShape(0);
  context.set_output(0, WithRank(input, MergePooled(context, input, 2).rank()));
}

void DilationShape(ShapeContext& context) {
  Shape shape = DilationRule(context.node(), context.input(1)).OutputShape(context.input(0));
  shape[3] =
      MergeDims(shape[3], context.input(1).dim(2), "the channels of the input and the filter");
  context.set_output(0, shape);
}

template <int kInput>
void DilationGradShape(ShapeContext& context) {
  DilationShape(context);
  Merge(context.outputs()[0], context.input(2), "the shapes of the output and of its gradient");
  context.set_output(0, context.input(kInput));
}

void PatchesShape(ShapeContext& context) {
  Shape shape = WindowRule(context.node()).OutputShape(context.input(0));
  int64_t& depth = shape[shape.rank() - 1];
  for (const int64_t size : context.attrs().GetInts("ksizes")) depth = MulDims(depth, size);
  context.set_output(0, shape);
}

constexpr char kPadding[] = "padding: {'SAME', 'VALID'}";
constexpr char kFormat[] = "data_format: {'NHWC', 'NCHW'} = 'NHWC'";
constexpr char kRealAttr[] = "T: realnumbertype";

OpBuilder& WithSteps(OpBuilder& op) {
  return op.Attr("ksize: list(int) >= 4").Attr("strides: list(int) >= 4");
}

OpBuilder& WithExplicitPadding(OpBuilder& op) {
  return WithSteps(op)
      .Attr("padding: {'SAME', 'VALID', 'EXPLICIT'}")
      .Attr("explicit_paddings: list(int) = []");
}

OpBuilder& WithWindow(OpBuilder& op, bool is_3d) {
  if (!is_3d) return WithSteps(op).Attr(kPadding).Attr(kFormat);
  return op.Attr("ksize: list(int) >= 5")
      .Attr("strides: list(int) >= 5")
      .Attr(kPadding)
      .Attr("data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'");
}

OpBuilder& WithWindowInputs(OpBuilder& op) {
  return op.In("ksize: int32").In("strides: int32").Attr(kPadding);
}

void DeclareMaxPools(OpRegistry& ops) {
  constexpr char kTypes[] =
      "T: {half, bfloat16, float, double, int32, int64, uint8, int16, int8, uint16, qint8} = "
      "DT_FLOAT";
  constexpr char kWideFormat[] = "data_format: {'NHWC', 'NCHW', 'NCHW_VECT_C'} = 'NHWC'";
  const auto add = [&](const char* name) -> OpBuilder& {
    return ops.Add(name).In("input: T").Out("output: T").ShapeFn(PoolShape);
  };
  WithExplicitPadding(add("MaxPool").Attr(kTypes)).Attr(kWideFormat);
  WithWindowInputs(add("MaxPoolV2").Attr(kTypes)).Attr(kWideFormat);
  WithWindow(add("MaxPool3D"), true).Attr("T: {half, bfloat16, float}");
  WithSteps(add("MaxPoolWithArgmax"))
      .Out("argmax: Targmax")
      .Attr("Targmax: {int32, int64} = DT_INT64")
      .Attr(kPadding)
      .Attr("include_batch_in_index: bool = false")
      .Attr(kRealAttr);
}

void DeclareMaxPoolGradients(OpRegistry& ops) {
  constexpr char kTypes[] = "T: realnumbertype = DT_FLOAT";
  const auto add = [&](const char* name, ShapeFunction shape,
                       const char* type = "T") -> OpBuilder& {
    return ops.Add(name)
        .In(StrCat("orig_input: ", type))
        .In(StrCat("orig_output: ", type))
        .In("grad: T")
        .Out("output: T")
        .ShapeFn(shape);
  };
  WithExplicitPadding(add("MaxPoolGrad", MaxPoolGradShape)).Attr(kFormat).Attr(kTypes);
  WithWindowInputs(add("MaxPoolGradV2", MaxPoolGradShape)).Attr(kFormat).Attr(kTypes);
  WithWindow(add("MaxPool3DGrad", MaxPoolGradShape, "TInput"), true)
      .Attr("T: {half, bfloat16, float} = DT_FLOAT")
      .Attr("TInput: {half, bfloat16, float} = DT_FLOAT");
  WithWindow(add("MaxPoolGradGrad", MaxPoolGradGradShape), false).Attr(kRealAttr);
  WithWindowInputs(add("MaxPoolGradGradV2", MaxPoolGradGradShape)).Attr(kFormat).Attr(kRealAttr);
  WithWindow(add("MaxPool3DGradGrad", MaxPoolGradGradShape), true).Attr(kRealAttr);
  WithSteps(ops.Add("MaxPoolGradWithArgmax"))
      .In("input: T")
      .In("grad: T")
      .In("argmax: Targmax")
      .Out("output: T")
      .Attr(kPadding)
      .Attr("include_batch_in_index: bool = false")
      .Attr("Targmax: {int32, int64}")
      .Attr(kRealAttr)
      .ShapeFn(MaxPoolGradShape);
}

void DeclareAvgPools(OpRegistry& ops, const char* name, bool is_3d) {
  constexpr char kTypes[] = "T: {half, bfloat16, float, double}";
  WithWindow(ops.Add(name), is_3d)
      .In(is_3d ? "input: T" : "value: T")
      .Out("output: T")
      .Attr(kTypes)
      .ShapeFn(PoolShape);
  WithWindow(ops.Add(StrCat(name, "Grad")), is_3d)
      .In("orig_input_shape: int32")
      .In("grad: T")
      .Out("output: T")
      .Attr(kTypes)
      .ShapeFn(AvgPoolGradShape);
}

}  // namespace

TFC_OPS(nn, window) {
  DeclareMaxPools(ops);
  DeclareMaxPoolGradients(ops);
  DeclareAvgPools(ops, "AvgPool", false);
  DeclareAvgPools(ops, "AvgPool3D", true);
  const auto add_dilation = [&](const char* name, const char* output) -> OpBuilder& {
    return ops.Add(name)
        .In("input: T")
        .In("filter: T")
        .Out(output)
        .Attr(kRealAttr)
        .Attr("strides: list(int) >= 4")
        .Attr("rates: list(int) >= 4")
        .Attr(kPadding);
  };
  add_dilation("Dilation2D", "output: T").ShapeFn(DilationShape);
  add_dilation("Dilation2DBackpropInput", "in_backprop: T")
      .In("out_backprop: T")
      .ShapeFn(DilationGradShape<0>);
  add_dilation("Dilation2DBackpropFilter", "filter_backprop: T")
      .In("out_backprop: T")
      .ShapeFn(DilationGradShape<1>);
  ops.Add("ExtractImagePatches")
      .In("images: T")
      .Out("patches: T")
      .Attr("ksizes: list(int) >= 4")
      .Attr("strides: list(int) >= 4")
      .Attr("rates: list(int) >= 4")
      .Attr(
          "T: {bfloat16, half, float, double, int8, int16, int32, int64, uint8, uint16, uint32, "
          "uint64, complex64, complex128, bool}")
      .Attr(kPadding)
      .ShapeFn(PatchesShape);
  ops.Add("ExtractVolumePatches")
      .In("input: T")
      .Out("patches: T")
      .Attr("ksizes: list(int) >= 5")
      .Attr("strides: list(int) >= 5")
      .Attr(kRealAttr)
      .Attr(kPadding)
      .ShapeFn(PatchesShape);
}

}  // namespace tfcore
