"""Find the header and the data among the rows of a file, or take them from a data frame."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from dbn_lib.tables._text import SAMPLE, Row, clean, decode, split


@dataclass
class Sheet:
    """Named columns of text, with what is needed to tell the user where a cell came from."""

    names: list[str]
    columns: list[list[str]]
    lines: list[int]
    delimiter: str | None = None  # None for a data frame
    notes: list[str] = field(default_factory=list)  # become warnings once reading has succeeded

    def where(self, row: int) -> str:
        return f"{'line' if self.delimiter else 'row'} {self.lines[row]}"

    def keep(self, rows: list[int]) -> None:
        self.columns = [[column[row] for row in rows] for column in self.columns]
        self.lines = [self.lines[row] for row in rows]

    def find(self, name: object, argument: str) -> int:
        """The position of a column. Letter case counts only where it tells two names apart."""
        text = clean(str(name))
        found = [i for i, other in enumerate(self.names) if other == text] or [
            i for i, other in enumerate(self.names) if other.casefold() == text.casefold()
        ]
        if not found:
            raise ValueError(
                f"{argument}: there is no column {name!r}; choose from {listing(self.names, 20)}"
            )
        if len(found) > 1:
            raise ValueError(f"{argument}: {len(found)} columns are called {name!r}; rename them")
        return found[0]


def listing(items: Iterable[str], limit: int = 6) -> str:
    """Quote the first few items for a message."""
    quoted = [repr(item if len(item) <= 50 else item[:47] + "...") for item in items]
    return ", ".join(quoted[:limit]) + (", ..." if len(quoted) > limit else "")


def load(source: Any, wanted: list[str]) -> Sheet:
    """Read any supported source. ``wanted`` are names that the header is known to contain."""
    if isinstance(source, str | os.PathLike):
        sheet = _from_file(_read_bytes(Path(source).expanduser()), wanted)
    elif isinstance(source, Mapping) or hasattr(source, "columns"):
        sheet = _from_frame(source)
    elif hasattr(source, "read"):
        sheet = _from_file(source.read(), wanted)
    else:
        raise ValueError(
            "path must be a file name, an open file, a DataFrame or a dict of columns, "
            f"not {type(source).__name__}"
        )
    if not sheet.lines:
        raise ValueError("path has no data; it needs column names and at least one row below them")
    if sheet.names[0] in ("", "Unnamed: 0"):
        _drop_row_labels(sheet)
    return sheet


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ValueError(
            f"path {str(path)!r} cannot be read ({error.strerror}); give the name of a CSV file, "
            f"in full or relative to {Path.cwd()}"
        ) from error


def _drop_row_labels(sheet: Sheet) -> None:
    """R and pandas write row numbers into a first column that has no name."""
    if len(sheet.names) == 1 or len(set(sheet.columns[0])) < len(sheet.lines):
        raise ValueError("path: the first column has no name; name it in the header, or delete it")
    del sheet.names[0], sheet.columns[0]


def _from_frame(frame: Any) -> Sheet:
    keys = list(frame if isinstance(frame, Mapping) else frame.columns)
    names = [clean(str(key)) for key in keys]
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"path: {times} columns are called {name!r}; rename them")
    columns = []
    for key in keys:
        values = frame[key]
        if isinstance(values, str | Mapping) or not np.iterable(values):
            raise ValueError(f"path: column {key!r} must be a list of values, one for each row")
        columns.append([_as_text(value) for value in values])
    lengths = {name: len(column) for name, column in zip(names, columns)}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"path: the columns must be equally long, but have lengths {lengths}")
    return Sheet(names, columns, list(range(max(lengths.values(), default=0))))


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return clean(decode(value))
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    return "" if isinstance(value, Real) and value != value else clean(str(value))


def _from_file(content: bytes | str, wanted: list[str]) -> Sheet:
    rows, delimiter = split(decode(content) if isinstance(content, bytes) else content)
    if len(rows) < 2:
        return Sheet([], [], [])
    start = _named_header(rows, wanted)
    if start is None:
        start = _guess_header(rows)
    header = rows[start]
    body = rows[start + 1 :]
    if any(row.cells == header.cells for row in body) and not _recurring(rows, start):
        body = [row for row in body if row.cells != header.cells]  # files joined end to end
    notes = _remove_footnotes(header, body)
    used = _used_positions(header, body)
    columns = [[row.cells[i] for row in body] for i in used]
    lines = [row.line for row in body]
    return Sheet([header.cells[i] for i in used], columns, lines, delimiter, notes)


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _candidates(rows: list[Row]) -> list[int]:
    """The early rows that are as wide as the data. A title is narrower, or wider."""
    sample = rows[:SAMPLE]
    widths = Counter(len(row.cells) for row in sample)
    width = max(widths, key=lambda w: (widths[w] * min(w, 2), w))  # titles can outnumber the data
    usual = sorted(_filled(row) for row in sample if len(row.cells) == width)
    needed = usual[(3 * len(usual) - 1) // 4]
    return [
        i
        for i, row in enumerate(sample)
        if _filled(row) + (not row.cells[0] and _filled(row) > 1) >= needed
        and not any(row.cells[width:])
    ] or [0]


def _named_header(rows: list[Row], wanted: list[str]) -> int | None:
    """The first full row that holds all the wanted names, or else any row that does."""
    names = {clean(name).casefold() for name in wanted}
    if not names:
        return None
    holding = [
        i for i, row in enumerate(rows[:SAMPLE]) if names <= {cell.casefold() for cell in row.cells}
    ]
    full = _candidates(rows)
    return min(holding, key=lambda i: i not in full, default=None)


def _guess_header(rows: list[Row]) -> int:
    """The first full row, provided that it looks like names and the next one like data."""
    first, *later = _candidates(rows)
    header = rows[first]
    numbered = [cell for cell in header.cells if cell] == list(map(str, range(_filled(header))))
    # pandas numbers columns from 0, and such names are doubtful only if all of them recur.
    if (1 if numbered else 2) * _recurring(rows, first) >= max(_filled(header), 2):
        raise ValueError(
            f"path: line {header.line} ({listing(header.cells)}) looks like data, not like a "
            "header; give the file a first row with a name for every column, or, if these are "
            "the names, list them in columns="
        )
    if not later or not _looks_like_names(rows, later[0]):
        return first
    second, long = rows[later[0]], len(rows) - later[0] > 10
    apart = second.line - header.line > rows[later[0] + 1].line - second.line
    if header.cells[0].startswith("#") or (long and apart):
        return later[0]
    if long or apart:
        raise ValueError(
            f"path: the header could be line {header.line} ({listing(header.cells)}) or line "
            f"{second.line} ({listing(second.cells)}); say which by naming its columns in columns="
        )
    return first


def _recurring(rows: list[Row], index: int) -> int:
    """How many cells of a row occur again further down their own column."""
    cells = rows[index].cells
    below = [row.cells for row in rows[index + 1 :] if row.cells != cells]
    return sum(
        any(other[i : i + 1] == [cell] for other in below) for i, cell in enumerate(cells) if cell
    )


def _looks_like_names(rows: list[Row], index: int) -> bool:
    """Whether a row holds words that never recur, above rows that do repeat their values."""
    cells = rows[index].cells
    if any(re.fullmatch(r"[-+\d.,]+", cell) for cell in cells) or _recurring(rows, index):
        return False
    below = [row.cells for row in rows[index + 1 :]]
    return cells not in below and 0 < 3 * len({row[0] for row in below}) <= 2 * len(below)


def _remove_footnotes(header: Row, body: list[Row]) -> list[str]:
    """Remove lone remarks below the table, and comments within it, and say so."""
    if _filled(header) < 2:
        return []
    full = [row for row in body if _filled(row) > 1]
    if not full:
        return []
    known = {row.cells[0].casefold() for row in full}
    last = full[-1].line
    remarks, detached, previous = [], False, header.line
    for row in body:
        detached |= row.line > max(last, previous + 1)
        previous = row.line
        text = row.cells[0]
        if _filled(row) > 1 or not text or text.casefold() in known:
            continue
        if text.startswith("#") or (row.line > last and (detached or len(row.cells) == 1)):
            remarks.append(row)
    skipped = {row.line for row in remarks}
    body[:] = [row for row in body if row.line not in skipped]
    return [f"skipped line {row.line} as a remark: {listing(row.cells[:1])}" for row in remarks]


def _used_positions(header: Row, body: list[Row]) -> list[int]:
    """The positions of the columns, after checking that every row fits the header."""
    named = [i for i, name in enumerate(header.cells) if name]
    labelled = named[0] > 0 and any(row.cells[0] for row in body)
    used = [0, *named] if labelled else named
    for row in body:
        if len(row.cells) <= used[-1]:
            raise ValueError(
                f"path: line {row.line} ({listing(row.cells)}) has {len(row.cells)} cells where "
                f"the header on line {header.line} has {used[-1] + 1}; complete or delete the line"
            )
        if len(row.cells) > len(used) and _filled(row) > sum(bool(row.cells[i]) for i in used):
            raise ValueError(
                f"path: line {row.line} ({listing(row.cells)}) has a value under no name of the "
                f"header on line {header.line}; name that column, or put quotation marks around "
                "a value that contains the delimiter"
            )
    return used
