"""Where the strangers among a sheet's rows are: in runs at its two ends, or between its rows."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from dbn_lib.tables._answers import EDGE, Answers, form_of, value_of
from dbn_lib.tables._cells import NO_ANSWER
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._strangers import RARE, VERY_RARE, Row


class Body:
    """The rows below a header. Any of them can be held against the rest."""

    def __init__(self, sheet: Sheet, roles: Roles) -> None:
        self.sheet = sheet
        self.size = len(sheet.lines)
        self.columns = dict(sheet.columns)
        self.counted = sheet.counted
        if sheet.counts is not None:
            for name, counts in zip(sheet.counted, sheet.counts.T.tolist()):
                self.columns[name] = list(map(repr, counts))
        self.answers = {
            name: Answers.of(cells, roles.declared.get(name, ()))
            for name, cells in self.columns.items()
        }

    def without(self, rows: Collection[int]) -> dict[str, Answers]:
        """The answers of all the other rows."""
        return {
            name: self.answers[name].without(map(cells.__getitem__, rows))
            for name, cells in self.columns.items()
        }

    def row(self, row: int, rest: dict[str, Answers]) -> Row:
        return Row(dict(zip(self.columns, self._cells(row))), rest, self.counted)

    def _cells(self, row: int) -> tuple[str, ...]:
        return tuple(cells[row] for cells in self.columns.values())

    def edge(self, order: Sequence[int], *, beside: Collection[int]) -> list[int]:
        """The longest run of strangers from one end. Two may start alike, so all are held out."""
        ordinary = self.size - len(beside)
        fewest = 4 if len(self.columns) == 1 else 3  # a lone column has only one cell to go by
        for length in range(min(EDGE, ordinary // 2, ordinary - fewest), 0, -1):
            block = list(order[:length])
            if self._are_strangers(block, [*block, *beside]):
                return sorted(block)
        return []

    def _are_strangers(self, block: list[int], without: list[int]) -> bool:
        if len(set(map(self._cells, block))) < len(block):  # a row that recurs is data
            return False
        at_foot = block[0] > 0
        lines = self.sheet.lines
        set_apart = at_foot and lines[block[-1] - 1] < self.sheet.first_gap < lines[block[-1]]

        def fits(row: Row) -> bool:
            return row.is_stranger() or (at_foot and row.is_summary(set_apart=set_apart))

        def may_fit(row: Row) -> bool:  # beside a known statistic, such as a range beside a mean
            return at_foot and row.is_labelled() and bool(row.rare)

        # The innermost row is nearly always data, and then the others need no look.
        rest = self.without(without)
        inner = self.row(block[-1], rest)
        if not (fits(inner) or may_fit(inner) or inner.rare_words):
            return False
        rows = [self.row(row, rest) for row in block]
        if at_foot and _are_a_key(rows, set_apart=set_apart):
            return True
        if at_foot and inner.is_stranger() and inner.unlike:
            return all(fits(row) or row.is_labelled() for row in rows)
        return any(map(fits, rows)) and all(fits(row) or may_fit(row) for row in rows)

    def misfits(self, *, beside: Collection[int]) -> list[int]:
        """Headings and subtotals among observations. They have an odd form, or lone answers."""
        if self.counted or len(self.columns) < 2:
            return []
        lone = Counter(row for name in self.columns for row in self._lone_rows(name))
        is_odd = np.zeros(self.size, dtype=bool)
        is_odd[[row for row in lone if lone[row] > 1]] = True
        for name in self.columns:
            is_odd[self._odd_rows(name)] = True
        is_odd[list(beside)] = False
        odd = np.flatnonzero(is_odd).tolist()
        if 2 * len(odd) > self.size:
            return []
        rest = self.without([*odd, *beside])
        rows = {i: self.row(i, rest) for i in self._mostly_new(odd, rest)}
        rare = {i: tuple(row.values[name] for name in row.rare) for i, row in rows.items()}
        times = Counter(rare.values())
        # Rare cells that recur together are data. A lone one, such as "continued", may recur.
        unique = [i for i in rows if times[rare[i]] == 1 or len(rows[i].filled) == 1]
        return [i for i in unique if rows[i].is_stranger(among=len(odd))]

    def _mostly_new(self, rows: list[int], rest: dict[str, Answers]) -> list[int]:
        """A quick test that every stranger passes. A survey may have many rows with a gap."""
        balance = np.zeros(len(rows), dtype=int)  # new cells, less known ones
        for name, own in rest.items():
            cells = list(map(self.columns[name].__getitem__, rows))
            known = set() if own.sampled else {text for text in set(cells) if value_of(text) in own}
            signs = dict.fromkeys(known, -1) | dict.fromkeys(NO_ANSWER, 0)
            balance += np.array([signs.get(cell, 1) for cell in cells], dtype=int)
        return list(compress(rows, balance > 0))

    def _lone_rows(self, name: str) -> list[int]:
        """The rows with an answer that no other has, in a column where that is rare."""
        answers = self.answers[name]
        lone = {value for value, times in answers.times.items() if times == 1}
        if answers.sampled or not 0 < len(lone) <= RARE * answers.size:
            return []
        return [row for row, cell in enumerate(self.columns[name]) if value_of(cell) in lone]

    def _odd_rows(self, name: str) -> list[int]:
        """The rows whose cell in a column has a form that few others have."""
        answers, cells = self.answers[name], self.columns[name]
        rare = {form for form, times in answers.forms.items() if times <= RARE * answers.size}
        if "fraction" in answers.forms.keys() - rare:
            rare.discard("whole number")
        if not rare:
            return []
        texts = {text for text in set(cells) if form_of(value_of(text)) in rare}
        return list(compress(range(self.size), map(texts.__contains__, cells)))


def _are_a_key(rows: list[Row], *, set_apart: bool) -> bool:
    """A key to the codes, "F, female", has its own word in each row. One rare answer is data."""
    times = Counter(word for row in rows for word in row.rare_words)
    own = [[chance for word, chance in row.rare_words.items() if times[word] == 1] for row in rows]
    unlikely = len(rows) > 1 and math.prod(map(math.prod, own)) <= VERY_RARE**2
    return all(own) and (set_apart or unlikely)
