"""Models that are written once, and built with either runtime."""

import collections

import numpy as np

X = np.linspace(-1, 1, 6, dtype=np.float32).reshape(2, 3)
Result = collections.namedtuple("Result", "total steps")


def numeric(tf, folder):
    """Nested modules, captured constants, control flow, state and several traces."""
    shift = tf.constant([0.5, -0.5, 0.25])
    large = tf.constant(np.arange(600, dtype=np.float32).reshape(3, 200) / 600)

    class Layer(tf.Module):
        def __init__(self, seed):
            super().__init__()
            self.w = tf.Variable(np.random.default_rng(seed).normal(size=(3, 3)).astype("f"))

        @tf.function
        def __call__(self, x):
            return tf.tanh(x @ self.w + shift)

    class Model(tf.Module):
        def __init__(self):
            super().__init__()
            self.layers = [Layer(0), Layer(1)]
            self.extras = {"calls/.total": tf.Variable(0, trainable=False), "pair": (Layer(2), 7)}

        @tf.function(input_signature=[tf.TensorSpec([None, 3], name="features")])
        def serve(self, x):
            self.extras["calls/.total"].assign_add(1)
            for layer in self.layers:
                x = layer(x)
            return {"y": x, "wide": tf.reduce_sum(x @ large, 1)}

        @tf.function
        def repeat(self, x, n, negate=False):
            states = tf.TensorArray(tf.float32, n)
            for i in tf.range(n):
                x = self.layers[0](x)
                if i % 2 == 0:
                    x = x * 2
                states = states.write(i, x)
            total = tf.reduce_sum(states.stack())
            return Result(-total if negate else total, n)

    model = Model()
    for negate in (False, True):
        model.repeat(X, tf.constant(1), negate)
    return model, {"serving_default": model.serve}


def use_numeric(tf, model):
    x, n = tf.constant(X), tf.constant(3)
    results = [model.serve(x), model.repeat(x, n), model.repeat(x, n, negate=True)]
    results += [model.layers[1](x), model.extras["pair"][0].w, model.extras["calls/.total"]]
    return results


def textual(tf, folder):
    """Tables of each kind, and an asset."""
    (folder / "words.txt").write_text("cat\ndog\n")
    model = tf.Module()
    initializer = tf.lookup.TextFileInitializer(
        str(folder / "words.txt"), tf.string, -2, tf.int64, -1
    )
    model.ids = tf.lookup.StaticHashTable(initializer, -1)
    pairs = tf.lookup.KeyValueTensorInitializer(["cat", "eel"], [1.5, 2.5])
    model.weights = tf.lookup.StaticHashTable(pairs, 0.0)
    model.counts = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    model.counts.insert(["dog"], tf.constant([7], tf.int64))
    model.file = tf.saved_model.Asset(str(folder / "words.txt"))

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def serve(words):
        return {
            "ids": model.ids.lookup(words),
            "weights": model.weights.lookup(words),
            "counts": model.counts.lookup(words),
            "text": tf.io.read_file(model.file.asset_path),
        }

    model.serve = serve
    return model, None


def use_textual(tf, model):
    return [model.serve(tf.constant(["dog", "cat", "eel"]))]


#: A builder, a use of the object, and the input of its default signature.
CASES = {
    "numeric": (numeric, use_numeric, {"features": X}),
    "textual": (textual, use_textual, {"words": np.array([b"dog", b"cat", b"eel"], object)}),
}


def values_of(tf, results):
    return [leaf.numpy() for leaf in tf.nest.flatten(results)]


def assert_same(actual, expected):
    assert len(actual) == len(expected)
    for got, wanted in zip(actual, expected, strict=True):
        if np.asarray(wanted).dtype.kind == "f":
            np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-6)
        else:
            np.testing.assert_array_equal(got, wanted)


def run_in_session(tf, path, inputs):
    """The default signature's outputs, as a server computes them."""
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        meta = tf.compat.v1.saved_model.loader.load(session, ["serve"], str(path))
        signature = meta.signature_def["serving_default"]
        feeds = {signature.inputs[name].name: value for name, value in inputs.items()}
        return session.run(
            [signature.outputs[key].name for key in sorted(signature.outputs)], feeds
        )


def check_round_trip(case, folder, writer, *readers):
    """Each reader loads what the runtime before it saved, checks it, and saves it again."""
    build, use, inputs = CASES[case]
    model, signatures = build(writer, folder)
    writer.saved_model.save(model, str(folder / "0"), signatures)
    expected = values_of(writer, use(writer, model))
    served = values_of(writer, model.serve(*map(writer.constant, inputs.values())))
    (folder / "words.txt").unlink(missing_ok=True)
    for number, tf in enumerate(readers):
        path = folder / str(number)
        loaded = tf.saved_model.load(str(path))
        tf.saved_model.save(loaded, str(folder / str(number + 1)), loaded.signatures)
        assert_same(values_of(tf, use(tf, loaded)), expected)
        outputs = loaded.signatures["serving_default"](
            **{k: tf.constant(v) for k, v in inputs.items()}
        )
        assert_same(values_of(tf, outputs), served)
        assert_same(run_in_session(tf, path, inputs), served)
