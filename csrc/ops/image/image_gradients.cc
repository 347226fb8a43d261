#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Channel(Val images, int channel) { return Gather(images, Int(channel), -1); }
Val Channels(Val a, Val b, Val c) { return Op("Pack", {a, b, c}, {{"axis", -1}}); }
Val Clip(Val x, Term low, Term high) { return Binary("Maximum", Binary("Minimum", x, high), low); }

// The weights along one axis, as a matrix [new size, old size]: the resized identity matrix.
Val ResizeWeights(Grad& g, int axis, DType dtype) {
  const Val size = Dim(g.x(), 1 + axis), new_size = At(g.x(1), axis);
  const Val eye = Op("MatrixDiag", Fill(Join({size}), 1, dtype));
  const Val image = Reshape(eye, Join({1, size, 1, size})), target = Join({new_size, 1});
  const auto with = [&](Val pair, double neutral) {
    return Op("Pack", {At(pair, axis), Scalar(neutral, DType::kFloat32)});
  };
  const Val resized = g.num_inputs() == 2
                          ? g.Again({image, target})
                          : g.Again({image, target, with(g.x(2), 1), with(g.x(3), 0)});
  return Cast(Reshape(resized, Join({new_size, size})), dtype);
}

// Resizing is one linear map down the rows and another across the columns.
Val Resize(Grad& g, int input) {
  if (input != 0) return {};
  const DType dtype = g.x().dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  const Val dy = Cast(g.dy(), dtype);
  const Val narrowed = MatMul(ResizeWeights(g, 1, dtype), dy, true);
  const Val rows = Reshape(narrowed, Join({Dims(dy, 0, 2), Dim(g.x(), 2) * Dim(g.x(), 3)}));
  return Cast(LikeInput(MatMul(ResizeWeights(g, 0, dtype), rows, true), g.x()), g.x().dtype());
}

// Where a box's samples lie on one axis, [boxes, count].
Val SamplePlaces(Grad& g, int axis) {
  const Val count = At(g.x(3), axis), last = Cast(Dim(g.x(), 1 + axis) - 1, DType::kFloat32);
  const Val steps = Cast(Binary("Maximum", count - 1, 1), DType::kFloat32);
  const Val along = Where(count > 1, Cast(Iota(count), DType::kFloat32) / steps, 0.5);
  const Val from = Gather(g.x(1), Ints({axis}), 1), to = Gather(g.x(1), Ints({axis + 2}), 1);
  return Clip((from + (to - from) * along) * last, 0, last);
}

Vals CropAndResize(Grad& g) {
  const Val image = Cast(g.x(), DType::kFloat32);
  const Val y = Expand(SamplePlaces(g, 0), 2), x = Expand(SamplePlaces(g, 1), 1);
  const Val pixels = Reshape(image, Join({Op("Prod", {Dims(image, 0, 3), Int(0)}), Dim(image, 3)}));
  const Val first_rows = Reshape(g.x(2), Ints({-1, 1, 1})) * Dim(image, 1);
  const auto read = [&](Val row, Val column) {
    const Val i = Binary("Minimum", Cast(row, DType::kInt32), Dim(image, 1) - 1);
    const Val j = Binary("Minimum", Cast(column, DType::kInt32), Dim(image, 2) - 1);
    return Gather(pixels, (first_rows + i) * Dim(image, 2) + j);
  };
  const auto blend = [](Val a, Val b, Val place) {
    return a + (b - a) * Expand(place - Op("Floor", place), -1);
  };
  const Val crops = g.Has("method", "nearest")
                        ? read(y + 0.5, x + 0.5)
                        : blend(blend(read(y, x), read(y, x + 1), x),
                                blend(read(y + 1, x), read(y + 1, x + 1), x), y);
  const Val ones = Fill(Join({Dims(image, 0, 3), 1}), 1, DType::kFloat32);
  const Val inside =
      g.Again({ones, g.x(1), g.x(2), g.x(3)}, {{"extrapolation_value", AttrValue(0.0f)}});
  return {Where(inside > 0, crops, 0)};
}

