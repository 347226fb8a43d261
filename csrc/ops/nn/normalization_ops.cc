#include "core/op_registry.h"

namespace tfcore {
namespace {

// Sets output 0 to `x`, given that the inputs from `first` up to `end` hold one value a channel.
// Returns the shape of those.
Shape MergeChannels(ShapeContext& context, Shape x, std::string_view format, int first, int end) {
  x = WithRank(x, static_cast<int>(format.size()));
  int64_t& channels = x[static_cast<int64_t>(format.find('C'))];
  for (int i = first; i < end; ++i) {
    TFC_REQUIRE(context.input(i).IsCompatibleWith({channels}), context.node().InputArg(i).name,
                " must hold one value a channel, but has shape ", context.input(i), " for an ",
                format, " input of shape ", x);
    channels = MergeDims(channels, context.input(i).dim(0));
  }
  context.set_output(0, x);
  return {channels};
}

void BatchNormShape(ShapeContext& context) {
  const AttrMap& attrs = context.attrs();
  WithRank(context.input(3), 1, "mean");
  WithRank(context.input(4), 1, "variance");
  const bool reads_statistics =
      !attrs.GetBool("is_training") || attrs.GetFloat("exponential_avg_factor") != 1;
  const Shape vector = MergeChannels(context, context.input(0), attrs.GetString("data_format"), 1,
                                     reads_statistics ? 5 : 3);
  for (int i = 1; i < 5; ++i) context.set_output(i, vector);
}

void BatchNormGradShape(ShapeContext& context) {
  const Shape x = Merge(context.input(0), context.input(1), "the shapes of y_backprop and x");
  const Shape vector = MergeChannels(context, x, context.attrs().GetString("data_format"), 2, 5);
  for (int i = 1; i < 5; ++i) context.set_output(i, i < 3 ? vector : Shape{0});
}

void GlobalNormShape(ShapeContext& context) {
  MergeChannels(context, context.input(0), "NHWC", 1, 5);
}

void LrnShape(ShapeContext& context) {
  shapes::Merged(context);
  context.set_output(0, WithRank(context.outputs()[0], 4));
}

// What sets one version of the fused op and its gradient apart.
struct Version {
  const char* suffix;
  const char* types;
  const char* statistics;  // the attribute that types them
  const char* formats;
};

void AddBatchNorm(OpRegistry& ops, const Version& version, bool is_v3) {
  const auto typed = [&](const char* name) { return StrCat(name, ": ", version.statistics); };
  const bool is_v1 = *version.suffix == '\0';
  const std::string format = StrCat("data_format: {", version.formats, "} = 'NHWC'");

  OpBuilder& op = ops.Add(StrCat("FusedBatchNorm", version.suffix));
  op.In("x: T").Out("y: T").Attr(version.types).ShapeFn(BatchNormShape);
  for (const char* name : {"scale", "offset", "mean", "variance"}) op.In(typed(name));
  for (const char* name : {"batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2"}) {
    op.Out(typed(name));
  }
  if (is_v3) op.Out("reserve_space_3: U");
  if (!is_v1) op.Attr(is_v3 ? "U: {bfloat16, float}" : "U: {float}");
  op.Attr("epsilon: float = 0.0001")
      .Attr("exponential_avg_factor: float = 1")
      .Attr(format)
      .Attr("is_training: bool = true");

  OpBuilder& grad = ops.Add(StrCat("FusedBatchNormGrad", version.suffix));
  grad.In("y_backprop: T")
      .In("x: T")
      .In(is_v1 ? "scale: T" : "scale: float")
      .In(typed("reserve_space_1"))
      .In(typed("reserve_space_2"));
  if (is_v3) grad.In("reserve_space_3: U");
  grad.Out("x_backprop: T").Out(typed("scale_backprop")).Out(typed("offset_backprop"));
  if (!is_v3) grad.Out(typed("reserve_space_3"));
  grad.Out(typed("reserve_space_4")).Attr(version.types).ShapeFn(BatchNormGradShape);
  if (is_v3) grad.Out("reserve_space_5: U");
  if (!is_v1) grad.Attr("U: {float}");
  grad.Attr("epsilon: float = 0.0001").Attr(format).Attr("is_training: bool = true");
}

}  // namespace

TFC_OPS(nn, normalization) {
  constexpr char kMixedTypes[] = "T: {half, bfloat16, float}";
  AddBatchNorm(ops, {"", "T: {float}", "T", "'NHWC', 'NCHW'"}, false);
  AddBatchNorm(ops, {"V2", kMixedTypes, "U", "'NHWC', 'NCHW'"}, false);
  AddBatchNorm(ops, {"V3", kMixedTypes, "U", "'NHWC', 'NCHW', 'NDHWC', 'NCDHW'"}, true);
  ops.Add("BatchNormWithGlobalNormalization")
      .In("t: T")
      .In("m: T")
      .In("v: T")
      .In("beta: T")
      .In("gamma: T")
      .Out("result: T")
      .Attr("T: numbertype")
      .Attr("variance_epsilon: float")
      .Attr("scale_after_normalization: bool")
      .Deprecated(9, "Use FusedBatchNormV3")
      .ShapeFn(GlobalNormShape);
  const auto add_lrn = [&](const char* name) -> OpBuilder& {
    return ops.Add(name)
        .Out("output: T")
        .Attr("depth_radius: int = 5")
        .Attr("bias: float = 1")
        .Attr("alpha: float = 1")
        .Attr("beta: float = 0.5")
        .Attr("T: {half, bfloat16, float} = DT_FLOAT")
        .ShapeFn(LrnShape);
  };
  add_lrn("LRN").In("input: T");
  add_lrn("LRNGrad").In("input_grads: T").In("input_image: T").In("output_image: T");
}

}  // namespace tfcore
