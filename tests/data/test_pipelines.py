"""Datasets against the same thing done with Python's lists."""

import collections
import ctypes
import itertools
import linecache
import random
from pathlib import Path

import numpy as np
import pytest

import tfcore as tf

Dataset = tf.data.Dataset


def values(dataset):
    return [tf.nest.map_structure(lambda t: np.asarray(t).tolist(), item) for item in dataset]


def chunks(items, size):
    return [items[i : i + size] for i in range(0, len(items), size)]


def interleaved(groups, cycle, block):
    waiting, lanes, result = list(groups), [None] * cycle, []
    for turn in itertools.cycle(range(cycle)):
        if not waiting and not any(lanes):
            return result
        if lanes[turn] is None and waiting:
            lanes[turn] = iter(waiting.pop(0))
        taken = list(itertools.islice(lanes[turn] or (), block))
        result += taken
        if len(taken) < block:
            lanes[turn] = None


STEPS = [
    (lambda d, n: d.take(n), lambda x, n: x[:n]),
    (lambda d, n: d.skip(n), lambda x, n: x[n:]),
    (lambda d, n: d.shard(n, n // 2), lambda x, n: x[n // 2 :: n]),
    (lambda d, n: d.repeat(n), lambda x, n: x * n),
    (lambda d, n: d.concatenate(d), lambda x, n: x + x),
    (lambda d, n: d.prefetch(n), lambda x, n: x),
    (lambda d, n: d.cache().repeat(2), lambda x, n: x * 2),
    (lambda d, n: d.unique(), lambda x, n: list(dict.fromkeys(x))),
    (lambda d, n: d.map(lambda v: v * n), lambda x, n: [v * n for v in x]),
    (lambda d, n: d.map(lambda v: v + n, n), lambda x, n: [v + n for v in x]),
    (lambda d, n: d.filter(lambda v: v % 3 != n), lambda x, n: [v for v in x if v % 3 != n]),
    (lambda d, n: d.batch(n).map(tf.reduce_sum), lambda x, n: list(map(sum, chunks(x, n)))),
    (lambda d, n: d.batch(n, True).unbatch(), lambda x, n: x[: len(x) // n * n]),
    (lambda d, n: d.window(n).flat_map(lambda w: w.take(1)), lambda x, n: x[::n]),
    (
        lambda d, n: d.scan(np.int64(0), lambda s, v: (s + v, s + v)),
        lambda x, n: list(itertools.accumulate(x)),
    ),
    (
        lambda d, n: d.interleave(lambda v: Dataset.range(v % 4), n, 2, n % 2 or None),
        lambda x, n: interleaved([range(v % 4) for v in x], n, 2),
    ),
]


@pytest.mark.parametrize("seed", range(40))
def test_random_pipelines(seed):
    draw = random.Random(seed)
    expected = list(range(draw.randrange(20)))
    dataset = Dataset.range(len(expected))
    for ours, truth in draw.choices(STEPS, k=4):
        n = draw.randint(1, 4)
        dataset, expected = ours(dataset, n), truth(expected, n)
    assert values(dataset) == values(dataset) == expected
    assert int(dataset.cardinality()) in (len(expected), tf.data.UNKNOWN_CARDINALITY)


def test_structures_and_printed_forms():
    pair = collections.namedtuple("pair", "x y")
    dataset = Dataset.from_tensor_slices({"b": pair([[1, 2], [3, 4]], None), "a": ["p", "q"]})
    assert repr(dataset.batch(2, True)) == (
        "<_BatchDataset element_spec={'b': pair(x=TensorSpec(shape=(2, 2), dtype=tf.int32, "
        "name=None), y=NoneTensorSpec()), 'a': TensorSpec(shape=(2,), dtype=tf.string, name=None)}>"
    )
    first = next(dataset.as_numpy_iterator())
    assert (first["a"], first["b"].x.tolist(), first["b"].y) == (b"p", [1, 2], None)
    assert len(dataset) == 2
    nested = Dataset.from_tensor_slices([Dataset.range(2), Dataset.range(1)])
    assert values(nested.flat_map(lambda inner: inner)) == [0, 1, 0]


def test_shuffling_permutes_and_repeats_by_seed():
    # The orders are those of TensorFlow 2.21.
    tf.random.set_seed(None)
    dataset = Dataset.range(10).shuffle(10, seed=7)
    assert values(dataset) == [2, 8, 6, 5, 9, 1, 0, 3, 7, 4]
    assert values(dataset) == [9, 1, 3, 0, 6, 4, 7, 8, 2, 5]
    unseeded = Dataset.range(100).shuffle(30)
    first, second = values(unseeded), values(unseeded)
    assert first != second and sorted(first) == sorted(second) == list(range(100))
    fixed = Dataset.range(100).shuffle(30, reshuffle_each_iteration=False)
    assert values(fixed) == values(fixed) != list(range(100))


def test_padding():
    rows = Dataset.range(1, 4).map(lambda n: tf.fill([n], n))
    assert values(rows.padded_batch(2, padding_values=np.int64(9))) == [
        [[1, 9], [2, 2]],
        [[3, 3, 3]],
    ]
    with pytest.raises(tf.errors.DataLossError, match="larger than the padded shape"):
        values(rows.padded_batch(3, [2]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="different shapes"):
        values(rows.batch(2))


def test_resampling_reaches_the_target():
    classes = Dataset.from_tensor_slices([0, 0, 0, 1] * 1000)
    for initial in ([0.75, 0.25], None):
        pairs = values(classes.rejection_resample(lambda c: c, [0.5, 0.5], initial, seed=1))
        assert abs(np.mean([kind for kind, _ in pairs]) - 0.5) < 0.04


@pytest.mark.parametrize("calls", [None, 3, tf.data.AUTOTUNE])
def test_a_failure_takes_the_place_of_its_element(calls):
    dataset = Dataset.range(5).map(lambda n: tf.gather([7, 8, 9], n * 2 % 5), calls).prefetch(2)
    iterator = iter(dataset)
    assert [int(next(iterator)), int(next(iterator))] == [7, 9]
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"test_pipelines\.py"):
        next(iterator)
    assert int(next(iterator)) == 8
    zipped = Dataset.zip(dataset, Dataset.range(5)).ignore_errors()
    assert values(zipped) == [(7, 0), (9, 1), (8, 3)]


def test_functions_see_variables_tables_and_python_control_flow():
    offset = tf.Variable(np.int64(0))
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], np.array([5])), 1)

    def change(key):
        number = table.lookup(key)
        if number > 2:
            number = -number
        return number + offset

    dataset = Dataset.from_tensor_slices(["a", "b"]).map(change)
    assert values(dataset) == [-5, 1]
    offset.assign(10)
    assert values(dataset) == [5, 11]


def test_datasets_in_functions():
    traces = []

    @tf.function
    def total(dataset):
        traces.append(1)
        result = tf.constant(0, tf.int64)
        for position, batch in dataset.batch(2).enumerate():
            if position == 3:
                break
            result += tf.reduce_sum(batch)
        return result, dataset.reduce(np.int64(0), lambda a, b: a + b)

    assert [int(x) for x in total(Dataset.range(10))] == [15, 45]
    assert [int(x) for x in total(Dataset.range(3).repeat(1))] == [3, 3]
    assert len(traces) == 1

    iterator = iter(Dataset.range(3))
    step = tf.function(lambda source: next(source) * 2)
    assert [int(step(iterator)), int(tf.function(lambda: next(iterator))())] == [0, 1]
    assert int(iterator.get_next_as_optional().get_value()) == 2
    assert not iterator.get_next_as_optional().has_value()
    with pytest.raises(tf.errors.OutOfRangeError):
        step(iterator)
    made = tf.function(lambda n: Dataset.range(n).map(lambda v: v + n))
    assert values(made(tf.constant(2, tf.int64))) == [2, 3]


def test_a_cache_in_a_function_starts_empty_each_call():
    weight = tf.Variable(np.int64(1))
    source = Dataset.range(3)
    total = tf.function(
        lambda: source.map(lambda n: n * weight).cache().reduce(np.int64(0), tf.add)
    )
    assert int(total()) == 3
    weight.assign(2)
    assert int(total()) == 6


def test_a_session_runs_a_pipeline():
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        count = tf.compat.v1.placeholder(tf.int64, [])
        squares = Dataset.range(count).map(lambda n: tf.py_function(tf.square, [n], tf.int64))
        assert session.run(squares.reduce(np.int64(0), tf.add), {count: 4}) == 14


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: Dataset.from_tensor_slices(([1, 2], [1])), ValueError),
        (lambda: Dataset.from_tensor_slices(3), ValueError),
        (lambda: Dataset.range(1, 2, 0), tf.errors.InvalidArgumentError),
        (lambda: Dataset.range(3).batch(0), tf.errors.InvalidArgumentError),
        (lambda: Dataset.range(3).shuffle(0), tf.errors.InvalidArgumentError),
        (lambda: Dataset.range(3).shard(2, 2), tf.errors.InvalidArgumentError),
        (lambda: Dataset.range(3).filter(lambda n: n), ValueError),
        (lambda: Dataset.range(3).flat_map(lambda n: n), TypeError),
        (lambda: Dataset.range(3).concatenate(Dataset.from_tensors("a")), TypeError),
        (lambda: Dataset.range(3).reduce(0, lambda s, n: n), TypeError),
        (lambda: Dataset.zip([Dataset.range(3)]), TypeError),
        (lambda: len(Dataset.range(3).repeat()), TypeError),
        (lambda: Dataset.list_files("/nowhere/*"), tf.errors.InvalidArgumentError),
    ],
)
def test_misuse(make, error):
    with pytest.raises(error):
        make()


