"""Stage 5, for a table of counts: the stray rows that are no cells of it.

"Of which new", a margin of error and a test statistic look like counts. A total leaves them out.
"""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._sums import FOOT, MAX_LABELS, ODDS, Sums, odds_against

MAX_TRIES = 500


def refuse_rows_outside_a_total(sheet: Sheet, counts: Array, sums: Sums, request: Request) -> None:
    """Ask if a row near an end is the sum of all the others but a few."""
    rows = range(len(counts))
    if sums.complete or len(rows) > MAX_LABELS:
        return
    ends = sorted({*sums.rows[-1:], *rows[-FOOT:], 0}, reverse=True)
    ends = [row for row in ends if _has_own_label(sheet, row)]
    # A sum that was found may be chance, so the search is also made without.
    for known, total in product(dict.fromkeys([tuple(sums.rows), ()]), ends):
        others = [row for row in rows if row != total and row not in known]
        if strays := _left_out(counts, total, others, sums):
            lines = [sheet.lines[row] for row in strays]
            raise ValueError(
                f"count: {sheet.show(total)} is the sum of the other rows, but for "
                f"{', '.join(map(sheet.show, strays))}. Pass {request.skipping(lines)} to leave "
                "out what is a part of another row or no data, "
                f"{request.skipping([sheet.lines[total]])} to leave out only the sum, or "
                "totals=False if all this is data"
            )


def _left_out(counts: Array, total: int, others: list[int], sums: Sums) -> list[int]:
    """The few of the other rows without which they add up to the total, and hardly by chance."""
    excess = counts[others].sum(axis=0) - counts[total]
    if not excess.any() or (excess < 0).any():
        return []
    is_suspect = total in sums.rows
    for strays, tries in _few_of(others, total):
        if np.allclose(counts[strays].sum(axis=0), excess, rtol=1e-9):
            parts = [row for row in others if row not in strays]
            unlikely = odds_against(counts[total], counts[parts]) > ODDS * tries
            if unlikely or (is_suspect and (tries == 1 or not sums.exact)):
                return strays
    return []


def _has_own_label(sheet: Sheet, row: int) -> bool:
    columns = sheet.columns.values()
    return any(not cells[row] or cells.count(cells[row]) == 1 for cells in columns)


def _few_of(rows: list[int], total: int) -> Iterator[tuple[list[int], int]]:
    """The rows below a total, and then any one, two or three; each with the number of its like."""
    below = [row for row in rows if row > total]
    if 0 < 2 * len(below) < len(rows):
        yield below, 1
    for number in range(1, 4):
        tries = math.comb(len(rows), number)
        if 2 * number < len(rows) and tries <= MAX_TRIES:
            yield from ((list(few), tries) for few in combinations(rows, number))


def refuse_indented_parts(sheet: Sheet, request: Request) -> None:
    """With no total to go by, "of which" shows only as an indented row under a larger one."""
    if sheet.counts is None or len(sheet.lines) > MAX_LABELS:
        return
    wholes = {}  # for each line, the counts of the row that it is or is indented under
    parts = []
    for line, counts in zip(sheet.lines, sheet.counts):
        if line not in sheet.indented:
            wholes[line] = counts
        elif line - 1 in wholes:
            wholes[line] = wholes[line - 1]
            if (counts <= wholes[line]).all() and line not in request.keep:
                parts.append(line)
    if parts:
        raise ValueError(
            f"count: {sheet.show(sheet.lines.index(parts[0]))} is indented, and may be a part of "
            f"the row above. Pass {request.skipping(parts)} to leave such parts out, or "
            f"{request.keeping(parts)} if each person is counted once"
        )


def refuse_rows_that_break_a_margin(sheet: Sheet, counts: Array, request: Request) -> None:
    """Ask if a cross-tab's first or last column is the sum of the others in most rows."""
    for column in (-1, 0) if len(sheet.counted) > 2 else ():
        margin = counts[:, column]
        parts = np.delete(counts, column, axis=1)
        fits = np.isclose(parts.sum(axis=1), margin) & (np.count_nonzero(parts, axis=1) > 1)
        breaks = np.flatnonzero(~np.isclose(parts.sum(axis=1), margin, rtol=0.1, atol=1)).tolist()
        if breaks and 2 * fits.sum() > len(counts):
            name = sheet.counted[column]
            counted = [other for other in sheet.counted if other != name]
            raise ValueError(
                f"count: column {name!r} is the sum of the others, but not on "
                f"{sheet.show(breaks[0])}. Pass {request.skipping(sheet.lines[i] for i in breaks)} "
                f"to leave out what is not data, count={counted} with {request.excluding([name])} "
                "to leave out only the column, or totals=False if all this is data"
            )
