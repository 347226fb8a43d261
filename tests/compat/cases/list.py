"""Cases for csrc/ops/list."""

from functools import partial

import numpy as np

from tests.compat import attempt, laxer, scenario
from tests.compat.cases.state import constant


class Lists:
    """The list ops for one dtype, without their prefix."""

    def __init__(self, tf, g, op):
        self.tf = tf
        self.g = g
        self.rows = constant(
            tf, g.array([g.int(1, 4), *g.shape(1, 2)], g.dtype("element_dtype", op=op))
        )
        self.dtype = self.rows.dtype
        self.shape = self.rows.shape.as_list()[1:]

    def __getattr__(self, name):
        return getattr(self.tf.raw_ops, f"TensorList{name}")

    def partial_shape(self):
        dims = [-1 if self.g.bool(0.3) else dim for dim in self.shape]
        return np.array(-1 if self.g.bool(0.3) else dims, np.int32)

    def read(self, name, handle, **arguments):
        shape = self.partial_shape()
        op = partial(getattr(self, name), element_shape=shape, element_dtype=self.dtype)
        return attempt(self.tf, lambda: op(input_handle=handle, **arguments))

    def describe(self, make):
        handle = attempt(self.tf, make)
        if isinstance(handle, str):
            return handle
        return [
            self.Length(input_handle=handle),
            self.ElementShape(input_handle=handle, shape_type=self.tf.int64),
            self.read("Stack", handle),
        ]

    def reserve(self, count):
        shape = self.partial_shape()
        return self.Reserve(element_shape=shape, num_elements=count, element_dtype=self.dtype)

    def filled(self):
        return self.FromTensor(tensor=self.rows, element_shape=self.partial_shape())


def list_ops(*names, **options):
    return scenario(*(f"TensorList{name}" for name in names), **options)


@list_ops("Stack", "Reserve", "SetItem", "GetItem", "Gather", "Length", "ElementShape", "Resize")
def random_access(tf, g):
    lists = Lists(tf, g, "TensorListStack")
    empty = lists.reserve(3)
    item = lists.rows[0]
    handle = lists.SetItem(input_handle=empty, index=1, item=item)
    grow = partial(lists.SetItem, input_handle=handle, index=4, item=item)
    return [
        [lists.describe(lambda h=h: h) for h in (empty, handle)],
        [lists.read("GetItem", h, index=i) for h in (empty, handle) for i in range(-1, 4)],
        [
            lists.read("Gather", handle, indices=np.array(i, np.int32))
            for i in ([], [0], [1, 2], [3 * all(lists.shape)])
        ],
        [lists.read("Stack", handle, num_elements=count) for count in (2, 3)],
        [lists.describe(partial(grow, resize_if_index_out_of_bounds=b)) for b in (False, True)],
        [lists.describe(partial(lists.Resize, input_handle=handle, size=n)) for n in (-1, 0, 2, 5)],
        lists.describe(lambda: lists.SetItem(input_handle=handle, index=0, item=lists.rows)),
        lists.describe(lambda: lists.reserve(-1)),
    ]


@scenario("TensorListPopBack", "TensorListPushBack", "EmptyTensorList")
def push_and_pop(tf, g):
    lists = Lists(tf, g, "TensorListPopBack")
    handle = tf.raw_ops.EmptyTensorList(
        element_shape=lists.partial_shape(), max_num_elements=2, element_dtype=lists.dtype
    )
    results = [lists.read("PopBack", handle), lists.read("PopBack", lists.reserve(1))]
    for _ in range(2):
        handle = lists.PushBack(input_handle=handle, tensor=lists.rows[g.int(-1, 0)])
    shorter, last = lists.read("PopBack", handle)
    push = partial(lists.PushBack, tensor=last)
    return [
        results,
        last,
        [lists.describe(partial(push, input_handle=h)) for h in (handle, shorter)],
    ]


@list_ops("FromTensor", "Scatter", "ScatterV2", "ScatterIntoExistingList")
def scatter(tf, g):
    lists = Lists(tf, g, "TensorListScatter")
    indices = np.array(g.permutation(6)[: len(lists.rows)], np.int32)
    arguments = {"tensor": lists.rows, "element_shape": lists.partial_shape()}
    makers = [
        lists.filled,
        partial(lists.FromTensor, tensor=lists.rows, element_shape=[7]),
        *(
            partial(lists.Scatter, indices=i, **arguments)
            for i in (indices, -1 - indices, indices[1:])
        ),
        *(
            partial(lists.ScatterV2, indices=indices, num_elements=n, **arguments)
            for n in (-2, -1, 3, 8)
        ),
        partial(
            lists.ScatterIntoExistingList,
            input_handle=lists.filled(),
            tensor=lists.rows,
            indices=g.permutation(len(lists.rows)),
        ),
    ]
    return [lists.describe(make) for make in makers]


