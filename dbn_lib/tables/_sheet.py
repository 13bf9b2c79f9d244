"""The sheet: named columns of text, which each stage after the header hands on to the next."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._cells import clean, listing

ROW_NAMES = ("", "Unnamed: 0", "...1", "rownames", "row.names")  # as pandas and R head them


@dataclass(frozen=True)
class Sheet:
    """The body of a table, with what is needed to tell the user where a cell came from."""

    columns: dict[str, list[str]]
    lines: Sequence[int]  # of a file, from 1; or the positions of a frame's rows, from 0
    delimiter: str | None = None  # None for a data frame
    header_line: int | None = None  # set if only its position says that this is the header
    empty_lines: tuple[int, ...] = ()  # rows with nothing in them, which are kept aside
    first_gap: int = 0  # the first blank line within the body, if there is one
    indented: frozenset[int] = frozenset()  # lines whose first cell starts with spaces
    row_names: str | None = None  # a column that is a variable only if there is no other
    repeated: frozenset[str] = frozenset()  # names that head more than one column
    crossed: tuple[str, ...] = ()  # the columns of a frame from pandas.crosstab
    across: str = ""  # the variable whose levels they are
    categories: Mapping[str, list[str]] = field(default_factory=dict)  # that a frame declares
    counts: Array | None = None  # a row for each line, and a column for each column of counts
    counted: tuple[str, ...] = ()  # the names of those columns
    blank_count: str = ""  # the question about an empty count that was taken for 0, if any
    notes: tuple[str, ...] = ()  # become warnings once reading has succeeded

    def place(self, line: int) -> str:
        return f"{'line' if self.delimiter else 'row'} {line}"

    def show(self, row: int) -> str:
        """A row's place and its first cells."""
        cells = [column[row] for column in self.columns.values()]
        if self.counts is not None:
            cells += [f"{count:.12g}" for count in self.counts[row]]
        shown = cells if any(cells[:6]) else filter(None, cells)
        return f"{self.place(self.lines[row])} ({listing(shown)})"

    def at(self, name: str, cell: str) -> str:
        """The first place where a column has this cell."""
        return f"{self.place(self.lines[self.columns[name].index(cell)])} of column {name!r}"

    def noting(self, *notes: str) -> "Sheet":
        return replace(self, notes=self.notes + notes)

    def without(self, rows: Collection[int]) -> "Sheet":
        """The sheet less some rows."""
        if not rows:
            return self
        kept = [True] * len(self.lines)
        for row in rows:
            kept[row] = False
        return replace(
            self,
            columns={name: list(compress(cells, kept)) for name, cells in self.columns.items()},
            lines=list(compress(self.lines, kept)),
            counts=None if self.counts is None else self.counts[np.array(kept)],
        )

    def spellings(self, name: str) -> list[str]:
        """The columns that a name may mean. Letter case counts only where it tells two apart."""
        text = clean(name)
        return [text] if text in self.columns else self._by_lower_case.get(text.casefold(), [])

    def find(self, name: str, argument: str) -> str:
        """The one column that a name means."""
        found = self.spellings(name)
        if not found:
            known = listing(self.columns, 20)
            raise ValueError(f"{argument}: there is no column {name!r}; choose from {known}")
        if len(found) > 1 or found[0] in self.repeated:
            raise ValueError(
                f"{argument}: several columns are called {name!r}. Give each its own in names=, "
                "and skip= the lines of the header"
            )
        return found[0]

    def find_all(self, names: Iterable[str], argument: str) -> list[str]:
        found: dict[str, None] = {}
        for name in names:
            column = self.find(name, argument)
            if column in found:
                raise ValueError(f"{argument} lists {column!r} twice; list each column once")
            found[column] = None
        return list(found)

    @cached_property
    def _by_lower_case(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.columns:
            names[name.casefold()].append(name)
        return names


def with_row_names(sheet: Sheet, wanted: set[str]) -> Sheet:
    """Call an unnamed first column ``row``, and mark it if it only names or numbers the rows."""
    if not sheet.lines or not sheet.columns:
        raise ValueError("path has no data; it needs column names and at least one row below them")
    first, cells = next(iter(sheet.columns.items()))
    if first not in ROW_NAMES or first.casefold() in wanted:
        return sheet
    name = "row names" if sheet.spellings("row") else "row"
    columns = {name if old == first else old: column for old, column in sheet.columns.items()}
    # Row numbers may repeat, but not as one of several levels, or as text in a frame's index.
    numbered = "row 2" not in columns and bool(sheet.delimiter or first)
    only_names = len(set(cells)) == len(cells) or (numbered and all(map(str.isdigit, cells)))
    return replace(sheet, columns=columns, row_names=name if only_names else None)
