"""One column of text as a discrete unit: its levels, their order, and the state of each row."""

import re
import unicodedata
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from dbn_lib.tables._counts import any_number
from dbn_lib.tables._sheet import Sheet, listing

MISSING = "(missing)"
MISSING_MARKERS = {"", "na", "n/a", "#n/a", "nan", "null"}
MAX_LEVELS, MAX_NUMERIC_LEVELS, FEW_LEVELS = 60, 20, 5


def drop_incomplete_rows(sheet: Sheet, variables: list[int]) -> None:
    """Remove the rows in which a variable is empty or marked as missing, and say so."""
    gaps = {
        sheet.names[i]: {
            row for row, cell in enumerate(sheet.columns[i]) if cell.casefold() in MISSING_MARKERS
        }
        for i in variables
    }
    dropped = set().union(*gaps.values())
    names = listing(name for name, rows in gaps.items() if rows)
    if len(dropped) == len(sheet.lines):
        raise ValueError(
            f"missing='drop' leaves no rows, because of gaps in {names}; leave out the emptiest "
            "column with columns=, or pass missing='level'"
        )
    if dropped:
        sheet.notes.append(
            f"dropped {len(dropped)} of {len(sheet.lines)} rows for missing values in {names} "
            f"(the first is {sheet.where(min(dropped))})"
        )
        sheet.keep([row for row in range(len(sheet.lines)) if row not in dropped])


def encode(sheet: Sheet, column: int, merge_case: bool) -> tuple[tuple[str, ...], NDArray[np.intp]]:
    """The sorted levels of a column, and the position of each row's value among them."""
    cells, name = sheet.columns[column], sheet.names[column]
    times = Counter(cells)
    groups = defaultdict(list)
    for cell in times:
        plain = _plain(cell)
        groups[plain.casefold() if merge_case else plain].append(cell)
    label = {}
    for group in groups.values():
        usual = _plain(min(group, key=lambda cell: (-times[cell], cell)))
        label.update(dict.fromkeys(group, usual))
        if len(spellings := sorted(set(map(_plain, group)))) > 1:
            sheet.notes.append(
                f"column {name!r}: {listing(spellings)} differ only in letter case and were "
                f"counted together as {usual!r}; pass merge_case=False to keep them apart"
            )
    if "" in times:
        sheet.notes.append(
            f"column {name!r}: {times['']} of {len(cells)} cells are empty (the first is on "
            f"{sheet.where(cells.index(''))}) and were counted as the level {MISSING!r}; "
            "pass missing='drop' to leave those rows out"
        )
    levels = tuple(sorted(set(label.values()), key=_order))
    for alike in _lookalikes(levels):
        sheet.notes.append(
            f"column {name!r}: {listing(alike)} look alike but were kept as separate levels; "
            "if they mean the same, correct the data"
        )
    state = {level: i for i, level in enumerate(levels)}
    return levels, np.array([state[label[cell]] for cell in cells], dtype=np.intp)


def _plain(cell: str) -> str:
    """Name the empty cell, and write 1.0 as 1: one gap turns a column of integers into floats."""
    return re.sub(r"^(-?\d+)[.,]00?$", r"\1", cell) or MISSING


def _lookalikes(levels: tuple[str, ...]) -> list[list[str]]:
    """Groups of levels that differ only in final punctuation or in the width of their letters."""
    groups = defaultdict(list)
    for level in levels:
        groups[unicodedata.normalize("NFKC", level).rstrip(".,;:")].append(level)
    return [group for group in groups.values() if len(group) > 1]


def _order(level: str) -> tuple:
    """Numbers by value, then words alphabetically (with 9 before 10), then the missing level."""
    value = any_number(level)
    if value is not None:
        return 0, value, level
    parts = re.split(r"(\d+)", level.casefold())
    natural = [float(part) if i % 2 else part for i, part in enumerate(parts)]
    return 1 + (level == MISSING), natural, level


def check_levels(name: str, levels: tuple[str, ...], rows: float, max_levels: int | None) -> None:
    """Refuse a column that cannot be a unit, or that is very unlikely to be meant as one."""
    leave_out = "leave it out by listing the other columns in columns="
    if len(levels) == 1:
        what = "is empty" if levels[0] == MISSING else f"is constant (always {levels[0]!r})"
        raise ValueError(f"column {name!r} {what}, and a unit needs two states; {leave_out}")
    if max_levels is None:
        reason = _suspicion(levels, rows)
    else:
        reason = f"exceeds max_levels={max_levels}" if len(levels) > max_levels else None
    if reason:
        raise ValueError(
            f"column {name!r} {reason}: it has {len(levels)} different values "
            f"({listing(levels, 3)}). Group them into a few classes, or {leave_out}. If they "
            f"really are categories, pass max_levels={len(levels)}"
        )


def _suspicion(levels: tuple[str, ...], rows: float) -> str | None:
    if len(levels) <= FEW_LEVELS:
        return None
    values = [any_number(level) for level in levels if level.casefold() not in MISSING_MARKERS]
    numbers = [value for value in values if value is not None]
    numeric = len(numbers) >= len(values) - (MISSING in levels)
    if numeric and any(value % 1 for value in numbers) and 2 * len(levels) > rows:
        return "looks continuous"
    if len(levels) == rows:
        return "looks like an ID or a continuous measurement, since no value occurs twice"
    if numeric and len(levels) > MAX_NUMERIC_LEVELS:
        return "looks continuous"
    return "looks like an ID or free text" if len(levels) > MAX_LEVELS else None
