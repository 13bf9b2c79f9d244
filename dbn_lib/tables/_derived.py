"""Stage 5, for a table of counts: the shares and averages that were worked out from them."""

import re

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._sums import Mask

ROUNDING = 0.5  # a share or an average may be shown as a whole number
PERCENT = re.compile(r"(^|[^\d\s])\s*%")  # "Row %", but not "5%" or "5 %"


def refuse_derived_rows(sheet: Sheet, counts: Array, roles: Roles, request: Request) -> None:
    """Reports put a row of percentages under each row of counts, or under them all."""
    derived = np.zeros(len(counts), dtype=bool)
    for name, cells in sheet.columns.items():
        labels = set(filter(PERCENT.search, set(cells).difference(roles.declared.get(name, ()))))
        if labels:
            derived |= [cell in labels for cell in cells]
    if roles.across:
        derived |= _are_derived(counts, fractions=2)  # one fraction may be a column's doing
    lines = [
        line for line in np.compress(derived, sheet.lines).tolist() if line not in request.keep
    ]
    if lines and not derived.all():
        raise ValueError(
            f"count: {sheet.show(sheet.lines.index(lines[0]))} may hold shares or averages. Pass "
            f"{request.skipping(lines)} to leave out what is not data, or "
            f"{request.keeping(lines)} for what is data"
        )


def refuse_derived_columns(
    counts: Array, names: tuple[str, ...], roles: Roles, request: Request
) -> None:
    """The same for the columns of a cross-tab. `counts` has no margins left."""
    derived = np.array([bool(PERCENT.search(name)) for name in names])
    derived = (derived & ~derived.all()) | _are_derived(counts.T, fractions=1)
    derived[-1] |= _describes_the_others(counts[:, -1], counts[:, :-1])
    declared = roles.declared.get(roles.across or "", ())
    if found := [name for name, odd in zip(names, derived) if odd and name not in declared]:
        counted = [name for name in roles.counted if name not in found]
        levels = {roles.across: list(names)}
        raise ValueError(
            f"count: column {found[0]!r} may hold shares or averages. Pass count={counted} with "
            f"{request.excluding(found)} to leave those out, or levels={levels} if all are counts"
        )


def _are_derived(rows: Array, *, fractions: int) -> Mask:
    """The rows with so many fractions among whole ones, or with the shares of the row before."""
    fractional = np.count_nonzero(rows % 1, axis=1) >= fractions
    derived = fractional & (3 * fractional.sum() <= 2 * len(rows))
    before = rows[:-1]
    for whole in (before.sum(axis=1), before.max(axis=1)) if rows.shape[1] > 1 else ():
        with np.errstate(all="ignore"):  # the largest is the whole, if there is a margin
            shares = 100 * before / whole[:, None]
        derived[1:] |= (np.abs(rows[1:] - shares) <= ROUNDING).all(axis=1) & (whole != 100)
    return derived


def _describes_the_others(last: Array, others: Array) -> bool:
    """Whether a column is the mean of each row, or the share of one cell in it."""
    if not others.size or np.count_nonzero(np.ptp(others, axis=1)) < 2:
        return False  # among even counts, the mean is no more than a tie
    with np.errstate(all="ignore"):
        known = [others.mean(axis=1), *(100 * others.T / others.sum(axis=1))]
    return any(np.allclose(last, own, rtol=0, atol=ROUNDING) for own in known)