def test_a_state_may_grow():
    array = tf.TensorArray(tf.int64, 0, dynamic_size=True)
    state = Dataset.range(3).reduce(
        (array, tf.zeros([0], tf.int64)),
        lambda s, n: (s[0].write(s[0].size(), n), tf.concat([[n], s[1]], 0)),
    )
    assert (state[0].stack().numpy().tolist(), state[1].numpy().tolist()) == ([0, 1, 2], [2, 1, 0])


def test_the_example_in_the_guide(capsys):
    guide = (Path(__file__).parents[2] / "docs/data.md").read_text()
    source = guide.partition("```python\n")[2].partition("```")[0]
    # Converting a loop needs the source.
    linecache.cache["<guide>"] = len(source), None, source.splitlines(True), "<guide>"
    exec(compile(source, "<guide>", "exec"), {"__name__": "guide"})
    assert capsys.readouterr().out == "15\n"


@pytest.mark.parametrize("prefetch", [0, 1])
def test_a_timeout_in_c_ends_the_wait_for_an_element(prefetch):
    with tf.Graph().as_default() as graph:
        nothing = Dataset.range(2).repeat().filter(lambda n: n < 0).prefetch(prefetch)
        name = nothing.get_single_element().op.name.encode()
    library = ctypes.CDLL(str(next(Path(tf.sysconfig.get_lib()).glob("libtfcore.*"))))

    def call(function, *arguments, result=ctypes.c_void_p):
        getattr(library, function).restype = result
        value = getattr(library, function)(*arguments)
        return ctypes.c_void_p(value) if result is ctypes.c_void_p else value

    def buffer(data):
        return call("TF_NewBufferFromString", data, ctypes.c_size_t(len(data)))

    status, copy = call("TF_NewStatus"), call("TF_NewGraph")
    serialized = buffer(graph.as_graph_def().SerializeToString())
    call("TF_GraphImportGraphDef", copy, serialized, call("TF_NewImportGraphDefOptions"), status)
    session = call("TF_NewSession", copy, call("TF_NewSessionOptions"), status)
    target = ctypes.byref(call("TF_GraphOperationByName", copy, name))
    fifty_ms, no_tensors = buffer(b"\x10\x32"), (None, None, 0)
    call("TF_SessionRun", session, fifty_ms, *no_tensors, *no_tensors, target, 1, None, status)
    assert call("TF_GetCode", status, result=ctypes.c_int) == tf.errors.DEADLINE_EXCEEDED