// A pixel is blended from at most 2x2 others: one with each parity of row and column. Transforming
// an image of just one parity tells that pixel's weight, and, weighted, its row and its column.
Val ProjectiveTransform(Grad& g, int input) {
  if (input == 1) return {};
  const DType dtype = g.x().dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  const Val dy = Cast(g.dy(), dtype), batch = Dim(g.x(), 0), height = Dim(g.x(), 1),
            width = Dim(g.x(), 2);
  const auto transform = [&](Val image, double fill) {
    if (g.num_inputs() == 3) return g.Again({image, g.x(1), g.x(2)});
    return g.Again({image, g.x(1), g.x(2), Scalar(fill, DType::kFloat32)});
  };
  if (input == 3) {
    const Val filled = transform(Fill(ShapeOf(g.x()), 0, dtype), 1);
    return Cast(SumTo(dy * filled, g.x(3)), DType::kFloat32);
  }
  const Val rows = Expand(Iota(height), 1), columns = Iota(width);
  const Val first_rows = Reshape(Iota(batch) * height, Ints({-1, 1, 1}));
  Vals terms;
  for (int parity = 0; parity < 4; ++parity) {
    const Val mask = Cast(Equal(rows % 2 * 2 + columns % 2, parity), DType::kInt32);
    const Val probe = Cast(Channels(mask, mask * rows, mask * columns), dtype);
    const Val seen = transform(BroadcastTo(probe, Join({batch, height, width, 3})), 0);
    const Val weight = Gather(seen, Ints({0}), -1);
    const Val place = Cast(Op("Round", Binary("DivNoNan", seen, weight)), DType::kInt32);
    const Val pixel = (first_rows + Channel(place, 1)) * width + Channel(place, 2);
    terms.push_back(AddRows(dy * weight, pixel, batch * height * width));
  }
  return Cast(LikeInput(AddAll(terms), g.x()), g.x().dtype());
}

Vals RgbToHsv(Grad& g) {
  const Val red = Channel(g.x(), 0), green = Channel(g.x(), 1), blue = Channel(g.x(), 2);
  const Val value = Op("Max", {g.x(), Int(-1)}), range = value - Op("Min", {g.x(), Int(-1)});
  const Val side =
      Where(Equal(red, value), green - blue, Where(Equal(green, value), blue - red, red - green));
  // The hue lacks its offset, which is constant nearby.
  return {Channels(Binary("DivNoNan", side, range * 6),
                   Where(value > 0, Binary("DivNoNan", range, value), 0), value)};
}

Vals HsvToRgb(Grad& g) {
  const Val sixths = Channel(g.x(), 0) * 6, saturation = Channel(g.x(), 1);
  const Val pure =
      Channels(Op("Abs", sixths - 3) - 1, 2 - Op("Abs", sixths - 2), 2 - Op("Abs", sixths - 4));
  return {(1 + Expand(saturation, -1) * (Clip(pure, 0, 1) - 1)) * Expand(Channel(g.x(), 2), -1)};
}

Vals AdjustInHsv(Grad& g) {
  const Val hsv = Op("RGBToHSV", Cast(g.x(), DType::kFloat32));
  Val hue = Channel(hsv, 0), saturation = Channel(hsv, 1);
  if (g.Is("AdjustHue")) {
    hue = (hue + g.x(1)) % 1;
  } else {
    saturation = Clip(saturation * g.x(1), 0, 1);
  }
  return {Op("HSVToRGB", Channels(hue, saturation, Channel(hsv, 2)))};
}

Vals AdjustContrast(Grad& g) {
  const Val mean = Op("Mean", {g.x(), Ints({-3, -2})}, {{"keep_dims", true}});
  return {(g.x() - mean) * Cast(g.x(1), mean.dtype()) + mean};
}

}  // namespace

TFC_GRADIENTS(image, image) {
  rules.Add("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor", kShapes, Resize);
  rules.Refuse("ResizeBilinearGrad ResizeNearestNeighborGrad",
               "Differentiate the resizing op itself twice.");
  rules.Add("ScaleAndTranslate", kInputs, Resize);
  rules.Formula("CropAndResize", CropAndResize);
  rules.Add("ImageProjectiveTransformV2 ImageProjectiveTransformV3", kInputs, ProjectiveTransform);
  rules.Formula("RGBToHSV", RgbToHsv);
  rules.Formula("HSVToRGB", HsvToRgb);
  rules.Formula("AdjustHue AdjustSaturation", AdjustInHsv);
  rules.Formula("AdjustContrastv2", AdjustContrast);
  rules.Refuse("CombinedNonMaxSuppression NonMaxSuppressionV5",
               "Gather the boxes and scores by the selected indices.");
}

}  // namespace tfcore
