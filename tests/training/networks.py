"""Four small networks, written once and trained with either runtime from the same weights."""

import numpy as np

CLASSES = 4


def _weights(tf, **shapes):
    rng, model = np.random.default_rng(0), tf.Module()
    for name, shape in shapes.items():
        scale = 1 / np.sqrt(np.prod(shape[:-1])) if len(shape) > 1 else 0.1
        setattr(model, name, tf.Variable(rng.normal(0, scale, shape).astype("f"), name=name))
    return model


def mlp(tf):
    m = _weights(tf, w1=[36, 24], b1=[24], w2=[24, CLASSES], b2=[CLASSES])

    def logits(x):
        return tf.nn.relu(tf.reshape(x, [-1, 36]) @ m.w1 + m.b1) @ m.w2 + m.b2

    return m, logits


def cnn(tf):
    m = _weights(tf, k1=[3, 3, 1, 6], b1=[6], k2=[2, 2, 6, 8], w=[32, CLASSES])

    def logits(x):
        h = tf.nn.conv2d(x[..., tf.newaxis], m.k1, 1, "SAME")
        mean, variance = tf.nn.moments(h, [0, 1, 2])
        h = tf.nn.batch_normalization(h, mean, variance, m.b1, None, 1e-3)
        h = tf.nn.max_pool2d(tf.nn.relu(h), 2, 2, "VALID")
        return tf.reshape(tf.nn.elu(tf.nn.conv2d(h, m.k2, 1, "VALID")), [-1, 32]) @ m.w

    return m, logits


def rnn(tf):
    m = _weights(tf, gates=[6 + 12, 4 * 12], bias=[4 * 12], w=[12, CLASSES])

    def logits(x):
        steps = tf.transpose(x, [1, 0, 2])
        h = c = tf.zeros([tf.shape(x)[0], 12])
        states = tf.TensorArray(tf.float32, tf.shape(steps)[0])
        for t in tf.range(tf.shape(steps)[0]):
            i, f, g, o = tf.split(tf.concat([steps[t], h], 1) @ m.gates + m.bias, 4, 1)
            c = tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(g)
            h = tf.sigmoid(o) * tf.tanh(c)
            states = states.write(t, h)
        return (tf.reduce_mean(states.stack(), 0) + h) @ m.w

    return m, logits


def transformer(tf):
    m = _weights(
        tf,
        tokens=[5, 16],
        places=[36, 16],
        qkv=[16, 48],
        out=[16, 16],
        up=[16, 32],
        down=[32, 16],
        w=[16, CLASSES],
    )

    def normalize(h):
        mean, variance = tf.nn.moments(h, [-1], keepdims=True)
        return (h - mean) * tf.math.rsqrt(variance + 1e-5)

    def logits(x):
        ids = tf.cast(tf.clip_by_value(tf.round(tf.reshape(x, [-1, 36])) + 2, 0, 4), tf.int32)
        h = tf.nn.embedding_lookup(m.tokens, ids) + m.places
        q, k, v = tf.unstack(tf.reshape(normalize(h) @ m.qkv, [-1, 36, 3, 2, 8]), axis=2)
        future = 1 - tf.linalg.band_part(tf.ones([36, 36]), -1, 0)
        attention = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", q, k) / 8**0.5 - 1e9 * future)
        h += tf.reshape(tf.einsum("bhqk,bkhd->bqhd", attention, v), [-1, 36, 16]) @ m.out
        h += tf.nn.gelu(normalize(h) @ m.up) @ m.down
        return tf.reduce_mean(normalize(h), 1) @ m.w

    return m, logits


NETWORKS = [mlp, cnn, rnn, transformer]


def batch(step):
    """Noisy 6x6 images of one of a few fixed patterns."""
    patterns = np.random.default_rng(1).normal(size=(CLASSES, 6, 6))
    rng = np.random.default_rng(100 + step)
    labels = rng.integers(CLASSES, size=16)
    return (patterns[labels] + rng.normal(0, 0.7, (16, 6, 6))).astype("f"), labels


class Trainer:
    def __init__(self, tf, network, traced=True, noise=0.0):
        model, logits = network(tf)
        optimizer = tf.keras.optimizers.Adam(0.01)
        random = tf.random.Generator.from_seed(3)
        self.checkpoint = tf.train.Checkpoint(model=model, optimizer=optimizer, random=random)

        def step(x, labels):
            if noise:
                x += random.normal(tf.shape(x), stddev=noise)
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(
                    tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits(x))
                )
            variables = model.trainable_variables
            optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables))  # noqa: B905
            return loss

        self._step = tf.function(step) if traced else step
        self._tensor = tf.constant

    def losses(self, steps):
        return [float(self._step(*map(self._tensor, batch(step)))) for step in steps]
