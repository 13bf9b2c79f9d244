"""Stage 5: what blanks mean. They may be merged cells, the end of a list, or silent people."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from dbn_lib.tables._cells import own_or_above
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet

DITTO = {'"', "〃"}
ORDERS = 100  # missing answers come last by chance if they could fall in fewer ways than this


def with_merged_cells_filled(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """A spreadsheet writes a merged label once, and leaves the cells below it blank."""
    for name in roles.labels:
        if not DITTO.isdisjoint(sheet.columns[name]):
            labels = list(accumulate(sheet.columns[name], _own_unless_ditto))
            sheet = replace(sheet, columns=sheet.columns | {name: labels})
        if "" not in sheet.columns[name]:
            continue
        if name in roles.fill:
            sheet = _filled(sheet, name, roles)
        elif roles.counted:
            sheet = _filled_among_counts(sheet, name, roles, request)
        elif request.missing is None and len(sheet.columns) > 1:
            _refuse_among_observations(sheet, name, request)
    return sheet


def _own_unless_ditto(above: str, cell: str) -> str:
    return above if cell in DITTO else cell


def _filled(sheet: Sheet, name: str, roles: Roles) -> Sheet:
    """Fill the rows that have a label further right. The others may be sums or footnotes."""
    inner = _tuples(sheet, roles.labels[roles.labels.index(name) + 1 :])
    cells = sheet.columns[name]
    rows = zip(cells, accumulate(cells, own_or_above), inner)
    filled = [above if any(right) or not right else own for own, above, right in rows]
    return _with_labels(sheet, name, filled)


def _refuse_among_observations(sheet: Sheet, name: str, request: Request) -> None:
    """Answers recur, so labels that are each written once, above blanks, may be merged cells."""
    cells = sheet.columns[name]
    labels = list(filter(None, cells))
    written_once = 1 < len(set(labels)) == len(labels) <= len(cells) / 2
    if cells[0] and written_once and not _stops_early(cells):
        raise _question(sheet, name, cells.index(""), request)


def _filled_among_counts(sheet: Sheet, name: str, roles: Roles, request: Request) -> Sheet:
    """The blanks are merged cells if no label is written twice, and they complete their rows."""
    cells = sheet.columns[name]
    position = roles.labels.index(name)
    outer = _tuples(sheet, roles.labels[:position])
    inner = _tuples(sheet, roles.labels[position + 1 :])
    rows = [row for row in range(len(cells)) if any(inner[row])]  # the others may be sums
    written = [(outer[row], cells[row]) for row in rows if cells[row]]
    if len(set(written)) < len(written):
        return sheet

    filled = list(cells)
    for row in rows:
        if row and not cells[row] and outer[row] == outer[row - 1]:
            filled[row] = filled[row - 1]
    changed = [row for row in rows if filled[row] != cells[row]]
    if not changed:
        return sheet
    whole = [(outer[row], filled[row], inner[row]) for row in rows if all(inner[row])]
    completes = len(set(whole)) == len(whole)
    label_follows = any(cells[changed[0] : rows[-1] + 1])
    if completes and label_follows and len(changed) > 1:
        note = f"column {name!r}: {len(changed)} blank cells took the label above, as merged cells"
        return _with_labels(sheet, name, filled).noting(note)
    if request.missing is None and (completes or label_follows):
        raise _question(sheet, name, changed[0], request)
    return sheet


def _tuples(sheet: Sheet, names: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(sheet.columns[name] for name in names))) or [()] * len(sheet.lines)


def _with_labels(sheet: Sheet, name: str, filled: list[str]) -> Sheet:
    """Put in the labels. One that was alone in its row was only the heading of those below."""
    cells = sheet.columns[name]
    passed_on = (
        row for row in range(len(cells) - 1) if cells[row] and filled[row + 1] != cells[row + 1]
    )
    others = [column for other, column in sheet.columns.items() if other != name]
    headings = [row for row in passed_on if others and not any(column[row] for column in others)]
    return replace(sheet, columns=sheet.columns | {name: filled}).without(headings)


def _question(sheet: Sheet, name: str, row: int, request: Request) -> ValueError:
    return ValueError(
        f"path: {sheet.show(row)} has no label in column {name!r}. Pass {request.filling([name])} "
        "if such blanks are merged cells, or missing='level' if the label is unknown"
    )


def refuse_short_columns(sheet: Sheet, roles: Roles, request: Request) -> None:
    """A column that stops early is another list: a key, a summary, or a smaller group."""
    if request.missing is not None:
        return
    if short := [name for name in roles.variables if _stops_early(sheet.columns[name])]:
        first_blank = sheet.lines[sheet.columns[short[0]].index("")]
        raise ValueError(
            f"path: column {short[0]!r} is blank from {sheet.place(first_blank)} on. Pass "
            f"{request.excluding(short)} if it is a list of its own, such as a summary or "
            "another group, or missing='level' if these are missing answers"
        )


def _stops_early(cells: list[str]) -> bool:
    """Whether a column's blanks all come last, and hardly by chance."""
    blanks = cells.count("")
    if blanks < 2 or any(cells[-blanks:]):
        return False
    return math.comb(len(cells), min(blanks, len(cells) - blanks, 5)) > ORDERS


def with_empty_rows(sheet: Sheet, request: Request) -> Sheet:
    """Put back the rows with nothing in them, if they are people who gave no answer."""
    last, footnote = sheet.lines[-1], max(request.skip, default=0)
    empty = [line for line in sheet.empty_lines if not last < line < footnote]  # those set it apart
    if not empty:
        return sheet
    inner = [line for line in empty if sheet.lines[0] < line < last]
    # If every question is sometimes left open, then now and then all of them are.
    expected = len(sheet.columns) == 1 or all("" in cells for cells in sheet.columns.values())
    if sheet.delimiter and not inner and not expected:
        return sheet  # the unused rows of a spreadsheet
    are_people = len(inner) == len(empty) and (expected or not sheet.delimiter)
    if request.missing is None and not are_people and len(sheet.columns) > 1:
        leave_out = request.skipping(empty) if len(empty) <= 20 else "missing='drop'"
        raise ValueError(
            f"path: {sheet.place(empty[0])} is empty ({len(empty)} in all). Pass missing='level' "
            f"if such rows are people who gave no answer, or {leave_out} to leave them out"
        )
    lines = [*sheet.lines, *empty]
    order = sorted(range(len(lines)), key=lines.__getitem__)
    blanks = [""] * len(empty)
    columns = {name: _ordered(cells + blanks, order) for name, cells in sheet.columns.items()}
    return replace(sheet, columns=columns, lines=sorted(lines), empty_lines=())


def _ordered(cells: list[str], order: Iterable[int]) -> list[str]:
    return [cells[row] for row in order]
