"""Cases for csrc/ops/lookup."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from tests.compat import attempt, scenario
from tests.compat.cases.state import constant, for_each

FORMS = [("", ""), ("", "V2"), ("Anonymous", "")]
PAIRS = [("string", "int64"), ("int64", "float32"), ("int32", "int32"), ("string", "bool")]


def forms(stem):
    return [f"{prefix}{stem}{suffix}" for prefix, suffix in FORMS]


class Table:
    """Runs table ops in a session, one at a time. It must be used inside that session's graph."""

    def __init__(self, tf, session, op, **attrs):
        self.tf = tf
        self.session = session
        self.suffix = "V2" if op.endswith("V2") or op.startswith("Anonymous") else ""
        self.dtypes = {"Tkeys": attrs["key_dtype"], "Tvalues": attrs["value_dtype"]}
        if "Dense" in op:
            del attrs["key_dtype"]  # it follows from empty_key
        self.handle = getattr(tf.raw_ops, op)(**attrs)

    def run(self, op, **arguments):
        def build_and_run():
            given = {
                name: constant(self.tf, value) if isinstance(value, np.ndarray) else value
                for name, value in arguments.items()
            }
            result = getattr(self.tf.raw_ops, op + self.suffix)(table_handle=self.handle, **given)
            result = list(result) if isinstance(result, tuple) else result
            return self.session.run(result) if self.session else result

        return attempt(self.tf, build_and_run)

    def export(self):
        exported = self.run("LookupTableExport", **self.dtypes)
        return exported if isinstance(exported, str) else [np.array(part) for part in exported]

    def contents(self):
        exported = self.export()
        if isinstance(exported, str):
            return exported
        order = np.argsort(exported[0])
        return [self.run("LookupTableSize"), *(part[order] for part in exported)]


def use_table(tf, op, use, **attrs):
    """An anonymous table is new on every run of a graph, so it is used eagerly."""
    attrs = {k: tf.as_dtype(v) if k.endswith("dtype") else v for k, v in attrs.items()}
    if op.startswith("Anonymous"):
        return use(Table(tf, None, op, **attrs))
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        return use(Table(tf, session, op, **attrs))


def keys_of(numbers, dtype):
    keys = np.array(numbers, np.int64)
    if dtype != "string":
        return keys.astype(dtype)
    return np.array([b"key %d" % key for key in keys.flat], object).reshape(keys.shape)


def covers(*stems):
    """Adds accessors to the ops that a scenario is credited with."""
    return [stem + suffix for stem in stems for suffix in ("", "V2")]


def static_table(tf, g, op):
    key_dtype, value_dtype = PAIRS[g.round % len(PAIRS)]
    keys, values = keys_of(g.permutation(20)[:9], key_dtype), g.array([9], value_dtype)
    queries = keys_of(g.indices(g.shape(), 20), key_dtype)

    def use(table):
        find = partial(
            table.run, "LookupTableFind", keys=queries, default_value=g.array([], value_dtype)
        )
        fill = partial(table.run, g.choice(["InitializeTable", "LookupTableImport"]))
        return [
            [find(), table.run("LookupTableSize"), table.export()],
            [fill(keys=keys, values=values[1:]), fill(keys=keys, values=values)],
            [find(), table.contents(), fill(keys=keys, values=values)],
            [fill(keys=keys[1:], values=values[1:]), find(default_value=g.array([7], value_dtype))],
            table.run("LookupTableInsert", keys=keys, values=values),
        ]

    return use_table(tf, op, use, key_dtype=key_dtype, value_dtype=value_dtype)


for_each(forms("HashTable"))(static_table)


@scenario(*covers("InitializeTable", "LookupTableFind", "LookupTableSize"))
def initialize_table(tf, g):
    return [static_table(tf, g, op) for op in forms("HashTable")[:2]]


