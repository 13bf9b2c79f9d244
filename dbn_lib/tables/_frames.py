"""Stages 1 to 3 for a data frame or a dict, which has its header and its columns already."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from dbn_lib.tables._cells import as_text, clean, listing
from dbn_lib.tables._grid import INDENTED, SAMPLE
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._text import decode


def is_frame(source: Any) -> bool:
    return isinstance(source, Mapping) or hasattr(source, "columns")


def from_frame(frame: Any, request: Request) -> Sheet:
    """Return the sheet that the frame's file would give."""
    if request.header:
        raise ValueError("names= is for files. Rename the columns of a frame in the frame itself")
    columns: dict[str, list[str]] = {}
    categories = {}
    given = list(_named_columns(frame))
    for name, values in given:
        if name in columns:
            raise ValueError(f"path: several columns are called {name!r}; rename them")
        if isinstance(values, str | Mapping) or not np.iterable(values):
            raise ValueError(f"path: column {name!r} must be a list of values, one for each row")
        columns[name] = [_text(value, request.encoding) for value in values]
        declared = getattr(getattr(values, "dtype", None), "categories", [])
        categories[name] = [as_text(value) for value in declared]

    if not isinstance(frame, Mapping):
        columns = _checked_header(frame, columns, request)
    lengths = {name: len(cells) for name, cells in columns.items()}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"path: the columns must be equally long, but have lengths {lengths}")
    size = max(lengths.values(), default=0)
    skip = request.skip
    if max(skip, default=-1) >= size:
        raise ValueError(f"skip: there is no row {max(skip)}; a frame's rows count from 0")

    across = as_text(getattr(getattr(frame, "columns", None), "name", None))
    crossed = tuple(clean(str(key)) for key in frame.columns) if across else ()
    sheet = Sheet(columns, list(range(size)), crossed=crossed, across=across, categories=categories)
    rows = enumerate(zip(*columns.values()))
    empty = tuple(row for row, cells in rows if not any(cells) and row not in skip)
    sheet = sheet.without({*skip, *empty})
    gap = next((row for row in empty if sheet.lines and row > sheet.lines[0]), 0)
    indented = _indented(given[0][1] if given else [])
    return replace(sheet, empty_lines=empty, first_gap=gap, indented=indented)


def _indented(values: Any) -> frozenset[int]:
    """Those of a column's first rows that start with spaces."""
    cells = enumerate(islice(values, SAMPLE))
    return frozenset(row for row, cell in cells if isinstance(cell, str) and INDENTED.match(cell))


def _checked_header(
    frame: Any, columns: dict[str, list[str]], request: Request
) -> dict[str, list[str]]:
    """pandas takes any first line for the header, and calls a column with no name "Unnamed"."""
    unnamed = [name for name in columns if re.fullmatch(r"Unnamed: [1-9]\d*", name)]
    columns = {name: cells for name, cells in columns.items() if name not in unnamed or any(cells)}
    rows = set(islice(zip(*columns.values()), 2000))
    if len(columns) > 1:  # files that were joined keep their headers
        rows -= {tuple(columns)}
    stems = {name: name.rpartition(".")[0] for name in columns}  # a second "3" becomes "3.1"
    written = [stem if stem and stem in columns else name for name, stem in stems.items()]
    answered = [name for name, cells in zip(written, zip(*rows)) if set(cells) - {""} > {name}]
    numbered = list(columns) == [str(i) for i in range(len(columns))]
    if request.names.intersection(map(str.casefold, columns)):
        return columns
    is_data = 0 < len(answered) == len(columns) and not numbered
    if columns.keys() & unnamed or is_data:
        doubt = "a title or data"
    elif len(frame.columns) == 1 and _is_uncut(str(frame.columns[0]), rows):
        doubt = "a line that was not cut into cells"
    elif written and min(Counter(written).values()) > 1:
        doubt = "tables side by side"
    else:
        return columns
    raise ValueError(
        f"path: the frame's columns are called {listing(columns)}, which may be {doubt}. Give "
        f"read_table the file itself; or, if these are the names, pass columns={list(columns)}"
    )


def _is_uncut(name: str, rows: set[tuple[str, ...]]) -> bool:
    """pandas cuts lines only at commas outside quotes, unless it is told otherwise."""
    marks = [mark for mark in ", " if mark in name]
    alike = any({row[-1].count(mark) for row in rows} == {name.count(mark)} for mark in marks)
    return alike or bool(re.search("[;|\t]", name))


def _named_columns(frame: Any) -> Iterator[tuple[str, Any]]:
    """The frame's index, unless it only numbers the rows, and then its columns."""
    keys = list(frame if isinstance(frame, Mapping) else frame.columns)
    names = [clean(str(key)) for key in keys]
    index = getattr(frame, "index", None)
    for depth, name in enumerate(map(as_text, getattr(index, "names", []))):
        labels = frame.index.get_level_values(depth)
        if name and name not in names:
            yield name, labels
        elif not name and (labels.dtype.kind not in "iu" or _may_label_counts(frame)):
            yield f"row {depth + 1}" if depth else "", labels
    for name, key in zip(names, keys):
        yield name, frame[key]


def _may_label_counts(frame: Any) -> bool:
    """Whether an index of whole numbers may be the side of a cross-tab."""
    index = frame.index
    if index.nlevels > 1 or any(dtype.kind not in "iuf" for dtype in frame.dtypes):
        return False
    return index.is_unique and list(index) != list(range(len(index)))


def _text(value: object, encoding: str | None) -> str:
    return as_text(decode(value, encoding) if isinstance(value, bytes) else value)
