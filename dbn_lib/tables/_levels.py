"""Stage 6: one column of text as a discrete unit, with its levels and the state of each row."""

import math
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dbn_lib.tables._cells import NO_ANSWER, is_number, listing, number
from dbn_lib.tables._count_search import FEW_LEVELS
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._spelling import MISSING, grouped, matched, refuse_lookalikes

MAX_LEVELS, MAX_NUMERIC_LEVELS = 60, 20


class Unit(NamedTuple):
    levels: Levels
    states: NDArray[np.int32]
    notes: list[str]


class NotAUnit(ValueError):
    """A column is constant, or holds no categories. The message says which."""

    def __init__(self, fault: str, other_way: str = "") -> None:
        super().__init__(fault)
        self.other_way = other_way


def without_incomplete_rows(sheet: Sheet, roles: Roles) -> Sheet:
    """Drop the rows in which a variable is empty or marked as missing."""
    rows: set[int] = set()
    names = []
    for name in roles.variables:
        markers = NO_ANSWER | _sign_for_no_answer(sheet.columns[name])
        markers -= set(filter(None, roles.declared.get(name, ())))
        if gaps := [row for row, cell in enumerate(sheet.columns[name]) if cell in markers]:
            rows.update(gaps)
            names.append(name)
    if not rows:
        return sheet
    what = f"{len(rows)} of {len(sheet.lines)} rows for missing values in {listing(names)}"
    rest = sheet.without(rows)
    if not rest.lines or (rest.counts is not None and not rest.counts.any()):
        raise ValueError(
            f"missing='drop' leaves no rows with observations: it drops {what}. Leave out the "
            "emptiest column with exclude=, or pass missing='level'"
        )
    return rest.noting(f"dropped {what} (the first is {sheet.place(sheet.lines[min(rows)])})")


def _sign_for_no_answer(cells: list[str]) -> set[str]:
    """A point or a question mark, unless other signs are answers too."""
    signs = {text for text in set(cells) if text and not any(map(str.isalnum, text))}
    return signs if signs in ({"."}, {"?"}) else set()


def to_units(sheet: Sheet, roles: Roles, request: Request) -> list[Unit]:
    """A unit for each variable. An export has many columns that are none, so all are named."""
    units = []
    faults = {}
    for name in roles.variables:
        try:
            units.append(_to_unit(sheet, name, roles, request))
        except NotAUnit as fault:
            faults[name] = fault
    if faults:
        first = next(iter(faults.values()))
        what = f"all {len(faults)} such columns" if len(faults) > 1 else "it"
        raise ValueError(
            f"{first}. Leave {what} out with {request.excluding(faults)}{first.other_way}"
        )
    return units


def _to_unit(sheet: Sheet, name: str, roles: Roles, request: Request) -> Unit:
    """Find the levels of a column, unless the caller has fixed them, and the state of each row."""
    cells = sheet.columns[name]
    if name in roles.declared:
        given = roles.declared[name]
        gaps = NO_ANSWER.intersection(cells).difference(given)
        if gaps and isinstance(request.levels, tuple) and not {"", MISSING} & set(given):
            given = (*given, MISSING)  # a scale lists the answers, and anyone may give none
        return with_levels(sheet, name, given, request)
    times = Counter(cells)
    times.update(dict.fromkeys(sheet.categories.get(name, []), 0))
    # A table of counts of one variable rightly has a new level on every row.
    rows = math.inf if roles.counted and len(sheet.columns) == 1 else len(cells)
    if len(times) > 20 * (request.max_levels or MAX_LEVELS):  # no need to sort a million timestamps
        _check_size(name, tuple(times), rows, request)
    level_of, notes = grouped(sheet, name, times, request)
    levels = tuple(sorted(set(level_of.values()), key=_order))
    _check_size(name, levels, rows, request)
    refuse_lookalikes(sheet, name, level_of, levels)
    return Unit(levels, _states(cells, level_of, levels), notes)


def with_levels(sheet: Sheet, name: str, given: Levels, request: Request) -> Unit:
    """Match the cells of a column to the given levels."""
    levels = tuple(level or MISSING for level in given)
    level_of = matched(sheet, name, levels, request)
    return Unit(levels, _states(sheet.columns[name], level_of, levels), [])


def _states(cells: list[str], level_of: dict[str, str], levels: Levels) -> NDArray[np.int32]:
    position = {level: state for state, level in enumerate(levels)}
    state_of = {cell: position[level] for cell, level in level_of.items()}
    return np.fromiter(map(state_of.get, cells), np.int32, len(cells))


def _order(level: str) -> tuple:
    """Numbers by value, then words alphabetically (with 9 before 10), then the missing level."""
    if (value := number(level)) is not None:
        return 0, value, level
    parts = re.split(r"(\d+)", level.casefold())
    natural = [float(part) if i % 2 else part for i, part in enumerate(parts)]
    return 1 + (level == MISSING), natural, level


def _are_numbers(text: str, how_many: int) -> bool:
    """Whether a cell holds several numbers, as where only spaces part some of the columns."""
    parts = text.split()
    return len(parts) == how_many > 1 and all(map(is_number, parts)) and not is_number(text)


def _check_size(name: str, levels: Levels, rows: float, request: Request) -> None:
    """Refuse a column that cannot be a unit, or that is very unlikely to be meant as one."""
    if len(levels) == 1:
        what = "is empty" if levels[0] == MISSING else f"is constant (always {levels[0]!r})"
        raise NotAUnit(
            f"column {name!r} {what}, and a variable needs two levels",
            ", or list the answers that it could have had in levels=",
        )
    if not request.max_levels and all(_are_numbers(level, len(name.split())) for level in levels):
        raise NotAUnit(
            f"column {name!r} has several numbers in each cell ({listing(levels, 3)})",
            ", or save the table with each in a cell of its own. If they really are categories, "
            f"pass max_levels={len(levels)}",
        )
    values = [number(level) for level in levels[:1000] if level != MISSING]
    numeric = None not in values
    fractions = numeric and any(value % 1 for value in values if value)
    if len(levels) == rows or (fractions and 2 * len(levels) > rows):
        limit = FEW_LEVELS
    else:
        limit = MAX_NUMERIC_LEVELS if numeric else MAX_LEVELS
    if len(levels) <= (request.max_levels or limit):
        return
    if request.max_levels:
        fault = "exceeds max_levels"
    elif fractions or (numeric and len(levels) < rows):
        fault = "looks continuous"
    else:
        fault = "looks like an ID"
    raise NotAUnit(
        f"column {name!r} {fault}: it has {len(levels)} different values ({listing(levels, 3)})",
        ", or group its values into classes. If they really are categories, pass "
        f"max_levels={len(levels)}",
    )
