"""Cases for csrc/ops/array."""

import math

import numpy as np

from tests.compat import attempt, case, knows_less, laxer, scenario, stricter
from tests.compat.draw import QUANTIZED, dtype_name
from tests.compat.reasons import GUESSED_SHAPE, NEGATIVE_SIZE, WHEN_EMPTY

WIDE_AXIS = stricter(
    "An int64 axis beyond 32 bits is out of range. TensorFlow drops its high bits.",
    when=lambda a: any(
        np.any(abs(np.float64(vars(a).get(n, 0))) >= 2**31) for n in ("axis", "perm")
    ),
)


def also_takes(argument, *dtypes):
    return laxer(
        "More dtypes work than TensorFlow's CPU kernel implements.",
        when=lambda a: dtype_name(getattr(a, argument).dtype) in dtypes,
    )


def exact(*ops, **options):
    return case(*ops, tolerance=0, **options)


def data(g, min_rank=0, max_rank=4, attr="T", **options):
    return g.array(g.shape(min_rank, max_rank, **options), g.dtype(attr, storage=True))


def ints(g, values, attr):
    return np.array(values, g.dtype(attr))


# Shapes


@exact("Shape", "Size")
def shape_or_size(g):
    return {"input": data(g), "out_type": g.dtype("out_type")}


@exact("ShapeN")
def shape_n(g):
    dtype = g.dtype()
    inputs = [g.array(g.shape(), dtype) for _ in range(g.int(1, 3))]
    return {"input": inputs, "out_type": g.dtype("out_type")}


@exact("Rank")
def rank(g):
    return {"input": data(g)}


@exact("Reshape")
def reshape(g):
    x = data(g)
    shape = [x.shape[axis] for axis in g.permutation(x.ndim)]
    if len(shape) > 1 and g.bool():
        shape[:2] = [shape[0] * shape[1]]
    if shape and g.bool():
        shape[g.axis(len(shape))] = -1
    return {"tensor": x, "shape": ints(g, shape, "Tshape")}


@exact("ExpandDims")
def expand_dims(g):
    x = data(g)
    return {"input": x, "axis": ints(g, g.axis(x.ndim + 1), "Tdim")}


@exact("Squeeze")
def squeeze(g):
    x = data(g, high=2)
    axes = [i - x.ndim * g.int(0, 1) for i, dim in enumerate(x.shape) if dim == 1 and g.bool()]
    return {"input": x, "axis": axes}


@exact("EnsureShape")
def ensure_shape(g):
    x = data(g)
    return {"input": x, "shape": [None if g.bool(0.3) else dim for dim in x.shape]}


