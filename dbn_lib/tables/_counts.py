"""The count column: reading its numbers, and noticing when the caller forgot to name it."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from dbn_lib.tables._sheet import Sheet

PLAIN_NAMES = {"freq", "frequency", "frequencies", "count", "counts"}
COUNT_NAMES = PLAIN_NAMES | {"n", "total"}
TOTAL_LABELS = {"total", "totals", "grand total", "sum", "all"}
AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # 1.234: a little over one, or over a thousand


def number(text: str, decimal: str) -> float | None:
    """Read a finite number with the given decimal mark and any usual thousands separator."""
    text = text.replace("\u2212", "-")
    group = "[ '\u2019" + ("," if decimal == "." else ".") + "]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)"
    if not re.fullmatch(rf"[-+]?{whole}([{decimal}]\d*)?([eE][-+]?\d+)?", text):
        return None
    try:
        value = float(re.sub(group, "", text).replace(decimal, "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def any_number(text: str) -> float | None:
    """Read a number with either decimal mark, where only its rough size matters."""
    value = number(text, ".")
    return number(text, ",") if value is None else value


def read_counts(sheet: Sheet, column: int) -> NDArray[np.float64]:
    """The count of each row."""
    cells, name = sheet.columns[column], sheet.names[column]
    decimal = _decimal_mark(sheet, column)
    values = {text: number(text, decimal) for text in dict.fromkeys(cells)}
    for text, value in values.items():
        if value is not None and value >= 0:
            continue
        if value is not None:
            problem = f"the negative count {text}; counts must be 0 or more, so correct it"
        elif text:
            problem = f"{text!r}, which is not a number; correct it, or choose another column"
        else:
            problem = "an empty cell; write 0 if nothing was observed, or delete the row"
        raise ValueError(
            f"count: {sheet.where(cells.index(text))} of column {name!r} has {problem}"
        )
    return np.array([values[text] for text in cells], dtype=float)


def _decimal_mark(sheet: Sheet, column: int) -> str:
    """The mark under which more of the column can be read. A true tie is refused."""
    if sheet.delimiter is None:
        return "."
    cells = sheet.columns[column]
    distinct = list(dict.fromkeys(cells))
    point, comma = (sum(number(text, mark) is not None for text in distinct) for mark in ".,")
    if point != comma:
        return "." if point > comma else ","
    for text in filter(AMBIGUOUS.fullmatch, distinct):
        if not (sheet.delimiter == "," and "," in text):
            raise ValueError(
                f"count: {sheet.where(cells.index(text))} of column {sheet.names[column]!r} has "
                f"{text!r}, which could mean {re.sub('[.,]', '', text)} or a fraction; save the "
                "column without thousands separators, or with four decimals"
            )
    return "."


def remove_total_row(sheet: Sheet, column: int) -> None:
    """Remove a row labelled "Total" whose count is the sum of the rest; warn of subtotals."""
    labels = [cells for i, cells in enumerate(sheet.columns) if i != column]
    marked = [
        (row, words)
        for row, cells in enumerate(zip(*labels))
        if (words := {cell.casefold().rstrip(":") for cell in cells if cell})
        and words & TOTAL_LABELS
    ]
    if not marked:
        return
    counts = read_counts(sheet, column)
    row, words = marked[0]
    is_sum = math.isclose(2 * counts[row], counts.sum(), rel_tol=1e-6)
    if len(marked) == 1 and words <= TOTAL_LABELS and is_sum:
        sheet.notes.append(f"skipped {sheet.where(row)}, which is the total of the other rows")
        sheet.keep([other for other in range(len(counts)) if other != row])
    elif doubtful := [row for row, words in marked if words & (TOTAL_LABELS - {"all", "sum"})]:
        sheet.notes.append(
            f"{sheet.where(doubtful[0])} is labelled as a total but is not the sum of the other "
            "rows, so it was read as data; delete totals and subtotals, or they count twice"
        )


def find_count(sheet: Sheet, variables: list[int], *, accept: bool) -> int | None:
    """Look for counts outside the `variables`; either `accept` them, or ask the caller.

    Taking the rows of a table of counts for single observations would make it uniform.
    """
    found = [
        i for i in range(len(sheet.names)) if i not in variables and _looks_like_counts(sheet, i)
    ]
    if not found:
        return None
    plain = [i for i in found if sheet.names[i].casefold() in PLAIN_NAMES]
    column = (plain or found)[-1]
    name = sheet.names[column]
    if not accept or len(plain or found) > 1:
        raise ValueError(
            f"count: column {name!r} looks like counts. Pass count={name!r} to use them, or "
            "count=False if each row is one observation"
        )
    if not plain:
        sheet.notes.append(
            f"column {name!r} was taken for counts; pass count=False if each row is one observation"
        )
    return column


def _looks_like_counts(sheet: Sheet, column: int) -> bool:
    """Numbers under a telling name, or beside columns that list each combination once."""
    cells = sheet.columns[column]
    distinct = set(cells) - {""}
    values = [value for value in map(any_number, distinct) if value is not None]
    others = sheet.columns[:column] + sheet.columns[column + 1 :]
    if 2 * len(values) <= len(distinct) or not others:  # a few damaged cells do not hide it
        return False
    if sheet.names[column].casefold() in COUNT_NAMES:
        return True
    rows = len(cells)
    is_row_number = len(values) == rows == max(values) - min(values) + 1
    if max(values) <= 2 or min(values) < 0 or is_row_number:
        return False
    combinations = math.prod(len(set(other)) for other in others)
    return combinations <= 2 * rows and len(set(zip(*others))) == rows
