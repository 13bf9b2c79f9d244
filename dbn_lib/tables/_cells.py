"""One cell of a table: its clean text, its number, and how a message quotes it."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Real

import numpy as np

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
# What pandas reads as NaN, so that a file and its frame agree. Its "None" is an answer here.
NO_ANSWER = {"", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null"}
NIL = {"", "-", "\u2013", "\u2014"}  # may stand for a count of 0

_THOUSANDS = {".": "[ '\u2019,]", ",": "[ '\u2019.]"}  # by the decimal mark
_NUMERAL = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}({group}\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in _THOUSANDS.items()
}
_WITH_SHARE = re.compile(r"(\d[\d.,' ]*?) ?\([\d.,]+ ?%?\)")
_STROKES = str.maketrans({" ": "", "/": "|", "\\": "|", "I": "|", "卌": "|||||"})


def clean(cell: str) -> str:
    """Remove the differences that a reader cannot see: spacing and Unicode composition."""
    if not cell.isascii() or not cell.isprintable():
        cell = unicodedata.normalize("NFC", cell).translate(INVISIBLE)
    return " ".join(cell.split())


def as_text(value: object) -> str:
    """Write a value as a file would have it. Every kind of missing value is an empty cell."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, Real) and value != value:
        return ""
    return clean(str(value))


def is_cell(value: object) -> bool:
    """Whether a value is one cell, and not a row or a column of them."""
    return isinstance(value, str | bytes) or not np.iterable(value)


def number(text: str, marks: str = ".,") -> float | None:
    """Read a finite number with the first decimal mark that fits, and any thousands separator."""
    if text.isdecimal() and len(text) < 16:  # the usual case, and a quick one
        return float(text)
    text = text.replace("\u2212", "-").removesuffix("%").rstrip()
    for mark in marks:
        if _NUMERAL[mark].fullmatch(text):
            value = float(re.sub(_THOUSANDS[mark], "", text).replace(mark, "."))
            return value if math.isfinite(value) else None
    return None


def is_number(text: str) -> bool:
    return number(text) is not None


def bare_counts(cells: list[str]) -> list[str]:
    """Write tally marks as numbers, and a count without the share after it, as in "12 (40%)"."""
    texts = set(cells)
    if lengths := _tallies(texts):
        return [str(lengths[cell]) for cell in cells]
    bare = {text: found[1] for text in texts if (found := _WITH_SHARE.fullmatch(text))}
    return [bare.get(cell, cell) for cell in cells] if bare else cells


def _tallies(texts: Iterable[str]) -> dict[str, int]:
    """The number of marks in each text, if all are rows of one mark, and of several lengths."""
    marks: set[str] = set()
    lengths: dict[str, int] = {}
    for text in texts:
        strokes = text.translate(_STROKES)
        marks.update(strokes)
        if len(marks) > 1 or strokes.isdigit():
            return {}
        lengths[text] = len(strokes)
    return lengths if len(set(lengths.values()) - {0}) > 1 else {}


def own_or_above(above: str, cell: str) -> str:
    return cell or above


def decimal_mark(texts: Collection[str], delimiter: str | None) -> str | None:
    """The mark under which more of a column's cells are numbers, or None if that leaves it open."""
    marked = [text for text in texts if "." in text or "," in text]
    with_point = sum(number(text, ".") is not None for text in marked)
    with_comma = sum(number(text, ",") is not None for text in marked)
    if with_point != with_comma:
        return "." if with_point > with_comma else ","
    doubtful = [text for text in marked if number(text, ".") != number(text, ",")]
    if not doubtful:
        return "."
    if delimiter not in (",", None):
        return None
    # Whoever parts cells with commas writes 1.125 for a fraction, and "1,125" beside 670.
    beside_large = any(text.isdigit() and len(text) > 1 for text in texts)
    return "." if beside_large == any("," in text for text in doubtful) else None


def listing(items: Iterable[str], limit: int = 6) -> str:
    """Quote the first few items for a message."""
    first = islice(items, limit + 1)
    quoted = [repr(item if len(item) <= 50 else item[:47] + "...") for item in first]
    return ", ".join(quoted[:limit]) + (", ..." if len(quoted) > limit else "")
