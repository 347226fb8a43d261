"""Cases for csrc/ops/parsing."""

import math

import numpy as np

from tests.compat import attempt, laxer, other_values, scenario, stricter
from tests.compat.cases.state import constant
from tests.compat.cases.string import exact, strings, text
from tests.ops.examples import example, sequence_example

FEATURE_DTYPES = [np.dtype(name) for name in ("float32", "int64", "object")]


class Features:
    """Random features of one map, by kind, and the values that records have for them."""

    def __init__(self, g, *, ragged=True, variable_length=False):
        self.g = g
        self.dtypes, self.shapes = {}, {}
        self.sparse, self.dense = self._draw("sparse", 2), self._draw("dense", 2)
        self.ragged = self._draw("ragged", 2 * (ragged and g.bool(0.7)))
        for key in self.dense:
            self.shapes[key] = g.shape(0, 2, high=2, empty=False)
            if variable_length and g.bool(0.4):
                self.shapes[key].insert(0, -1)

    def _draw(self, kind, most):
        keys = [f"{kind}{i}" for i in range(self.g.int(min(most, 1), most))]
        self.dtypes |= {key: self.g.choice(FEATURE_DTYPES) for key in keys}
        return keys

    def types(self, keys):
        return [self.dtypes[key] for key in keys]

    def dense_shapes(self):
        return [[None if dim < 0 else dim for dim in self.shapes[key]] for key in self.dense]

    def split_types(self):
        return [np.dtype(self.g.choice(["int32", "int64"])) for _ in self.ragged]

    def defaults(self):
        def shape_of(shape):
            return [] if -1 in shape else [0] if self.g.bool(0.1) else shape

        return [self.g.array(shape_of(self.shapes[key]), self.dtypes[key]) for key in self.dense]

    def values(self, key):
        count = math.prod(
            self.g.int(0, 3) if dim < 0 else dim for dim in self.shapes.get(key, [-1])
        )
        return self.g.array([count], self.dtypes[key])

    def present(self):
        return [key for key in self.dtypes if self.g.bool(0.8)]

    def record(self):
        return {key: self.values(key) for key in self.present()} | {"unread": np.arange(2)}

    def lists(self):
        return {k: [self.values(k) for _ in range(self.g.int(0, 3))] for k in self.present()}


def vector(keys):
    return np.array([key.encode() for key in keys], object)


def batch_shape(g):
    is_single = "Single" in g.op or (g.op.endswith("V2") and g.bool(0.3))
    return [] if is_single else [g.dim(4)]


def has_unbatched_ragged_feature(args):
    keys = [value for name, value in vars(args).items() if name.endswith("ragged_keys")]
    return args.serialized.ndim == 0 and any(value.size for value in keys)


SEQUENCE_KEYS = (
    "context_sparse_keys",
    "context_dense_keys",
    "feature_list_sparse_keys",
    "feature_list_dense_keys",
    "feature_list_dense_missing_assumed_empty",
)
DIFFERENCES = [
    laxer(
        "A dense feature may have no elements.",
        mutated=("dense_shapes", "context_dense_shapes", "feature_list_dense_shapes"),
    ),
    other_values(
        "For a scalar `serialized`, ragged row splits are those of a batch of one."
        " TensorFlow leaves them unset.",
        when=has_unbatched_ragged_feature,
    ),
    stricter(
        "Debug names must be empty, or have the shape of `serialized`.",
        mutated=("names", "debug_name"),
    ),
]


@exact("ParseExample", "ParseExampleV2", "ParseSingleExample", differences=DIFFERENCES)
def parse_example(g):
    f = Features(g, ragged=g.op.endswith("V2"), variable_length=True)
    arguments = {
        # Two serialized Examples in a row are one Example.
        "serialized": strings(
            batch_shape(g), lambda: example(f.record()) + example(f.record()) * g.bool(0.2)
        ),
        "dense_defaults": f.defaults(),
        "sparse_types": f.types(f.sparse),
        "dense_shapes": f.dense_shapes(),
    }
    if g.op == "ParseSingleExample":
        return {
            **arguments,
            "num_sparse": len(f.sparse),
            "sparse_keys": f.sparse,
            "dense_keys": f.dense,
        }
    if g.op == "ParseExample":
        keys = {"sparse_keys": [*map(text, f.sparse)], "dense_keys": [*map(text, f.dense)]}
        return {**arguments, **keys, "names": vector([])}
    return {
        **arguments,
        **{f"{kind}_keys": vector(getattr(f, kind)) for kind in ("sparse", "dense", "ragged")},
        "names": vector([]),
        "num_sparse": len(f.sparse),
        "ragged_value_types": f.types(f.ragged),
        "ragged_split_types": f.split_types(),
    }