def mutable_table(tf, g, op):
    key_dtype, value_dtype = PAIRS[g.round % len(PAIRS)]
    attrs, key_shape, value_shape = {}, [], []
    removes = op.endswith("V2") or op.startswith("Anonymous")
    if op == "MutableDenseHashTable" and tf.__name__ == "tensorflow":
        op += "V2"  # its first version refuses every use, so ours is held to the second
    if "Dense" in op:
        key_shape, value_shape = g.shape(0, 1, empty=False), g.shape(0, 1, empty=False)
        markers = ["empty_key"] if op == "MutableDenseHashTable" else ["empty_key", "deleted_key"]
        attrs = {
            name: keys_of(np.full(key_shape, -1 - i), key_dtype) for i, name in enumerate(markers)
        }
        attrs |= {"value_shape": value_shape, "initial_num_buckets": 4}
    elif "Tensors" in op:
        attrs["value_shape"] = value_shape = [g.int(1, 3)]

    def draw_keys(count):
        return keys_of(np.broadcast_to(g.indices([count], 40), [*key_shape, count]).T, key_dtype)

    def use(table):
        # A dense table's buckets are comparable until something is removed.
        describe = table.export if "Dense" in op else table.contents
        queries, default = draw_keys(30), g.array(value_shape, value_dtype)
        find = partial(table.run, "LookupTableFind", keys=queries, default_value=default)
        insert = partial(table.run, "LookupTableInsert")
        results = [insert(keys=draw_keys(25), values=g.array([25, *value_shape], value_dtype))]
        results += [
            find(),
            insert(keys=draw_keys(2), values=g.array([3, *value_shape], value_dtype)),
        ]
        saved = table.export()
        results.append(describe()[0] if "Dense" in op else describe())
        if removes:
            results += [table.run("LookupTableRemove", keys=draw_keys(20)), find()]
        results += [table.run("LookupTableSize")]
        # In a graph, TensorFlow refuses a dense table's export whose shape it knows.
        if not ("Dense" in op and table.session):
            results += [table.run("LookupTableImport", keys=saved[0], values=saved[1]), find()]
        return [*results, table.run("LookupTableSize")]

    return use_table(tf, op, use, key_dtype=key_dtype, value_dtype=value_dtype, **attrs)


for_each(
    [
        *forms("MutableHashTable"),
        *forms("MutableHashTableOfTensors"),
        *forms("MutableDenseHashTable"),
    ]
)(mutable_table)


@scenario(
    *covers("LookupTableInsert", "LookupTableImport", "LookupTableExport"), "LookupTableRemoveV2"
)
def edit_table(tf, g):
    return [mutable_table(tf, g, op) for op in forms("MutableHashTable")[:2]]


FILES = [
    (b"a\nb c\r\nd", "string", "int64", {"key_index": -2, "value_index": -1, "offset": 3}),
    (b"a\nb\nc\n", "int64", "string", {"key_index": -1, "value_index": -2, "vocab_size": 2}),
    (b"a\nb\n", "string", "int64", {"key_index": -2, "value_index": -1, "vocab_size": 3}),
    (b"a\t1.5\nb\t-2e3\n", "string", "float32", {"key_index": 0, "value_index": 1}),
    (b"x,7,8\ny, 9,1\n", "int64", "int32", {"key_index": 1, "value_index": 2, "delimiter": ","}),
    (b"a\t1\nb\n", "string", "int64", {"key_index": 0, "value_index": 1}),
    (b"a\tone\n", "string", "int64", {"key_index": 0, "value_index": 1}),
    (b"a\n\nb\n", "string", "int64", {"key_index": -2, "value_index": -1}),
    (b"a\na\n", "string", "int64", {"key_index": -2, "value_index": -1}),
    (b"", "string", "int64", {"key_index": -2, "value_index": -1}),
    (b"a\n", "string", "int32", {"key_index": -2, "value_index": -1}),
]


@scenario(*covers("InitializeTableFromTextFile"), rounds=2 * len(FILES))
def from_text_file(tf, g):
    text, key_dtype, value_dtype, attrs = FILES[g.round // 2]

    def use(table):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "vocabulary.txt")
            path.write_bytes(text)
            load = partial(table.run, "InitializeTableFromTextFile", filename=str(path), **attrs)
            return load() or [table.contents(), load()]

    op = forms("HashTable")[g.round % 2]
    return use_table(tf, op, use, key_dtype=key_dtype, value_dtype=value_dtype)
