import numpy as np

from tests.compat import case, laxer, other_values, stricter


def lacks_rank(a):
    x = (a.input if hasattr(a, "input") else a.matrix).astype(np.complex128)
    return x.any() and getattr(a, "fast", True) and (np.linalg.cond(x) > 1e3).any()


# Resizing an argument repeats its values, which often makes a matrix singular.
ROUNDING = [
    difference(
        "Matrices are factored in double precision, so rounding errors differ, and with them the"
        " outcome for a matrix that is singular or nearly so.",
        when=lacks_rank,
    )
    for difference in (other_values, stricter, laxer)
]


def matrices(g, dtype, rows, cols, batch=None):
    """Well conditioned, so that TensorFlow's float32 results are accurate too."""
    batch = g.shape(0, 2, high=3) if batch is None else batch
    x = g.array([*batch, rows, cols], dtype, -1, 1)
    return (x + np.eye(rows, cols) * g.choice([-4, 4])).astype(dtype)


def shuffled_squares(g):
    n = g.dim(6)
    return matrices(g, g.dtype("T"), n, n)[..., g.permutation(n), :]


@case("MatrixDeterminant", "LogMatrixDeterminant", differences=ROUNDING)
def determinant(g):
    return {"input": shuffled_squares(g)}


@case("MatrixInverse", differences=ROUNDING)
def inverse(g):
    return {"input": shuffled_squares(g) * g.bool(0.9), "adjoint": g.bool()}


@case("Lu", differences=ROUNDING)
def lu(g):
    return {
        "input": shuffled_squares(g) * g.bool(0.9),
        "output_idx_type": g.dtype("output_idx_type"),
    }


@case(
    "Cholesky",
    differences=[
        other_values(
            "A matrix that is not positive definite gives NaN in the lower triangle and zeros"
            " above it. TensorFlow leaves part of that result unwritten.",
            when=lambda a: (np.linalg.eigvalsh(a.input) < 1e-3).any(),
        )
    ],
)
def cholesky(g):
    n = g.dim(6)
    x = matrices(g, g.dtype("T"), n, n)
    return {"input": np.tril(x @ x.conj().swapaxes(-1, -2)) * g.choice([1, 1, 1, -1])}


@case("MatrixSolve", differences=ROUNDING)
def solve(g):
    matrix = shuffled_squares(g)
    rhs = g.array([*matrix.shape[:-1], g.dim()], matrix.dtype)
    return {"matrix": matrix, "rhs": rhs, "adjoint": g.bool()}


@case("MatrixTriangularSolve")
def triangular_solve(g):
    dtype, n, batch = g.dtype("T"), g.dim(6), g.shape(0, 2, high=3)
    return {
        "matrix": matrices(g, dtype, n, n, g.broadcastable(batch)) * g.bool(0.9),
        "rhs": g.array([*g.broadcastable(batch), n, g.choice([0, 1, 3, 70])], dtype),
        "lower": g.bool(),
        "adjoint": g.bool(),
    }


@case(
    "MatrixSolveLs",
    differences=[
        *ROUNDING,
        stricter(
            "`l2_regularizer` is checked even if the batch is empty.", mutated="l2_regularizer"
        ),
    ],
)
def least_squares(g):
    matrix = matrices(g, g.dtype("T"), g.dim(6), g.dim(6))
    fast = g.bool()
    if not fast and g.bool():
        matrix[..., -1:] = matrix[..., :1]
    return {
        "matrix": matrix,
        "rhs": g.array([*matrix.shape[:-1], g.dim()], matrix.dtype),
        "l2_regularizer": np.array(g.choice([0.0, 0.5])),
        "fast": fast,
    }


@case("Qr", differences=ROUNDING)
def qr(g):
    return {"input": matrices(g, g.dtype("T"), g.dim(6), g.dim(6)), "full_matrices": g.bool()}


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def svd_invariants(args, arrays):
    """The vectors are unique only up to phase, so compare what they multiply to."""
    s, u, v = arrays
    if not args.compute_uv:
        return [s]
    rank = s.shape[-1]
    return [s, (u[..., :rank] * s[..., None, :]) @ adjoint(v[..., :rank]), adjoint(v) @ v]


@case("Svd", view=svd_invariants)
def svd(g):
    x = g.array([*g.shape(0, 2, high=3), g.dim(6), g.dim(6)], g.dtype("T"))
    return {"input": x, "compute_uv": g.bool(0.8), "full_matrices": g.bool()}


def eig_invariants(args, arrays):
    e, v = arrays
    return [e, (v * e[..., None, :]) @ adjoint(v)] if args.compute_v else [e]


@case("SelfAdjointEigV2", view=eig_invariants)
def self_adjoint_eig(g):
    n = g.dim(6)
    x = g.array([*g.shape(0, 2, high=3), n, n], g.dtype("T"))
    return {"input": x + adjoint(x) + np.triu(x, 1), "compute_v": g.bool(0.8)}


def general_eig_invariants(args, arrays):
    """TensorFlow gives the values of a real matrix in no particular order."""
    e, v = arrays
    values = [np.sort(np.abs(e)), e.sum(-1), (e * e).sum(-1)]
    if not args.compute_v:
        return values
    return [*values, args.input @ v - v * e[..., None, :] + 1, np.linalg.norm(v, axis=-2)]


@case("Eig", view=general_eig_invariants, tolerance=10)
def eig(g):
    n = g.dim(5)
    x = g.array([*g.shape(0, 2, high=3), n, n], g.dtype("T"), -1, 1)
    return {"input": x, "compute_v": g.bool(0.8), "Tout": np.result_type(x.dtype, np.complex64)}


@case("MatrixSquareRoot", "MatrixLogarithm", differences=ROUNDING, tolerance=4)
def matrix_function(g):
    n, dtype = g.dim(5), g.dtype("T")
    return {
        "input": (g.array([*g.shape(0, 2, high=3), n, n], dtype, -1, 1) + 5 * np.eye(n)).astype(
            dtype
        )
    }


@case("TridiagonalSolve", tolerance=10)
def tridiagonal_solve(g):
    n, dtype, batch = g.dim(6, empty=False), g.dtype("T"), g.shape(0, 2, high=3)
    diagonals = g.array([*batch, 3, n], dtype, -1, 1)
    diagonals[..., 1, :] += 3
    return {
        "diagonals": diagonals,
        "rhs": g.array([*batch, n, g.dim()], dtype),
        "partial_pivoting": g.bool(),
    }
