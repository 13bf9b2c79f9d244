"""Stage 5, for a table of counts: its numbers, and a cross-tab's long form."""

import math
import re
from dataclasses import replace

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._cells import NIL, bare_counts, decimal_mark, listing, number
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet


def with_counts(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """Read the columns of counts as numbers, and keep only the labels beside them."""
    sheet = _without_footnotes(sheet, roles)
    sheet = _with_zeros(sheet, roles, request)
    counts = np.array([_read(sheet, name, request) for name in roles.counted]).T
    if not 0 < sum(counts.ravel().tolist()) < math.inf:
        names = listing(roles.counted)
        raise ValueError(f"count: {names} must add up to a positive, finite number")
    if not sheet.delimiter and not request.decimal:
        _refuse_misread_thousands(sheet, counts)
    labels = {name: sheet.columns[name] for name in roles.labels}
    return replace(sheet, columns=labels, counts=counts, counted=tuple(roles.counted))


def _refuse_misread_thousands(sheet: Sheet, counts: Array) -> None:
    """pandas reads 1.204 as a fraction, even beside 980."""
    fractions = counts[counts % 1 > 0]
    grouped = (fractions.round(3) == fractions).all() and (fractions.round(2) != fractions).any()
    if grouped and fractions.min() > 1 and max(fractions.max(), 10) < counts.max() < 1000:
        row = int((counts % 1).any(axis=1).argmax())
        raise ValueError(
            f"count: {sheet.show(row)} has a fraction, beside larger whole numbers. If its point "
            "parted thousands, give read_table the file itself; otherwise pass decimal='.'"
        )


def _without_footnotes(sheet: Sheet, roles: Roles) -> Sheet:
    """A lone cell below the last count is no combination of several labels."""
    last = len(sheet.lines)
    while last and sum(bool(cells[last - 1]) for cells in sheet.columns.values()) == 1:
        if len(sheet.columns) < 3 or any(sheet.columns[name][last - 1] for name in roles.counted):
            break
        last -= 1
    rows = range(last, len(sheet.lines))
    return sheet.without(rows).noting(*(f"skipped {sheet.show(row)} as a remark" for row in rows))


def _with_zeros(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """A pivot table leaves its zeros blank. They are taken on trust, until its margins add up."""
    cells = {name: bare_counts(sheet.columns[name]) for name in roles.counted}
    gaps = [name for name in cells if not NIL.isdisjoint(cells[name])]
    unproved = [name for name in gaps if name not in roles.fill]
    doubt = _about_a_gap(sheet, unproved, request) if unproved else ""
    if doubt and any(NIL.issuperset(row) for row in zip(*cells.values())):
        raise ValueError(doubt)  # a row with no count at all may be no data
    for name in gaps:
        cells[name] = ["0" if cell in NIL else cell for cell in cells[name]]
    return replace(sheet, columns=sheet.columns | cells, blank_count=doubt)


def _about_a_gap(sheet: Sheet, names: list[str], request: Request) -> str:
    cells = sheet.columns[names[0]]
    rows = [row for row, cell in enumerate(cells) if cell in NIL]
    return (
        f"count: {sheet.at(names[0], cells[rows[0]])} has no count. Pass {request.filling(names)} "
        f"if that means 0, or {request.skipping(sheet.lines[row] for row in rows)} to leave out "
        "what is not data"
    )


def _read(sheet: Sheet, name: str, request: Request) -> list[float]:
    cells = sheet.columns[name]
    texts = dict.fromkeys(cells)
    mark = request.decimal or decimal_mark(texts, sheet.delimiter)
    if mark is None:
        text = next(text for text in texts if number(text, ".") != number(text, ","))
        own, other = ".," if "." in text else ",."
        raise ValueError(
            f"count: {sheet.at(name, text)} has {text!r}. Pass decimal={own!r} if that is a "
            f"fraction, or decimal={other!r} if it means {re.sub('[.,]', '', text)}"
        )
    are_shares = 2 * sum(text.endswith("%") for text in texts) >= len(texts)
    values = {}
    for text in texts:
        value = number(text, mark)
        if value is None:
            problem = f"{text!r}, which is not a number. Correct it"
        elif value < 0:
            problem = f"the negative count {text}. Correct it"
        elif text.endswith("%") and not are_shares:
            problem = f"{text!r}, a percentage among counts. Correct it"
        else:
            values[text] = value
            continue
        skip = request.skipping([sheet.lines[cells.index(text)]])
        raise ValueError(
            f"count: {sheet.at(name, text)} has {problem}; or, if that is not data, pass {skip}"
        )
    return [values[text] for text in cells]


def in_long_form(sheet: Sheet, across: str | None) -> Sheet:
    """Give each count a row of its own. The names of a cross-tab's columns become labels."""
    if across is None or sheet.counts is None:
        return sheet
    names = sheet.counted
    columns = {name: cells * len(names) for name, cells in sheet.columns.items()}
    columns[across] = [name for name in names for _ in sheet.lines]
    counts = sheet.counts.T.reshape(-1, 1)
    return replace(sheet, columns=columns, lines=[*sheet.lines] * len(names), counts=counts)
