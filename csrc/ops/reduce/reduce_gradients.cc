#include <limits>

#include "autodiff/gradient.h"

namespace tfcore {
namespace {

Val Int32(Val x) { return Cast(x, DType::kInt32); }

// The reduced axes as a vector, none of them negative.
Val ReducedAxes(Grad& g) { return Join({g.x(1)}) % Binary("Maximum", RankOf(g.x()), 1); }

// A reduction's result or its gradient, with the reduced axes put back at size 1.
Val Unsqueezed(Grad& g, Val reduced) {
  if (g.flag("keep_dims") || reduced.shape().is_scalar()) return reduced;
  Shape shape = g.x().shape();
  const Tensor axes = Builder::Current().ValueOf(g.x(1));
  if (shape.has_rank() && axes.valid()) {
    for (int64_t axis : axes.ToHost().ToInts()) shape[NormalizeAxis(axis, shape.rank())] = 1;
    if (shape.is_fully_known()) return Reshape(reduced, Ints(shape.dims()));
    if (axes.size() == 1) return Op("ExpandDims", {reduced, g.x(1)});
  }
  const Val reduced_axes = ReducedAxes(g);
  const Val uses = AddRows(Op("OnesLike", reduced_axes), reduced_axes, RankOf(g.x()));
  return Reshape(reduced, Where(uses > 0, 1, ShapeOf(g.x())));
}

Val SumOrMean(Grad& g, int) {
  Val dy = Unsqueezed(g, g.dy());
  if (g.Is("Mean")) {
    // A count may be too large for a 16-bit float.
    const DType dtype = dy.dtype(), wide = kHalfTypes.Has(dtype) ? DType::kFloat32 : dtype;
    const Val count = SizeOf(g.x()) / Binary("Maximum", SizeOf(g.dy()), 1);
    dy = Cast(Cast(dy, wide) / Cast(count, wide), dtype);
  }
  return BroadcastTo(dy, ShapeOf(g.x()));
}

// Values that tie for an extreme share its gradient equally.
Val Extreme(Grad& g, int) {
  const Val is_extreme = Cast(Equal(g.x(), Unsqueezed(g, g.y())), g.x().dtype());
  return is_extreme * (Unsqueezed(g, g.dy()) / Sum(is_extreme, g.x(1), true));
}

Val Prod(Grad& g, int) {
  const Val all = Iota(RankOf(g.x()));
  const Val kept = Op("ListDiff", {all, ReducedAxes(g)});
  const Val reduced = Op("ListDiff", {all, kept});
  const Val order = Join({kept, reduced});
  const Val moved = Op("Transpose", {g.x(), order});
  const Val count = Op("Prod", {Gather(ShapeOf(g.x()), reduced), Int(0)});
  const Val rows = Reshape(moved, Join({SizeOf(g.dy()), count}));
  const Val others = ProductsOfOthers(rows);
  const Val slope = Op("Transpose", {LikeInput(others, moved), Op("InvertPermutation", order)});
  return LikeInput(Unsqueezed(g, g.dy()) * Conj(slope), g.x());
}

// Runs against the direction of a cumulative op.
class BackwardScan {
 public:
  explicit BackwardScan(Grad& g)
      : axis_(Int32(g.x(1))), is_reversed_(g.flag("reverse")), is_exclusive_(g.flag("exclusive")) {
    following_ = Op("Cumsum", {Fill(ShapeOf(g.x()), 1, DType::kInt32), axis_},
                    {{"exclusive", true}, {"reverse", !is_reversed_}});
    const Tensor axis = Builder::Current().ValueOf(g.x(1));
    if (axis.valid()) length_ = g.x().shape().dim(axis.ToHost().ToInt());
  }

  // Each element is replaced by the one `distance` further on, or by zero.
  Val Ahead(Val x, int64_t distance = 1) const {
    const Val moved = Op("Roll", {x, Int(is_reversed_ ? distance : -distance), axis_});
    return Where(following_ >= static_cast<double>(distance), moved, 0);
  }

  // Solves s[i] = dy[i] + link[i] * s[i + 1] by doubling, and so without a division. For an
  // exclusive op, s is what the inclusive one would have.
  Val Solve(Val dy, Val link) const {
    Val sums = is_exclusive_ ? Ahead(dy) : dy;
    const int64_t length = length_ >= 0 ? length_ : std::numeric_limits<int32_t>::max();
    for (int64_t distance = 1; distance < length; distance *= 2) {
      sums = sums + link * Ahead(sums, distance);
      if (2 * distance < length) link = link * Ahead(link, distance);
    }
    return sums;
  }

