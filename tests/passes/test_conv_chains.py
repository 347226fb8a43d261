"""A depthwise convolution joins its neighbours, and large images go through them in bands."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tfcore as tf
from tests.passes.programs import check_unchanged, normal, run_graph, traced_ops
from tfcore import _core

ops = tf.raw_ops


@pytest.fixture(params=[1, 2, 3])
def threads(request):
    _core.set_num_threads(request.param)
    yield
    _core.set_num_threads(0)


class Layer:
    """A convolution with a bias and an activation, as ops and in NumPy."""

    def __init__(self, rng, shape, is_depthwise=False, stride=(1, 1), dilation=(1, 1), pad=None):
        self.filter = normal(rng, *shape) / np.float32(np.sqrt(np.prod(shape[: 3 - is_depthwise])))
        self.channels = shape[3] * (shape[2] if is_depthwise else 1)
        self.bias = normal(rng, self.channels) if rng.random() < 0.8 else None
        self.activation = rng.choice(["none", "relu6", "tanh"])
        self.is_depthwise, self.stride, self.dilation = is_depthwise, stride, dilation
        self.pad = [(0, 0), *(pad or [(size // 2, size // 2) for size in shape[:2]]), (0, 0)]

    def __call__(self, x):
        y = (ops.DepthwiseConv2dNative if self.is_depthwise else ops.Conv2D)(
            input=x,
            filter=self.filter,
            strides=[1, *self.stride, 1],
            dilations=[1, *self.dilation, 1],
            padding="EXPLICIT",
            explicit_paddings=np.ravel(self.pad).tolist(),
        )
        y = y if self.bias is None else tf.nn.bias_add(y, self.bias)
        return y if self.activation == "none" else getattr(tf.nn, self.activation)(y)

    def in_numpy(self, x):
        (sy, sx), (dy, dx) = self.stride, self.dilation
        span = [(self.filter.shape[i] - 1) * self.dilation[i] + 1 for i in range(2)]
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, self.pad), span, (1, 2))
        windows = windows[:, ::sy, ::sx, :, ::dy, ::dx]
        equation = "bhwcij,ijcm->bhw" + ("cm" if self.is_depthwise else "m")
        y = np.einsum(equation, windows, self.filter.astype(np.float64), optimize=True)
        y = y.reshape(*y.shape[:3], -1) + (0 if self.bias is None else self.bias)
        return {"none": y, "relu6": np.clip(y, 0, 6), "tanh": np.tanh(y)}[self.activation]


def inverted_residual(rng, channels=8, wide=48):
    return [
        Layer(rng, (1, 1, channels, wide)),
        Layer(rng, (3, 3, wide, 1), is_depthwise=True),
        Layer(rng, (1, 1, wide, channels)),
    ]


def random_layers(rng, channels):
    def steps():
        is_dilated = rng.random() < 0.25
        name = "dilation" if is_dilated else "stride"
        return {name: (int(rng.choice([1, 1, 2, 3])),) * 2}

    def pad():
        # At times there is more padding than filter, so that whole bands see none of the image.
        return rng.integers(0, rng.choice([3, 12]), (2, 2)).tolist()

    wide, layers = int(rng.choice([40, 72, 100])), []
    ends = rng.choice(["both", "both", "before", "after"])
    if ends != "after":
        size, stride = int(rng.choice([1, 1, 3])), (int(rng.choice([1, 1, 2])),) * 2
        layers.append(Layer(rng, (size, size, channels, wide), stride=stride))
    shape = (*rng.choice([1, 2, 3, 5], 2), wide if layers else channels, rng.choice([1] * 5 + [2]))
    layers.append(Layer(rng, shape, is_depthwise=True, pad=pad(), **steps()))
    if ends != "before":
        stride = (int(rng.choice([1, 1, 1, 2])),) * 2
        layers.append(Layer(rng, (1, 1, layers[-1].channels, 21), stride=stride))
    return layers


def through(layers, x):
    for layer in layers:
        x = layer(x)
    return x


@pytest.mark.parametrize("seed", range(24))
def test_random_chains_agree_with_numpy_and_with_the_single_ops(seed, threads):
    rng = np.random.default_rng(seed)
    channels = int(rng.choice([3, 12, 36]))
    layers = random_layers(rng, channels)
    x = normal(rng, rng.choice([1, 1, 2, 3]), rng.integers(60, 110), rng.integers(30, 70), channels)

    def build(x):
        return [through(layers, x)]

    [[actual]], program = run_graph(build, [x])
    assert program == ["_ConvChain"]
    expected = through([layer.in_numpy for layer in layers], x)
    assert_allclose(actual, expected, rtol=0, atol=1e-4)

    # Fetching each layer's result keeps them apart.
    def build_apart(x):
        return [x := layer(x) for layer in layers]

    [apart], program = run_graph(build_apart, [x])
    assert "_ConvChain" not in program
    assert_array_equal(actual, apart[-1])


@pytest.mark.parametrize("residual", [np.s_[:], np.s_[:1, :1], np.s_[..., :1]])
def test_the_last_stage_takes_a_residual(residual, threads):
    rng = np.random.default_rng(0)
    layers = inverted_residual(rng)
    layers[-1].activation = "none"
    images = [normal(rng, *size, 8) for size in [(1, 70, 40), (50, 9, 9), (1, 2, 3), (0, 4, 4)]]
    program = check_unchanged(
        lambda x, other: [tf.nn.relu(through(layers, x) + other)],
        *[[x, x[residual]] for x in images],
        tolerance=1e-5,
    )
    assert program == ["_ConvChain"]


def test_a_result_with_another_reader_or_a_residual_ends_a_chain():
    rng = np.random.default_rng(0)
    expand, depthwise, project = inverted_residual(rng, 8, 8)
    depthwise.activation = "none"
    x = [normal(rng, 1, 9, 9, 8)]

    def reads_twice(x):
        wide = expand(x)
        return [project(depthwise(wide)), wide]

    def adds(x):
        return [project(depthwise(expand(x)) + x)]

    assert check_unchanged(reads_twice, x, tolerance=1e-5) == ["_Conv2DFused", "_ConvChain"]
    assert check_unchanged(adds, x, tolerance=1e-5) == ["_ConvChain", "_Conv2DFused"]


def test_a_chain_follows_assignments_to_its_filters():
    rng = np.random.default_rng(0)
    layers = inverted_residual(rng)
    variables = [tf.Variable(layer.filter) for layer in layers]
    for layer, variable in zip(layers, variables, strict=True):
        layer.filter = variable
    function, x = tf.function(lambda x: through(layers, x)), tf.constant(normal(rng, 1, 64, 40, 8))
    assert traced_ops(function, x) == ["_ConvChain"]
    for variable in variables:
        variable.assign(variable * -2)
        assert_allclose(function(x), through(layers, x), rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "message"), [((1, 64, 64, 7), "channels"), ((64, 64, 8), "rank")]
)
def test_a_wrong_image_is_refused(shape, message):
    layers = inverted_residual(np.random.default_rng(0))
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        run_graph(lambda x: [through(layers, x)], [np.zeros(shape, "f")])
