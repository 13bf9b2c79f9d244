"""Stage 5, for a cross-tab: the columns that were worked out from its counts, and hold none."""

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles

ROUNDING = 0.5  # a share or an average may be shown as a whole number


def refuse_derived_columns(
    counts: Array, names: tuple[str, ...], roles: Roles, request: Request
) -> None:
    """The cells of a cross-tab are all of one kind. `counts` has no margins left."""
    fractional = (counts % 1).any(axis=0)
    in_percent = np.array(["%" in name for name in names])
    derived = (fractional & ~fractional.all()) | (in_percent & ~in_percent.all())
    if len(counts) > 1:  # one row would prove nothing
        with np.errstate(all="ignore"):
            derived[1:] |= _are_shares_of_the_column_before(counts)
            derived[-1] |= _describes_the_others(counts[:, -1], counts[:, :-1])
    declared = roles.declared.get(roles.across or "", ())
    if found := [name for name, odd in zip(names, derived) if odd and name not in declared]:
        counted = [name for name in roles.counted if name not in found]
        raise ValueError(
            f"count: column {found[0]!r} may hold shares or averages. Pass count={counted} with "
            f"{request.excluding(found)} to leave those out, or totals=False if they are counts"
        )


def _are_shares_of_the_column_before(counts: Array) -> Array:
    shares = 100 * counts[:, :-1] / counts[:, :-1].sum(axis=0)
    return np.asarray((np.abs(counts[:, 1:] - shares) <= ROUNDING).all(axis=0))


def _describes_the_others(last: Array, others: Array) -> bool:
    """Whether a column is the mean of each row, or the share of one cell in it."""
    if not others.size or np.count_nonzero(np.ptp(others, axis=1)) < 2:
        return False  # among even counts, the mean is no more than a tie
    shares = 100 * others.T / others.sum(axis=1)
    known = [others.mean(axis=1), *shares]
    return any(np.allclose(last, own, rtol=0, atol=ROUNDING) for own in known)
