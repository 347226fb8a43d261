"""Linear algebra on matrices, which are the last two axes of a batch."""

from tfcore import _missing
from tfcore._arrays.creation import eye as eye
from tfcore.linalg._composite_operators import (
    LinearOperatorAdjoint as LinearOperatorAdjoint,
    LinearOperatorBlockDiag as LinearOperatorBlockDiag,
    LinearOperatorBlockLowerTriangular as LinearOperatorBlockLowerTriangular,
    LinearOperatorComposition as LinearOperatorComposition,
    LinearOperatorInversion as LinearOperatorInversion,
    LinearOperatorKronecker as LinearOperatorKronecker,
    LinearOperatorLowRankUpdate as LinearOperatorLowRankUpdate,
)
from tfcore.linalg._decompositions import (
    cholesky as cholesky,
    det as det,
    eig as eig,
    eigh as eigh,
    eigh_tridiagonal as eigh_tridiagonal,
    eigvals as eigvals,
    eigvalsh as eigvalsh,
    logdet as logdet,
    lu as lu,
    matrix_rank as matrix_rank,
    pinv as pinv,
    qr as qr,
    slogdet as slogdet,
    svd as svd,
)
from tfcore.linalg._operator import LinearOperator as LinearOperator
from tfcore.linalg._products import (
    cross as cross,
    einsum as einsum,
    matmul as matmul,
    matvec as matvec,
    tensordot as tensordot,
)
from tfcore.linalg._simple_operators import (
    LinearOperatorCirculant as LinearOperatorCirculant,
    LinearOperatorDiag as LinearOperatorDiag,
    LinearOperatorFullMatrix as LinearOperatorFullMatrix,
    LinearOperatorHouseholder as LinearOperatorHouseholder,
    LinearOperatorIdentity as LinearOperatorIdentity,
    LinearOperatorLowerTriangular as LinearOperatorLowerTriangular,
    LinearOperatorPermutation as LinearOperatorPermutation,
    LinearOperatorScaledIdentity as LinearOperatorScaledIdentity,
    LinearOperatorToeplitz as LinearOperatorToeplitz,
    LinearOperatorTridiag as LinearOperatorTridiag,
    LinearOperatorZeros as LinearOperatorZeros,
)
from tfcore.linalg._solvers import (
    banded_triangular_solve as banded_triangular_solve,
    cholesky_solve as cholesky_solve,
    expm as expm,
    inv as inv,
    logm as logm,
    lstsq as lstsq,
    lu_matrix_inverse as lu_matrix_inverse,
    lu_reconstruct as lu_reconstruct,
    lu_solve as lu_solve,
    solve as solve,
    sqrtm as sqrtm,
    triangular_solve as triangular_solve,
    tridiagonal_matmul as tridiagonal_matmul,
    tridiagonal_solve as tridiagonal_solve,
)
from tfcore.linalg._structure import (
    adjoint as adjoint,
    band_part as band_part,
    diag as diag,
    diag_part as diag_part,
    matrix_transpose as matrix_transpose,
    norm as norm,
    normalize as normalize,
    set_diag as set_diag,
    tensor_diag as tensor_diag,
    tensor_diag_part as tensor_diag_part,
    trace as trace,
)
from tfcore.math import l2_normalize as l2_normalize
from tfcore.math._clipping import global_norm as global_norm

__getattr__ = _missing.module_getattr(__name__)