@list_ops(
    "Concat",
    "ConcatV2",
    "Split",
    differences=[laxer("Concatenation also uses the element shape that the list was made with.")],
)
def split_and_concat(tf, g):
    lists = Lists(tf, g, "TensorListConcat")
    count = len(lists.rows)
    cut = g.int(0, count)
    shape = np.array([-1, *lists.shape], np.int32)
    split = partial(lists.Split, tensor=lists.rows, element_shape=shape)
    pieces = split(lengths=np.array([cut, count - cut]))
    concat = partial(
        lists.Concat, element_dtype=lists.dtype, element_shape=[None, *lists.shape[1:]]
    )
    sparse = lists.SetItem(input_handle=lists.reserve(3), index=1, item=lists.rows[0])
    full = [lists.filled(), lists.reserve(0)]
    return [
        [attempt(tf, partial(concat, input_handle=handle)) for handle in full],
        [
            lists.read("ConcatV2", handle, leading_dims=np.array([], np.int64))
            for handle in (*full, sparse, lists.reserve(2))
        ],
        lists.Concat(input_handle=pieces, element_dtype=lists.dtype),
        lists.ConcatV2(
            input_handle=lists.Resize(input_handle=pieces, size=3),
            element_shape=shape,
            leading_dims=np.array([cut, count - cut, 2]),
            element_dtype=lists.dtype,
        ),
        lists.describe(partial(split, lengths=np.array([count + 1]))),
    ]


@list_ops("PushBackBatch", "ConcatLists")
def batches(tf, g):
    lists = Lists(tf, g, "TensorListPushBackBatch")
    handles = tf.raw_ops.Pack(values=[lists.filled()] * len(lists.rows))
    pushed = lists.PushBackBatch(input_handles=handles, tensor=lists.rows)
    joined = lists.ConcatLists(input_a=pushed, input_b=handles, element_dtype=lists.dtype)
    each = tf.raw_ops.Unpack(value=joined, num=len(lists.rows))
    return [lists.describe(lambda h=h: h) for h in each]


@scenario("TensorListReserve", "TensorListStack")
def list_arithmetic(tf, g):
    """ZerosLike and AddN, which the gradients of loops apply to lists."""
    lists = Lists(tf, g, "TensorListStack")
    if not lists.dtype.is_floating:
        return "not a gradient"
    full = lists.filled()
    terms = [full, lists.reserve(len(lists.rows)), tf.raw_ops.ZerosLike(x=full), full]
    return [lists.read("Stack", h) for h in (terms[2], tf.raw_ops.AddN(inputs=terms))]


@scenario("TensorListGetItem", "TensorListConcatV2")
def inferred_list_shapes(tf, g):
    with tf.Graph().as_default():
        lists = Lists(tf, g, "TensorListGetItem")
        handle = lists.SetItem(input_handle=lists.reserve(3), index=0, item=lists.rows[0])
        results = [
            lists.read("GetItem", handle, index=0),
            lists.read("Stack", handle, num_elements=g.choice([-1, 3])),
            lists.read("Gather", handle, indices=[0, 1]),
            lists.read("PopBack", handle)[1],
        ]
        return [str(result.shape) for result in results]


@scenario("OptionalFromValue", "OptionalNone", "OptionalHasValue", "OptionalGetValue")
def optionals(tf, g):
    ops = tf.raw_ops
    values = [tf.constant(g.array(g.shape(), dtype)) for dtype in ("float32", "int64")]
    full, none = ops.OptionalFromValue(components=values), ops.OptionalNone()
    types, shapes = [value.dtype for value in values], [value.shape for value in values]

    def get(optional, types=types, shapes=shapes):
        op = partial(ops.OptionalGetValue, output_types=types, output_shapes=shapes)
        return attempt(tf, lambda: op(optional=optional))

    return [
        [ops.OptionalHasValue(optional=optional) for optional in (full, none)],
        [get(full), get(none), get(full, types[::-1]), get(full, shapes=[[9], [9]])],
        [get(ops.AddN(inputs=[full, full])), get(ops.ZerosLike(x=full))],
    ]


class Graph:
    """Runs one `build(self)` after another, each in a graph of its own."""

    def __init__(self, tf, version):
        self.tf = tf
        self.version = version

    def __getattr__(self, name):
        return getattr(self.tf.raw_ops, f"TensorArray{name}V{self.version}")

    def new(self, size, dtype, **options):
        made = getattr(self.tf.raw_ops, f"TensorArrayV{self.version}")(
            size=size, dtype=dtype, **options
        )
        return made if self.version == 3 else (made, self.tf.constant(0.0))

    def run(self, build):
        def in_graph():
            with self.tf.Graph().as_default() as graph:
                if self.version == 2 and hasattr(graph, "_c_graph"):
                    set_producer(graph, 25)
                with self.tf.compat.v1.Session() as session:
                    return session.run(build())

        return attempt(self.tf, in_graph)


def set_producer(graph, version):
    """TensorFlow allows deprecated ops only in graphs that are old enough."""
    from tensorflow.core.framework import graph_pb2
    from tensorflow.python.framework import importer

    with graph.as_default():
        importer.import_graph_def(graph_pb2.GraphDef(versions={"producer": version}))


