"""Whether a row is a stranger among the others: a title, a heading, a summary or a footnote.

Answers recur, and a stranger's cells do not, unless they are statistics of their columns. But
data has rare rows too, so each test asks how often an ordinary row would look like this.
"""

import math
import re
from collections.abc import Collection, Sequence

from dbn_lib.tables._answers import Answers, Value, form_of, value_of

RARE = 0.25  # what ordinary rows do more often than this is no sign of anything
VERY_RARE = 0.05
# Such a label adds a question, where the numbers alone might well be chance.
STATISTIC = re.compile(r"(mean|m[eé]dian[ae]?|average|mode|min|minimum|max|maximum)\b.*")


class Row:
    """One row, held against the answers of the ordinary rows."""

    def __init__(
        self, cells: dict[str, str], answers: dict[str, Answers], counted: Sequence[str] = ()
    ) -> None:
        self.answers = answers
        self.counted = counted
        self.values = values = {name: value_of(cell) for name, cell in cells.items()}
        self.new = {  # with the chance of each
            name: answers[name].chance_of_new(value)
            for name, value in values.items()
            if value not in answers[name] and name not in counted
        }
        self.chance = math.prod(self.new.values())
        self.filled = [name for name in values if values[name] != ""]
        self.familiar = [name for name in self.filled if name not in self.new]
        self.rare = [name for name in self.filled if self.new.get(name, 1) <= RARE]
        self.words = [name for name in self.new if form_of(values[name]) in ("word", "remark")]
        self.unlike = [name for name in values if answers[name].is_unlike(values[name])]

    @property
    def rare_words(self) -> dict[Value, float]:
        """An observation's words that are new where that is rare, with the chance of each."""
        names = (name for name in self.rare if name in self.words and not self.counted)
        return {self.values[name]: self.new[name] for name in names}

    def is_stranger(self, among: int = 1) -> bool:
        """Whether no cell recurs, or most are rare. `among` is the number of rows looked at."""
        if any(map(self._is_number_among_words, self.unlike)):
            return among * self.chance <= RARE or bool(self.counted)
        if self.counted:
            return self._is_stranger_among_counts()
        surprising = {n for n in self.new if not self.answers[n].is_on_scale(self.values[n])}
        rare = surprising.intersection(self.rare)
        if self.familiar and len(rare) <= len(self.familiar):
            return False
        only_ids = all(self.new.get(name, 1) > 1 - RARE for name in self.filled)
        if only_ids and not self.words:  # a person who gave no answer
            return False
        return among * math.prod(self.new[name] for name in surprising) <= RARE

    def _is_number_among_words(self, name: str) -> bool:
        """As where a row numbers the columns, or where answers are counted up below the data."""
        are_labels = name in self.rare or bool(self.counted)
        only_words = self.answers[name].forms.keys() - {"blank"} == {"word"}
        return are_labels and only_words and isinstance(self.values[name], float)

    def _is_stranger_among_counts(self) -> bool:
        """Here new labels are the rule, so the row must also differ in form."""
        if any(name not in self.counted for name in self.familiar):
            return False
        forms = {form_of(self.values[name]) for name in self.unlike if name in self.new}
        if "remark" in forms or ("blank" in forms and len(self.filled) > len(self.counted)):
            return True
        enough = len(self.counted) * self.answers[self.counted[0]].size > 2
        return enough and any(name in self.counted for name in self.unlike)

    def is_labelled(self) -> bool:
        """Whether the row is a new word beside numbers, as a row of statistics is."""
        return bool(self.words) and self._numbers(self.filled).keys() >= set(self.familiar)

    def is_summary(self, *, set_apart: bool) -> bool:
        """Whether the row has a label, and otherwise one statistic of the rows above."""
        numbers = self._numbers(self.filled)
        if not numbers or not numbers.keys() >= set(self.familiar):
            return False
        named = [name for name in self.words if STATISTIC.fullmatch(str(self.values[name]))]
        if named and (named[0] in self.unlike or any(self._statistics(numbers))):
            return True

        numbers = self._numbers(self.counted or [*self.familiar, *self.rare])
        shared = set.intersection(*self._statistics(numbers)) if numbers else set()
        if self.chance > RARE or self.counted:  # where labels are often new, so are ties
            shared &= {"mean", "median"}
        if not shared or set_apart:
            return bool(shared)
        if not self.words and self.chance > RARE:  # a timestamp is new, but it is no label
            return False
        match = self._chance_to_match(numbers)
        return match <= RARE and self.chance * match <= VERY_RARE

    def is_sum(self) -> bool:
        """Whether every number is the sum of its column, and one is too large for chance."""
        numbers = self._numbers([*self.familiar, *self.rare])
        large = max(numbers.values(), default=0) >= 10
        return large and all("sum" in own for own in self._statistics(numbers))

    def is_longest(self, name: str) -> bool:
        """Whether a cell is longer than any answer in its column, as a question is."""
        return len(str(self.values[name])) > max(map(len, map(str, self.answers[name].times)))

    def _numbers(self, names: Collection[str]) -> dict[str, float]:
        """The row's numbers in those of the columns that hold numbers."""
        values = ((name, self.values[name]) for name in names if self.answers[name].statistics)
        return {name: value for name, value in values if isinstance(value, float)}

    def _statistics(self, numbers: dict[str, float]) -> list[set[str]]:
        return [self.answers[name].statistics_like(value) for name, value in numbers.items()]

    def _chance_to_match(self, numbers: dict[str, float]) -> float:
        """How often the numbers of an ordinary row are the same statistic in every column."""
        if self.counted:  # a mean or a median, anywhere in the range of the counts
            columns = (self.answers[name].statistics for name in numbers)
            return 2 / math.prod(1 + own["most"] - own["least"] for own in columns)
        known = [self.answers[name] for name in numbers if name not in self.new]
        matches = set(zip(*([round(x, 0) for x in own.statistics.values()] for own in known)))
        chances = (
            math.prod(own.times[value] / own.size for own, value in zip(known, match))
            for match in matches
        )
        return sum(chances) * math.prod(self.new.get(name, 1) for name in numbers)
