#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Int32(Val x) { return Cast(x, DType::kInt32); }
Val Stack(Val first, Val second) { return Op("Pack", {first, second}, {{"axis", 1}}); }

void Concatenation(Grad& g) {
  const int first = g.Is("Concat") ? 1 : 0, count = g.num_inputs() - 1;
  const Val axis = Int32(g.x(first == 1 ? 0 : -1));
  const Tensor known_axis = Builder::Current().ValueOf(axis);
  Vals sizes;
  for (int i = 0; i < count; ++i) {
    const Val x = g.x(first + i);
    sizes.push_back(known_axis.valid() ? Dim(x, static_cast<int>(known_axis.ToHost().ToInts()[0]))
                                       : Gather(ShapeOf(x), axis % RankOf(x)));
  }
  const Val parts = Op("SplitV", {g.dy(), Op("Pack", sizes), axis}, {{"num_split", count}});
  for (int i = 0; i < count; ++i) g.set(first + i, parts[i]);
}

Val Split(Grad& g, int) {
  Vals inputs = g.dys();
  if (inputs.size() == 1) return inputs[0];
  inputs.push_back(g.x(g.Is("Split") ? 0 : 2));
  return Op("ConcatV2", inputs);
}

void Pack(Grad& g) {
  const Val parts = g.Op("Unpack", {g.dy()}, {{"num", g.num_inputs()}});
  for (int i = 0; i < g.num_inputs(); ++i) g.set(i, parts[i]);
}

Val Pad(Grad& g, int input) {
  const Val dy = g.dy();
  if (input == 0) {
    return Op("Slice", {dy, Gather(Int32(g.x(1)), Int(0), 1), ShapeOf(g.x())});
  }
  const Val border = g.Again({ZerosLike(g.x()), g.x(1), Scalar(1, dy.dtype())});
  return SumTo(dy * border, g.x(2));
}

Val Slice(Grad& g, int) {
  const Val before = Int32(g.x(1));
  return Op("Pad", {g.dy(), Stack(before, ShapeOf(g.x()) - ShapeOf(g.dy()) - before)});
}

Val StridedSlice(Grad& g, int) {
  const DType dtype = g.x(1).dtype() == DType::kInt64 ? DType::kInt64 : DType::kInt32;
  return g.Op("StridedSliceGrad", {Cast(ShapeOf(g.x()), dtype), Cast(g.x(1), dtype),
                                   Cast(g.x(2), dtype), Cast(g.x(3), dtype), g.dy()});
}

Val Tile(Grad& g, int) {
  const Val apart = Reshape(Stack(Int32(g.x(1)), ShapeOf(g.x())), Ints({-1}));
  return Sum(Reshape(g.dy(), apart), Iota(RankOf(g.x())) * 2);
}

Val Transposition(Grad& g, int) {
  const Val permutation = Int32(g.x(1)) % Binary("Maximum", RankOf(g.x()), 1);
  return g.Again({g.dy(), Op("InvertPermutation", permutation)});
}

Val SliceUpdate(Grad& g, int input) {
  const Val part = g.Op("StridedSlice", {g.dy(), g.x(1), g.x(2), g.x(3)});
  if (input == 4) return SumTo(part, g.x(4));
  return g.Again({g.dy(), g.x(1), g.x(2), g.x(3), ZerosLike(part)});
}

// Values that tie for an extreme share its gradient equally.
void ScatterExtreme(Grad& g) {
  const Val indices = g.x(1);
  const DType dtype = g.dy().dtype();
  const Val is_kept = Cast(Equal(g.x(0), g.y()), dtype);
  const Val is_taken = Cast(Equal(g.x(2), g.Op("GatherNd", {g.y(), indices})), dtype);
  const Val share = g.dy() / g.Op("TensorScatterAdd", {is_kept, indices, is_taken});
  g.set(0, share * is_kept);
  g.set(2, g.Op("GatherNd", {share, indices}) * is_taken);
}

// Gradients pass straight through the rounding, and go to the bound that clips a value.
Val FakeQuant(Grad& g, int input) {
  constexpr double kHuge = 1e30;
  const auto bound = [&](double far) {
    const Val probe = Fill(ShapeOf(g.x()), far, DType::kFloat32);
    return g.num_inputs() == 1 ? g.Again({probe}) : g.Again({probe, g.x(1), g.x(2)});
  };
  if (input == 1) return Where(g.x() < bound(-kHuge), g.dy(), 0);
  if (input == 2) return Where(g.x() > bound(kHuge), g.dy(), 0);
  return Where((g.x() >= bound(-kHuge)) & (g.x() <= bound(kHuge)), g.dy(), 0);
}

// Each distinct value is a copy of its first occurrence.
Vals Unique(Grad& g) {
  const Val groups = g.y(1);
  std::vector<int64_t> axes;
  if (g.num_inputs() > 1) axes = KnownInts(g.x(1), "the axis of Unique");
  const int axis = axes.empty() ? 0 : static_cast<int>(axes[0]);
  const Val first = Op("UnsortedSegmentMin", {Iota(SizeOf(groups)), groups, Dim(g.y(), axis)});
  return {Gather(g.x(), first, axis)};
}

