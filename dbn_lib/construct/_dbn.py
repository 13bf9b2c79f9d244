"""A distribution in, a deep belief network out."""

from numpy.typing import ArrayLike

from dbn_lib._checks import as_distribution, as_int, as_tolerance
from dbn_lib.construct._sharing import check_size, from_schedule
from dbn_lib.construct._sharpness import sharpness
from dbn_lib.networks import DBN
from dbn_lib.schedules._methods import as_method


def dbn(
    target: ArrayLike, depth: int | None = None, *, method: str = "montufar", tol: float = 1e-6
) -> DBN:
    """Return a network whose divergence from `target` is at most ``bounds.dbn_error + tol``.

    Parameters
    ----------
    target
        A distribution with one axis per unit. Every layer has these units.
    depth
        The exact number of layers. By default, the method's `bounds.universal_depth`.
    method
        ``"montufar"`` is the construction of Theorems 10 and 2.
    tol
        What finite weights may add to the bound, in nats. At least 1e-12.

    Examples
    --------
    >>> import numpy as np
    >>> from dbn_lib import kl
    >>> parity = np.indices((2, 2, 2, 2)).sum(axis=0) % 2 / 8
    >>> net = dbn(parity)
    >>> net.depth, kl(parity, net.marginal()) < 1e-6
    (5, True)
    """
    p, plan, tol = as_distribution(target), as_method(method), as_tolerance(tol)
    depth = plan.universal_depth(p.shape) if depth is None else as_int(depth, "depth", 2)
    check_size(p.shape, depth)
    assert plan.schedule is not None
    return from_schedule(p, plan.schedule(p.shape, depth), K=sharpness(p.shape, depth, tol))
