"""Whole pipelines, since a dataset shows only in its elements."""

import gzip
import tempfile
import zlib

import numpy as np

from tests.compat import attempt, case, scenario


def report(tf, *datasets):
    return [
        [repr(dataset), int(dataset.cardinality()), attempt(tf, lambda d=dataset: list(d))]
        for dataset in datasets
    ]


def number(g, low, high):
    return int(g.array([], "int64", low, high))


@scenario(
    "TensorDataset",
    "TensorSliceDataset",
    "RangeDataset",
    "ListDataset",
    "AnonymousIteratorV3",
    "MakeIterator",
    "DatasetCardinality",
)
def sources(tf, g):
    make = tf.data.Dataset
    x = g.array([3, *g.shape()])
    bounds = number(g, -5, 5), number(g, -9, 9), [1, 3, -1, -2][g.round % 4]
    return report(
        tf,
        make.from_tensors({"b": x, "a": ("text", [1, 2])}),
        make.from_tensor_slices((x, {"name": ["a", "b", "c"]})),
        make.range(*bounds),
        make.range(*bounds, output_type=tf.float32),
        make.counter(bounds[0], bounds[2], tf.int32).take(3),
        tf.data.experimental.from_list([(1, "a"), (2, "b")]),
    )


@scenario(
    "TakeDataset",
    "SkipDataset",
    "ShardDataset",
    "RepeatDataset",
    "ConcatenateDataset",
    "ZipDataset",
    "PrefetchDataset",
    "UniqueDataset",
    "CacheDatasetV2",
    "DummyMemoryCache",
    "OptionsDataset",
    "AssertCardinalityDataset",
    rounds=8,
)
def sequences(tf, g):
    size, count = number(g, 0, 7), number(g, -1, 6)
    data = tf.data.Dataset.range(size)
    return report(
        tf,
        data.take(count),
        data.skip(count),
        data.shard(3, count % 3),
        data.repeat(count).take(20),
        data.concatenate(data.skip(2)),
        tf.data.Dataset.zip({"a": data, "b": (data.repeat(), data.skip(1))}),
        data.prefetch(count),
        data.repeat(2).unique(),
        data.cache().repeat(2),
        data.enumerate(count),
        data.with_options(tf.data.Options()),
        data.apply(tf.data.experimental.assert_cardinality(abs(count))),
    )


@scenario("BatchDatasetV2", "ParallelBatchDataset", "UnbatchDataset", "RebatchDatasetV2", rounds=8)
def batches(tf, g):
    data = tf.data.Dataset.from_tensor_slices((g.array([7, 2]), list("abcdefg")))
    size, drops = number(g, 1, 9), g.round % 2 == 0
    return report(
        tf,
        data.batch(size, drops),
        data.batch(size, drops, num_parallel_calls=2),
        data.batch(size, drops).unbatch(),
        data.batch(3).rebatch(size, drops),
    )


@scenario("PaddedBatchDatasetV2", "WindowDataset", "GroupByWindowDataset", rounds=8)
def uneven_groups(tf, g):
    numbers = tf.data.Dataset.range(9)
    rows = numbers.map(lambda n: (tf.fill([n % 4, n % 3], n), tf.fill([n % 2], "x")))
    size, drops = number(g, 1, 5), g.round % 2 == 0
    windows = numbers.window(size, number(g, 1, 6), number(g, 1, 3), drops)
    lengths = numbers.map(lambda n: tf.range(n * 5 % 7))
    return [
        int(windows.cardinality()),
        *report(
            tf,
            rows.padded_batch(size, drop_remainder=drops),
            rows.padded_batch(size, ([None, size], [3]), (np.int64(-1), "pad")),
            windows.flat_map(lambda window: window.batch(10)),
            numbers.group_by_window(lambda n: 5 - n % 3, lambda _, w: w.batch(9), size),
            lengths.bucket_by_sequence_length(
                tf.size, [3, 8], [2, size, 1], pad_to_bucket_boundary=drops
            ),
        ),
    ]


@scenario(
    "MapDataset",
    "ParallelMapDatasetV2",
    "FilterDataset",
    "TakeWhileDataset",
    "ScanDataset",
    "IgnoreErrorsDataset",
    "ReduceDataset",
    "DatasetToSingleElement",
)
def functions(tf, g):
    weights = tf.Variable(g.array([200]))
    limit = number(g, 0, 7)
    data = tf.data.Dataset.range(6)
    failing = data.map(
        lambda n: tf.gather([1, 2, 3], n * 2 % 5), num_parallel_calls=g.round or None
    )
    grown = data.reduce(tf.zeros([0], tf.int64), lambda s, n: tf.concat([s, [n]], 0))
    return [
        grown,
        attempt(tf, data.take(limit % 3).get_single_element),
        *report(
            tf,
            data.map(lambda n: {"w": weights[n], "n": [n, n]}),
            data.map(lambda n: [n, n * limit], num_parallel_calls=3),
            data.filter(lambda n: n % 2 == limit % 2),
            data.take_while(lambda n: n < limit),
            data.scan((np.int64(0), 1.0), lambda s, n: ((s[0] + n, s[1] * 2), s)),
            failing,
            failing.ignore_errors(),
        ),
    ]


