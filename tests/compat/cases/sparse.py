"""Cases for csrc/ops/sparse."""

import re

import numpy as np

from tests.compat import case, laxer, other_values, scenario, stricter
from tests.compat.reasons import NEGATIVE_SIZE

OUT_OF_BOUNDS = stricter(
    "An index outside the dense shape is refused.", when=lambda a: "out of bounds" in a.error
)
BAD_PARTITION = stricter(
    "Row partitions must be in order, match their declared kinds, and cover exactly the values.",
    when=lambda a: re.search("row (partition|splits|ids)", a.error),
)


def sparse(g, shape, dtype, prefix="", *, ordered=True, index_type="int64", low=None, high=None):
    """The three arguments of a sparse tensor with no repeated index."""
    indices = np.argwhere(g.rng.random(shape) < g.choice([0.1, 0.4, 0.8])).astype(index_type)
    if not ordered:
        indices = indices[g.permutation(len(indices))]
    return {
        f"{prefix}indices": indices,
        f"{prefix}values": g.array([len(indices)], dtype, low, high),
        f"{prefix}shape": np.array(shape, index_type),
    }


@case("SparseToDense", tolerance=0)
def sparse_to_dense(g):
    dtype, validate = g.dtype(storage=True), g.bool()
    parts = sparse(g, g.shape(1, 3), dtype, ordered=validate, index_type=g.dtype("Tindices"))
    indices, values, shape = parts.values()
    return {
        "sparse_indices": indices.ravel() if len(shape) == 1 and g.bool() else indices,
        "output_shape": shape,
        "sparse_values": g.array([], dtype) if g.bool(0.3) else values,
        "default_value": g.array([], dtype),
        "validate_indices": validate,
    }


@case("SparseReshape", differences=[OUT_OF_BOUNDS])
def sparse_reshape(g):
    shape = g.shape(1, 3)
    new_shape = [shape[axis] for axis in g.permutation(len(shape))] + [1] * g.int(0, 1)
    if g.bool():
        new_shape[: g.int(1, 2)] = [-1]
    arguments = sparse(g, shape, "bool", "input_", ordered=False)
    del arguments["input_values"]
    return {**arguments, "new_shape": np.array(new_shape, np.int64)}


@case("SparseFillEmptyRows", tolerance=0)
def sparse_fill_empty_rows(g):
    dtype = g.dtype()
    arguments = sparse(g, g.shape(1, 3), dtype, ordered=g.bool())
    arguments["dense_shape"] = arguments.pop("shape")
    return {**arguments, "default_value": g.array([], dtype)}


@case("SparseReorder", tolerance=0, differences=[NEGATIVE_SIZE])
def sparse_reorder(g):
    return sparse(g, g.shape(1, 3, high=3), g.dtype(), "input_", ordered=False)


@case(
    "SparseConcat",
    tolerance=0,
    differences=[
        laxer(
            "Indices are not compared with the dense shapes.",
            when=lambda a: "zero volume" in a.error,
        )
    ],
)
def sparse_concat(g):
    dtype, shape = g.dtype(), g.shape(1, 3, high=3)
    axis = g.axis(len(shape))
    parts = []
    for _ in range(g.int(2, 3)):
        shape[axis] = g.dim(3)
        parts.append(sparse(g, shape, dtype).values())
    indices, values, shapes = map(list, zip(*parts, strict=True))
    return {"indices": indices, "values": values, "shapes": shapes, "concat_dim": axis}


@case(
    "SparseSlice",
    tolerance=0,
    differences=[
        NEGATIVE_SIZE,
        other_values(
            "The largest int64 as a size means all the rest. In TensorFlow it overflows.",
            when=lambda a: 2**63 - 1 in a.size,
        ),
    ],
)
def sparse_slice(g):
    shape = g.shape(1, 3)
    start, size = (g.array([len(shape)], "int64", 0, high) for high in (2, 5))
    return {**sparse(g, shape, g.dtype(), ordered=g.bool()), "start": start, "size": size}


@case("SparseSplit", tolerance=0)
def sparse_split(g):
    shape = g.shape(1, 3)
    axis = g.axis(len(shape))
    count = g.int(1, max(shape[axis], 1))
    return {**sparse(g, shape, g.dtype()), "split_dim": np.int64(axis), "num_split": count}


