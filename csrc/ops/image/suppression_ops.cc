// Non-max suppression.
#include <algorithm>

#include "core/op_registry.h"

namespace tfcore {
namespace {

void CheckScalarArguments(const ShapeContext& context) {
  for (int i = 2; i < context.num_inputs(); ++i) {
    WithRank(context.input(i), 0, context.node().InputArg(i).name.c_str());
  }
}

// kUnknownDim if its value is not known.
int64_t Limit(const ShapeContext& context, int input, int64_t least) {
  if (!context.value(input)) return kUnknownDim;
  const int64_t limit = context.value(input)->ToInt();
  TFC_REQUIRE(limit >= least, context.node().InputArg(input).name, " must be at least ", least,
              ", but is ", limit);
  return limit;
}

void SetSelectionShapes(ShapeContext& context, int64_t boxes) {
  MergeDims(boxes, WithRank(context.input(1), 1, "scores")[0], "the numbers of boxes and scores");
  CheckScalarArguments(context);
  const int64_t limit = Limit(context, 2, 0);
  // The versions that can pad have the count as their last output.
  const bool has_count = context.num_outputs() > 1;
  const bool padded = has_count && context.attrs().GetBool("pad_to_max_output_size");
  for (Shape& output : context.outputs()) output = {padded ? limit : kUnknownDim};
  if (has_count) context.outputs().back() = {};
}

void BoxesShape(ShapeContext& context) {
  const Shape boxes = WithRank(context.input(0), 2, "boxes");
  MergeDims(boxes[1], 4, "the number of coordinates in a box and 4");
  SetSelectionShapes(context, boxes[0]);
}

void OverlapsShape(ShapeContext& context) {
  const Shape overlaps = WithRank(context.input(0), 2, "overlaps");
  SetSelectionShapes(context, MergeDims(overlaps[0], overlaps[1], "the two sides of overlaps"));
}

void CombinedShape(ShapeContext& context) {
  const Shape boxes = WithRank(context.input(0), 4, "boxes");
  const Shape scores = WithRank(context.input(1), 3, "scores");
  const int64_t batch =
      Merge(boxes.Slice(0, 2), scores.Slice(0, 2), "the leading dimensions of boxes and scores")[0];
  if (boxes[2] != 1) MergeDims(boxes[2], scores[2], "the numbers of classes in boxes and scores");
  MergeDims(boxes[3], 4, "the number of coordinates in a box and 4");
  CheckScalarArguments(context);
  const int64_t per_class = Limit(context, 2, 1);
  int64_t size = Limit(context, 3, 1);
  // An unknown operand is the smaller one, and so makes the result unknown.
  if (context.attrs().GetBool("pad_per_class"))
    size = std::min(size, MulDims(per_class, scores[2]));
  context.outputs() = {{batch, size, 4}, {batch, size}, {batch, size}, {batch}};
}

OpBuilder& AddTyped(OpRegistry& ops, const char* name) {
  return ops.Add(name)
      .In("boxes: T")
      .In("scores: T")
      .In("max_output_size: int32")
      .Out("selected_indices: int32")
      .Attr("T: {half, float} = DT_FLOAT")
      .ShapeFn(BoxesShape);
}

OpBuilder& AddWithThreshold(OpRegistry& ops, const char* name) {
  return AddTyped(ops, name)
      .In("iou_threshold: T_threshold")
      .Attr("T_threshold: {half, float} = DT_FLOAT");
}

}  // namespace

TFC_OPS(image, suppression) {
  constexpr char kPad[] = "pad_to_max_output_size: bool = false";
  ops.Add("NonMaxSuppression")
      .In("boxes: float")
      .In("scores: float")
      .In("max_output_size: int32")
      .Out("selected_indices: int32")
      .Attr("iou_threshold: float = 0.5")
      .ShapeFn(BoxesShape);
  AddWithThreshold(ops, "NonMaxSuppressionV2");
  AddWithThreshold(ops, "NonMaxSuppressionV3").In("score_threshold: T_threshold");
  AddWithThreshold(ops, "NonMaxSuppressionV4")
      .In("score_threshold: T_threshold")
      .Out("valid_outputs: int32")
      .Attr(kPad);
  AddTyped(ops, "NonMaxSuppressionV5")
      .In("iou_threshold: T")
      .In("score_threshold: T")
      .In("soft_nms_sigma: T")
      .Out("selected_scores: T")
      .Out("valid_outputs: int32")
      .Attr(kPad);
  ops.Add("NonMaxSuppressionWithOverlaps")
      .In("overlaps: float")
      .In("scores: float")
      .In("max_output_size: int32")
      .In("overlap_threshold: float")
      .In("score_threshold: float")
      .Out("selected_indices: int32")
      .ShapeFn(OverlapsShape);
  ops.Add("CombinedNonMaxSuppression")
      .In("boxes: float")
      .In("scores: float")
      .In("max_output_size_per_class: int32")
      .In("max_total_size: int32")
      .In("iou_threshold: float")
      .In("score_threshold: float")
      .Out("nmsed_boxes: float")
      .Out("nmsed_scores: float")
      .Out("nmsed_classes: float")
      .Out("valid_detections: int32")
      .Attr("pad_per_class: bool = false")
      .Attr("clip_boxes: bool = true")
      .ShapeFn(CombinedShape);
}

}  // namespace tfcore