@exact(
    "ParseSequenceExample",
    "ParseSequenceExampleV2",
    "ParseSingleSequenceExample",
    differences=[
        *DIFFERENCES,
        stricter(
            "There must be a shape for each dense feature list.",
            mutated="feature_list_dense_shapes",
        ),
        laxer(
            "A key may be any tensor of one element.", when=lambda a: "to be a scalar" in a.error
        ),
        laxer(
            "A dense feature list may have steps of no elements.",
            mutated="feature_list_dense_shapes",
        ),
    ],
)
def parse_sequence_example(g):
    is_v2, is_single = g.op.endswith("V2"), "Single" in g.op
    context, lists = Features(g, ragged=is_v2), Features(g, ragged=is_v2)
    optional = [key for key in lists.dense if g.bool(0.8)]
    flags = np.array([key in optional for key in lists.dense])
    arguments = {
        "serialized": strings(
            batch_shape(g), lambda: sequence_example(context.record(), lists.lists())
        ),
        "debug_name": text("") if is_single else vector([]),
        "context_dense_defaults": context.defaults(),
        "feature_list_dense_types": lists.types(lists.dense),
        "feature_list_dense_missing_assumed_empty": flags
        if is_v2
        else vector(optional)
        if is_single
        else optional,
    }
    for prefix, f in [("context", context), ("feature_list", lists)]:
        for kind in ("sparse", "dense", "ragged")[: 2 + is_v2]:
            keys = getattr(f, kind)
            arguments[f"{prefix}_{kind}_keys"] = (
                vector(keys) if is_v2 else [*map(text, keys)] if is_single else keys
            )
            if (
                not is_single
                and kind != "ragged"
                and not (is_v2 and f is context and kind == "dense")
            ):
                arguments[f"N{prefix}_{kind}"] = len(keys)
        arguments[f"{prefix}_sparse_types"] = f.types(f.sparse)
        arguments[f"{prefix}_dense_shapes"] = f.dense_shapes()
        if is_v2:
            arguments[f"{prefix}_ragged_value_types"] = f.types(f.ragged)
            arguments[f"{prefix}_ragged_split_types"] = f.split_types()
    return arguments


@exact("DecodeRaw")
def decode_raw(g):
    dtype, count = g.dtype("out_type"), g.int(0, 3)
    data = strings(g.shape(), lambda: g.array([count], dtype).tobytes())
    return {"bytes": data, "out_type": dtype, "little_endian": g.bool()}


@exact("DecodePaddedRaw", fixed=["fixed_length"])
def decode_padded_raw(g):
    dtype = g.dtype("out_type")
    return {
        "input_bytes": strings(g.shape(), lambda: g.array([g.int(0, 4)], dtype).tobytes()),
        "fixed_length": np.array(g.choice([dtype.itemsize * g.int(1, 3)] * 5 + [0, 3]), np.int32),
        "out_type": dtype,
        "little_endian": g.bool(),
    }


@exact("DecodeCSV")
def decode_csv(g):
    delimiter = g.choice(",;\t")
    dtypes = [
        g.choice(["float32", "float64", "int32", "int64", "string"]) for _ in range(g.int(1, 4))
    ]
    selected = sorted(g.permutation(len(dtypes))[: g.int(0, len(dtypes))]) if g.bool(0.4) else []

    def field(dtype):
        if g.bool(0.02):
            return g.choice(['a"b', '"a', '"a"b', "x", "1\n", "\n1", '"'])
        words = ["a b", " a", '"say ""hi"""', f'"a{delimiter}\nb"', '""']
        return g.choice(["", "NA", "1", " -25 ", '"7"', *words * (dtype == "string")])

    return {
        "records": strings(g.shape(0, 2, high=3), lambda: delimiter.join(map(field, dtypes))),
        "record_defaults": [
            g.array(g.choice([[], [1]] * 5 + [[0]]), dtypes[i])
            for i in selected or range(len(dtypes))
        ],
        "field_delim": delimiter,
        "use_quote_delim": g.bool(0.9),
        "na_value": "NA",
        "select_cols": selected,
    }


@exact("SerializeTensor")
def serialize_tensor(g):
    return {"tensor": g.array(g.shape(), g.dtype())}


@scenario("ParseTensor")
def parse_tensor(tf, g):
    x = constant(tf, g.array(g.shape(), g.dtype("out_type")))
    serialized = tf.raw_ops.SerializeTensor(tensor=x)
    return [
        attempt(
            tf,
            lambda data=data, dtype=dtype: tf.raw_ops.ParseTensor(serialized=data, out_type=dtype),
        )
        for data, dtype in [
            (serialized, x.dtype),
            (serialized, tf.int8),
            (b"\xff", x.dtype),
            (b"", x.dtype),
        ]
    ]
