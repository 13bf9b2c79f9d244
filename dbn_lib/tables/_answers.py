"""What the ordinary rows of a column hold, and so how surprising another cell is there."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

import numpy as np

from dbn_lib.tables._cells import NO_ANSWER, number

Value = str | float  # a cell, less its spelling
EDGE = 12  # rows, at most, of titles or of summaries and footnotes
MANY_VALUES = 1000  # a column with more holds no answers, and is known by a sample
DIGITS = re.compile(r"\d+")
REMARK = re.compile(r"^[*#†]|\D:|\w ?=")  # "* provisional", "Source: a census", "n = 40"


@lru_cache(maxsize=2**12)
def value_of(cell: str) -> Value:
    if cell in NO_ANSWER:
        return ""
    value = None if cell.endswith("%") else number(cell)
    return cell.casefold() if value is None else value


def form_of(value: Value) -> str:
    """What sort of thing a cell is, in any language."""
    if isinstance(value, float):
        return "fraction" if value % 1 else "whole number"
    if not value:
        return "blank"
    if REMARK.search(value):
        return "remark"
    return DIGITS.sub("#", value) if DIGITS.search(value) else "word"  # "p#" for "P17"


def _tally(cells: Iterable[str]) -> Counter[Value]:
    times: Counter[Value] = Counter()
    for text, n in Counter(cells).items():
        times[value_of(text)] += n
    return times


class Answers:
    """How often each value occurs in one column."""

    def __init__(self, times: Counter[Value], declared: set[Value], *, sampled: bool) -> None:
        self.times = times
        self.declared = declared
        self.sampled = sampled
        self.size = times.total()

    @classmethod
    def of(cls, cells: list[str], declared: Collection[str]) -> "Answers":
        # The first cells usually tell, and a set of a million identifiers is large.
        sampled = any(len(set(part)) > MANY_VALUES for part in (cells[: 2 * MANY_VALUES], cells))
        times = _tally(cells[EDGE : -EDGE : len(cells) // MANY_VALUES] if sampled else cells)
        return cls(times, set(map(value_of, declared)), sampled=sampled)

    def without(self, cells: Iterable[str]) -> "Answers":
        if self.sampled:  # it has no row of the edges, and hardly any other given row
            return self
        return Answers(self.times - _tally(cells), self.declared, sampled=False)

    def __contains__(self, value: Value) -> bool:
        return value in self.times or value in self.declared

    @cached_property
    def forms(self) -> Counter[str]:
        forms: Counter[str] = Counter()
        for value, n in self.times.items():
            forms[form_of(value)] += n
        return forms

    def is_unlike(self, value: Value) -> bool:
        """Whether no answer has this form, as with a word among numbers."""
        form = form_of(value)
        if form == "whole number" and "fraction" in self.forms:
            return False
        return value not in self and form not in self.forms

    def is_on_scale(self, value: Value) -> bool:
        """Whether a number lies among the answers or next to them, as a 4 does by 1, 2 and 3."""
        if not isinstance(value, float) or self.is_unlike(value) or not self.statistics:
            return False
        return self.statistics["least"] - 1 <= value <= self.statistics["most"] + 1

    def chance_of_new(self, value: Value) -> float:
        """How often an ordinary row brings something as new: as often as one has so far."""
        forms, values = self._seen_once
        return (1 + (forms if self.is_unlike(value) else values)) / (1 + self.size)

    @cached_property
    def _seen_once(self) -> tuple[int, int]:
        return list(self.forms.values()).count(1), list(self.times.values()).count(1)

    @cached_property
    def statistics(self) -> dict[str, float]:
        """What a row at the foot may say of the column's numbers."""
        times = {value: n for value, n in self.times.items() if isinstance(value, float)}
        if not times:
            return {}
        values = np.repeat(list(times), list(times.values()))
        with np.errstate(all="ignore"):
            return {
                "sum": values.sum(),
                "number": len(values),
                "mean": values.mean(),
                "median": float(np.median(values)),
                "mode": max(times, key=times.__getitem__),
                "least": values.min(),
                "most": values.max(),
            }

    def statistics_like(self, value: float) -> set[str]:
        """The statistics that a number may be, to the decimals that it shows."""
        places = next((d for d in range(6) if round(value, d) == value), 6)
        slack = 0.5 * 10.0**-places + 1e-9
        return {name for name, exact in self.statistics.items() if abs(value - exact) <= slack}
