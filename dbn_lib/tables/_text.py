"""From the bytes of a delimited file to rows of clean cells."""

import codecs
import csv
import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

DELIMITERS = "\t;|,"  # on a tie the comma loses, since it also occurs in prose and in numbers
MARKS = {  # UTF-32 first: its little-endian mark begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF", b"PAR1")
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
SAMPLE = 200  # lines that decide the delimiter
NOT_TEXT = (
    "path is not a text table (it may be a workbook, an archive or a damaged file); "
    "save the data as CSV, or load it as a DataFrame and pass that"
)


class Row(NamedTuple):
    """The cells of one record, and the line on which it starts."""

    line: int
    cells: list[str]


@lru_cache(maxsize=4096)
def clean(cell: str) -> str:
    """Remove the differences that a reader cannot see: spacing and Unicode composition."""
    return " ".join(unicodedata.normalize("NFC", cell).translate(INVISIBLE).split())


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if data.startswith(ARCHIVES):
        raise ValueError(NOT_TEXT)
    try:
        wide = _wide_encoding(data)
        text = data.decode(wide) if wide else _decode_narrow(data)
    except UnicodeDecodeError:
        raise ValueError(NOT_TEXT) from None
    if re.search(r"[\x00-\x08]", text):
        raise ValueError(NOT_TEXT)
    return text


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in MARKS.items():
        if data.startswith(mark):
            return encoding
    if 10 * data.count(0) <= len(data):
        return None
    return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"


def _decode_narrow(data: bytes) -> str:
    """Decode line by line, since a file that two programs have written to can mix the two."""
    lines = []
    for line in data.splitlines(keepends=True):
        try:
            lines.append(line.decode("utf-8"))
        except UnicodeDecodeError:
            lines.append(line.decode("cp1252"))
    return "".join(lines)


def split(text: str) -> tuple[list[Row], str]:
    """Return the rows that are not blank, and the delimiter."""
    lines = re.split(r"\r*\n|\r", text.lstrip("\ufeff"))
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE):
        delimiter, lines[0] = declared[1], ""
    else:
        sample = [line for line in lines if line.strip(DELIMITERS + " ")][:SAMPLE]
        delimiter = max(DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    return _rows(lines, delimiter), delimiter


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines the delimiter cuts into the same number of cells, and that number."""
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    widths = Counter(len(row) for row in rows if any(map(str.strip, row[1:])))
    return max(((times, width) for width, times in widths.items()), default=(0, 0))


def _rows(lines: list[str], delimiter: str) -> list[Row]:
    # The extra blank line comes back as an empty record, unless an open quote has swallowed it.
    ended = (line + "\n" for line in [*lines, ""])
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 1
    try:
        for record in reader:
            if reader.line_num > len(lines) and record:
                raise csv.Error
            cells = list(map(clean, record))
            if any(cells):
                rows.append(Row(start, cells))
            start = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"path: line {start} opens a quotation mark that is never closed, or has an "
            "enormous cell; correct that line"
        ) from None
    return rows