@case(
    "SparseAdd",
    tolerance=0,
    differences=[
        other_values(
            "Operands need not be in order: the sum is right, and sorted.",
            mutated=("a_indices", "b_indices"),
        )
    ],
)
def sparse_add(g):
    dtype, shape = g.dtype(), g.shape(1, 3)
    thresh = np.array(g.int(0, 3), np.zeros((), dtype).real.dtype)
    return {**sparse(g, shape, dtype, "a_"), **sparse(g, shape, dtype, "b_"), "thresh": thresh}


@case("SparseTensorDenseAdd")
def sparse_dense_add(g):
    dtype, shape = g.dtype(), g.shape(1)
    a = sparse(g, shape, dtype, "a_", ordered=False, index_type=g.dtype("Tindices"))
    return {**a, "b": g.array(shape, dtype)}


@case("SparseTensorDenseMatMul")
def sparse_dense_matmul(g):
    dtype, (rows, inner, columns) = g.dtype(), g.shape(3, 3)
    adjoint_a, adjoint_b = g.bool(), g.bool()
    a = sparse(g, [inner, rows] if adjoint_a else [rows, inner], dtype, "a_", ordered=False)
    a["a_indices"] = a["a_indices"].astype(g.dtype("Tindices"))
    b = g.array([columns, inner] if adjoint_b else [inner, columns], dtype)
    return {**a, "b": b, "adjoint_a": adjoint_a, "adjoint_b": adjoint_b}


@case("SparseReduceSum", "SparseReduceMax", differences=[OUT_OF_BOUNDS])
@case("SparseReduceSumSparse", "SparseReduceMaxSparse")
def sparse_reduce(g):
    dtype, shape = g.dtype(), g.shape(1, 3, high=3)
    axes = g.array(g.shape(0, 1, high=2), "int32", -len(shape), len(shape) - 1)
    arguments = sparse(g, shape, dtype, "input_", ordered=False, low=-1, high=2)
    return {**arguments, "reduction_axes": axes, "keep_dims": g.bool()}


@case("DenseToDenseSetOperation", "DenseToSparseSetOperation", "SparseToSparseSetOperation")
def set_operation(g):
    dtype, groups = g.dtype(), g.shape(1, 2, high=3)
    arguments = {"set_operation": g.choice(["a-b", "b-a", "intersection", "union"])}
    for name, form in (("set1", "SparseTo"), ("set2", "ToSparse")):
        shape = [*groups, g.dim(6)]
        if form in g.op:
            arguments |= sparse(g, shape, dtype, f"{name}_", low=-2, high=3)
        else:
            arguments[name] = g.array(shape, dtype, -2, 3)
    return arguments


@case("SetSize")
def set_size(g):
    return sparse(g, g.shape(2, 3), g.dtype(), "set_", low=-2, high=2)


def ragged(g, dtype, index_type):
    """Row splits for each level, the outermost first, and the values."""
    levels, count = [], g.dim()
    for _ in range(g.int(1, 3)):
        levels.append(np.cumsum([0, *g.array([count], "int64", 0, 3)]).astype(index_type))
        count = int(levels[-1][-1])
    return levels, g.array([count, *g.shape(0, 2, high=2)], dtype)


@case("RaggedRange")
def ragged_range(g):
    dtype, rows = g.dtype(), g.dim()
    starts, limits = (g.array(g.choice([[], [rows]]), dtype, -5, 5) for _ in range(2))
    deltas = g.array(g.choice([[], [rows]]), dtype, 1, 3) * g.choice([1, 1, -1])
    return {"starts": starts, "limits": limits, "deltas": deltas, "Tsplits": g.dtype("Tsplits")}


@case("RaggedGather", tolerance=0, differences=[BAD_PARTITION])
def ragged_gather(g):
    levels, values = ragged(g, g.dtype("Tvalues", storage=True), g.dtype("Tsplits"))
    indices = g.indices(g.shape(0, 3, high=3), len(levels[0]) - 1, g.dtype("Tindices"))
    return {
        "params_nested_splits": levels,
        "params_dense_values": values,
        "indices": indices,
        "OUTPUT_RAGGED_RANK": indices.ndim + len(levels) - 1,
    }


