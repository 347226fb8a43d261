"""Calls of the API, as text, so that the same one can run on tfcore and on TensorFlow.

A line of api_cases.txt may use `tf`, `np` and the tensors of INPUTS. One that starts with "!"
must raise, and one that starts with "=" needs its shapes in advance or runs only eagerly.
"""

from pathlib import Path

import numpy as np

_rng = np.random.default_rng(0)


def _floats(*shape):
    return _rng.uniform(-1, 1, shape).astype(np.float32)


_square = _floats(2, 3, 3)
INPUTS = {
    "x": _floats(4, 3),
    "y": _floats(4, 3),
    "p": np.abs(_floats(4, 3)) * 0.9 + 0.05,
    "t": _floats(2, 3, 4),
    "v": _floats(16),
    "c": _floats(4, 6) + 1j * _floats(4, 6),
    "m": _square + 3 * np.eye(3, dtype=np.float32),
    "spd": _square @ _square.swapaxes(1, 2) + np.eye(3, dtype=np.float32),
    "i": np.array([2, 0, 1, 2], np.int32),
    "k": np.array([[0, 2], [1, 1], [2, 0], [1, 2]], np.int32),
    "img": np.abs(_floats(2, 12, 14, 3)),
    "u8": _rng.integers(256, size=(2, 5, 6, 3), dtype=np.uint8),
    "vol": _floats(2, 4, 5, 4, 2),
    "w": _floats(3, 2, 3, 2),
    "s": np.array([["a b", "Cd "], ["é", "12"]], object),
}

_UNARY = """abs acos asin asinh atan atanh bessel_i0 bessel_i1e ceil conj cos cosh digamma erf erfc
erfcinv erfinv exp expm1 floor imag is_finite is_inf is_nan lbeta lgamma log log1p log_sigmoid
log_softmax ndtri negative real reciprocal reciprocal_no_nan rint round rsqrt sigmoid sign sin sinh
softmax softplus softsign sqrt square tan tanh zero_fraction is_non_decreasing"""
_BINARY = """add atan2 divide divide_no_nan equal floordiv floormod greater greater_equal igamma
igammac less less_equal maximum minimum multiply multiply_no_nan nextafter not_equal pow
squared_difference subtract truediv xdivy xlog1py xlogy"""
_REDUCTIONS = "euclidean_norm logsumexp max mean min prod std sum variance"
_METHODS = "area bicubic bilinear gaussian lanczos3 lanczos5 mitchellcubic nearest"

_OPERATORS = [
    "FullMatrix(m)",
    "LowerTriangular(m)",
    "Diag(x[:2])",
    "ScaledIdentity(3, v[:2])",
    "Identity(3, [2])",
    "Permutation([2, 0, 1])",
    "Householder(x[:2])",
    "Toeplitz(m[0, 0], x[0])",
    'Tridiag(tf.linalg.band_part(m, 1, 1), "matrix")',
    "Adjoint(@FullMatrix(m))",
    "Inversion(@LowerTriangular(m))",
    "Composition([@Diag(p[0]), @FullMatrix(m)])",
    "Kronecker([@Diag(p[0, :1]), @FullMatrix(m)])",
    "BlockDiag([@Diag(p[0, :1]), @FullMatrix(m[:, :2, :2])])",
    "BlockLowerTriangular([[@Diag(p[0, :1])], [@FullMatrix(x[:2, :1]), "
    "@FullMatrix(m[0, :2, :2])]])",
    "LowRankUpdate(@FullMatrix(m), x[:3, :2], p[0, :2])",
]
_USES = (
    "a.to_dense(), a.matmul(t, True), a.solve(t), a.matvec(y[:2]), a.determinant(), "
    "a.log_abs_determinant(), a.trace(), a.shape_tensor(), a.H.inverse().to_dense()"
)
_WRITTEN = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")

CASES = [
    *(f"tf.math.{name}(p)" for name in _UNARY.split()),
    *(f"tf.math.{name}(p, abs(y[0]))" for name in _BINARY.split()),
    *(
        f"tf.math.reduce_{f}(t), tf.math.reduce_{f}(t, [0, -1]), tf.math.reduce_{f}(t, 1, True)"
        for f in _REDUCTIONS.split()
    ),
    *(
        f"[tf.image.resize(img, [5, 17], {name!r}, antialias=a) for a in (False, True)]"
        for name in _METHODS.split()
    ),
    *(
        f"=[({_USES}) for a in [@{made}]]".replace("@", "tf.linalg.LinearOperator")
        for made in _OPERATORS
    ),
    *_WRITTEN.strip().splitlines(),
]


def evaluate(tf, case, inputs=None):
    """The case's results as a flat list."""
    if inputs is None:
        inputs = {name: tf.constant(value) for name, value in INPUTS.items()}
    try:
        results = eval(case.lstrip("!="), {"tf": tf, "np": np, **inputs})
    finally:
        if tf.executing_eagerly():
            tf.random.set_seed(None)
    return [result for result in tf.nest.flatten(results) if result is not None]


def assert_same(ours, theirs):
    assert len(ours) == len(theirs)
    for position, pair in enumerate(zip(ours, theirs, strict=True)):
        got, expected = (np.asarray(result) for result in pair)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape), f"result {position}"
        if got.dtype.kind in "fc":
            np.testing.assert_allclose(got, expected, 1e-4, 2e-5, err_msg=f"result {position}")
        else:
            np.testing.assert_array_equal(got, expected, f"result {position}")
