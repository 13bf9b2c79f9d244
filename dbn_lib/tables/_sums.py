"""Find, by arithmetic, the rows of a table of counts that are sums of other rows.

Words play a small part. "Total" makes a sum certain, and "All" makes a near miss suspicious.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dbn_lib._core.types import Array, IntArray
from dbn_lib.tables._cells import is_number

TOTAL = re.compile(r"(?i)(.* )?(sub-?)?total:?")
HINT = re.compile(r"(?i).*\b(sub)?totals?\b.*|\(?(all|sum|overall)\)?:?")
MAX_PATTERNS = 64  # of blanks and hints in a row; with more, they are missing answers
MAX_LABELS = 100  # of one column, among which runs are added up
FOOT = 3  # the last labels, which may sum up any run above them
ODDS = 20  # against a sum by chance, from which it is worth a question
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Sums:
    """The rows that are, or nearly are, sums of others, and the evidence."""

    rows: list[int]
    exact: bool  # all of them add up
    ways: int  # the number of separate patterns that add up
    labelled: bool  # their labels leave no doubt
    complete: bool  # one is the sum of all the rows that are left


def find_sums(labels: list[list[str]], counts: Array, declared: Mask) -> Sums:
    """`labels` has a list for each column, and `counts` a row for each row.

    `declared` has a row for each row and a column for each column, and marks true levels.
    """
    search = Search(labels, counts, declared)
    search.find_grand_total()
    # Whatever is a part of a grand total is data, so the search ends when one adds up.
    if search.is_aggregated and not search.has_grand_total():
        search.find_subtotals()
    if search.is_aggregated and not search.has_grand_total():
        search.find_margins()
    if not search.has_grand_total():
        search.find_marked_sums()
        if search.is_aggregated and search.plain.all():
            search.find_margins(nearly=True)
        search.find_grand_total(nearly=True)
    if search.is_aggregated and search.plain.all():
        search.find_sums_of_runs()
        search.find_grand_total()
    if not search.has_grand_total():
        search.find_totals_by_name()
    return search.result()


def _runs(size: int) -> Iterator[tuple[int, range]]:
    """Each position, with the runs that it may sum up: next to it, or above it at the foot."""
    for position in range(size):
        ends = range(position + 1) if position >= size - FOOT else [position]
        runs = {range(end - length, end) for end in ends for length in (2, 3, 4, end)}
        runs |= {range(position + 1, position + 1 + length) for length in (2, 3, 4)}
        runs |= {range(position + 1, size)}
        yield from ((position, run) for run in runs if 0 <= run.start < run.stop - 1 < size)


def odds_against(sums: Array, parts: Array) -> float:
    """Other counts add up to one of c steps about once in c. Made-up ones go in round steps."""
    step = next(step for step in (100, 10, 5, 1) if step == 1 or not (parts % step).any())
    return math.exp(min(np.log1p(sums / step).sum(), 100))


class Search:
    """Each method looks for one pattern, among the rows that are not yet known to be sums."""

    def __init__(self, labels: list[list[str]], counts: Array, declared: Mask) -> None:
        self.counts = counts
        self.declared = declared
        self.width = len(labels)
        self.codes = np.zeros(declared.shape, dtype=np.int32, order="F")  # used by columns
        self.blank, self.hint, self.total = (np.zeros_like(declared) for _ in range(3))
        self.texts = [list(dict.fromkeys(cells)) for cells in labels]
        for column, cells in enumerate(labels):
            texts = {text: code for code, text in enumerate(self.texts[column])}
            codes = self.codes[:, column] = np.fromiter(map(texts.get, cells), np.int32)
            self.blank[:, column] = np.array([not text for text in texts])[codes]
            self.hint[:, column] = np.array([bool(HINT.fullmatch(t)) for t in texts])[codes]
            self.total[:, column] = np.array([bool(TOTAL.fullmatch(t)) for t in texts])[codes]
        for mask in (self.blank, self.hint, self.total):
            mask &= ~declared
        self.marked = self.blank | self.hint
        self.marked_rows: Mask = np.asarray(self.marked.any(axis=1))
        self.hinted_rows: Mask = np.asarray(self.hint.any(axis=1))

        # A random key for each label. The sum of a row's keys then stands for its labels together,
        # and leaving out a column is one subtraction.
        rng = np.random.default_rng(0)
        self.keys = np.zeros_like(self.codes, dtype=np.uint64)
        for column, codes in enumerate(self.codes.T):
            self.keys[:, column] = rng.integers(2**64, size=codes.max() + 1, dtype=np.uint64)[codes]
        self.whole_key = self.keys.sum(axis=1)
        # Observations with weights repeat their labels, and have no groups to add up.
        different = 1 + int(np.count_nonzero(np.diff(np.sort(self.whole_key))))
        self.is_aggregated = 2 * different >= len(counts)

        places = next((d for d in range(9) if np.array_equal(counts.round(d), counts)), 9)
        self.rounding = 0.5 * 10.0**-places if places else 0.0
        self.plain = np.ones(len(counts), dtype=bool)
        self.exact = True
        self.ways = 0

    def _others(self, keys: NDArray[np.uint64], among: Mask) -> tuple[Array, IntArray, IntArray]:
        """For each row, over the other rows with its key: sum, number, and number above zero."""
        _, group = np.unique(keys, return_inverse=True)

        def over_others(values: Array) -> Array:
            sums = np.zeros((group.max() + 1, *values.shape[1:]))
            np.add.at(sums, group, values)
            return sums[group] - values

        sums = over_others(self.counts * among[:, None])
        size = over_others(among.astype(float))
        parts = over_others((among & self.counts.any(axis=1)).astype(float))
        return sums, size.astype(np.intp), parts.astype(np.intp)

    def _adds_up(self, counts: Array, sums: Array, parts: IntArray | int) -> Mask:
        """Equality, but for the rounding of each part to the decimals that the table shows."""
        slack = np.minimum(self.rounding * (np.asarray(parts)[..., None] + 1), 0.02 * counts)
        return np.asarray((np.abs(counts - sums) <= slack + 1e-9 * counts).all(axis=-1))

    def _is_near(self, sums: Array, hinted: Mask) -> Mask:
        slack = np.where(hinted[:, None], np.maximum(0.1 * self.counts, 1), 0.02 * self.counts)
        return np.asarray((np.abs(self.counts - sums) <= slack).all(axis=1))

    def has_grand_total(self) -> bool:
        whole = self.counts[self.plain].sum(axis=0)
        return bool(self._adds_up(self.counts[~self.plain], whole, self.plain.sum()).any())

    def find_grand_total(self, *, nearly: bool = False) -> None:
        """A row with a label of its own that is the sum of all the others."""
        sums, _, parts = self._others(np.zeros_like(self.whole_key), self.plain)
        exact = self._adds_up(self.counts, sums, parts)
        at_an_end = np.isin(np.arange(len(exact)), (0, len(exact) - 1))
        hinted = self.hinted_rows
        under_percentages = np.isclose(sums, 100) & (self.counts > 100)
        is_base = np.asarray(under_percentages.all(axis=1))
        if self.width == 1:  # the number of those asked, of whom some gave no answer
            is_base[-1] |= ((sums <= self.counts) & (self.counts <= 1.15 * sums))[-1].all()
        near = (hinted | at_an_end) & (self._is_near(sums, hinted) | is_base) & nearly
        for row in np.flatnonzero((exact | near) & (parts > 1) & self.plain)[::-1]:
            if self._own_labels([row]).any() or self.marked[row].all():
                self._take([row], exact=bool(exact[row]))
                return

    def find_margins(self, *, nearly: bool = False) -> None:
        """Labels whose every row is the sum of the rows that differ from it only in that label."""
        among = self.plain.copy()  # the margins of one column have their own in the next
        for column, codes in enumerate(self.codes.T):
            sums, size, parts = self._others(self.whole_key - self.keys[:, column], among)
            exact = self._adds_up(self.counts, sums, parts)
            hinted = self.hint[:, column]
            near = (
                (hinted | np.isin(codes, (0, codes.max()))) & self._is_near(sums, hinted) & nearly
            )
            fits = among & (size > 0) & (exact | near) & ~self.declared[:, column]

            fitting = np.bincount(codes, fits)
            failing = np.bincount(codes, among & (size > 0) & ~fits)
            untested = np.bincount(codes, among & (size == 0))
            telling = np.bincount(codes, fits & (parts > 1))
            is_margin = (failing == 0) & (fitting >= untested) & (telling > 0)
            rows = np.flatnonzero(fits & is_margin[codes]).tolist()
            self._take(rows, exact=bool(exact[rows].all()))

    def find_subtotals(self) -> None:
        """Rows that are each the sum of a run of rows above them, or each of a run below."""
        order = list(range(len(self.counts)))
        thirds = self._adds_up(3 * self.counts, self.counts.sum(axis=0), len(order))
        grand_totals = [[row] for row in (order[0], order[-1]) if thirds[row]]
        # The likeliest rows come first, since a chance sum among the candidates breaks the runs.
        surest = np.asarray((self.blank | self.total).any(axis=1))
        for candidates in filter(np.any, (surest, self.marked_rows, self._outsiders())):
            for grand in [*grand_totals, []]:
                rest = [row for row in order if row not in grand]
                for way in (rest, rest[::-1]):
                    rows = self._run_sums(way, candidates) if candidates[way[-1]] else []
                    closes = len(rows) > 1 and rows[-1] == way[-1]
                    if closes and self._own_labels(rows + grand).any(axis=1).all():
                        self._take(rows + grand, exact=True)
                        self.ways += bool(grand) or self.width > 1
                        return

    def _outsiders(self) -> Mask:
        """The rows that do not fit the pattern of a full table: some label cannot be varied."""
        alone = np.full(len(self.counts), self.width == 1)
        for keys in self.keys.T:
            _, size, _ = self._others(self.whole_key - keys, self.plain)
            alone |= size == 0
        return alone & ~self.declared.all(axis=1)

    def _run_sums(self, order: Sequence[int], candidates: Mask) -> list[int]:
        """Walk along the rows. A run starts at the first of them, or after an earlier sum."""
        sizes = self.counts.sum(axis=1).tolist()
        shortest = 1 if self.width > 1 else 2
        running = [0.0]  # the sums of the first 0, 1, 2, ... plain rows
        plain: list[int] = []
        starts = [0]
        found, longest = [], 0
        for row in order:
            if candidates[row] and sizes[row]:
                # The run that would fit begins where the running sum was this much less.
                level = running[-1] - sizes[row]
                index = bisect_left(starts, level - 0.02 * sizes[row], key=running.__getitem__)
                start = starts[min(index, len(starts) - 1)]
                parts = len(plain) - start
                close = abs(running[start] - level) <= 0.02 * sizes[row]
                if close and parts >= shortest and self._is_sum_of(row, plain[start:]):
                    found.append(row)
                    starts.append(len(plain))
                    longest = max(longest, parts)
                    continue
            plain.append(row)
            running.append(running[-1] + sizes[row])
        return found if longest > 1 else []

    def _is_sum_of(self, row: int, parts: list[int]) -> bool:
        return bool(self._adds_up(self.counts[row], self.counts[parts].sum(axis=0), len(parts)))

    def find_marked_sums(self) -> None:
        """Rows in which a blank or a word such as "All" stands for every label of its column."""
        patterns = np.unique(self.marked[self.plain & self.marked_rows], axis=0)
        for pattern in patterns if len(patterns) <= MAX_PATTERNS else []:
            rows = self.plain & (self.marked == pattern).all(axis=1)
            among = self.plain & ~self.marked[:, pattern].any(axis=1)
            sums, _, parts = self._others(self.keys[:, ~pattern].sum(axis=1), among)
            exact = self._adds_up(self.counts, sums, parts)
            hinted = self.hinted_rows
            near = hinted & self._is_near(sums, hinted)
            # A blank may be a missing answer and "All" a real one, so a few sums are chance.
            half_exact = 2 * (rows & exact & (parts > 1)).sum() >= rows.sum()
            if half_exact or (near & (parts > 1))[rows].all():
                self._take(np.flatnonzero(rows).tolist(), exact=bool(exact[rows].all()))

        # Only some of the groups may have a subtotal, under a label of its own.
        if self.marked_rows[self.plain].any() and len(patterns) <= MAX_PATTERNS:
            rows = self._run_sums(np.flatnonzero(self.plain).tolist(), self.marked_rows)
            own = self._own_labels(rows) & ~self.blank[rows]
            self._take(np.compress(own.any(axis=1), rows).tolist(), exact=True)

    def find_sums_of_runs(self) -> None:
        """Labels that each stand for a run of other labels, as "Agree in all" does."""
        for column, codes in enumerate(self.codes.T):
            if not 2 < len(self.texts[column]) <= MAX_LABELS:
                continue
            totals = np.zeros((len(self.texts[column]), self.counts.shape[1]))
            np.add.at(totals, codes, self.counts)
            found = [
                (code, run)
                for code, run in _runs(len(totals))
                if totals[run].any(axis=1).all()
                and self._adds_up(totals[code], totals[run].sum(axis=0), len(codes))
                and self._sums_in_each_group(column, code, run)
            ]
            if any(self._is_telling(column, code, run) for code, run in found):
                rows = np.isin(codes, [code for code, _ in found])
                self._take(np.flatnonzero(rows).tolist(), exact=True)
                return

    def _sums_in_each_group(self, column: int, code: int, run: range) -> bool:
        codes = self.codes[:, column]
        rows = codes == code
        if self.declared[rows, column].any() or is_number(self.texts[column][code]):
            return False
        sums, _, parts = self._others(self.whole_key - self.keys[:, column], np.isin(codes, run))
        return bool(self._adds_up(self.counts, sums, parts)[rows].all())

    def _is_telling(self, column: int, code: int, run: range) -> bool:
        """Whether such a sum is hardly chance, by its label or by its size."""
        codes, texts = self.codes[:, column], self.texts[column]
        if self.hint[codes == code, column].any():
            return True
        if any(texts[part] in texts[code].split() for part in run):
            return True
        # Few runs start or stop at an end of the list, and many lie within it.
        block = range(min(code, run.start), max(code + 1, run.stop))
        at_an_end = run.start == 0 or (len(block) == len(run) + 1 and block.stop == len(texts))
        tries = 1 if at_an_end or code == 0 else len(texts)
        odds = odds_against(self.counts[codes == code], self.counts[np.isin(codes, run)])
        return odds > ODDS * tries

    def find_totals_by_name(self) -> None:
        """A row that is called a total, and is not known to add up, is never taken for data."""
        self._take(np.flatnonzero(self.plain & self.total.any(axis=1)).tolist(), exact=False)

    def _take(self, rows: list[int], *, exact: bool) -> None:
        if rows:
            self.plain[rows] = False
            self.exact &= exact
            self.ways += 1

    def _own_labels(self, rows: list[int]) -> Mask:
        """Which labels of these rows no other plain row has."""
        others = self.plain.copy()
        others[rows] = False
        own = [~np.isin(codes[rows], codes[others]) for codes in self.codes.T]
        return np.array(own).T & ~self.declared[rows]

    def result(self) -> Sums:
        rows = np.flatnonzero(~self.plain).tolist()
        own = self._own_labels(rows)
        by_name = self.total[rows].any(axis=1).all()
        # One number may be a sum by chance, but hardly several, or a total with all labels new.
        all_new = self.width > 1 and own.all() and self.has_grand_total()
        several = self.counts[rows].size > 1 or all_new
        by_marks = several and (own & self.marked[rows]).any(axis=1).all()
        ways = self.ways if own.any(axis=1).all() else min(self.ways, 1)
        return Sums(rows, self.exact, ways, bool(by_name or by_marks), self.has_grand_total())