 private:
  Val axis_;
  Val following_;  // how many elements come after each
  bool is_reversed_;
  bool is_exclusive_;
  int64_t length_ = kUnknownDim;
};

Val Cumprod(Grad& g, int) {
  const BackwardScan scan(g);
  const Val x = Conj(g.x());
  return g.Again({x, g.x(1)}, {{"exclusive", true}}) * scan.Solve(g.dy(), scan.Ahead(x));
}

Val CumulativeLogsumexp(Grad& g, int) {
  const BackwardScan scan(g);
  // exp(part - whole), which is at most 1, and 0 if both are minus infinity.
  const auto share = [](Val part, Val whole) {
    const Val is_finite = Op("IsFinite", part);
    return Where(is_finite, Op("Exp", Where(is_finite, Binary("Minimum", part - whole, 0), 0)), 0);
  };
  const Val totals = g.flag("exclusive") ? g.Again({g.x(), g.x(1)}, {{"exclusive", false}}) : g.y();
  return share(g.x(), totals) * scan.Solve(g.dy(), share(totals, scan.Ahead(totals)));
}

// For each element of a segment op's data, its segment's row; zeros if it is in none.
Val PerElement(Val rows, Val ids) {
  const Val padded = Concat({Fill(Join({1, Dims(rows, 1)}), 0, rows.dtype()), rows}, 0);
  return Gather(padded, Binary("Maximum", Cast(ids, DType::kInt64) + 1, 0));
}

// For each element, the sum over its segment.
Val SegmentTotal(Grad& g, Val values) {
  return PerElement(AddRows(values, g.x(1), Dim(g.dy(), 0)), g.x(1));
}

Val SegmentExtreme(Grad& g, int) {
  const Val is_extreme = Cast(Equal(g.x(), PerElement(g.y(), g.x(1))), g.x().dtype());
  return is_extreme * PerElement(g.dy(), g.x(1)) /
         Binary("Maximum", SegmentTotal(g, is_extreme), 1);
}

// Zeros are set aside before dividing. A single other zero stays in as a factor, since the second
// derivative depends on it.
Val SegmentProd(Grad& g, int) {
  const Val x = Conj(g.x()), is_zero = Equal(x, 0);
  const Val nonzero = Where(is_zero, 1, x), zeros = Where(is_zero, x, 0);
  const Val product = Op("UnsortedSegmentProd", {nonzero, g.x(1), Dim(g.dy(), 0)});
  const Val other_zeros = SegmentTotal(g, Int32(is_zero)) - Int32(is_zero);
  const Val one_zero = Where(Equal(other_zeros, 1), SegmentTotal(g, zeros) - zeros, 0);
  return PerElement(g.dy() * product, g.x(1)) / nonzero * Where(Equal(other_zeros, 0), 1, one_zero);
}

// For each id, its segment's row of `dy`, divided as the op's name says by the segment's size.
Val SharesOf(Grad& g, Val dy, Val ids) {
  const std::string& op = g.node().op->name;
  const Val rows = Gather(dy, ids);
  if (op.find("Sum") != std::string::npos) return rows;
  Val sizes = Gather(AddRows(Fill(ShapeOf(ids), 1, DType::kFloat64), ids, Dim(dy, 0)), ids);
  if (op.find("SqrtN") != std::string::npos) sizes = Op("Sqrt", sizes);
  const Val ones = Fill(Join({RankOf(dy) - 1}), 1, DType::kInt32);
  return rows / Reshape(Cast(sizes, dy.dtype()), Join({SizeOf(ids), ones}));
}

void SparseSegments(Grad& g) {
  const InputGradient rows{SharesOf(g, g.dy(), g.x(2)), g.x(1), ShapeOf(g.x())};
  if (!g.flag("sparse_gradient")) return g.set(0, rows.Dense());
  g.set_rows(0, rows.values, rows.indices, rows.dense_shape);
}

Vals SparseSegmentsGrad(Grad& g) {
  const Val dense = AddRows(SharesOf(g, g.x(), g.x(2)), g.x(1), g.x(3));
  return {g.num_outputs() == 1 ? dense : Gather(dense, g.y(1))};
}

Val BincountWeights(Grad& g, int) {
  if (g.flag("binary_output") || g.x(2).shape().num_elements() == 0) return {};
  const Val values = Cast(g.x(), DType::kInt64), size = Cast(g.x(1), DType::kInt64);
  Val bins = values;
  if (g.dy().rank() == 2) bins = bins + Expand(Cast(Iota(Dim(values, 0)), DType::kInt64), 1) * size;
  return PerElement(Reshape(g.dy(), Ints({-1})), Where(values < size, bins, -1));
}

}  // namespace

TFC_GRADIENTS(reduce, reduce) {
  rules.Add("Sum Mean", kShapes, SumOrMean);
  rules.Add("Max Min", kAll, Extreme);
  rules.Add("Prod", kInputs, Prod);
  rules.Add("L2Loss", kInputs, [](Grad& g, int) { return g.x() * g.dy(); });
  rules.Add("EuclideanNorm", kAll, [](Grad& g, int) {
    const Val dy = Cast(RealPart(g.dy()), g.dy().dtype());
    return g.x() * Unsqueezed(g, Binary("DivNoNan", dy, g.y()));
  });

  rules.Add("Cumsum", kShapes, [](Grad& g, int) {
    return g.Again({g.dy(), g.x(1)}, {{"reverse", !g.flag("reverse")}});
  });
  rules.Add("Cumprod", kInputs, Cumprod);
  rules.Add("CumulativeLogsumexp", kAll, CumulativeLogsumexp);

  rules.Add("SegmentSum SegmentMean", kShapes,
            [](Grad& g, int) { return SharesOf(g, g.dy(), g.x(1)); });
  rules.Add("UnsortedSegmentSum", kShapes, [](Grad& g, int) { return PerElement(g.dy(), g.x(1)); });
  rules.Add("SegmentMax SegmentMin UnsortedSegmentMax UnsortedSegmentMin", kAll, SegmentExtreme);
  rules.Add("SegmentProd UnsortedSegmentProd", kInputs, SegmentProd);
  rules.Add(
      "SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSumWithNumSegments "
      "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
      kShapes, SparseSegments);
  rules.Formula(
      "SparseSegmentSumGrad SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGradV2 "
      "SparseSegmentMeanGradV2 SparseSegmentSqrtNGradV2",
      SparseSegmentsGrad);

  rules.Add("Bincount DenseBincount", kShapes, BincountWeights);
  rules.Refuse("RaggedBincount SparseBincount", "Use DenseBincount or UnsortedSegmentSum.");
}

}  // namespace tfcore
