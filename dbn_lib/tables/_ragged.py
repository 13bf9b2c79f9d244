"""Stage 3: the rows that are not as wide as their header. They are remarks, or cut short."""

import re
from itertools import zip_longest

from dbn_lib.tables._grid import DELIMITERS, Row
from dbn_lib.tables._request import Request

HABIT = 3  # fewer short rows than this are likelier to be damaged


def find_remarks(header: Row, body: list[Row]) -> list[Row]:
    """The lone cells that cannot be data: comments, and what stands apart below the table."""
    last = next((row.line for row in reversed(body) if not _is_lone(row)), 0)
    if header.filled < 2 or not last:
        return []
    lone = [row for row in body if (row.line > last or "#" in row.cells[0]) and _is_lone(row)]
    if not lone:
        return []
    known = {row.cells[0].casefold() for row in body if not _is_lone(row)}
    longest = max(map(len, known))
    commented = not any(cell.startswith("#") for cell in known)

    remarks = []
    set_apart = False
    for row in lone:
        text = row.cells[0]
        below = row.line > last
        set_apart |= below and row.after_gap
        is_sentence = below and len(row.cells) == 1 and len(text) > longest
        is_comment = commented and text.startswith("#")
        if is_comment or ((set_apart or is_sentence) and not _may_be_data(text, known, header)):
            remarks.append(row)
    return remarks


def _is_lone(row: Row) -> bool:
    return bool(row.cells[0]) and row.filled == 1


def _may_be_data(text: str, first_cells: set[str], header: Row) -> bool:
    """Whether a lone cell may be a row that was cut short, or typed with another delimiter."""
    starts = (text[: cut.start()].casefold() for cut in re.finditer(r"[;|, ]|$", text[:200]))
    as_wide = any(text.count(mark) == header.filled - 1 for mark in DELIMITERS)
    return as_wide or not first_cells.isdisjoint(starts)


def new_header(header: Row, width: int, request: Request) -> str:
    """The arguments that replace a header by one with a name for every column."""
    pairs = zip_longest(header.cells, placeholders(width))
    names = f"names={[own or other for own, other in pairs if own or other]}"
    above = range(1, header.line + 1)
    return f"{names} with {request.skipping(above)}" if above else names


def completed(header: Row, body: list[Row], request: Request) -> list[Row]:
    """Put back the blanks left off the ends of rows, where the caller has allowed for them."""
    width = len(header.cells)
    if sum(1 < len(row.cells) < width for row in body) < (1 if request.missing else HABIT):
        return body
    least = 2 if request.missing else max(2, 1 + request.last_wanted(header.cells))
    return [
        row._replace(cells=row.cells + ("",) * (width - len(row.cells)))
        if least <= len(row.cells) < width
        else row
        for row in body
    ]


def column_positions(header: Row, body: list[Row], delimiter: str, request: Request) -> list[int]:
    """The positions of the columns, after checking that every row fits the header."""
    used = [i for i in range(header.corner) if any(any(row.cells[i : i + 1]) for row in body)]
    used += [i for i, name in enumerate(header.cells) if name]
    for row in body:
        if len(row.cells) <= used[-1]:
            problem = f"only {len(row.cells)} of {used[-1] + 1} cells. Correct it"
            if len(row.cells) > 1 and delimiter != " ":
                problem += ", or pass missing='level' if the last are blank"
        elif len(row.cells) > len(used) and row.filled > sum(bool(row.cells[i]) for i in used):
            renaming = new_header(header, len(row.cells), request)
            problem = (
                f"a value under no name. Quote any value with the delimiter, or pass {renaming}"
            )
        else:
            continue
        above = f"the header on line {header.line}" if header.line else "names="
        raise ValueError(
            f"path: under {above}, {row} has {problem}; "
            f"or, if the line is not data, pass {request.skipping([row.line])}"
        )
    return used


def placeholders(width: int) -> list[str]:
    return [f"column {i + 1}" for i in range(width)]
