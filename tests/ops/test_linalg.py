import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tfcore import errors, raw_ops

RECTANGLES = [(1, 1), (5, 5), (7, 3), (3, 7), (30, 20), (0, 3), (3, 0)]


class Matrices:
    def __init__(self, dtype):
        self.dtype = np.dtype(dtype)
        self.rng = np.random.default_rng(0)

    def __call__(self, *shape):
        x = self.rng.normal(size=shape) + 1j * self.rng.normal(size=shape)
        return (x if self.dtype.kind == "c" else x.real).astype(self.dtype)

    def check(self, actual, expected):
        assert np.shape(actual) == np.shape(expected)
        bound = 500 * np.finfo(self.dtype).eps
        assert_allclose(actual, expected, bound, bound)


@pytest.fixture(params=[np.float32, np.float64, np.complex64, np.complex128])
def draw(request):
    return Matrices(request.param)


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def arrays(results):
    return [result.numpy() for result in results]


@pytest.mark.parametrize("n", [0, 1, 6])
def test_determinants(draw, n):
    a = draw(2, 3, n, n)
    draw.check(raw_ops.MatrixDeterminant(input=a).numpy(), np.linalg.det(a))
    draw.check(arrays(raw_ops.LogMatrixDeterminant(input=a)), np.linalg.slogdet(a))


def test_determinants_at_the_extremes():
    assert_allclose(raw_ops.MatrixDeterminant(input=np.diag([1e200, 1e200, 1e-300])).numpy(), 1e100)
    assert arrays(raw_ops.LogMatrixDeterminant(input=np.ones((2, 2)))) == [0, -np.inf]
    assert arrays(raw_ops.LogMatrixDeterminant(input=np.eye(3))) == [1, 0]


@pytest.mark.parametrize("use_adjoint", [False, True])
def test_solve_and_inverse(draw, use_adjoint):
    a, b = draw(2, 6, 6), draw(2, 6, 70)
    meant = adjoint(a) if use_adjoint else a
    draw.check(meant @ raw_ops.MatrixSolve(matrix=a, rhs=b, adjoint=use_adjoint).numpy(), b)
    draw.check(raw_ops.MatrixInverse(input=a, adjoint=use_adjoint).numpy(), np.linalg.inv(meant))


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("use_adjoint", [False, True])
def test_triangular_solve_broadcasts(draw, lower, use_adjoint):
    a, b = draw(2, 1, 4, 4) + 5 * np.eye(4, dtype=draw.dtype), draw(3, 4, 2)
    meant = np.tril(a) if lower else np.triu(a)
    x = raw_ops.MatrixTriangularSolve(matrix=a, rhs=b, lower=lower, adjoint=use_adjoint)
    draw.check(x.numpy(), np.linalg.inv(adjoint(meant) if use_adjoint else meant) @ b)


@pytest.mark.parametrize(("rows", "cols"), [(7, 3), (3, 7)])
def test_least_squares(draw, rows, cols):
    a, b = draw(rows, cols), draw(rows, 2)
    ridge = np.linalg.solve(adjoint(a) @ a + 0.5 * np.eye(cols), adjoint(a) @ b)
    draw.check(raw_ops.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0.5).numpy(), ridge)
    a = draw(rows, 2) @ draw(2, cols)
    x = raw_ops.MatrixSolveLs(matrix=a, rhs=b, l2_regularizer=0.0, fast=False)
    draw.check(x.numpy(), np.linalg.pinv(a, 1e-5) @ b)


def test_cholesky(draw):
    x = draw(2, 5, 9)
    a = x @ adjoint(x)
    draw.check(raw_ops.Cholesky(input=np.tril(a)).numpy(), np.linalg.cholesky(a))
    assert_array_equal(np.isnan(raw_ops.Cholesky(input=-a[0]).numpy()), np.tri(5))


def test_lu(draw):
    a = draw(6, 6)
    packed, order = arrays(raw_ops.Lu(input=a))
    assert abs(np.tril(packed, -1)).max() <= 1
    draw.check((np.tril(packed, -1) + np.eye(6)) @ np.triu(packed), a[order])


@pytest.mark.parametrize("shape", RECTANGLES)
@pytest.mark.parametrize("full", [False, True])
def test_qr(draw, shape, full):
    a = draw(*shape)
    q, r = arrays(raw_ops.Qr(input=a, full_matrices=full))
    expected_q, expected_r = np.linalg.qr(a, "complete" if full else "reduced")
    draw.check(q, expected_q)
    draw.check(r, expected_r)


@pytest.mark.parametrize("shape", RECTANGLES)
@pytest.mark.parametrize("full", [False, True])
def test_svd(draw, shape, full):
    a, rank = draw(*shape), min(shape)
    s, u, v = arrays(raw_ops.Svd(input=a, full_matrices=full))
    draw.check(s, np.linalg.svd(a, compute_uv=False))
    draw.check(raw_ops.Svd(input=a, compute_uv=False)[0].numpy(), s)
    draw.check(u[:, :rank] * s @ adjoint(v[:, :rank]), a)
    for vectors, size in zip([u, v], shape, strict=True):
        draw.check(adjoint(vectors) @ vectors, np.eye(size if full else rank))


def test_small_singular_values_stay_accurate():
    draw = Matrices(np.float64)
    values = np.logspace(0, -13, 40)
    a = np.linalg.qr(draw(40, 40))[0] * values @ np.linalg.qr(draw(40, 40))[0]
    assert_allclose(raw_ops.Svd(input=a)[0].numpy(), values, rtol=0, atol=2e-14)


@pytest.mark.parametrize("n", [0, 1, 2, 12])
def test_self_adjoint_eig(draw, n):
    x = draw(2, n, n)
    a = x + adjoint(x)
    e, v = arrays(raw_ops.SelfAdjointEigV2(input=np.tril(a)))
    draw.check(e, np.linalg.eigvalsh(a))
    draw.check(raw_ops.SelfAdjointEigV2(input=a, compute_v=False)[0].numpy(), e)
    draw.check(v * e[:, None] @ adjoint(v), a)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_decompositions_survive_extreme_scales(scale):
    a = Matrices(np.float64)(5, 5)
    s = raw_ops.Svd(input=a[:3] * scale)[0].numpy()
    assert_allclose(s / scale, np.linalg.svd(a[:3], compute_uv=False))
    e = raw_ops.SelfAdjointEigV2(input=a * scale)[0].numpy()
    assert_allclose(e / scale, np.linalg.eigvalsh(a))


def test_matrices_that_are_not_finite():
    a = np.array([[1, 2, 3], [np.nan, 1, 0]])
    assert np.isnan(raw_ops.Svd(input=a)[0].numpy()).all()
    with pytest.raises(errors.InvalidArgumentError, match="infinity or NaN"):
        raw_ops.SelfAdjointEigV2(input=a[:, :2])


def test_bad_matrices_are_refused():
    singular = np.ones((2, 2))
    for op in (raw_ops.MatrixInverse, raw_ops.Lu):
        with pytest.raises(errors.InvalidArgumentError, match="not invertible"):
            op(input=singular)
    with pytest.raises(errors.InvalidArgumentError, match="square"):
        raw_ops.Cholesky(input=np.ones((2, 3)))
    with pytest.raises(errors.InvalidArgumentError, match="rows of matrix and rhs"):
        raw_ops.MatrixSolve(matrix=singular, rhs=np.ones((3, 1)))
    with pytest.raises(errors.InvalidArgumentError, match="lacks full rank"):
        raw_ops.MatrixSolveLs(matrix=0 * singular, rhs=singular, l2_regularizer=0.0)