void RegisterLayout(GradientRegistry& rules) {
  rules.Add("DeepCopy EnsureShape", kShapes, [](Grad& g, int) { return g.dy(); });
  rules.Add("Reshape Squeeze ExpandDims", kShapes,
            [](Grad& g, int) { return LikeInput(g.dy(), g.x()); });
  rules.Broadcasting("BroadcastTo Fill", kShapes, [](Grad& g, int) { return g.dy(); });
  rules.Add("Transpose ConjugateTranspose", kShapes, Transposition);
  rules.Add("Concat ConcatV2", kShapes, Concatenation);
  rules.Add("Split SplitV", kShapes, Split);
  rules.Add("Pack", kShapes, Pack);
  rules.Add("Unpack", kShapes, [](Grad& g, int) { return Op("Pack", g.dys(), {}, &g.attrs()); });
  rules.Add("Tile", kShapes, Tile);
  rules.Add("Pad PadV2", kShapes, Pad);
  rules.Add("MirrorPad", kShapes,
            [](Grad& g, int) { return g.Op("MirrorPadGrad", {g.dy(), g.x(1)}); });
  rules.Add("MirrorPadGrad", kShapes,
            [](Grad& g, int) { return g.Op("MirrorPad", {g.dy(), g.x(1)}); });
  rules.Add("Reverse ReverseV2 ReverseSequence", kShapes,
            [](Grad& g, int) { return g.Again({g.dy(), g.x(1)}); });
  rules.Add("Roll", kShapes, [](Grad& g, int) { return g.Again({g.dy(), -g.x(1), g.x(2)}); });
  rules.Add("SpaceToDepth", kShapes, [](Grad& g, int) { return g.Op("DepthToSpace", {g.dy()}); });
  rules.Add("DepthToSpace", kShapes, [](Grad& g, int) { return g.Op("SpaceToDepth", {g.dy()}); });
  rules.Add("SpaceToBatch", kShapes,
            [](Grad& g, int) { return g.Op("BatchToSpace", {g.dy(), g.x(1)}); });
  rules.Add("BatchToSpace", kShapes,
            [](Grad& g, int) { return g.Op("SpaceToBatch", {g.dy(), g.x(1)}); });
  rules.Add("SpaceToBatchND", kShapes,
            [](Grad& g, int) { return Op("BatchToSpaceND", {g.dy(), g.x(1), g.x(2)}); });
  rules.Add("BatchToSpaceND", kShapes,
            [](Grad& g, int) { return Op("SpaceToBatchND", {g.dy(), g.x(1), g.x(2)}); });
  rules.None("ZerosLike OnesLike");
  rules.Refuse("Bitcast", "It reinterprets bits.");
}

void RegisterIndexing(GradientRegistry& rules) {
  rules.Add("Slice", kShapes, Slice);
  rules.Add("StridedSlice", kShapes, StridedSlice);
  rules.Add("StridedSliceGrad", kShapes,
            [](Grad& g, int) { return g.Op("StridedSlice", {g.dy(), g.x(1), g.x(2), g.x(3)}); });
  rules.Add("TensorStridedSliceUpdate", kShapes, SliceUpdate);
  rules.Add("Gather", kShapes, [](Grad& g) { GatherGradient(g, Int(0)); });
  rules.Add("GatherV2", kShapes, [](Grad& g) { GatherGradient(g, g.x(2)); });
  rules.Add("GatherNd", kShapes, GatherNdGradient);
  rules.Add("ScatterNd", kShapes, [](Grad& g, int) { return g.Op("GatherNd", {g.dy(), g.x()}); });
  rules.Add("TensorScatterAdd TensorScatterSub ScatterNdNonAliasingAdd", kShapes,
            [](Grad& g, int i) {
              if (i == 0) return g.dy();
              const Val taken = g.Op("GatherNd", {g.dy(), g.x(1)});
              return g.Is("TensorScatterSub") ? -taken : taken;
            });
  rules.Add("TensorScatterMax TensorScatterMin", kAll, ScatterExtreme);
  rules.Moves("TensorScatterUpdate DynamicPartition DynamicStitch ParallelDynamicStitch");
  rules.Moves("ParallelConcat OneHot");
  rules.Formula("Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", Unique);
  rules.Add("ListDiff", kShapes,
            [](Grad& g, int i) { return i == 0 ? AddRows(g.dy(), g.y(1), SizeOf(g.x())) : Val(); });
}

void RegisterDiagonals(GradientRegistry& rules) {
  rules.Add("Diag", kShapes, [](Grad& g, int) { return Op("DiagPart", g.dy()); });
  rules.Add("DiagPart", kShapes, [](Grad& g, int) { return Op("Diag", g.dy()); });
  rules.Add("MatrixDiag", kShapes, [](Grad& g, int) { return Op("MatrixDiagPart", g.dy()); });
  rules.Add("MatrixDiagPart", kShapes,
            [](Grad& g, int) { return Op("MatrixSetDiag", {ZerosLike(g.x()), g.dy()}); });
  rules.Add("MatrixBandPart", kShapes,
            [](Grad& g, int) { return g.Again({g.dy(), g.x(1), g.x(2)}); });
  rules.Moves("MatrixDiagV2 MatrixDiagV3 MatrixDiagPartV2 MatrixDiagPartV3");
  rules.Moves("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3");
}

}  // namespace

TFC_GRADIENTS(array, array) {
  RegisterLayout(rules);
  RegisterIndexing(rules);
  RegisterDiagonals(rules);
  rules.Broadcasting(
      "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", kInputs,
      FakeQuant);
}

}  // namespace tfcore
