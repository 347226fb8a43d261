"""Files, graphs and saved functions of tf.data pass between the two runtimes."""

import numpy as np
import pytest
import tensorflow

import tfcore

both_ways = pytest.mark.parametrize(
    ("writer", "reader"), [(tensorflow, tfcore), (tfcore, tensorflow)], ids=["to", "from"]
)


def read(dataset):
    return list(dataset.as_numpy_iterator())


def mixed(tf, start=0):
    numbers = tf.data.Dataset.range(start, start + 12)
    return numbers.map(lambda n: {"n": n, "pair": (tf.fill([n % 3], "x"), 1.5)})


@both_ways
@pytest.mark.parametrize("kind", ["", "GZIP", "ZLIB"])
def test_records(tmp_path, writer, reader, kind):
    records = [b"", b"a", np.random.default_rng(0).bytes(600_000)]
    with writer.io.TFRecordWriter(str(tmp_path / "f"), kind) as file:
        for record in records:
            file.write(record)
    assert read(reader.data.TFRecordDataset(str(tmp_path / "f"), kind)) == records


@both_ways
def test_saved_datasets_and_caches(tmp_path, writer, reader):
    expected = read(mixed(writer))
    mixed(writer).save(str(tmp_path / "saved"), "GZIP")
    loaded = reader.data.Dataset.load(str(tmp_path / "saved"), compression="GZIP")
    np.testing.assert_equal(read(loaded), expected)
    read(mixed(writer).cache(str(tmp_path / "cache")))
    np.testing.assert_equal(read(mixed(reader, 50).cache(str(tmp_path / "cache"))), expected)


@both_ways
def test_a_saved_model_with_a_pipeline(tmp_path, writer, reader):
    tf = writer
    module = tf.Module()
    module.scale = tf.Variable(2.0)

    def total(x):
        data = tf.data.Dataset.from_tensor_slices(x).shuffle(4, seed=1)
        data = data.map(lambda v: v * module.scale, num_parallel_calls=2).cache().repeat(2)
        result = data.filter(lambda v: v > 2).reduce(0.0, lambda a, b: a + b)
        for batch in data.batch(3).prefetch(1):
            result = result * 2 + tf.reduce_sum(batch)
        return result

    module.total = tf.function(total, input_signature=[tf.TensorSpec([None])])
    tf.saved_model.save(module, str(tmp_path))
    x = np.arange(7, dtype=np.float32)
    assert float(reader.saved_model.load(str(tmp_path)).total(x)) == float(module.total(x))


def test_a_one_shot_iterator():
    v1 = tensorflow.compat.v1
    with v1.Graph().as_default() as graph:
        data = v1.data.Dataset.range(5).map(lambda n: n * n).batch(2)
        name = v1.data.make_one_shot_iterator(data).get_next().name
    graph_def = tfcore.compat.v1.GraphDef.FromString(graph.as_graph_def().SerializeToString())
    with tfcore.Graph().as_default(), tfcore.compat.v1.Session() as session:
        tfcore.import_graph_def(graph_def, name="")
        assert [session.run(name).tolist() for _ in range(3)] == [[0, 1], [4, 9], [16]]
        with pytest.raises(tfcore.errors.OutOfRangeError):
            session.run(name)
