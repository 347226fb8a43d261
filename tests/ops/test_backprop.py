"""Gradient ops that only programs made with TensorFlow use, against finite differences."""

import numpy as np
import pytest

import tfcore as tf

ops = tf.raw_ops
RNG = np.random.default_rng(0)


def check(forward, x, backward, delta=1e-6, tolerance=1e-5):
    """`backward(dy)` must be the gradient of sum(forward(x) * dy)."""
    dy = RNG.normal(size=forward(x).shape).astype(forward(x).numpy().dtype)
    expected = np.zeros(x.shape)
    for index in np.ndindex(x.shape):
        step = np.zeros_like(x)
        step[index] = delta
        expected[index] = np.sum((forward(x + step) - forward(x - step)).numpy() * dy) / (2 * delta)
    np.testing.assert_allclose(backward(dy), expected, atol=tolerance)


@pytest.mark.parametrize("mode", [{}, {"align_corners": True}, {"half_pixel_centers": True}])
def test_resizing(mode):
    x = RNG.normal(size=(2, 3, 5, 2)).astype(np.float32)
    check(
        lambda x: ops.ResizeBilinear(images=x, size=[7, 2], **mode),
        x,
        lambda dy: ops.ResizeBilinearGrad(grads=dy, original_image=x, **mode),
        delta=1,
    )
    check(
        lambda x: ops.ResizeNearestNeighbor(images=x, size=[7, 2], **mode),
        x,
        lambda dy: ops.ResizeNearestNeighborGrad(grads=dy, size=[3, 5], **mode),
        delta=1,
    )


def test_local_response_normalization():
    x = RNG.normal(size=(1, 2, 1, 6)).astype(np.float32)
    attrs = {"depth_radius": 2, "bias": 1.5, "alpha": 0.5, "beta": 0.75}
    y = ops.LRN(input=x, **attrs)
    check(
        lambda x: ops.LRN(input=x, **attrs),
        x,
        lambda dy: ops.LRNGrad(input_grads=dy, input_image=x, output_image=y, **attrs),
        delta=1 / 128,
        tolerance=1e-3,
    )


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_dilation(padding):
    x, taps = RNG.normal(size=(2, 4, 5, 2)), RNG.normal(size=(2, 2, 2))
    attrs = {"strides": [1, 1, 2, 1], "rates": [1, 2, 1, 1], "padding": padding}
    given = {"input": x, "filter": taps, **attrs}
    for name, op in (
        ("input", ops.Dilation2DBackpropInput),
        ("filter", ops.Dilation2DBackpropFilter),
    ):
        check(
            lambda value, name=name: ops.Dilation2D(**given | {name: value}),
            given[name],
            lambda dy, op=op: op(out_backprop=dy, **given),
        )