@scenario("FlatMapDataset", "InterleaveDataset", "ParallelInterleaveDatasetV4", rounds=12)
def interleaving(tf, g):
    make = tf.data.Dataset
    data = make.from_tensor_slices(g.array([number(g, 0, 9)], "int64", 0, 5)).enumerate()
    cycle, block = number(g, 2, 5), number(g, 1, 4)

    def expand(position, length):
        return make.range(length).map(lambda n: position * 10 + n)

    return report(
        tf,
        data.flat_map(expand),
        data.interleave(expand, cycle, block),
        data.interleave(expand, cycle, block, num_parallel_calls=2),
    )


@scenario(
    "ShuffleDatasetV3",
    "DummySeedGenerator",
    "RandomDataset",
    "RandomDatasetV2",
    "DirectedInterleaveDataset",
)
def seeded(tf, g):
    make = tf.data.Dataset
    tf.random.set_seed(None if g.round % 2 else 5)
    data, seed = make.range(12), number(g, 0, 100)
    datasets = [
        data.shuffle(number(g, 1, 15), seed),
        data.shuffle(5, seed, reshuffle_each_iteration=False),
        make.random(seed).take(5),
        make.random(seed, rerandomize_each_iteration=True).take(5),
        make.sample_from_datasets([data, make.range(50, 55)], [0.3, 0.7], seed, g.round > 1),
        make.choose_from_datasets([data, make.range(2)], make.range(2).repeat(5), g.round > 1),
    ]
    tf.random.set_seed(None)
    return report(tf, *datasets, *datasets)


@scenario("GeneratorDataset", "PyFunc", "PyFuncStateless", "EagerPyFunc")
def python_functions(tf, g):
    def generate(count):
        for n in range(count):
            yield {"n": n, "row": [1.5] * n}, "é"

    spec = {"n": tf.TensorSpec([], tf.int32), "row": tf.TensorSpec([None])}
    signature = spec, tf.TensorSpec([], tf.string)
    make, data = tf.data.Dataset, tf.data.Dataset.range(3)
    return report(
        tf,
        make.from_generator(generate, args=[g.round], output_signature=signature),
        make.from_generator(lambda: [[1], [2, 3]], tf.int64, [None]),
        make.from_generator(lambda: [[1], [2, 3]], tf.int64, [1]),
        data.map(lambda n: tf.numpy_function(np.square, [n], tf.int64, stateful=g.round < 2)),
        data.map(lambda n: tf.numpy_function(np.sqrt, [n], tf.int64)),
        data.map(lambda n: tf.py_function(lambda t: (t + 1, "a"), [n], [tf.int64, tf.string])),
    )


