"""Stage 5, for a table of counts: the stray rows that spoil a sum, and so would hide it.

"Of which new", a margin of error and a test statistic look like counts. A total leaves them out.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._sums import FOOT, MAX_LABELS, ODDS, Sums, odds_against


def refuse_rows_outside_a_total(sheet: Sheet, counts: Array, sums: Sums, request: Request) -> None:
    """Ask if a row near an end is the sum of all the others but a few."""
    size = len(counts)
    if sums.complete or size > MAX_LABELS:
        return
    known = set(sums.rows)
    for total in sorted({*sums.rows[-1:], *range(size)[-FOOT:], 0}, reverse=True):
        others = [row for row in range(size) if row != total and row not in known]
        excess = counts[others].sum(axis=0) - counts[total]
        if not excess.any() or (excess < 0).any():
            continue
        odds = math.inf if total in known else odds_against(counts[total], counts[others])
        for strays in _few_of(others, total, odds):
            if np.allclose(counts[strays].sum(axis=0), excess, rtol=1e-9):
                lines = [sheet.lines[row] for row in strays]
                raise ValueError(
                    f"count: {sheet.show(total)} is the sum of the other rows, but for "
                    f"{', '.join(map(sheet.show, strays))}. Pass {request.skipping(lines)} to "
                    f"leave out what is a part of another row or no data, "
                    f"{request.skipping([sheet.lines[total]])} to leave out only the sum, or "
                    "totals=False if all this is data"
                )


def _few_of(rows: list[int], total: int, odds: float) -> Iterator[list[int]]:
    """The rows below a total, and then any one, two or three, while a match would be no chance."""
    below = [row for row in rows if row > total]
    if 0 < 2 * len(below) < len(rows) and odds > ODDS:
        yield below
    for number in range(1, 4):
        tries = math.comb(len(rows), number)
        if 2 * number < len(rows) and ODDS * tries < min(odds, 10**5):
            yield from map(list, combinations(rows, number))


def refuse_rows_that_break_a_margin(sheet: Sheet, counts: Array, request: Request) -> None:
    """Ask if a cross-tab's first or last column is the sum of the others in most rows."""
    for column in (-1, 0) if len(sheet.counted) > 2 else ():
        margin = counts[:, column]
        parts = np.delete(counts, column, axis=1)
        fits = np.isclose(parts.sum(axis=1), margin) & (np.count_nonzero(parts, axis=1) > 1)
        breaks = np.flatnonzero(~np.isclose(parts.sum(axis=1), margin, rtol=0.1, atol=1))
        if len(breaks) and 2 * fits.sum() > len(counts):
            name = sheet.counted[column]
            counted = [other for other in sheet.counted if other != name]
            raise ValueError(
                f"count: column {name!r} is the sum of the others, but not on "
                f"{sheet.show(breaks[0])}. Pass {request.skipping(sheet.lines[i] for i in breaks)} "
                f"to leave out what is not data, count={counted} with {request.excluding([name])} "
                "to leave out only the column, or totals=False if all this is data"
            )
