#include "core/op_registry.h"
#include "ops/common/fused_epilogue.h"
#include "ops/conv/conv_rules.h"

namespace tfcore {
namespace {

constexpr char kFloats[] = "T: {half, bfloat16, float, double}";
constexpr char kFloatsAndInt32[] = "T: {half, bfloat16, float, double, int32}";
constexpr char kPadding[] = "padding: {'SAME', 'VALID', 'EXPLICIT'}";
constexpr char kExplicitPaddings[] = "explicit_paddings: list(int) = []";
constexpr char kDilations2D[] = "dilations: list(int) = [1, 1, 1, 1]";

Shape OutputShape(const ShapeContext& context) {
  return ConvRule(context.node()).OutputShape(context.input(0), context.input(1));
}

void ForwardShape(ShapeContext& context) { context.set_output(0, OutputShape(context)); }

void FusedShape(ShapeContext& context) {
  FusedEpilogue(context.node()).Infer(context, OutputShape(context));
}

void InputGradientShape(ShapeContext& context) {
  context.set_output(0,
                     ConvRule(context.node())
                         .InputShape(context.ValueAsShape(0), context.input(1), context.input(2)));
}

void FilterGradientShape(ShapeContext& context) {
  const ConvRule rule(context.node());
  const Shape filter =
      WithRank(context.ValueAsShape(1), rule.spatial_rank() + 2, "the shape in filter_sizes");
  rule.CheckGradient(context.input(0), filter, context.input(2));
  context.set_output(0, filter);
}

OpBuilder& Forward(OpBuilder& op) {
  return op.In("input: T").In("filter: T").Out("output: T").ShapeFn(ForwardShape);
}

OpBuilder& InputGradient(OpBuilder& op, const char* sizes = "input_sizes: int32") {
  return op.In(sizes)
      .In("filter: T")
      .In("out_backprop: T")
      .Out("output: T")
      .ShapeFn(InputGradientShape);
}

OpBuilder& FilterGradient(OpBuilder& op) {
  op.In("input: T").In("filter_sizes: int32").In("out_backprop: T").Out("output: T");
  return op.ShapeFn(FilterGradientShape);
}

void AddLayout2D(OpBuilder& op) {
  op.Attr(kPadding)
      .Attr(kExplicitPaddings)
      .Attr("data_format: {'NHWC', 'NCHW'} = 'NHWC'")
      .Attr(kDilations2D);
}

void AddAttrs2D(OpBuilder& op, const char* types) {
  AddLayout2D(op.Attr(types).Attr("strides: list(int)").Attr("use_cudnn_on_gpu: bool = true"));
}

void AddDepthwiseAttrs(OpBuilder& op) { AddLayout2D(op.Attr(kFloats).Attr("strides: list(int)")); }

OpBuilder& AddAttrs3D(OpBuilder& op) {
  return op.Attr(kFloats)
      .Attr("strides: list(int) >= 5")
      .Attr("padding: {'SAME', 'VALID'}")
      .Attr("data_format: {'NDHWC', 'NCDHW'} = 'NDHWC'")
      .Attr("dilations: list(int) = [1, 1, 1, 1, 1]");
}

// The fused ops are channels-last.
void DeclareFused(OpBuilder& op) {
  DeclareFusedEpilogue(op)
      .Attr("strides: list(int)")
      .Attr(kPadding)
      .Attr(kExplicitPaddings)
      .Attr(kDilations2D)
      .ShapeFn(FusedShape);
}

}  // namespace

TFC_OPS(conv, conv) {
  AddAttrs2D(Forward(ops.Add("Conv2D")), kFloatsAndInt32);
  AddAttrs2D(InputGradient(ops.Add("Conv2DBackpropInput")), kFloatsAndInt32);
  AddAttrs2D(FilterGradient(ops.Add("Conv2DBackpropFilter")), kFloats);

  AddDepthwiseAttrs(Forward(ops.Add("DepthwiseConv2dNative")));
  AddDepthwiseAttrs(InputGradient(ops.Add("DepthwiseConv2dNativeBackpropInput")));
  AddDepthwiseAttrs(FilterGradient(ops.Add("DepthwiseConv2dNativeBackpropFilter")));

  AddAttrs3D(Forward(ops.Add("Conv3D")));
  AddAttrs3D(InputGradient(ops.Add("Conv3DBackpropInputV2"), "input_sizes: Tshape"))
      .Attr("Tshape: {int32, int64} = DT_INT32");
  AddAttrs3D(FilterGradient(ops.Add("Conv3DBackpropFilterV2")));

  Forward(ops.Add("Conv"))
      .Attr(kFloatsAndInt32)
      .Attr("strides: list(int)")
      .Attr(kPadding)
      .Attr(kExplicitPaddings)
      .Attr("data_format: {'CHANNELS_FIRST', 'CHANNELS_LAST'} = 'CHANNELS_LAST'")
      .Attr("dilations: list(int) = []")
      .Attr("batch_dims: int = 1")
      .Attr("groups: int = 1");

  DeclareFused(ops.Add("_Conv2DFused"));
  DeclareFused(ops.Add("_DepthwiseConv2DFused"));
  // Each stage names one of those two ops, with its attributes. `args` holds their inputs in order,
  // but for the image, which is `x` or the result of the stage before. It is made only once nothing
  // asks for shapes any more.
  ops.Add("_ConvChain")
      .In("x: float")
      .In("args: num_args * float")
      .Out("output: float")
      .Attr("num_args: int >= 1")
      .Attr("stages: list(func) >= 1")
      .ShapeFn(shapes::Unknown);
}

}  // namespace tfcore
