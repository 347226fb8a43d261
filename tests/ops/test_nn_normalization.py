import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

EPSILON = 0.01
FORMATS = ["NHWC", "NCHW", "NDHWC", "NCDHW"]


def arguments(data_format, channels=19):
    rng = np.random.default_rng(0)
    x = rng.normal(1, 2, [channels if axis == "C" else 3 for axis in data_format])
    vectors = rng.uniform(0.5, 2, (4, channels)).astype(np.float32)
    return {"x": x.astype(np.float32)} | dict(
        zip(["scale", "offset", "mean", "variance"], vectors, strict=True)
    )


def reference(data_format, is_training, x, scale, offset, mean, variance):
    x = np.moveaxis(x.astype(np.float64), data_format.index("C"), -1)
    if is_training:
        mean, variance = x.reshape(-1, len(scale)).mean(0), x.reshape(-1, len(scale)).var(0)
    y = (x - mean) / np.sqrt(variance + np.float64(EPSILON)) * scale + offset
    return np.moveaxis(y, -1, data_format.index("C"))


@pytest.mark.parametrize("data_format", FORMATS)
@pytest.mark.parametrize("is_training", [False, True])
def test_batch_norm_and_its_gradient(data_format, is_training):
    inputs = arguments(data_format)
    attrs = {"data_format": data_format, "is_training": is_training, "epsilon": EPSILON}
    y, _, _, *reserves = raw_ops.FusedBatchNormV3(**inputs, **attrs)
    expected = reference(data_format, is_training, **inputs)
    assert_allclose(y.numpy(), expected, atol=1e-5)

    rng = np.random.default_rng(1)
    dy = rng.normal(size=expected.shape).astype(np.float32)
    saved = {f"reserve_space_{i}": value for i, value in enumerate(reserves, 1)}
    gradients = raw_ops.FusedBatchNormGradV3(
        y_backprop=dy, x=inputs["x"], scale=inputs["scale"], **saved, **attrs
    )
    for name, gradient in zip(["x", "scale", "offset"], gradients, strict=False):
        step = rng.normal(size=inputs[name].shape) * 1e-7
        moved = reference(data_format, is_training, **inputs | {name: inputs[name] + step})
        assert_allclose(np.sum(gradient.numpy() * step), np.sum(dy * (moved - expected)), rtol=1e-3)


def test_running_averages_use_the_unbiased_variance():
    inputs = arguments("NHWC")
    _, mean, variance, *_ = raw_ops.FusedBatchNorm(**inputs, exponential_avg_factor=0.25)
    rows = inputs["x"].reshape(27, -1)
    assert_allclose(mean.numpy(), 0.75 * inputs["mean"] + 0.25 * rows.mean(0), rtol=1e-5)
    assert_allclose(variance.numpy(), 0.75 * inputs["variance"] + 0.25 * rows.var(0, ddof=1), 1e-5)


def test_statistics_of_a_large_batch_are_exact():
    color = np.float32([201, 117, 55])
    x = np.broadcast_to(color, (1, 1000, 1000, 3))
    empty = np.float32([])
    results = raw_ops.FusedBatchNormV3(x=x, scale=color, offset=color, mean=empty, variance=empty)
    assert_array_equal(results[1].numpy(), color)
    assert_array_equal(results[2].numpy(), [0, 0, 0])


def test_half_precision_input():
    inputs = arguments("NHWC")
    inputs["x"] = inputs["x"].astype(np.float16)
    y = raw_ops.FusedBatchNormV2(**inputs, is_training=False, epsilon=EPSILON)[0].numpy()
    assert y.dtype == np.float16
    assert_allclose(y, reference("NHWC", False, **inputs), rtol=1e-3, atol=1e-5)


def test_a_vector_of_the_wrong_length_is_named():
    with pytest.raises(errors.InvalidArgumentError, match="offset must hold one value a channel"):
        raw_ops.FusedBatchNormV3(**arguments("NHWC") | {"offset": np.float32([1, 2])})


@pytest.mark.parametrize("scaled", [False, True])
def test_global_normalization(scaled):
    inputs = arguments("NHWC")
    renamed = dict(zip(["t", "gamma", "beta", "m", "v"], inputs.values(), strict=True))
    y = raw_ops.BatchNormWithGlobalNormalization(
        **renamed, variance_epsilon=EPSILON, scale_after_normalization=scaled
    )
    if not scaled:
        inputs["scale"] = np.ones(19)
    assert_allclose(y.numpy(), reference("NHWC", False, **inputs), atol=1e-5)


@pytest.mark.parametrize(("radius", "beta"), [(0, 0.5), (2, 0.75), (100, 1.3)])
def test_lrn(radius, beta):
    x = arguments("NHWC")["x"]
    is_near = abs(np.subtract.outer(range(19), range(19))) <= radius
    y = raw_ops.LRN(input=x, depth_radius=radius, bias=2.0, alpha=0.5, beta=beta)
    assert_allclose(y.numpy(), x / (2 + 0.5 * x**2 @ is_near) ** beta, rtol=1e-5)
