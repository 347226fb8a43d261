"""Pooling, dilation and patches, against windows cut out by NumPy."""

import ml_dtypes
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops


def random(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).uniform(0, 100, shape).astype(dtype)


def windows(x, ksize, strides, padding, fill, rates=None, explicit_paddings=()):
    """Shaped [batch, *positions, taps, channels]."""
    rates = rates or [1] * x.ndim
    extents = (np.array(ksize) - 1) * rates + 1
    amounts = np.reshape(explicit_paddings or [0, 0] * x.ndim, (-1, 2))
    if padding == "SAME":
        total = np.maximum((np.array(x.shape) - 1) // strides * strides + extents - x.shape, 0)
        amounts = np.stack([total // 2, total - total // 2], 1)
    view = sliding_window_view(np.pad(x, amounts, constant_values=fill), extents)
    view = view[tuple(slice(None, None, step) for step in (*strides, *rates))]
    return view.reshape(*view.shape[: x.ndim], -1).swapaxes(-1, -2)


def channels_first(x, attrs):
    order = [0, x.ndim - 1, *range(1, x.ndim - 1)]
    moved = {name: [attrs[name][i] for i in order] for name in ("ksize", "strides")}
    return x.transpose(order), attrs | moved | {"data_format": "NCHW" if x.ndim == 4 else "NCDHW"}


WINDOWS = [
    ((2, 9, 8, 3), {"ksize": [1, 2, 2, 1], "strides": [1, 2, 2, 1], "padding": "VALID"}),
    ((2, 9, 8, 85), {"ksize": [1, 3, 3, 1], "strides": [1, 2, 2, 1], "padding": "SAME"}),
    ((1, 5, 3, 16), {"ksize": [1, 2, 7, 1], "strides": [1, 3, 1, 1], "padding": "SAME"}),
    ((1, 7, 9, 1), {"ksize": [1, 1, 2, 1], "strides": [1, 2, 4, 1], "padding": "SAME"}),
    ((2, 4, 5, 6, 9), {"ksize": [1, 2, 3, 2, 1], "strides": [1, 1, 2, 3, 1], "padding": "SAME"}),
]


def max_pool(x, **attrs):
    return (raw_ops.MaxPool if x.ndim == 4 else raw_ops.MaxPool3D)(input=x, **attrs).numpy()


def avg_pool(x, **attrs):
    pooled = (
        raw_ops.AvgPool(value=x, **attrs) if x.ndim == 4 else raw_ops.AvgPool3D(input=x, **attrs)
    )
    return pooled.numpy()


@pytest.mark.parametrize(("shape", "attrs"), WINDOWS)
@pytest.mark.parametrize(("pool", "reduce"), [(max_pool, np.nanmax), (avg_pool, np.nanmean)])
def test_pooling_in_both_layouts(shape, attrs, pool, reduce):
    x = random(shape) - 50
    expected = reduce(windows(x.astype(np.float64), fill=np.nan, **attrs), axis=-2)
    assert_allclose(pool(x, **attrs), expected, atol=1e-5)
    x, attrs = channels_first(x, attrs)
    assert_allclose(pool(x, **attrs), np.moveaxis(expected, -1, 1), atol=1e-5)


@pytest.mark.parametrize(
    "dtype", [np.float16, ml_dtypes.bfloat16, np.float64, np.uint8, np.int32, np.int64]
)
def test_max_pool_is_exact_in_every_dtype(dtype):
    x = random((1, 4, 4, 19), dtype)
    if np.issubdtype(dtype, np.integer):
        x = np.iinfo(dtype).max - x
    result = raw_ops.MaxPoolV2(input=x, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
    assert result.numpy().dtype == dtype
    assert_array_equal(result.numpy(), x.reshape(1, 2, 2, 2, 2, 19).max((2, 4)))


def test_max_pool_with_explicit_padding():
    x = -random((1, 5, 6, 2))
    attrs = WINDOWS[1][1] | {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 1, 0, 2, 0, 0]}
    assert_array_equal(max_pool(x, **attrs), windows(x, fill=-np.inf, **attrs).max(-2))


def test_max_pool_over_channels():
    x = random((2, 3, 2, 6))
    result = max_pool(x, ksize=[1, 1, 1, 3], strides=[1, 1, 1, 3], padding="VALID")
    assert_array_equal(result, x.reshape(2, 3, 2, 2, 3).max(-1))


def test_max_pool_keeps_nan_and_minus_infinity():
    x = np.float32([np.nan, 1, 1, np.nan, -np.inf, -np.inf]).reshape(1, 1, 6, 1)
    attrs = {"ksize": [1, 1, 2, 1], "strides": [1, 1, 2, 1], "padding": "VALID"}
    values, argmax = raw_ops.MaxPoolWithArgmax(input=x, **attrs)
    assert_array_equal(max_pool(x, **attrs).ravel(), [np.nan, np.nan, -np.inf])
    assert_array_equal(values.numpy().ravel(), [np.nan, np.nan, -np.inf])
    assert argmax.numpy().ravel().tolist() == [0, 3, 4]


def test_a_large_average_does_not_drift():
    x = np.broadcast_to(np.float32([201, 117, 55.1]), (1, 1000, 1000, 3))
    result = avg_pool(x, ksize=[1, 1000, 1000, 1], strides=[1, 1, 1, 1], padding="VALID")
    assert_array_equal(result, x[:, :1, :1])


@pytest.mark.parametrize("include_batch", [False, True])
def test_argmax_and_its_gradient(include_batch):
    shape, attrs = WINDOWS[1]
    x = random(shape, np.int32) // 20
    flat = windows(np.arange(x.size).reshape(shape), fill=-1, **attrs)
    first = windows(x, fill=-1, **attrs).argmax(-2)
    expected = np.take_along_axis(flat, first[..., None, :], -2)[..., 0, :]
    attrs = attrs | {"include_batch_in_index": include_batch}
    values, argmax = raw_ops.MaxPoolWithArgmax(input=x, **attrs)
    assert_array_equal(values.numpy(), x.ravel()[expected])
    assert_array_equal(argmax.numpy(), expected if include_batch else expected % x[0].size)

    grad = random(expected.shape, np.int32)
    result = raw_ops.MaxPoolGradWithArgmax(input=x, grad=grad, argmax=argmax, **attrs)
    assert_array_equal(result.numpy().ravel(), np.bincount(expected.ravel(), grad.ravel(), x.size))
    with pytest.raises(errors.InvalidArgumentError, match="argmax holds"):
        raw_ops.MaxPoolGradWithArgmax(input=x, grad=grad, argmax=expected + x.size, **attrs)


@pytest.mark.parametrize(("shape", "attrs"), WINDOWS)
@pytest.mark.parametrize("move_channels", [False, True])
def test_gradients_match_finite_differences(shape, attrs, move_channels):
    # The values are distinct integers, so a step below 1 moves no maximum.
    x = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape).astype(np.float32)
    if move_channels:
        x, attrs = channels_first(x, attrs)
    step = random(x.shape, np.int32).astype(np.float32) / 128
    rank = "" if x.ndim == 4 else "3D"
    y = max_pool(x, **attrs)
    grad = random(y.shape, seed=1)
    change = max_pool(x + step, **attrs) - y

    forward = {"orig_input": x, "orig_output": y, **attrs}
    dx = getattr(raw_ops, f"MaxPool{rank}Grad")(grad=grad, **forward).numpy()
    assert_allclose(np.sum(dx * step), np.sum(grad * change), rtol=1e-5)
    assert_array_equal(getattr(raw_ops, f"MaxPool{rank}GradGrad")(grad=step, **forward), change)
    dx = getattr(raw_ops, f"AvgPool{rank}Grad")(orig_input_shape=x.shape, grad=grad, **attrs)
    assert_allclose(np.sum(dx.numpy() * step), np.sum(grad * avg_pool(step, **attrs)), rtol=1e-5)


def test_empty_batch():
    assert max_pool(np.zeros((0, 4, 4, 3), np.float32), **WINDOWS[0][1]).shape == (0, 2, 2, 3)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"ksize": [1, 0, 2, 1]}, errors.InvalidArgumentError, "at least 1"),
        ({"strides": [1, 1, 1, 1, 1]}, errors.InvalidArgumentError, "4 entries"),
        ({"ksize": [1, 20, 2, 1]}, errors.InvalidArgumentError, "spans 20"),
        ({"ksize": [2, 2, 2, 1]}, errors.UnimplementedError, "batch"),
        ({"ksize": [1, 2, 2, 3]}, errors.UnimplementedError, "channels"),
        (
            {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 2, 0, 0, 0, 0, 0]},
            errors.InvalidArgumentError,
            "smaller than the window",
        ),
    ],
)
def test_bad_windows_are_refused(change, error, message):
    with pytest.raises(error, match=message):
        max_pool(random((2, 4, 4, 3)), **WINDOWS[0][1] | change)


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("rates", [[1, 1, 1, 1], [1, 2, 3, 1]])
@pytest.mark.parametrize("dtype", [np.float32, np.int16])
def test_image_patches_and_dilation(padding, rates, dtype):
    x, taps = random((2, 8, 9, 5), dtype), random((2, 3, 5), dtype, seed=1)
    attrs = {"strides": [1, 2, 1, 1], "rates": rates, "padding": padding}
    cut = windows(x, [1, 2, 3, 1], fill=0, **attrs)
    patches = raw_ops.ExtractImagePatches(images=x, ksizes=[1, 2, 3, 1], **attrs)
    assert_array_equal(patches.numpy(), cut.reshape(*cut.shape[:3], -1))
    expected = (windows(x, [1, 2, 3, 1], fill=-1000, **attrs) + taps.reshape(6, 5)).max(-2)
    assert_array_equal(raw_ops.Dilation2D(input=x, filter=taps, **attrs).numpy(), expected)


def test_volume_patches():
    shape, attrs = WINDOWS[-1]
    x = random(shape, np.uint8)
    cut = windows(x, fill=0, **attrs)
    patches = raw_ops.ExtractVolumePatches(
        input=x, ksizes=attrs["ksize"], strides=attrs["strides"], padding="SAME"
    )
    assert_array_equal(patches.numpy(), cut.reshape(*cut.shape[:4], -1))