@case("RaggedTensorToSparse", tolerance=0)
def ragged_to_sparse(g):
    levels, values = ragged(g, g.dtype(), g.dtype("Tsplits"))
    return {"rt_nested_splits": levels, "rt_dense_values": values}


@case(
    "RaggedTensorToTensor",
    tolerance=0,
    differences=[
        BAD_PARTITION,
        stricter(
            "The default must broadcast to the shape of one value.",
            when=lambda a: "cannot broadcast" in a.error,
        ),
    ],
)
def ragged_to_tensor(g):
    dtype, index_type = g.dtype(storage=True), g.dtype("Tindex")
    levels, values = ragged(g, dtype, index_type)
    partitions, kinds = [], []
    for splits in levels:
        rows = len(splits) - 1
        if g.bool():
            partitions.append(splits)
            kinds.append("ROW_SPLITS")
            continue
        if not kinds:
            partitions.append(np.array(rows, index_type))
            kinds.append("FIRST_DIM_SIZE")
        partitions.append(np.repeat(np.arange(rows, dtype=index_type), np.diff(splits)))
        kinds.append("VALUE_ROWIDS")
    shape = [g.choice([-1, g.dim()]) for _ in range(len(levels) + 1)]
    shape += [g.choice([-1, dim]) for dim in values.shape[1:]]
    return {
        "shape": np.array(-1 if g.bool(0.3) else shape, g.dtype("Tshape")),
        "values": values,
        "default_value": g.array(g.broadcastable(values.shape[1:]), dtype),
        "row_partition_tensors": partitions,
        "row_partition_types": kinds,
    }


@case(
    "SparseDenseCwiseAdd",
    "SparseDenseCwiseMul",
    "SparseDenseCwiseDiv",
    differences=[
        OUT_OF_BOUNDS,
        stricter(
            "An empty operand too must follow NumPy's rule for broadcasting.",
            when=lambda a: a.dense.size == 0,
        ),
        laxer(
            "A dense axis of length 1 broadcasts to a sparse one of length 0.",
            when=lambda a: 0 in a.sp_shape,
        ),
    ],
)
def sparse_dense_cwise(g):
    dtype, shape = g.dtype(), g.shape(1, 3, empty=False)
    dense = g.array(g.broadcastable(shape), dtype, 1, 3)
    return {**sparse(g, shape, dtype, "sp_", ordered=g.bool()), "dense": dense}


@case("SparseSoftmax")
def sparse_softmax(g):
    return sparse(g, g.shape(2, 3), g.dtype(), "sp_", ordered=g.bool())


@case("SparseSparseMaximum", "SparseSparseMinimum", tolerance=0)
def sparse_sparse_cwise(g):
    dtype, shape = g.dtype(), g.shape(1, 3, empty=False)
    return sparse(g, shape, dtype, "a_") | sparse(g, shape, dtype, "b_")


@case("EditDistance", differences=[OUT_OF_BOUNDS])
def edit_distance(g):
    dtype, rows = g.dtype(), g.shape(1, 2, high=3, empty=False)
    arguments = {"normalize": g.bool()}
    for name in ("hypothesis_", "truth_"):
        arguments |= sparse(g, [*rows, g.int(1, 6)], dtype, name)
        arguments[f"{name}values"] = g.rng.choice(
            g.array([3], dtype), len(arguments[f"{name}values"])
        )
    return arguments


@scenario("RaggedTensorToVariant", "RaggedTensorFromVariant", rounds=24)
def ragged_variants(tf, g):
    levels, values = ragged(g, g.dtype("Tvalues"), g.dtype("Tsplits"))
    levels = [tf.constant(splits) for splits in levels]
    batched = g.bool(0.7)
    encoded = tf.raw_ops.RaggedTensorToVariant(
        rt_nested_splits=levels, rt_dense_values=values, batched_input=batched
    )

    def decode(variant):
        return list(
            tf.raw_ops.RaggedTensorFromVariant(
                encoded_ragged=variant,
                input_ragged_rank=g.choice([-1, len(levels) - batched]),
                output_ragged_rank=len(levels) - batched + len(variant.shape),
                Tvalues=tf.constant(values).dtype,
                Tsplits=levels[0].dtype,
            )
        )

    return [decode(encoded), decode(tf.raw_ops.Reshape(tensor=encoded, shape=[-1, 1]))]
