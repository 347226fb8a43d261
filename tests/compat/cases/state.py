"""Cases for csrc/ops/state."""

import numpy as np

from tests.compat import attempt, scenario
from tests.compat.draw import dtype_name

ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"
SCATTERS = ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max")
ND_SCATTERS = ("Update", "Add", "Sub", "Min", "Max")


def constant(tf, array):
    return tf.constant(array, tf.as_dtype(dtype_name(array.dtype)))


def resource_variable(tf, array):
    value = constant(tf, array)
    handle = tf.raw_ops.VarHandleOp(dtype=value.dtype, shape=array.shape, shared_name=ANONYMOUS)
    tf.raw_ops.AssignVariableOp(resource=handle, value=value)
    return handle


def edit_resources(tf, arrays, edit):
    """The values of variables that start as `arrays`, after `edit(*handles)`."""
    handles = [resource_variable(tf, array) for array in arrays]
    dtype = constant(tf, arrays[0]).dtype
    result = attempt(tf, lambda: edit(*handles))
    if isinstance(result, str):
        return result
    return [result, *(tf.raw_ops.ReadVariableOp(resource=h, dtype=dtype) for h in handles)]


def edit_references(tf, arrays, edit):
    """The same for V1 variables, in a graph."""

    def run():
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            values = [constant(tf, array) for array in arrays]
            refs = [tf.raw_ops.VariableV2(shape=v.shape, dtype=v.dtype) for v in values]
            session.run(
                [tf.raw_ops.Assign(ref=r, value=v) for r, v in zip(refs, values, strict=True)]
            )
            return [session.run(edit(*refs)), session.run(refs)]

    return attempt(tf, run)


def edit_variables(tf, op, arrays, **arguments):
    """Runs an op of either form, whose first inputs are the variables."""
    names = arguments.pop("variables")

    def edit(*variables):
        given = {
            name: constant(tf, value) if isinstance(value, np.ndarray) else value
            for name, value in arguments.items()
        }
        return getattr(tf.raw_ops, op)(**dict(zip(names, variables, strict=True)), **given)

    is_resource = op.startswith("Resource") or op.endswith("VariableOp")
    return (edit_resources if is_resource else edit_references)(tf, arrays, edit)


def for_each(ops, **options):
    """Declares `function(tf, g, op)` as one scenario for each op."""

    def declare(function):
        for op in ops:

            def run(tf, g, op=op):
                return function(tf, g, op)

            run.__name__, run.__module__ = op, function.__module__
            scenario(op, **options)(run)

    return declare


@scenario(
    "AssignVariableOp",
    "VarHandleOp",
    "ReadVariableOp",
    "VarIsInitializedOp",
    "VariableShape",
    "DisableCopyOnRead",
    "DestroyResourceOp",
)
def resource_lifetime(tf, g):
    ops = tf.raw_ops
    dtype = g.dtype("dtype")
    first, second = (constant(tf, g.array(g.shape(), dtype)) for _ in range(2))
    handle = ops.VarHandleOp(
        dtype=first.dtype, shape=tf.TensorShape(None), shared_name=f"lifetime{g.round}"
    )
    other_dtype = tf.int8 if first.dtype != tf.int8 else tf.int16

    def read(dtype=first.dtype):
        return attempt(tf, lambda: ops.ReadVariableOp(resource=handle, dtype=dtype))

    def assign(value, **options):
        return attempt(tf, lambda: ops.AssignVariableOp(resource=handle, value=value, **options))

    return [
        [ops.VarIsInitializedOp(resource=handle), read(), assign(first), read(), read(other_dtype)],
        [ops.VarIsInitializedOp(resource=handle), ops.DisableCopyOnRead(resource=handle)],
        [assign(second, validate_shape=True), read(), assign(second), read()],
        [assign(tf.constant(1, other_dtype)), ops.VariableShape(input=handle, out_type=tf.int64)],
        [ops.DestroyResourceOp(resource=handle), ops.VarIsInitializedOp(resource=handle), read()],
        attempt(tf, lambda: ops.DestroyResourceOp(resource=handle, ignore_lookup_error=False)),
    ]


@scenario("Assign", "Variable", "VariableV2", "IsVariableInitialized")
def reference_lifetime(tf, g):
    ops = tf.raw_ops
    dtype = g.dtype()
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        first, second = (constant(tf, g.array(g.shape(1, empty=False), dtype)) for _ in range(2))
        ref = g.choice([ops.Variable, ops.VariableV2])(shape=first.shape, dtype=first.dtype)
        hidden = tf.compat.v1.placeholder_with_default(second, None)
        steps = [
            ops.IsVariableInitialized(ref=ref),
            ops.Identity(input=ref),
            ops.Assign(ref=ref, value=first),
            ops.IsVariableInitialized(ref=ref),
            ops.Assign(ref=ref, value=hidden),
            ops.Assign(ref=ref, value=hidden, validate_shape=False),
            ref,
        ]
        return [attempt(tf, lambda step=step: session.run(step)) for step in steps]


