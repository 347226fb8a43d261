#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Densify(Val indices, Val values, Val shape) {
  return Op("ScatterNd", {indices, values, shape});
}

Vals SparseMatMul(Grad& g) {
  const bool flips_a = g.flag("adjoint_a");
  Val b = g.x(3);
  if (g.flag("adjoint_b")) b = Op("ConjugateTranspose", {b, Ints({1, 0})});
  const Val rows = Gather(g.x(), Int(flips_a ? 1 : 0), 1),
            columns = Gather(g.x(), Int(flips_a ? 0 : 1), 1);
  const Val values = Expand(flips_a ? Conj(g.x(1)) : g.x(1), 1);
  return {AddRows(values * Gather(b, columns), rows, Dim(g.dy(), 0))};
}

// Each value's gradient is that of the sum at its indices, with the reduced ones made 0.
Val ReduceSum(Grad& g, int) {
  const Val rank = SizeOf(g.x(2)), axes = Join({g.x(3)}) % rank;
  const Val is_reduced = AddRows(Op("OnesLike", axes), axes, rank) > 0;
  const Val dy = g.num_outputs() == 1 ? g.dy() : Densify(g.y(0), g.dy(1), g.y(2));
  return Op("GatherNd", {Reshape(dy, Where(is_reduced, 1, g.x(2))), Where(is_reduced, 0, g.x())});
}

// Sorts out which output entry has each of the input's indices, without making a dense tensor.
Val SparseAdd(Grad& g, int input) {
  if (input == 6) return {};
  const Val both = Concat({g.y(0), g.x(input - 1)}, 0), count = Dim(g.y(0), 0);
  const Val groups = Op("UniqueV2", {both, Ints({0})})[1];
  const Val totals = AddRows(g.dy(1), Gather(groups, Iota(count)), Dim(both, 0));
  return Gather(totals, Gather(groups, Iota(SizeOf(g.x(input))) + count));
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
  rules.None("RaggedRange");
}

}  // namespace tfcore