def tensor_array_scenario(version):
    def tensor_arrays(tf, g):
        arrays = Graph(tf, version)
        rows = g.array([3, *g.shape(1, 2, empty=False)], g.dtype("dtype", among=COMPUTED))
        dtype = constant(tf, rows).dtype
        options = {
            "dynamic_size": g.bool(),
            "clear_after_read": g.bool(),
            "element_shape": g.choice([None, rows.shape[1:]]),
        }

        def scattered(indices=(2, 0, 1), size=3):
            handle, flow = arrays.new(size, dtype, **options)
            flow = arrays.Scatter(
                handle=handle, indices=indices, value=constant(tf, rows), flow_in=flow
            )
            return {"handle": handle, "flow_in": flow}

        def write(array, index, value=rows[0]):
            return {
                **array,
                "flow_in": arrays.Write(index=index, value=constant(tf, value), **array),
            }

        def read_twice():
            array = scattered()
            with tf.control_dependencies([arrays.Read(index=0, dtype=dtype, **array)]):
                return arrays.Read(index=0, dtype=dtype, **array)

        def split(lengths):
            handle, flow = arrays.new(2, dtype, dynamic_size=options["dynamic_size"])
            flow = arrays.Split(
                handle=handle, value=constant(tf, rows), lengths=lengths, flow_in=flow
            )
            return list(arrays.Concat(handle=handle, flow_in=flow, dtype=dtype))

        def closed():
            array = scattered()
            with tf.control_dependencies([array["flow_in"]]):
                close = arrays.Close(handle=array["handle"])
            with tf.control_dependencies([close]):
                return arrays.Read(index=0, dtype=dtype, **array)

        def gradient():
            array = scattered()
            made = arrays.Grad(source="a", **array)
            array = {**array, "handle": made[0] if version == 3 else made}
            return arrays.Gather(indices=[0, 1], dtype=dtype, **write(write(array, 1), 1))

        builds = [
            lambda: arrays.Gather(indices=[0, 2], dtype=dtype, **scattered()),
            lambda: arrays.Gather(indices=[3], dtype=dtype, **scattered(size=4)),
            lambda: arrays.Size(**scattered((0, 1, 4))),
            lambda: arrays.Size(**write(scattered(), 3)),
            lambda: arrays.Size(**write(scattered(), 2)),
            lambda: arrays.Size(**write(scattered(size=4), 3, rows)),
            lambda: arrays.Read(index=3, dtype=dtype, **scattered()),
            lambda: list(arrays.Concat(dtype=dtype, **scattered())),
            *(partial(split, np.array(lengths)) for lengths in ([1, 2], [0, 1, 2], [1, 1])),
            read_twice,
            closed,
            gradient,
        ]
        return [arrays.run(build) for build in builds]

    verbs = ("Gather", "", "Scatter", "Write", "Read", "Size", "Split", "Concat", "Close", "Grad")
    tensor_arrays.__name__ += f"_v{version}"
    scenario(*(f"TensorArray{verb}V{version}" for verb in verbs), rounds=8)(tensor_arrays)


COMPUTED = ("float16", "float32", "float64", "int32", "int64", "complex64")
tensor_array_scenario(2)
tensor_array_scenario(3)


@scenario("TensorArrayGradWithShape")
def gradient_with_shape(tf, g):
    arrays = Graph(tf, 3)
    value = g.array(g.shape(empty=False))

    def build():
        handle, flow = arrays.new(1, tf.float32)
        flow = arrays.Write(handle=handle, index=0, value=value, flow_in=flow)
        handle, flow = tf.raw_ops.TensorArrayGradWithShape(
            handle=handle, flow_in=flow, shape_to_prepend=[2], source="a"
        )
        return arrays.Read(handle=handle, index=0, flow_in=flow, dtype=tf.float32)

    return arrays.run(build)


@scenario(*(f"Stack{verb}{v}" for verb in ("", "Push", "Pop", "Close") for v in ("", "V2")))
def stacks(tf, g):
    suffix = ["", "V2"][g.round % 2]
    values = [g.array(g.shape()) for _ in range(3)]

    def op(verb, **arguments):
        return getattr(tf.raw_ops, f"Stack{verb}{suffix}")(**arguments)

    def build(verbs):
        handle = op("", elem_type=tf.float32, **({"max_size": 2} if suffix else {}))
        steps, unused = [], iter(values)
        for verb in verbs:
            arguments = {"Pop": {"elem_type": tf.float32}, "Close": {}}.get(verb)
            with tf.control_dependencies(steps):
                steps.append(
                    op(
                        verb,
                        handle=handle,
                        **({"elem": next(unused)} if arguments is None else arguments),
                    )
                )
        return steps

    sequences = ["Push Push Pop Pop", "Push Push Push Pop", "Push Pop Pop", "Push Close Pop"]
    return [Graph(tf, 3).run(partial(build, verbs.split())) for verbs in sequences]
