"""Stage 3: tell the header and the body from the titles above and the remarks below."""

from array import array
from collections import Counter
from itertools import islice, pairwise, takewhile

from dbn_lib.tables._cells import NO_ANSWER, clean, is_number
from dbn_lib.tables._grid import SAMPLE, Grid, Row
from dbn_lib.tables._ragged import (
    column_positions,
    completed,
    find_remarks,
    new_header,
    placeholders,
)
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet


def to_sheet(grid: Grid, request: Request) -> Sheet:
    """Return the body of the grid as columns, under the names in its header."""
    rows = [row for row in grid.rows if any(row.cells)]
    if request.header:
        rows.insert(0, Row(0, tuple(map(clean, request.header)), after_gap=False))
    if len(rows) < 2:
        return Sheet({}, [])
    if _omits_row_names(rows):
        rows[0] = rows[0]._replace(cells=("", *rows[0].cells))
    full = _full_rows(rows[:SAMPLE])
    named = 0 if request.header else _named_header(rows, full, request.names)
    start = _first_header(rows, full, request) if named is None else named
    header, body = rows[start], rows[start + 1 :]

    remarks = [row for row in find_remarks(header, body) if row.line not in request.keep]
    skipped = {row.line for row in remarks}
    body = [row for row in body if row.line not in skipped]
    if grid.delimiter != " ":  # there a blank may have been anywhere
        body = completed(header, body, request)
    positions = column_positions(header, body, grid.delimiter, request)
    names = [header.cells[i] or (f"row {k + 1}" if k else "") for k, i in enumerate(positions)]
    times = Counter(names)
    empty = (row for row in grid.rows if row.line > header.line and not any(row.cells))
    return Sheet(
        columns={name: [row.cells[i] for row in body] for name, i in zip(names, positions)},
        # A list would keep the grid's own ints, and with them most of its memory.
        lines=array("q", (row.line for row in body)),
        delimiter=grid.delimiter,
        header_line=header.line if named is None else None,
        empty_lines=tuple(row.line for row in empty if len(row.cells) > positions[-1]),
        first_gap=next((row.line - 1 for row in islice(body, 1, None) if row.after_gap), 0),
        indented=grid.indented,
        repeated=frozenset(name for name in times if name and times[name] > 1),
        notes=tuple(f"skipped {row} as a remark" for row in remarks),
    )


def _omits_row_names(rows: list[Row]) -> bool:
    """R's ``write.table`` starts each row with a name, for which the header has no cell."""
    header, first = rows[:2]
    if not 1 < header.filled == first.filled - 1 or first.after_gap:
        return False
    body = rows[1:]
    all_longer = all(len(row.cells) == len(header.cells) + 1 for row in body)
    all_named = len({row.cells[0] for row in body}) == len(body)
    return all_longer and all_named and any(map(is_number, first.cells))


