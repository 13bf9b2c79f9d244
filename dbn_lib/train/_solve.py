"""Many small linear systems at once."""

import numpy as np

from dbn_lib._checks import Array


def solve_positive(matrices: Array, vectors: Array) -> Array:
    """Solve a stack of positive definite systems. A singular one may give NaN, but never raises."""
    count, size = vectors.shape
    if size > 32 or count < 3 * size:
        try:
            return np.linalg.solve(matrices, vectors[..., None])[..., 0].astype(float, copy=False)
        except np.linalg.LinAlgError:
            pass
    return _cholesky_solve(matrices, vectors)


def _cholesky_solve(matrices: Array, vectors: Array) -> Array:
    """Cholesky's method with the batch axis last, so that each operation is on long vectors."""
    count, size = vectors.shape
    # U^T U = A is found row by row. With b as an extra column, that also solves U^T y = b.
    u = np.empty((size, size + 1, count))
    u[:, :size], u[:, size] = matrices.transpose(1, 2, 0), vectors.T
    for i in range(size):
        row = u[i, i:]
        row -= np.einsum("kb,kjb->jb", u[:i, i], u[:i, i:])
        row *= 1 / np.sqrt(row[0])
    x = u[:, size]
    for i in reversed(range(size)):
        x[i] /= u[i, i]
        x[:i] -= u[:i, i] * x[i]
    return x.T.copy()