@exact("Bitcast")
def bitcast(g):
    source, target = g.dtype(storage=True), g.dtype("type", storage=True)
    shape = g.shape(0, 2)
    if target.itemsize > source.itemsize:
        shape.append(target.itemsize // source.itemsize)
    return {"input": g.array(shape, source), "type": target}


@exact("BroadcastArgs", "BroadcastGradientArgs", differences=[NEGATIVE_SIZE])
def broadcast_args(g):
    dtype, shape = g.dtype(), g.shape()
    return {name: np.array(g.broadcastable(shape), dtype) for name in ("s0", "s1")}


@exact("Fill")
def fill(g):
    return {"value": data(g, 0, 0), "dims": ints(g, g.shape(), "index_type")}


@exact("Empty")
def empty(g):
    return {"dtype": g.dtype("dtype"), "shape": np.array(g.shape(), np.int32), "init": True}


@exact("ZerosLike", "OnesLike", "DeepCopy")
def like(g):
    return {"x": g.array(g.shape(), g.dtype())}


# Joining and slicing


def concat_parts(g, dtype):
    shape = g.shape(1)
    axis = g.axis(len(shape))
    parts = []
    for _ in range(g.int(2, 4)):
        shape[axis] = g.dim()
        parts.append(g.array(shape, dtype))
    return parts, axis


@exact("Concat", "ConcatV2")
def concat(g):
    parts, axis = concat_parts(g, g.dtype(storage=True))
    if g.op == "Concat":
        return {"values": parts, "concat_dim": np.int32(axis)}
    return {"values": parts, "axis": ints(g, axis, "Tidx")}


@exact("ConcatOffset", differences=[NEGATIVE_SIZE])
def concat_offset(g):
    dtype = g.dtype("shape_type")
    parts, axis = concat_parts(g, "bool")
    return {"concat_dim": np.int32(axis), "shape": [np.array(x.shape, dtype) for x in parts]}


@scenario("ParallelConcat", tolerance=0)
def parallel_concat(tf, g):
    # TensorFlow loses strings here, and gives empty ones.
    dtype, row, count = g.dtype(without=["string"]), g.shape(0, 2, empty=False), g.int(1, 3)
    parts = [g.array([1, *row], dtype) for _ in range(count)]
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        values = [tf.constant(part, tf.as_dtype(dtype_name(dtype))) for part in parts]
        result = tf.raw_ops.ParallelConcat(values=values, shape=[count, *row])
        misfit = attempt(tf, lambda: tf.raw_ops.ParallelConcat(values=values, shape=[None, *row]))
        return session.run(result), result.shape.as_list(), misfit


@exact("Pack")
def pack(g):
    dtype, shape = g.dtype(storage=True), g.shape(0, 3)
    values = [g.array(shape, dtype) for _ in range(g.int(1, 3))]
    return {"values": values, "axis": g.axis(len(shape) + 1)}


@exact("Unpack")
def unpack(g):
    x = data(g, 1)
    axis = g.axis(x.ndim)
    return {"value": x, "num": x.shape[axis], "axis": axis}


@exact("Split")
def split(g):
    shape, count = g.shape(1), g.int(1, 3)
    axis = g.axis(len(shape))
    shape[axis] *= count
    value = g.array(shape, g.dtype(storage=True))
    return {"axis": np.int32(axis), "value": value, "num_split": count}


@exact(
    "SplitV",
    differences=[
        laxer("A single part may have the size -1.", when=lambda a: a.size_splits.tolist() == [-1]),
        knows_less(GUESSED_SHAPE, when=lambda a: "axis" in a.hidden),
    ],
)
def split_v(g):
    shape, sizes = g.shape(1), g.shape(1, 3)
    axis = g.axis(len(shape))
    shape[axis] = sum(sizes)
    if g.bool():
        sizes[g.axis(len(sizes))] = -1
    return {
        "value": g.array(shape, g.dtype(storage=True)),
        "size_splits": ints(g, sizes, "Tlen"),
        "axis": np.int32(axis),
        "num_split": len(sizes),
    }


@exact("Slice")
def slice_(g):
    x, index = data(g), g.dtype("Index")
    begin = [g.int(0, dim // 2) for dim in x.shape]
    size = [g.int(-1, dim - start) for dim, start in zip(x.shape, begin, strict=True)]
    return {"input": x, "begin": np.array(begin, index), "size": np.array(size, index)}


def random_slice(g, shape):
    """A slice as the ops' arguments, and the shape that it selects."""
    items = []
    for dim in shape:
        bounds = [None if g.bool(0.4) else g.int(-dim - 1, dim + 1) for _ in range(2)]
        step = g.choice([1, 1, 1, 2, -1, -1, -2, 3])
        items.append(g.axis(dim) if dim and g.bool(0.3) else slice(*bounds, step))
    start = g.int(0, len(items))
    if g.bool(0.4):
        items[start : g.int(start, len(items))] = [...]
    elif g.bool(0.3):
        del items[start:]
    for _ in range(g.choice([0, 0, 1, 2])):
        items.insert(g.int(0, len(items)), None)

    def mask(test):
        return sum(1 << i for i, item in enumerate(items) if test(item))

    ranges = [
        item if isinstance(item, slice) else slice(item if isinstance(item, int) else 0, 0, 1)
        for item in items
    ]
    index = g.dtype("Index")
    arguments = {
        "begin": np.array([item.start or 0 for item in ranges], index),
        "end": np.array([item.stop or 0 for item in ranges], index),
        "strides": np.array([item.step for item in ranges], index),
        "begin_mask": mask(lambda item: isinstance(item, slice) and item.start is None),
        "end_mask": mask(lambda item: isinstance(item, slice) and item.stop is None),
        "ellipsis_mask": mask(lambda item: item is ...),
        "new_axis_mask": mask(lambda item: item is None),
        "shrink_axis_mask": mask(lambda item: isinstance(item, int)),
    }
    return arguments, list(np.empty(shape)[tuple(items)].shape)


@exact("StridedSlice")
def strided_slice(g):
    x = data(g)
    return {"input": x, **random_slice(g, x.shape)[0]}


@exact("StridedSliceGrad")
def strided_slice_grad(g):
    dtype, shape = g.dtype(storage=True), g.shape()
    arguments, selected = random_slice(g, shape)
    whole = np.array(shape, arguments["begin"].dtype)
    return {"shape": whole, "dy": g.array(selected, dtype), **arguments}


@exact(
    "TensorStridedSliceUpdate",
    differences=[
        also_takes("input", *QUANTIZED, "float8_e4m3fn", "float8_e5m2"),
        stricter(
            "The value must broadcast to the slice even if that is empty.",
            when=lambda a: "cannot broadcast" in a.error,
        ),
    ],
)
def strided_slice_update(g):
    x = data(g)
    arguments, selected = random_slice(g, x.shape)
    return {"input": x, "value": g.array(g.broadcastable(selected), x.dtype), **arguments}


# Layout


@exact("Transpose", "ConjugateTranspose", differences=[WIDE_AXIS])
def transpose(g):
    x = data(g, 0, 5)
    return {"x": x, "perm": ints(g, g.permutation(x.ndim), "Tperm")}


@exact("InvertPermutation")
def invert_permutation(g):
    return {"x": ints(g, g.permutation(g.dim(9)), "T")}


@exact("Tile", differences=[also_takes("input", "uint16")])
def tile(g):
    x = g.array(g.shape(), g.dtype())
    return {"input": x, "multiples": ints(g, g.shape(x.ndim, x.ndim, high=3), "Tmultiples")}


@exact("BroadcastTo")
def broadcast_to(g):
    shape = g.shape()
    x = g.array(g.broadcastable(shape), g.dtype(storage=True))
    return {"input": x, "shape": ints(g, shape, "Tidx")}


@exact("Pad", "PadV2")
def pad(g):
    x = data(g)
    arguments = {"input": x, "paddings": g.array([x.ndim, 2], g.dtype("Tpaddings"), 0, 2)}
    return arguments | ({"constant_values": g.array([], x.dtype)} if g.op == "PadV2" else {})


@exact("MirrorPad")
# TensorFlow sums up to 3**rank terms in the narrow type.
@case(
    "MirrorPadGrad", tolerance=4, differences=[laxer(WHEN_EMPTY, when=lambda a: a.input.size == 0)]
)
def mirror_pad(g):
    dtype, shape = g.dtype(storage=True), g.shape(0, 3, high=4)
    mode = g.choice(["REFLECT", "SYMMETRIC"])
    limits = [max(dim - (mode == "REFLECT"), 0) for dim in shape]
    paddings = ints(g, [[g.int(0, limit), g.int(0, limit)] for limit in limits], "Tpaddings")
    paddings = paddings.reshape(-1, 2)
    if g.op == "MirrorPadGrad":
        shape = (paddings.sum(1) + shape).astype(int)
    return {"input": g.array(shape, dtype), "paddings": paddings, "mode": mode}


@exact("Reverse", differences=[laxer(WHEN_EMPTY, when=lambda a: a.tensor.size == 0)])
def reverse(g):
    x = data(g)
    return {"tensor": x, "dims": g.array([x.ndim], "bool")}


@exact("ReverseV2")
def reverse_v2(g):
    x = data(g)
    axes = [axis - x.ndim * g.int(0, 1) for axis in g.permutation(x.ndim) if g.bool()]
    return {"tensor": x, "axis": ints(g, axes, "Tidx")}


@exact("ReverseSequence")
def reverse_sequence(g):
    x = data(g, 2)
    seq_dim, batch_dim = g.permutation(x.ndim)[:2]
    lengths = g.array([x.shape[batch_dim]], g.dtype("Tlen"), 0, x.shape[seq_dim])
    return {"input": x, "seq_lengths": lengths, "seq_dim": seq_dim, "batch_dim": batch_dim}


@exact("Roll", differences=[WIDE_AXIS])
def roll(g):
    x, shape = data(g, 1), g.shape(0, 1, high=3)
    axis = g.array(shape, g.dtype("Taxis"), -x.ndim, x.ndim - 1)
    return {"input": x, "shift": g.array(shape, g.dtype("Tshift")), "axis": axis}


@exact(
    "SpaceToDepth",
    "DepthToSpace",
    differences=[laxer("NCHW works on the CPU.", when=lambda a: a.data_format == "NCHW")],
)
def depth_and_space(g):
    block, (n, h, w, c) = g.int(2, 3), g.shape(4, 4, high=3)
    shape = [n, h * block, w * block, c] if g.op == "SpaceToDepth" else [n, h, w, c * block**2]
    x = g.array(shape, g.dtype(storage=True))
    if g.bool(0.15):
        return {"input": x.transpose(0, 3, 1, 2), "block_size": block, "data_format": "NCHW"}
    return {"input": x, "block_size": block, "data_format": "NHWC"}


@exact("SpaceToBatch", "SpaceToBatchND", "BatchToSpace", "BatchToSpaceND")
def batch_and_space(g):
    dtype, is_nd = g.dtype(), g.op.endswith("ND")
    block = g.shape(1, 3, high=3, empty=False) if is_nd else [g.int(2, 3)] * 2
    batch, rest = g.dim(2), g.shape(0, 2, high=3) if is_nd else [g.dim(3)]
    counts = g.shape(len(block), len(block), high=3)
    padded = [count * size for count, size in zip(counts, block, strict=True)]
    margins = np.array([[g.int(0, dim // 2), g.int(0, dim // 3)] for dim in padded])
    if g.op.startswith("Space"):
        shape = [batch, *(padded - margins.sum(1)), *rest]
        arguments = {"paddings": ints(g, margins, "Tpaddings")}
    else:
        shape = [batch * math.prod(block), *counts, *rest]
        arguments = {"crops": ints(g, margins, "Tcrops" if is_nd else "Tidx")}
    sizes = {"block_shape": ints(g, block, "Tblock_shape")} if is_nd else {"block_size": block[0]}
    return {"input": g.array(shape, dtype), **arguments, **sizes}


# Indexing


@exact("Gather")
def gather(g):
    x = data(g, 1, attr="Tparams")
    return {"params": x, "indices": g.indices(g.shape(0, 2), len(x), g.dtype("Tindices"))}


@exact("GatherV2")
def gather_v2(g):
    x = data(g, 1, attr="Tparams")
    axis = g.int(0, x.ndim - 1)
    batch_dims = g.int(0, axis)
    shape = [*x.shape[:batch_dims], *g.shape(0, 2)]
    return {
        "params": x,
        "indices": g.indices(shape, x.shape[axis], g.dtype("Tindices")),
        "axis": ints(g, axis - x.ndim * g.int(0, 1), "Taxis"),
        "batch_dims": batch_dims - len(shape) * (batch_dims < len(shape) and g.bool(0.3)),
    }


def coordinates(g, shape, outer, min_depth):
    """Index tuples into leading axes, with a policy that now and then lets bad ones pass."""
    depth = g.int(min_depth, len(shape))
    policy = g.choice(["", "", "DEFAULT", "ERROR", "IGNORE"])
    indices = np.empty([*outer, depth], g.dtype("Tindices"))
    for axis in range(depth):
        indices[..., axis] = g.indices(outer, shape[axis] + (policy == "IGNORE"))
    return {"indices": indices, "bad_indices_policy": policy}, depth


@exact("GatherNd")
def gather_nd(g):
    x = data(g, 1, attr="Tparams")
    return {"params": x, **coordinates(g, x.shape, g.shape(0, 2), 0)[0]}


@exact("TensorScatterUpdate", "TensorScatterMin", "TensorScatterMax")
# TensorFlow rounds after each of the updates that fall on one element.
@case("ScatterNd", "TensorScatterAdd", "TensorScatterSub", "ScatterNdNonAliasingAdd", tolerance=4)
def scatter_nd(g):
    x, outer = data(g, 1, 3), g.shape(1, 2, high=3)
    arguments, depth = coordinates(g, x.shape, outer, 1)
    arguments["updates"] = g.array([*outer, *x.shape[depth:]], x.dtype)
    if g.op == "ScatterNd":
        return {**arguments, "shape": np.array(x.shape, arguments["indices"].dtype)}
    return {**arguments, "tensor" if g.op.startswith("Tensor") else "input": x}


@exact("OneHot")
def one_hot(g):
    dtype, depth = g.dtype(), g.dim()
    indices = g.array(g.shape(0, 3), g.dtype("TI"), -1, depth)
    return {
        "indices": indices,
        "depth": np.int32(depth),
        "on_value": g.array([], dtype),
        "off_value": g.array([], dtype),
        "axis": g.int(-1, indices.ndim),
    }


@exact("DynamicPartition")
def dynamic_partition(g):
    x, count = data(g), g.int(1, 3)
    partitions = g.indices(x.shape[: g.int(0, x.ndim)], count)
    return {"data": x, "partitions": partitions, "num_partitions": count}


def named_rows(args, results):
    """TensorFlow leaves the rows that no index names uninitialised."""
    return [results[0][np.unique(np.concatenate([np.ravel(i) for i in args.indices]))]]


@exact("DynamicStitch", "ParallelDynamicStitch", view=named_rows)
def dynamic_stitch(g):
    dtype, item = g.dtype(storage=True), g.shape(0, 2)
    indices = [g.indices(g.shape(0, 2, high=3), 8) for _ in range(g.int(1, 3))]
    return {"indices": indices, "data": [g.array([*i.shape, *item], dtype) for i in indices]}


@exact(
    "UnravelIndex",
    differences=[
        laxer(WHEN_EMPTY, when=lambda a: a.indices.size == 0),
        stricter("A negative index is refused.", when=lambda a: (a.indices < 0).any()),
    ],
)
def unravel_index(g):
    dtype, dims = g.dtype("Tidx"), g.shape(1, 3, empty=False)
    indices = g.indices(g.shape(0, 1), math.prod(dims), dtype)
    return {"indices": indices, "dims": np.array(dims, dtype)}


# Searching


def repetitive(g, shape, dtype):
    """Few distinct values, with zeros of both signs and NaNs among them."""
    return np.asarray(g.with_specials(g.array([4], dtype))[g.indices(shape, 4)], dtype)


@exact(
    "Where",
    differences=[
        also_takes("condition", "float16"),
        laxer("A scalar works.", when=lambda a: a.condition.ndim == 0),
    ],
)
def where(g):
    x = repetitive(g, g.shape(), g.dtype())
    return {"condition": np.where(g.array(x.shape, "bool"), x, np.zeros((), x.dtype))}


@exact("Unique", "UniqueWithCounts")
def unique(g):
    return {"x": repetitive(g, [g.dim(20)], g.dtype()), "out_idx": g.dtype("out_idx")}


@exact("UniqueV2", "UniqueWithCountsV2")
def unique_along_axis(g):
    dtype, shape = g.dtype(), g.shape(1, 3, high=2)
    axis = g.axis(len(shape))
    x = np.take(g.array(shape, dtype), g.indices([6 * bool(shape[axis])], shape[axis]), axis)
    axes = [] if x.ndim == 1 and g.bool() else [axis]
    return {"x": x, "axis": ints(g, axes, "Taxis"), "out_idx": g.dtype("out_idx")}


@exact("ListDiff")
def list_diff(g):
    values, cut = repetitive(g, [12], g.dtype()), g.int(0, 3)
    return {"x": values[cut:], "y": values[:cut], "out_idx": g.dtype("out_idx")}


@exact("UpperBound", "LowerBound")
def bound(g):
    dtype, rows = g.dtype(), g.dim()
    ordered = np.sort(g.array([rows, g.dim(9)], "int8", 0, 9)).astype(dtype)
    values = g.array([rows, g.dim()], "int8", 0, 10).astype(dtype)
    return {"sorted_inputs": ordered, "values": values, "out_type": g.dtype("out_type")}


# Diagonals


@exact("Diag")
def diag(g):
    return {"diagonal": data(g, 1, 3, high=3)}


@exact("DiagPart")
def diag_part(g):
    return {"input": g.array(g.shape(1, 3, high=3) * 2, g.dtype())}


def random_band(g):
    """Matrices, a packed band of them, and the arguments that name the band."""
    matrices = data(g, 2, 4, high=4)
    *batch, rows, columns = matrices.shape
    lower = upper = 0
    arguments = {}
    if g.op[-2] == "V":
        if rows and columns:
            lower, upper = sorted(g.int(1 - rows, columns - 1) for _ in range(2))
        forms = [lower, [lower]] if lower == upper else []
        arguments["k"] = np.array(g.choice([*forms, [lower, upper]]), np.int32)
    if g.op.endswith("V3"):
        arguments["align"] = g.choice(["LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT"])
    length = min(rows + min(upper, 0), columns - max(lower, 0))
    count = [upper - lower + 1] if lower < upper else []
    return matrices, g.array([*batch, *count, length], matrices.dtype), arguments


@exact("MatrixDiag")
@exact(
    "MatrixDiagV2",
    "MatrixDiagV3",
    differences=[knows_less(GUESSED_SHAPE, when=lambda a: a.hidden & {"num_rows", "num_cols"})],
)
def matrix_diag(g):
    matrices, packed, arguments = random_band(g)
    if arguments:
        rows, columns = (np.int32(-1 if g.bool(0.3) else dim) for dim in matrices.shape[-2:])
        arguments.update(num_rows=rows, num_cols=columns, padding_value=g.array([], packed.dtype))
    return {"diagonal": packed, **arguments}


@exact("MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diag_part(g):
    matrices, _, arguments = random_band(g)
    if arguments:
        arguments["padding_value"] = g.array([], matrices.dtype)
    return {"input": matrices, **arguments}


@exact("MatrixSetDiag")
@exact(
    "MatrixSetDiagV2",
    "MatrixSetDiagV3",
    differences=[knows_less(GUESSED_SHAPE, when=lambda a: "k" in a.hidden)],
)
def matrix_set_diag(g):
    matrices, packed, arguments = random_band(g)
    return {"input": matrices, "diagonal": packed, **arguments}


@exact("MatrixBandPart")
def matrix_band_part(g):
    x, index = data(g, 2), g.dtype("Tindex")
    lower, upper = (g.array([], index, -1, dim) for dim in x.shape[-2:])
    return {"input": x, "num_lower": lower, "num_upper": upper}


@case("FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel")
def fake_quant(g):
    x = g.array(g.shape(1))
    shape = x.shape[-1:] if g.op.endswith("Channel") else []
    low = g.array(shape, "float32", -3, 1)
    high = low + g.array(shape, "float32", 0.5, 4)
    if g.op.endswith("Args"):
        low, high = float(low), float(high)
    return {"inputs": x, "min": low, "max": high, "num_bits": g.int(2, 8), "narrow_range": g.bool()}