def _full_rows(rows: list[Row]) -> list[int]:
    """The rows that are as wide as the data. A title is narrower, or wider."""
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda w: (widths[w] * min(w, 2), w))  # titles can outnumber the data
    usual = sorted(row.filled for row in rows if len(row.cells) == width)
    needed = usual[(3 * len(usual) - 1) // 4]
    series = width == 2 and any(map(is_number, rows[1].cells))  # under the header ",name"

    def is_full(row: Row) -> bool:
        unnamed_corner = row.corner if row.filled > 1 or series else 0
        return row.filled + unnamed_corner >= needed and not any(row.cells[width:])

    return [i for i, row in enumerate(rows) if is_full(row)] or [0]


def _named_header(rows: list[Row], full: list[int], names: set[str]) -> int | None:
    """The first row that holds the most of the names that the caller gave, if any does."""
    hits = [len(names.intersection(map(str.casefold, row.cells))) for row in rows[:SAMPLE]]
    best = max(range(len(hits)), key=lambda i: (hits[i], i in full))
    if not hits[best] or (best > full[0] and _looks_like_data(rows, best)):
        return None
    return best


def _first_header(rows: list[Row], full: list[int], request: Request) -> int:
    """The first full row that is no title, provided that it looks like names."""
    for first, second in pairwise(full):
        if rows[second].line in request.keep or not _looks_like_names(rows, second):
            break
        above, row, below = rows[first], rows[second], rows[second + 1 :]
        set_apart = row.after_gap and not below[0].after_gap
        if above.cells[0].startswith("#") or (set_apart and _repeats(below)):
            continue
        has_number = any(map(is_number, above.cells)) and not _is_numbered(above)
        if not (set_apart or has_number or _over_numbers(row, below)):
            break
        further = takewhile(lambda i: _is_header_of_numbers(rows, i), range(second + 1, SAMPLE))
        extra = [rows[i].line for i in (second, *further)]
        raise ValueError(
            f"path: the header could be {above} or {row}. Pass {request.skipping([above.line])} "
            f"if the first is a title, {request.skipping(extra)} if the second is a second "
            f"header, or {request.keeping([row.line])} if it is data"
        )
    else:
        first = full[-1]
    if _looks_like_data(rows, first):
        raise ValueError(_question_about_data(rows, first, request))
    return first


def _question_about_data(rows: list[Row], index: int, request: Request) -> str:
    row = rows[index]
    names = list(filter(None, row.cells))
    numbers = _numbers_over_numbers(rows, index)
    naming = f"columns={names}"
    if len(numbers) == 1 < len(names):
        naming = f"count={numbers[0]!r}"
    elif len(numbers) > 1:
        naming = f"count={numbers} for a cross-tab, or else {naming}"
    renaming = f"name the columns, as in names={placeholders(len(row.cells))}"
    above = rows[index - 1]
    if index and len(above.cells) == len(row.cells):
        renaming = f"complete the header {above}: {new_header(above, len(row.cells), request)}"
    elif index and 1 < len(above.cells) < len(row.cells):
        renaming = f"quote any value with the delimiter, or {renaming}"
    elif index and above.filled > len(row.cells):
        first = list(above.cells[: len(row.cells)])
        renaming = f"pass columns={first} if the header is on line {above.line}, or {renaming}"
    return (
        f"path: {row} looks like data, not like a header. If it is data, {renaming}. "
        f"If it is the header, pass {naming}"
    )


def _recurring(rows: list[Row], index: int) -> int:
    """How many cells of a row occur again in their column, in other rows and beside other answers.

    Under a tick box called "Cat" there is only "Cat", and that is no sign of a missing header.
    """
    cells = rows[index].cells
    below = {row.cells for row in islice(rows, index + 1, index + 10 * SAMPLE)} - {cells}
    columns = [{row[i] for row in below if i < len(row)} for i in range(len(cells))]
    return sum(
        bool(cell) and cell in own and own != {cell, ""} for cell, own in zip(cells, columns)
    )


def _looks_like_data(rows: list[Row], index: int) -> bool:
    row = rows[index]
    below = rows[index + 1 : index + 10 * SAMPLE]
    if len(row.cells) == 1 and any(other.cells == row.cells for other in below):
        return True
    if _is_numbered(row):  # as pandas numbers columns, so doubtful only if every name recurs
        return _recurring(rows, index) >= max(row.filled, 2)
    if _over_numbers(row, below):
        return False
    return bool(_numbers_over_numbers(rows, index)) or 2 * _recurring(rows, index) >= max(
        row.filled, 2
    )


def _numbers_over_numbers(rows: list[Row], index: int) -> list[str]:
    """A row's numbers that head numbers. They may be data, or a cross-tab's years."""
    below = rows[index + 1].cells if index + 1 < len(rows) else ()
    return [a for a, b in zip(rows[index].cells, below) if is_number(a) and is_number(b)]


def _looks_like_names(rows: list[Row], index: int) -> bool:
    """Whether a row holds different words, none of which occurs again in its column."""
    cells = rows[index].cells
    words = [cell for cell in cells if cell]
    if index + 1 == len(rows) or len(set(words)) < len(words) or any(map(is_number, words)):
        return False
    below = islice(rows, index + 1, None)
    return not any(a == b != "" for row in below for a, b in zip(cells, row.cells))


def _is_header_of_numbers(rows: list[Row], index: int) -> bool:
    below = rows[index + 1 : index + SAMPLE]
    return _looks_like_names(rows, index) and _over_numbers(rows[index], below)


def _is_numbered(row: Row) -> bool:
    return [cell for cell in row.cells if cell] == [str(i) for i in range(row.filled)]


def _repeats(rows: list[Row]) -> bool:
    """Whether there are enough rows, and enough alike, for a row of new words to stand out."""
    columns = zip(*(row.cells for row in rows[:SAMPLE] if row.filled > 1))
    return len(rows) >= 10 and sum(2 * len(set(cells)) <= len(cells) for cells in columns) > 1


def _over_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a word of the row stands over a column of numbers."""
    pairs = zip(row.cells, zip(*(other.cells for other in below[:5])))
    words = (under for word, under in pairs if word not in NO_ANSWER and not is_number(word))
    return any(2 * sum(map(is_number, under)) > len(under) for under in words)
