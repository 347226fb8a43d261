"""Convolutions and their gradients against a direct NumPy implementation."""

from dataclasses import dataclass

import numpy as np
import pytest

import tfcore as tf

OPS = {
    "2d": ("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"),
    "3d": ("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"),
    "depthwise": (
        "DepthwiseConv2dNative",
        "DepthwiseConv2dNativeBackpropInput",
        "DepthwiseConv2dNativeBackpropFilter",
    ),
}


@dataclass
class Problem:
    """Channels-last. `padding` is a name, or a pair of amounts for each spatial axis."""

    kind: str
    image: tuple
    filter: tuple
    strides: tuple = (1, 1)
    dilations: tuple = (1, 1)
    padding: object = "SAME"
    channels_first: bool = False

    def amounts(self):
        if self.padding == "VALID":
            return [(0, 0)] * len(self.strides)
        if self.padding != "SAME":
            return self.padding
        axes = zip(self.image[1:], self.filter, self.strides, self.dilations, strict=False)
        totals = [max((-(-n // s) - 1) * s + (k - 1) * d + 1 - n, 0) for n, k, s, d in axes]
        return [(total // 2, total - total // 2) for total in totals]

    def per_axis(self, values, other):
        return [other, other, *values] if self.channels_first else [other, *values, other]

    def attrs(self):
        spatial = "DHW"[-len(self.strides) :]
        attrs = {
            "strides": self.per_axis(self.strides, 1),
            "dilations": self.per_axis(self.dilations, 1),
            "data_format": f"NC{spatial}" if self.channels_first else f"N{spatial}C",
            "padding": self.padding,
        }
        if not isinstance(self.padding, str):
            amounts = np.ravel(self.per_axis(self.padding, (0, 0))).tolist()
            attrs.update(padding="EXPLICIT", explicit_paddings=amounts)
        return attrs

    def laid_out(self, image):
        return np.ascontiguousarray(np.moveaxis(image, -1, 1)) if self.channels_first else image

    def solve(self, x, w, draw):
        """The output, a gradient for it from `draw`, and the two gradients that follow."""
        amounts = [(0, 0), *self.amounts(), (0, 0)]
        taps = w.shape[:-2]
        inputs = 1 if self.kind == "depthwise" else w.shape[-2]
        groups = x.shape[-1] // inputs
        padded = np.pad(x.astype(float), amounts)
        padded = padded.reshape(*padded.shape[:-1], groups, inputs)
        grouped = w.astype(float).reshape(*taps, inputs, groups, -1)
        axes = list(zip(padded.shape[1:], taps, self.strides, self.dilations, strict=False))
        sizes = [(n - (k - 1) * d - 1) // s + 1 for n, k, s, d in axes]
        y = np.zeros((len(x), *sizes, groups, grouped.shape[-1]))
        dy, dx, dw = draw(y.shape), np.zeros_like(padded), np.zeros_like(grouped)
        for tap in np.ndindex(taps):
            steps = zip(tap, sizes, self.strides, self.dilations, strict=True)
            window = (slice(None), *(slice(t * d, t * d + n * s, s) for t, n, s, d in steps))
            for g in range(groups):
                patch = padded[window][..., g, :]
                y[..., g, :] += patch @ grouped[tap][:, g]
                dx[window][..., g, :] += dy[..., g, :] @ grouped[tap][:, g].T
                dw[tap][:, g] = patch.reshape(-1, inputs).T @ dy[..., g, :].reshape(-1, y.shape[-1])
        inside = tuple(slice(a, a + n) for (a, _), n in zip(amounts[:-1], x.shape, strict=False))
        shape = (*y.shape[:-2], -1)
        return y.reshape(shape), dy.reshape(shape), dx[inside].reshape(x.shape), dw.reshape(w.shape)


def check(run_op, problem, draw, tolerance):
    """The tolerance is relative to the largest finite value of each result."""
    x, w = draw(problem.image), draw(problem.filter)
    y, dy, dx, dw = problem.solve(x, w, draw)
    x, y, dy, dx = map(problem.laid_out, (x, y, dy, dx))
    forward, input_gradient, filter_gradient = OPS[problem.kind]
    calls = [
        (y, forward, "input", {"input": x, "filter": w}),
        (dx, input_gradient, "out_backprop", {"input_sizes": x.shape, "filter": w}),
        (dw, filter_gradient, "out_backprop", {"input": x, "filter_sizes": w.shape}),
    ]
    for expected, op, fed, inputs in calls[: 2 if x.dtype == np.int32 else 3]:
        got = run_op(op, fed, **{fed: dy, **inputs}, **problem.attrs())
        assert (got.dtype, got.shape) == (x.dtype, expected.shape)
        bound = tolerance * np.abs(expected).max()
        np.testing.assert_allclose(got, expected, 0, bound, err_msg=f"{op} {problem}")


def whole_numbers(rng, dtype):
    return lambda shape: rng.integers(-3, 4, shape).astype(dtype)


def random_problem(rng, kind):
    rank = 3 if kind == "3d" else 2
    taps, strides, dilations = rng.integers(1, [[5], [4], [3]], (3, rank))
    sizes = (taps - 1) * dilations + rng.integers(1, 14 if rank == 2 else 5, rank)
    paddings = ["SAME", "VALID", rng.integers(0, 5, (rank, 2)).tolist()]
    groups = 1 if kind == "depthwise" else int(rng.choice([1, 1, 2, 5]))
    inputs = int(rng.choice([1, 3, 8, 35]))
    outputs = int(rng.choice([1, 1, 3] if kind == "depthwise" else [1, 5, 15]))
    return Problem(
        kind,
        (int(rng.integers(1, 3)), *sizes.tolist(), inputs * groups),
        (*taps.tolist(), inputs, outputs * groups),
        strides.tolist(),
        dilations.tolist(),
        paddings[rng.integers(2 if rank == 3 else 3)],
        rng.random() < 0.25,
    )


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [*((kind, dtype) for kind in OPS for dtype in ("float32", "float64")), ("2d", "int32")],
)
def test_random_problems_are_exact_on_whole_numbers(run_op, kind, dtype):
    rng = np.random.default_rng(0)
    for _ in range(60 if dtype == "float32" else 15):
        check(run_op, random_problem(rng, kind), whole_numbers(rng, dtype), 0)


@pytest.mark.parametrize(
    "problem",
    [
        Problem("2d", (1, 21, 19, 3), (7, 7, 3, 64), (2, 2), padding=[(3, 3), (3, 3)]),
        Problem("2d", (2, 12, 11, 70), (1, 1, 70, 130)),
        Problem("2d", (1, 9, 9, 300), (1, 1, 300, 520), (2, 2)),
        Problem("2d", (1, 9, 8, 270), (3, 3, 270, 70), (2, 2)),
        Problem("2d", (1, 1, 400, 2), (1, 150, 2, 5)),
        Problem("2d", (1, 2, 3, 4), (5, 7, 4, 6)),
        Problem("2d", (2, 20, 20, 16), (3, 3, 4, 200)),
        *(
            Problem(
                "depthwise", (2, 19, 21, channels), (k, k, channels, 1), (s, s), padding=padding
            )
            for channels, padding in [(32, "SAME"), (43, [(6, 0), (1, 7)])]
            for k in (3, 5)
            for s in (1, 2)
        ),
    ],
    ids=str,
)
def test_the_layers_of_real_models(run_op, problem):
    check(run_op, problem, whole_numbers(np.random.default_rng(1), "float32"), 0)


WINOGRAD = [
    Problem("2d", (2, 30, 29, 32), (3, 3, 32, 64)),
    Problem("2d", (1, 14, 14, 130), (3, 3, 130, 150)),
    Problem("2d", (2, 41, 38, 35), (3, 3, 35, 11)),
    Problem("2d", (1, 50, 47, 32), (3, 3, 32, 1)),
    # Only in the gradient of the input, one of whose phases is 3x3.
    Problem("2d", (1, 45, 43, 3), (7, 7, 3, 64), (2, 2), padding=[(3, 3), (3, 3)]),
    Problem("2d", (3, 25, 23, 37), (3, 3, 37, 83), padding="VALID"),
    Problem("2d", (1, 24, 27, 64), (3, 3, 64, 40), padding=[(0, 5), (3, 1)]),
]


@pytest.mark.parametrize("problem", WINOGRAD, ids=str)
def test_winograd_is_accurate(run_op, problem):
    rng = np.random.default_rng(2)
    check(run_op, problem, lambda shape: rng.standard_normal(shape, np.float32), 5e-6)


@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_winograd_does_not_spread_a_value_that_is_not_finite(run_op, special):
    problem = WINOGRAD[0]
    x, w = np.ones(problem.image, np.float32), np.ones(problem.filter, np.float32)
    x[1, 13, 6, 31] = special
    with np.errstate(invalid="ignore"):
        expected = problem.solve(x, w, np.zeros)[0]
    got = run_op("Conv2D", "input", input=x, filter=w, **problem.attrs())
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("batch", [(), (2, 3)])
def test_conv_takes_any_number_of_batch_axes(batch):
    draw = whole_numbers(np.random.default_rng(3), "float32")
    x, w = draw((*batch, 5, 6, 4)), draw((2, 3, 2, 6))
    flat = x.reshape(-1, 5, 6, 4)
    expected = Problem("2d", flat.shape, w.shape, (1, 2)).solve(flat, w, np.zeros)[0]
    got = tf.raw_ops.Conv(
        input=x, filter=w, strides=[1, 1, 2, 1], padding="SAME", batch_dims=len(batch), groups=2
    )
    np.testing.assert_array_equal(got.numpy(), expected.reshape(*batch, 5, 3, 6))


def test_an_empty_batch_gives_an_empty_output_and_a_zero_filter_gradient():
    x, attrs = np.ones((0, 4, 4, 2), np.float32), {"strides": [1] * 4, "padding": "VALID"}
    y = tf.raw_ops.Conv2D(input=x, filter=np.ones((3, 3, 2, 5), np.float32), **attrs)
    assert y.shape == (0, 2, 2, 5)
    dw = tf.raw_ops.Conv2DBackpropFilter(
        input=x, filter_sizes=[3, 3, 2, 5], out_backprop=y, **attrs
    )
    np.testing.assert_array_equal(dw.numpy(), np.zeros((3, 3, 2, 5)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"input": np.ones((4, 4, 4))}, "rank"),
        ({"filter": np.ones((3, 3, 3, 2))}, "no positive multiple"),
        ({"filter": np.ones((3, 3, 2, 3))}, "2 groups"),
        ({"filter": np.ones((9, 3, 4, 2))}, "spans 9 positions"),
        ({"filter": np.ones((3, 3, 0, 2))}, "no input channels"),
        ({"strides": [1, 0, 1, 1]}, "strides must be positive"),
        ({"dilations": [1, 1, 1]}, "dilations must have 4 entries"),
        ({"explicit_paddings": [0] * 8}, "must be empty"),
        ({"padding": "EXPLICIT", "explicit_paddings": [0, 0, -1, 0, 0, 0, 0, 0]}, "non-negative"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    good = {"input": np.ones((1, 4, 4, 4)), "filter": np.ones((3, 3, 4, 2))}
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.raw_ops.Conv2D(**{**good, "strides": [1] * 4, "padding": "VALID", **change})


def test_a_gradient_of_the_wrong_shape_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError, match="out_backprop has shape"):
        tf.raw_ops.Conv2DBackpropInput(
            input_sizes=[1, 8, 8, 2],
            filter=np.ones((3, 3, 2, 5)),
            out_backprop=np.ones((1, 3, 4, 5)),
            strides=[1, 2, 2, 1],
            padding="SAME",
        )


@pytest.mark.parametrize("taps", [3, 5, 7])
@pytest.mark.parametrize("stride", [1, 2])
def test_depthwise_rows_of_common_widths(run_op, taps, stride):
    rng = np.random.default_rng(taps)
    for image in [(2, 9, 27, 21), (1, 3, 4, 32)]:
        problem = Problem("depthwise", image, (taps, taps, image[-1], 1), (stride, stride))
        check(run_op, problem, whole_numbers(rng, np.float32), 0)