@scenario("TemporaryVariable", "DestroyTemporaryVariable")
def temporary_variable(tf, g):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        value = tf.constant(g.array(g.shape()))
        ref = tf.raw_ops.TemporaryVariable(shape=value.shape, dtype=value.dtype, var_name="sum")
        ref = tf.raw_ops.AssignAdd(ref=tf.raw_ops.Assign(ref=ref, value=value), value=value)
        total = tf.raw_ops.DestroyTemporaryVariable(ref=ref, var_name="sum")
        return [session.run(total), session.run(total), total.shape.as_list()]


@for_each(["AssignAdd", "AssignSub", "AssignAddVariableOp", "AssignSubVariableOp"])
def accumulate(tf, g, op):
    attr, name = ("dtype", "resource") if op.endswith("Op") else ("T", "ref")
    x = g.array(g.shape(), g.dtype(attr))
    return [
        edit_variables(tf, op, [x], variables=[name], value=g.array(shape, x.dtype))
        for shape in (x.shape, (*x.shape, 1))
    ]


@for_each(["CountUpTo", "ResourceCountUpTo"])
def count_up_to(tf, g, op):
    dtype = g.dtype()
    is_resource = op.startswith("Resource")
    options = {"variables": ["resource"], "T": dtype} if is_resource else {"variables": ["ref"]}
    return [
        edit_variables(tf, op, [np.array(start, dtype)], limit=3, **options)
        for start in (2, 3, [1])
    ]


@for_each(["ResourceGather"])
def gather(tf, g, op):
    x = g.array(g.shape(1, empty=False), g.dtype("dtype"))
    batch_dims = g.int(0, x.ndim - 1)
    shape = [*x.shape[:batch_dims], *g.shape(0, 2)]
    indices = g.indices(shape, x.shape[batch_dims], g.dtype("Tindices"))
    options = {"variables": ["resource"], "dtype": constant(tf, x).dtype}
    return [
        edit_variables(tf, op, [x], indices=indices, batch_dims=batch_dims, **options),
        edit_variables(tf, op, [x], indices=np.array([len(x)]), **options),
    ]


def nd_indices(g, shape):
    """Distinct coordinates into some leading axes."""
    leading = shape[: g.int(1, len(shape))]
    chosen = g.permutation(int(np.prod(leading)))[: g.int(0, 4)]
    coordinates = np.unravel_index(np.array(chosen, int), leading)
    return np.stack(coordinates, -1).astype(g.dtype("Tindices"))


@for_each(["ResourceGatherNd"])
def gather_nd(tf, g, op):
    x = g.array(g.shape(1, empty=False), g.dtype("dtype"))
    indices = nd_indices(g, x.shape)
    options = {"variables": ["resource"], "dtype": constant(tf, x).dtype}
    return [edit_variables(tf, op, [x], indices=i, **options) for i in (indices, indices + 5)]


@for_each([f"{form}Scatter{verb}" for form in ("", "Resource") for verb in SCATTERS], tolerance=4)
def scatter(tf, g, op):
    attr, name = ("dtype", "resource") if op.startswith("Resource") else ("T", "ref")
    x = g.array(g.shape(1, 3, empty=False), g.dtype(attr))
    indices = g.indices(g.shape(0, 2, high=2), len(x), g.dtype("Tindices"))
    updates = g.array([*indices.shape, *x.shape[1:]], x.dtype, 1, 3)
    scalar = g.array([], x.dtype, 1, 3)
    return [
        edit_variables(tf, op, [x], variables=[name], indices=i, updates=u)
        for i, u in [
            (indices, updates),
            (indices, scalar),
            (np.array([len(x)]), g.array([1, *x.shape[1:]], x.dtype, 1, 3)),
            (np.array([0]), g.array([2, *x.shape[1:]], x.dtype, 1, 3)),
        ]
    ]


@for_each([f"{form}ScatterNd{verb}" for form in ("", "Resource") for verb in ND_SCATTERS])
def scatter_nd(tf, g, op):
    x = g.array(g.shape(1, 3, empty=False), g.dtype())
    indices = nd_indices(g, x.shape)
    updates = g.array([len(indices), *x.shape[indices.shape[1] :]], x.dtype)
    return [
        edit_variables(
            tf, op, [x], variables=["ref"], indices=i, updates=updates, bad_indices_policy=policy
        )
        for i, policy in [(indices, ""), (indices + 1, "ERROR"), (indices + 1, "IGNORE")]
    ]


@for_each(["StridedSliceAssign", "ResourceStridedSliceAssign"])
def slice_assign(tf, g, op):
    x = g.array(g.shape(1, 3, empty=False), g.dtype())
    index_dtype = g.dtype("Index")
    begin, end = (g.array([x.ndim], index_dtype, -4, 4) for _ in range(2))
    strides = np.array([g.choice([1, 1, 2, -1]) for _ in x.shape], index_dtype)
    mask = g.int(0, 2**x.ndim - 1)
    slices = [
        slice(None, None, strides[i]) if mask >> i & 1 else slice(begin[i], end[i], strides[i])
        for i in range(x.ndim)
    ]
    value = g.array(g.broadcastable(x[tuple(slices)].shape), x.dtype)
    bounds = {"begin": begin, "end": end, "strides": strides, "begin_mask": mask, "end_mask": mask}
    return edit_variables(tf, op, [x], variables=["ref"], value=value, **bounds)