@scenario("TextLineDataset", "TFRecordDataset", "TFRecordDatasetV2", "FixedLengthRecordDatasetV2")
def files(tf, g):
    kind = ["", "GZIP", "ZLIB", ""][g.round % 4]
    compress = {"": bytes, "GZIP": gzip.compress, "ZLIB": zlib.compress}[kind]
    with tempfile.TemporaryDirectory() as folder:
        text, records = f"{folder}/text", f"{folder}/records"
        with open(text, "wb") as file:
            file.write(compress(b"one\r\n\ntwo \xff\nend" + b"\n" * (g.round // 3)))
        with tf.io.TFRecordWriter(records, kind) as writer:
            for record in (b"", "é", bytes(range(256))):
                writer.write(record)
        variant = tf.raw_ops.TFRecordDatasetV2(
            filenames=[records], compression_type=kind, buffer_size=100, byte_offsets=[16]
        )
        rest = tf.data.experimental.from_variant(variant, tf.TensorSpec([], tf.string))
        return [
            tf.io.decode_compressed(tf.io.read_file(records), kind),
            # TensorFlow cannot make an iterator over this op.
            rest.batch(5).get_single_element(),
            *report(
                tf,
                tf.data.TextLineDataset([text, text], kind),
                tf.data.TextLineDataset([text, text], kind, num_parallel_reads=2),
                tf.data.TFRecordDataset(records, kind),
                tf.data.TFRecordDataset(f"{folder}/missing"),
                tf.data.FixedLengthRecordDataset(text, 4, 1, 2 + g.round // 3, None, kind),
            ),
        ]


@case("DecodeCompressed", fixed=["bytes"])
def decode_compressed(g):
    kind, compress = [("GZIP", gzip.compress), ("ZLIB", zlib.compress), ("", bytes)][g.round % 3]
    items = [compress(g.array(g.shape()).tobytes() + b"x") for _ in range(3)]
    return {"bytes": np.array(items, object), "compression_type": kind}


@scenario(
    "BatchDataset",
    "PaddedBatchDataset",
    "ShuffleDataset",
    "CacheDataset",
    "ModelDataset",
    "OptimizeDataset",
    "OptimizeDatasetV2",
    "ParallelMapDataset",
    "AnonymousIterator",
    "AnonymousIteratorV2",
    "DeleteIterator",
    "IteratorGetNextAsOptional",
    rounds=2,
)
def older_ops(tf, g):
    ops = tf.raw_ops
    scalars = {"output_types": [tf.int64], "output_shapes": [[]]}
    matrices = {"output_types": [tf.int64], "output_shapes": [[None, None]]}
    none = tf.constant([], tf.string)
    double = tf.function(lambda n: n * 2).get_concrete_function(tf.TensorSpec([], tf.int64))

    @tf.function(autograph=False)
    def run():
        data = ops.RangeDataset(start=0, stop=7, step=1, **scalars)
        # TensorFlow crashes on these two together.
        if g.round:
            data = ops.ModelDataset(input_dataset=data, **scalars)
        else:
            data = ops.ParallelMapDataset(
                input_dataset=data, other_arguments=[], num_parallel_calls=2, f=double, **scalars
            )
        data = ops.ShuffleDataset(input_dataset=data, buffer_size=4, seed=1, seed2=2, **scalars)
        data = ops.CacheDataset(input_dataset=data, filename="", **scalars)
        data = ops.OptimizeDataset(input_dataset=data, optimizations=none, **scalars)
        groups = {f"optimizations_{kind}": none for kind in ("enabled", "disabled", "default")}
        data = ops.OptimizeDatasetV2(input_dataset=data, **groups, **scalars)
        data = ops.BatchDataset(
            input_dataset=data, batch_size=3, output_types=[tf.int64], output_shapes=[[None]]
        )
        data = ops.PaddedBatchDataset(
            input_dataset=data,
            batch_size=3,
            padded_shapes=[tf.constant([-1], tf.int64)],
            padding_values=[tf.constant(-1, tf.int64)],
            output_shapes=[[None, None]],
        )
        # TensorFlow cannot make an iterator over the ops above.
        batch = ops.DatasetToSingleElement(dataset=data, **matrices)
        data = ops.TensorDataset(components=batch, output_shapes=[[None, None]])
        if g.round:
            handle, deleter = ops.AnonymousIteratorV2(**matrices)
        else:
            handle = ops.AnonymousIterator(**matrices)
        ops.MakeIterator(dataset=data, iterator=handle)
        first, second = (
            ops.IteratorGetNextAsOptional(iterator=handle, **matrices) for _ in range(2)
        )
        if g.round:
            ops.DeleteIterator(handle=handle, deleter=deleter)
        return ops.OptionalGetValue(optional=first, **matrices), ops.OptionalHasValue(
            optional=second
        )

    return list(run())


@scenario(
    "Iterator",
    "IteratorV2",
    "OneShotIterator",
    "IteratorGetNext",
    "IteratorGetNextSync",
    "IteratorToStringHandle",
    "IteratorFromStringHandle",
    "IteratorFromStringHandleV2",
)
def iterator_without_dataset(tf, g):
    ops = tf.raw_ops
    value = g.array(g.shape())
    elements = {"output_types": [tf.float32], "output_shapes": [value.shape]}
    from_string = [ops.IteratorFromStringHandle, ops.IteratorFromStringHandleV2][g.round % 2]
    get_next = [ops.IteratorGetNext, ops.IteratorGetNextSync][g.round // 2 % 2]
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        make = [ops.Iterator, ops.IteratorV2][g.round % 2]
        iterator = make(shared_name="", container="", **elements)
        name = ops.IteratorToStringHandle(resource_handle=iterator)
        item = get_next(iterator=from_string(string_handle=name, **elements), **elements)[0]
        mistyped = from_string(string_handle=name, output_types=[tf.int32])
        try:
            failure = session.run(item)
        except tf.errors.OpError as error:
            failure = type(error).__name__
        return [
            failure,
            item.shape.as_list(),
            session.run(item + 1, {item: value}),
            attempt(tf, lambda: session.run(mistyped.op)),
        ]
