// Resampling and colour ops. Images are [batch, height, width, channels].
#include "core/op_registry.h"

namespace tfcore {
namespace {

// Output 0 holds `count` images like those of input 0, of the size that another input gives.
void SetImagesShape(ShapeContext& context, int64_t count, int size_input) {
  const Shape images = WithRank(context.input(0), 4, "the batch of images");
  Merge(context.input(size_input), {2}, "the shape of the output's size and that of a pair");
  if (const Tensor* size = context.value(size_input)) {
    const int32_t height = size->data<int32_t>()[0], width = size->data<int32_t>()[1];
    TFC_REQUIRE(height > 0 && width > 0, "the output's height and width must be positive, but are ",
                height, " and ", width);
  }
  const Shape size = WithRank(context.ValueAsShape(size_input), 2);
  context.set_output(0, {count, size[0], size[1], images[3]});
}

int64_t BatchSize(const ShapeContext& context) {
  return WithRank(context.input(0), 4, "the batch of images")[0];
}

void ResizeShape(ShapeContext& context) { SetImagesShape(context, BatchSize(context), 1); }
void TransformShape(ShapeContext& context) { SetImagesShape(context, BatchSize(context), 2); }

void CropShape(ShapeContext& context) {
  const Shape boxes = WithRank(context.input(1), 2, "boxes");
  MergeDims(boxes[1], 4, "the number of coordinates in a box and 4");
  const int64_t indices = WithRank(context.input(2), 1, "box_ind")[0];
  SetImagesShape(context, MergeDims(boxes[0], indices, "the lengths of boxes and box_ind"), 3);
}

void SetPixelsShape(ShapeContext& context, int least_rank) {
  Shape shape = WithRankAtLeast(context.input(0), least_rank, "images");
  if (shape.has_rank()) {
    shape[shape.rank() - 1] = MergeDims(shape.dim(-1), 3, "the number of channels and 3");
  }
  context.set_output(0, shape);
}

void ColorSpaceShape(ShapeContext& context) { SetPixelsShape(context, 1); }

void AdjustColorShape(ShapeContext& context) {
  WithRank(context.input(1), 0, "the adjustment");
  SetPixelsShape(context, 3);
}

void AdjustContrastShape(ShapeContext& context) {
  WithRank(context.input(1), 0, "contrast_factor");
  context.set_output(0, WithRankAtLeast(context.input(0), 3, "images"));
}

constexpr char kResizeTypes[] =
    "T: {int8, uint8, int16, uint16, int32, int64, half, float, double, bfloat16}";

OpBuilder& AddResize(OpRegistry& ops, const char* name, const char* output,
                     const char* types = kResizeTypes) {
  return ops.Add(name)
      .In("images: T")
      .In("size: int32")
      .Out(output)
      .Attr(types)
      .Attr("align_corners: bool = false")
      .ShapeFn(ResizeShape);
}

OpBuilder& AddTransform(OpRegistry& ops, const char* name) {
  return ops.Add(name)
      .In("images: dtype")
      .In("transforms: float")
      .In("output_shape: int32")
      .Out("transformed_images: dtype")
      .Attr("dtype: {uint8, int32, int64, half, bfloat16, float, double}")
      .Attr("interpolation: string")
      .Attr("fill_mode: string = 'CONSTANT'")
      .ShapeFn(TransformShape);
}

void AddAdjustment(OpRegistry& ops, const char* name, const char* amount, ShapeFunction shape) {
  ops.Add(name)
      .In("images: T")
      .In(amount)
      .Out("output: T")
      .Attr("T: {half, float} = DT_FLOAT")
      .ShapeFn(shape);
}

}  // namespace

TFC_OPS(image, image) {
  constexpr char kFloatOutput[] = "resized_images: float";
  constexpr char kHalfPixel[] = "half_pixel_centers: bool = false";
  // TensorFlow's schema names bfloat16 twice.
  AddResize(
      ops, "ResizeBilinear", kFloatOutput,
      "T: {int8, uint8, int16, uint16, int32, int64, bfloat16, half, float, double, bfloat16}")
      .Attr(kHalfPixel);
  AddResize(ops, "ResizeBicubic", kFloatOutput).Attr(kHalfPixel);
  AddResize(ops, "ResizeNearestNeighbor", "resized_images: T").Attr(kHalfPixel);
  AddResize(ops, "ResizeArea", kFloatOutput);
  ops.Add("ResizeBilinearGrad")
      .In("grads: float")
      .In("original_image: T")
      .Out("output: T")
      .Attr("T: {float, bfloat16, half, double}")
      .Attr("align_corners: bool = false")
      .Attr(kHalfPixel)
      .ShapeFn([](ShapeContext& context) {
        BatchSize(context);
        context.set_output(0, WithRank(context.input(1), 4, "original_image"));
      });
  ops.Add("ResizeNearestNeighborGrad")
      .In("grads: T")
      .In("size: int32")
      .Out("output: T")
      .Attr("T: {uint8, int8, int32, half, float, double, bfloat16}")
      .Attr("align_corners: bool = false")
      .Attr(kHalfPixel)
      .ShapeFn(ResizeShape);
  ops.Add("ScaleAndTranslate")
      .In("images: T")
      .In("size: int32")
      .In("scale: float")
      .In("translation: float")
      .Out(kFloatOutput)
      .Attr("T: {int8, uint8, int16, uint16, int32, int64, bfloat16, half, float, double}")
      .Attr("kernel_type: string = 'lanczos3'")
      .Attr("antialias: bool = true")
      .ShapeFn(ResizeShape);

  ops.Add("CropAndResize")
      .In("image: T")
      .In("boxes: float")
      .In("box_ind: int32")
      .In("crop_size: int32")
      .Out("crops: float")
      .Attr("T: {uint8, uint16, int8, int16, int32, int64, half, float, double}")
      .Attr("method: {'bilinear', 'nearest'} = 'bilinear'")
      .Attr("extrapolation_value: float = 0")
      .ShapeFn(CropShape);
  AddTransform(ops, "ImageProjectiveTransformV2");
  AddTransform(ops, "ImageProjectiveTransformV3").In("fill_value: float");

  for (const char* name : {"RGBToHSV", "HSVToRGB"}) {
    ops.Add(name)
        .In("images: T")
        .Out("output: T")
        .Attr("T: {half, bfloat16, float, double} = DT_FLOAT")
        .ShapeFn(ColorSpaceShape);
  }
  AddAdjustment(ops, "AdjustContrastv2", "contrast_factor: float", AdjustContrastShape);
  AddAdjustment(ops, "AdjustHue", "delta: float", AdjustColorShape);
  AddAdjustment(ops, "AdjustSaturation", "scale: float", AdjustColorShape);
}

}  // namespace tfcore
