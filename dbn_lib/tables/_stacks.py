"""Stage 5, for a table of counts: several tables of the same people, one below the other."""

from itertools import groupby, pairwise

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._cells import is_number
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._sums import MAX_LABELS, ODDS, odds_against

UNANSWERED = 0.1  # the share by which two questions' totals may differ


def refuse_stacked_tables(sheet: Sheet, request: Request) -> None:
    """Ask if blocks of rows have labels of their own, and equal totals."""
    counts = sheet.counts
    if counts is None or len(counts) > MAX_LABELS or len(sheet.columns) not in (1, 2):
        return
    *outer, inner = sheet.columns.values()
    starts = _marked_blocks(sheet, counts, outer)
    if not starts and not outer and not all(map(is_number, inner)):  # numbers are one scale
        starts = _equal_blocks(counts)
    blocks = [set(inner[start:stop]) for start, stop in pairwise(starts)]
    if not any(block.isdisjoint(blocks[0]) for block in blocks):
        return
    lines = sheet.lines[starts[1] :]
    if not request.keep.issuperset(lines):
        raise ValueError(
            f"count: {sheet.show(starts[1])} may start another table of the same people, since the "
            f"totals agree. Pass {request.skipping(lines)} to read only the first table, or "
            f"{request.keeping(lines)} if each person is counted once"
        )


def _marked_blocks(sheet: Sheet, counts: Array, outer: list[list[str]]) -> list[int]:
    """The bounds of the blocks under each outer label, or between gaps, if their totals agree."""
    # Rows on consecutive lines are all equally far from their positions.
    marks = outer[0] if outer else [line - row for row, line in enumerate(sheet.lines)]
    sizes = [len(list(block)) for _, block in groupby(marks)]
    starts = [0, *np.cumsum(sizes).tolist()]
    totals = np.add.reduceat(counts, starts[:-1])
    agree = np.allclose(totals, totals.max(axis=0), rtol=UNANSWERED)
    return starts if agree and len(sizes) > 1 and min(sizes) > 1 else []


def _equal_blocks(counts: Array) -> list[int]:
    """With nothing to mark them, blocks must have the very same total, and hardly by chance."""
    running = counts.cumsum(axis=0)
    for number in range(len(counts) // 2, 1, -1):
        share = running[-1] / number
        reached = [np.isclose(running, share * k).all(axis=1) for k in range(1, number + 1)]
        if not all(map(np.any, reached)):
            continue
        starts = [0, *(int(rows.argmax()) + 1 for rows in reached)]
        odds = odds_against(np.tile(share, number - 1), counts)
        if min(np.diff(starts)) > 1 and np.ptp(counts) > 0 and odds > ODDS * len(counts) / 2:
            return starts
    return []
