"""Cases for csrc/ops/reduce."""

import numpy as np

from tests.compat import case, other_values, stricter

INDEX_TYPES = ("int32", "int64")
COUNT_TYPES = ("int32", "int64", "float32", "float64")


def data(g, min_rank=0, max_rank=4, high=4):
    """Small enough that TensorFlow's narrow sums and products stay accurate."""
    x = g.array(g.shape(min_rank, max_rank, high=high), g.dtype(), -2, 2)
    return g.with_specials(x, 0.03)


def index(g, value):
    return np.array(value, g.choice(INDEX_TYPES))


# Along axes


def overflows(x, power=1):
    total = (np.abs(x.astype(np.float64)) ** power).sum() if x.dtype.kind in "iu" else None
    return total is not None and total >= np.iinfo(x.dtype).max


WIDE_TOTALS = other_values(
    "Totals are kept in a wider type than the elements, so they do not overflow or drift. The mean"
    " of 4 million float32 values of 201 is 201, where TensorFlow gives 195.76.",
    when=lambda args: overflows(args.input),
)
WIDE_SQUARES = other_values(
    "Integers are squared and summed in float64, so they do not wrap.",
    when=lambda args: overflows(args.input, 2),
)
EMPTY_COMPLEX_MEAN = other_values(
    "The mean of no complex numbers is NaN, as for floats. TensorFlow gives 0.",
    when=lambda args: args.input.dtype.kind == "c" and args.input.size == 0,
)
WHOLE_AXIS = stricter(
    "An int64 axis that is out of range is refused. TensorFlow reads only its low 32 bits.",
    when=lambda args: abs(int(args.dimension)) >= 2**31,
)
NAN_PERSISTS = other_values(
    "A NaN makes all later totals NaN. TensorFlow may drop it.",
    when=lambda args: np.isnan(args.x).any(),
)


@case("Sum", "Prod", tolerance=4)
@case("Mean", tolerance=4, differences=[WIDE_TOTALS, EMPTY_COMPLEX_MEAN])
@case("EuclideanNorm", tolerance=4, differences=[WIDE_SQUARES])
@case("Min", "Max", "All", "Any", tolerance=0)
def reduction(g):
    x = g.array(g.shape(), "bool") if g.op in ("All", "Any") else data(g, high=3)
    axes = [axis - x.ndim * g.bool() for axis in g.permutation(x.ndim)[: g.int(0, x.ndim)]]
    axes = axes[0] if len(axes) == 1 and g.bool() else axes
    return {"input": x, "axis": index(g, axes), "keep_dims": g.bool()}


@case("L2Loss", tolerance=4)
def l2_loss(g):
    return {"t": data(g, high=3)}


@case("ArgMax", "ArgMin", differences=[WHOLE_AXIS])
def arg_extreme(g):
    x = g.array(g.shape(1, high=20 if g.bool() else 3), g.dtype())
    return {
        "input": x,
        "dimension": index(g, g.axis(x.ndim)),
        "output_type": g.dtype("output_type"),
    }


@case("Cumsum", "Cumprod", tolerance=2)
@case("CumulativeLogsumexp", tolerance=2, differences=[NAN_PERSISTS])
def scan(g):
    x = data(g, 1)
    return {"x": x, "axis": index(g, g.axis(x.ndim)), "exclusive": g.bool(), "reverse": g.bool()}


# Over segments


def sorted_ids(g, count, limit=5):
    return np.sort(g.indices([count], limit, g.choice(INDEX_TYPES)))


@case("SegmentSum", "SegmentMean", "SegmentProd", "SegmentMin", "SegmentMax", tolerance=2)
def sorted_segments(g):
    x = data(g, 1, 3, high=6)
    return {"data": x, "segment_ids": sorted_ids(g, len(x))}


@case("UnsortedSegmentSum", "UnsortedSegmentProd", tolerance=4)
@case("UnsortedSegmentMin", "UnsortedSegmentMax", tolerance=0)
def unsorted_segments(g):
    x, count = g.array(g.shape(0, 3, high=4), g.dtype(), -2, 2), g.int(1, 5)
    ids = g.array(x.shape[: g.int(0, x.ndim)], g.choice(INDEX_TYPES), -1, count - 1)
    return {"data": x, "segment_ids": ids, "num_segments": index(g, count)}


def sparse_ops(suffix):
    return [f"SparseSegment{kind}{suffix}" for kind in ("Sum", "Mean", "SqrtN")]


@case(*sparse_ops(""), *sparse_ops("WithNumSegments"), tolerance=2)
def sparse_segments(g):
    x, count = data(g, 1, 3), g.dim(12)
    indices = g.indices([count], len(x), g.dtype("Tidx"))
    args = {"data": x, "indices": indices, "segment_ids": sorted_ids(g, count)}
    if g.op.endswith("WithNumSegments"):
        args["num_segments"] = index(g, g.int(5, 7))
    return args


NO_ENTRIES = other_values(
    "With no indices the result is zero. TensorFlow leaves it uninitialised.",
    when=lambda args: args.indices.size == 0,
)
NO_ROWS = stricter(
    "Indices are checked even if the result has no rows.",
    mutated=("output_dim0", "dense_output_dim0"),
)


@case(*sparse_ops("Grad"), tolerance=2, differences=[NO_ENTRIES, NO_ROWS])
@case(*sparse_ops("GradV2"), tolerance=2, differences=[NO_ROWS])
def sparse_segment_gradient(g):
    grad, count, rows = data(g, 1, 3), g.dim(8), g.int(1, 6)
    return {
        "grad": grad,
        "indices": g.indices([count], rows, g.dtype("Tidx")),
        "segment_ids": sorted_ids(g, count, len(grad)),
        "dense_output_dim0" if g.op.endswith("V2") else "output_dim0": np.array(rows, np.int32),
    }


# Into bins

ONE_WEIGHT_EACH = stricter(
    "There must be no weights, or one for each value. TensorFlow checks less.",
    when=lambda args: args.weights.size not in (0, args.values.size),
)


def bins(g, shape, name="values"):
    dtype = g.dtype(among=COUNT_TYPES)
    values = g.indices(shape, 6, "int32" if g.op == "Bincount" else g.dtype("Tidx"))
    args = {
        name: values,
        "size": g.array([], values.dtype, 0, 7),
        "weights": g.array(shape if g.bool() else [0], dtype),
    }
    return args if g.op == "Bincount" else {**args, "binary_output": g.bool(0.3)}


@case("Bincount")
def bincount(g):
    return bins(g, g.shape(), "arr")


@case("DenseBincount")
def dense_bincount(g):
    return bins(g, g.shape(0, 2), "input")


@case("SparseBincount", differences=[ONE_WEIGHT_EACH])
def sparse_bincount(g):
    mask = g.array(g.shape(1, 2), "bool")
    indices = np.argwhere(mask)
    return {"indices": indices, "dense_shape": np.array(mask.shape), **bins(g, [len(indices)])}


@case(
    "RaggedBincount",
    differences=[ONE_WEIGHT_EACH, stricter("Splits must never fall.", mutated="splits")],
)
def ragged_bincount(g):
    splits = np.cumsum([0] + [g.int(0, 4) for _ in range(g.dim())])
    return {"splits": splits, **bins(g, [splits[-1]])}


@case("HistogramFixedWidth")
def histogram(g):
    values = g.array(g.shape(), g.dtype(among=COUNT_TYPES))
    return {
        "values": values,
        "value_range": np.array([g.int(-4, 0), g.int(1, 4)], values.dtype),
        "nbins": g.array([], "int32", 1, 9),
        "dtype": g.dtype("dtype"),
    }
