"""Stage 2: from text to a grid, the rows of clean cells with the lines on which they start."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from dbn_lib.tables._cells import clean, is_number, listing
from dbn_lib.tables._request import Request

DELIMITERS = "\t;|,"  # on a tie the comma loses, since it also occurs in prose and in numbers
SAMPLE = 200  # lines that decide the delimiter, and among which the header is
QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')
INDENTED = re.compile(r'"?[ \xa0\u3000]{2}')


class Row(NamedTuple):
    """The cells of one record, and the line on which it starts."""

    line: int
    cells: tuple[str, ...]
    after_gap: bool  # the record before it is blank

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def corner(self) -> int:
        """The number of blank cells with which the row starts."""
        return next(i for i, cell in enumerate(self.cells) if cell)

    def __str__(self) -> str:
        return f"line {self.line} ({listing(self.cells)})"


class Grid(NamedTuple):
    rows: list[Row]
    delimiter: str
    indented: frozenset[int]  # those of the first lines that start with spaces


def to_grid(text: str, request: Request) -> Grid:
    """Cut the text into cells. Blank lines are left out, and so are those in ``skip=``."""
    skip = request.skip
    text = _unwrapped(text, request)
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', next(_lines(text), ""), re.IGNORECASE):
        delimiter = declared[1]
        skip |= {1}
    else:
        delimiter = _delimiter(_sample(text, request), request)
    lines = map(clean, _lines(text)) if delimiter == " " else _lines(text)
    rows = list(_rows(lines, delimiter, request))
    last = rows[-1].line if rows else 0
    if stray := [line for line in request.skip if not 1 <= line <= last]:
        raise ValueError(f"skip: there is no line {min(stray)}; the lines run from 1 to {last}")
    first_lines = enumerate(islice(_lines(text), SAMPLE), 1)
    indented = frozenset(at for at, line in first_lines if INDENTED.match(line))
    return Grid([row for row in rows if row.line not in skip], delimiter, indented)


def _lines(text: str) -> Iterator[str]:
    return (found[1] for found in re.finditer(r"([^\r\n]*)(?:\r{0,2}\n|\r|\Z)", text))


def _sample(text: str, request: Request) -> list[str]:
    wanted = (line for at, line in enumerate(_lines(text), 1) if at not in request.skip)
    return list(islice((line for line in wanted if line.strip(DELIMITERS + " ")), SAMPLE))


def _unwrapped(text: str, request: Request) -> str:
    """A spreadsheet that did not know the delimiter saves each line as one quoted cell."""
    sample = _sample(text, request)
    if not sample or not all(map(QUOTED.fullmatch, sample)):
        return text
    inner = list(map(_unquoted, sample))
    marks = [mark for mark in DELIMITERS if _regularity(inner, mark)[0] == len(inner)]
    if not marks or clean(inner[0]).casefold() in request.names:
        return text
    if f"{marks[0]} " in inner[0] and not request.names:  # as in a question: "Tea, or coffee?"
        raise _one_or_several(repr(marks[0]), inner[0], inner[0].split(marks[0]))
    return "\n".join(map(_unquoted, _lines(text)))


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if QUOTED.fullmatch(line) else line


def _delimiter(sample: list[str], request: Request) -> str:
    best = max(DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    regular_lines, _ = _regularity(sample, best)
    if 2 * regular_lines >= len(sample):
        return best
    several_names = len(request.header or []) > 1 and not regular_lines
    return " " if several_names or _is_spaced(sample, request.names) else best


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines the delimiter cuts into the same number of cells, and that number."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    widths = Counter(len(row) for row in rows if any(map(str.strip, row[1:])))
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def _is_spaced(lines: list[str], names: set[str]) -> bool:
    """Whether spaces part the columns, or only the words of a single column."""
    lines = [clean(line)[:10_000] for line in lines]
    rows = [next(csv.reader([line], delimiter=" "), []) for line in lines]
    if names:
        in_words = any(len(row) > 1 and names <= set(map(str.casefold, row)) for row in rows)
        in_lines = any(line.strip('"').casefold() in names for line in lines)
        return in_words and not in_lines
    body = rows[3:] if len(rows) > 6 else rows[1:]  # below any title
    widths = set(map(len, body))
    if len(rows[0]) < 2 or len(widths) != 1 or min(widths) < 2:
        return False
    if '" "' in lines[0] or all(map(is_number, body[0])):
        return True
    numbered = all(row[0].isdigit() for row in body) and len({row[0] for row in body}) == len(body)
    if not widths & {len(rows[0]), len(rows[0]) + numbered}:  # a printed frame shows its index
        return False
    raise _one_or_several("spaces", lines[0], rows[0])


def _one_or_several(marks: str, header: str, names: list[str]) -> ValueError:
    return ValueError(
        f"path: {marks} may part the columns. Pass columns={list(map(clean, names))} if so, "
        f"or columns={[header]} if there is only one"
    )


def _rows(lines: Iterable[str], delimiter: str, request: Request) -> Iterator[Row]:
    # The extra blank line comes back as an empty record, unless an open quote has swallowed it.
    ended = (line + "\n" for line in chain(lines, [""]))
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    shared = lru_cache(maxsize=2**16)(clean)  # equal cells are then one string in memory
    record: list[str] = []
    start = end = 0
    after_gap = False
    try:
        for record in reader:
            start, end = end + 1, reader.line_num
            if end > start and start not in request.keep and _holds_rows(record, delimiter):
                raise ValueError(
                    f"path: line {start} opens a quotation mark that takes in the rows down to "
                    f"line {end}. Correct it, and write out any ditto mark; or, if that is one "
                    f"cell of several lines, pass {request.keeping([start])}"
                )
            cells = tuple(map(shared, record))
            if len(cells) > 1 or any(cells) or record == [""]:  # "" is one empty answer
                yield Row(start, cells, after_gap)
            after_gap = not any(cells)
    except csv.Error:
        raise _unclosed(end + 1) from None
    if record:
        raise _unclosed(start)


def _holds_rows(record: list[str], delimiter: str) -> bool:
    """Whether each line of a record has as many cells as the whole."""
    lines = delimiter.join(record).split("\n")
    return len(record) > 1 and all(line.count(delimiter) == len(record) - 1 for line in lines)


def _unclosed(line: int) -> ValueError:
    return ValueError(
        f"path: line {line} opens a quotation mark that is never closed, or has an enormous "
        "cell; correct that line"
    )
