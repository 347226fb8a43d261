#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Vals SparseMatMul(Grad& g) {
  const bool flips_a = g.flag("adjoint_a");
  Val b = g.x(3);
  if (g.flag("adjoint_b")) b = Op("ConjugateTranspose", {b, Ints({1, 0})});
  const Val rows = Gather(g.x(), Int(flips_a ? 1 : 0), 1),
            columns = Gather(g.x(), Int(flips_a ? 0 : 1), 1);
  const Val values = Expand(flips_a ? Conj(g.x(1)) : g.x(1), 1);
  return {AddRows(values * Gather(b, columns), rows, Dim(g.dy(), 0))};
}

// A sparse tensor's values at other indices, and zeros where it has none.
Val LookUp(Val indices, Val values, Val wanted) {
  const Val both = Concat({indices, wanted}, 0), count = Dim(indices, 0);
  const Val groups = Op("UniqueV2", {both, Ints({0})})[1];
  const Val totals = AddRows(values, Gather(groups, Iota(count)), Dim(both, 0));
  return Gather(totals, Gather(groups, Iota(Dim(wanted, 0)) + count));
}

// Each value's gradient is that of the sum at its indices, with the reduced ones made 0.
Val ReduceSum(Grad& g, int) {
  const Val rank = SizeOf(g.x(2)), axes = Join({g.x(3)}) % rank;
  const Val is_reduced = AddRows(Op("OnesLike", axes), axes, rank) > 0;
  const Val places = Where(is_reduced, 0, g.x());
  if (g.num_outputs() == 1) {
    return Op("GatherNd", {Reshape(g.dy(), Where(is_reduced, 1, g.x(2))), places});
  }
  const Val kept = Op("ListDiff", {Iota(rank), axes});
  return LookUp(g.y(0), g.dy(1), g.flag("keep_dims") ? places : Gather(places, kept, 1));
}

Val SparseAdd(Grad& g, int input) {
  return input == 6 ? Val() : LookUp(g.y(0), g.dy(1), g.x(input - 1));
}

// As with dense operands, the first wins a tie.
Val SparseExtreme(Grad& g, int input) {
  const Val a = LookUp(g.x(0), g.x(1), g.y(0)), b = LookUp(g.x(3), g.x(4), g.y(0));
  const Val is_first = g.Is("SparseSparseMaximum") ? a >= b : a <= b;
  const Val won = input == 1 ? Where(is_first, g.dy(1), 0) : Where(is_first, 0, g.dy(1));
  return LookUp(g.y(0), won, g.x(input - 1));
}

Vals WithDense(Grad& g) {
  const Val shape = Cast(ShapeOf(g.x(3)), DType::kInt64);
  const Val padding = Fill(Join({SizeOf(g.x(2)) - SizeOf(shape)}), 1, DType::kInt64);
  const Val full = Concat({padding, shape}, 0);
  const Val other = Op("GatherNd", {Reshape(g.x(3), full), g.x() % full});
  if (g.Is("SparseDenseCwiseAdd")) return {g.x(1) + other};
  return {g.Is("SparseDenseCwiseMul") ? g.x(1) * other : g.x(1) / other};
}

Val SparseSoftmax(Grad& g, int) {
  // The output is in row-major order, whatever order the input is in.
  const Val sorted = Op("SparseReorder", {g.x(), g.dy(), g.x(2)});
  const Val outer = Gather(sorted, Iota(Dim(sorted, 1) - 1), 1);
  return LookUp(sorted, (g.dy() - LookUp(outer, g.dy() * g.y(), outer)) * g.y(), g.x());
}

}  // namespace

TFC_GRADIENTS(sparse, sparse) {
  rules.Moves(
      "SparseConcat SparseFillEmptyRows SparseReorder SparseSlice SparseSplit SparseToDense");
  rules.Moves("RaggedGather RaggedTensorToSparse RaggedTensorToTensor");
  rules.Add("SparseAdd", kShapes, SparseAdd);
  rules.Add("SparseTensorDenseAdd", kShapes,
            [](Grad& g, int i) { return i == 1 ? Op("GatherNd", {g.dy(), g.x()}) : g.dy(); });
  rules.Formula("SparseTensorDenseMatMul", SparseMatMul);
  rules.Add("SparseReduceSum SparseReduceSumSparse", kShapes, ReduceSum);
  rules.Refuse("SparseReduceMax SparseReduceMaxSparse", "Use UnsortedSegmentMax on the values.");
  rules.Formula("SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv", WithDense);
  rules.Add("SparseSoftmax", kOutputs, SparseSoftmax);
  rules.Add("SparseSparseMaximum SparseSparseMinimum", kInputs, SparseExtreme);
  rules.Refuse("RaggedTensorToVariant RaggedTensorFromVariant", "It packs tensors into variants.");
  rules.None("RaggedRange EditDistance");
}

}  // namespace tfcore
