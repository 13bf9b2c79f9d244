"""The table: observations of some categorical variables, with the names of their levels."""

import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dbn_lib._core.checks import as_finite, as_states
from dbn_lib._core.limits import check_entries, check_limit
from dbn_lib._core.types import Array, Cards, IntArray
from dbn_lib.states import FREE
from dbn_lib.tables._cells import as_text, is_cell, listing
from dbn_lib.tables._levels import with_levels
from dbn_lib.tables._pipeline import Reading, read
from dbn_lib.tables._request import as_names, as_request
from dbn_lib.tables._sheet import Sheet

MAX_CELLS = 2**20
READING_OPTIONS = [
    "count",
    "totals",
    "skip",
    "keep",
    "names",
    "fill",
    "missing",
    "merge_case",
    "decimal",
    "encoding",
]


class TableWarning(UserWarning):
    """:func:`read_table` merged, relabelled or skipped something, and says what."""


class Table:
    """Observations of some categorical variables, made by :func:`read_table`.

    A small table is used through its `counts` and `distribution`. One with more than 2²⁰ cells
    has neither, and is used through its `rows`, or through a `margin`.

    Attributes
    ----------
    columns : tuple of str
        ``columns[i]`` is the name of the variable on axis ``i``.
    levels : tuple of tuple of str
        ``levels[i][s]`` is the name of state ``s`` of that variable.
    """

    def __init__(
        self, counts: ArrayLike, columns: Sequence[str], levels: Sequence[Sequence[str]]
    ) -> None:
        cells = as_finite(counts, "counts")
        names = tuple(map(tuple, levels))
        if cells.shape != tuple(map(len, names)) or len(columns) != cells.ndim:
            raise ValueError(f"counts has shape {cells.shape}; name each axis, and each level")
        self._hold(Reading(np.argwhere(cells), cells[cells != 0], tuple(columns), names, (), ()))

    def _hold(self, reading: Reading, merge_case: bool | None = None) -> None:
        self._reading = reading
        self._merge_case = merge_case
        self.columns = reading.columns
        self.levels = reading.levels

    @property
    def cards(self) -> Cards:
        """The number of levels of each variable: the visible layer of a network for the table."""
        return tuple(map(len, self.levels))

    @property
    def total(self) -> int | float:
        """The number of observations. It is an int, unless fractional weights make it a float."""
        total = float(self._reading.weights.sum())
        return int(total) if total.is_integer() else total

    @cached_property
    def counts(self) -> Array:
        """The count of each cell: read-only floats, with one axis for each variable."""
        advice = "Use its .rows with dl.train.fit_samples, or the .margin() of a few columns."
        check_limit(math.prod(self.cards), MAX_CELLS, "The table", "cells", advice)
        cells = np.zeros(self.cards)
        np.add.at(cells, tuple(self._reading.states.T), self._reading.weights)
        cells.flags.writeable = False
        return cells

    @property
    def distribution(self) -> Array:
        """The empirical distribution, ``counts / total``."""
        return self.counts / self.counts.sum()

    @property
    def rows(self) -> IntArray:
        """The state of each observation, in the order of the file, with shape ``(total, n)``."""
        return _observations(self._reading)

    def margin(self, columns: Sequence[str]) -> "Table":
        """Return the table of some of the variables, in the given order."""
        units = self._units(as_names(columns, "columns"), "columns")
        reading = self._reading._replace(
            states=self._reading.states[:, units],
            columns=tuple(self.columns[i] for i in units),
            levels=tuple(self.levels[i] for i in units),
        )
        return to_table(reading, self._merge_case)

    def encode(self, rows: Any, **options: Any) -> IntArray:
        """Turn named rows into states of shape ``(size, n)``, for ``log_prob`` and ``complete``.

        `rows` is a list of dicts, or of tuples in the order of `columns`. The variables that a
        dict leaves out are `FREE`. A single dict or tuple gives one state, of shape ``(n,)``.

        `rows` may also be anything that :func:`read_table` takes, with such `options` as
        ``count=`` and ``skip=``. A row with a count then gives that many states.
        """
        if hasattr(rows, "items") and not hasattr(rows, "columns"):  # a dict, or a frame's row
            rows = dict(rows.items())
        if isinstance(rows, Mapping) and all(map(is_cell, rows.values())):
            return self._encode_records([rows])[0]
        if isinstance(rows, list | tuple | np.ndarray):
            if len(rows) == len(self.columns) and all(map(is_cell, rows)):
                return self._encode_records([rows])[0]
            return self._encode_records(rows)
        if unknown := options.keys() - READING_OPTIONS:
            raise ValueError(f"encode has no option {min(unknown)}=; it has {READING_OPTIONS}")
        options = {"merge_case": self._merge_case, "usual_count": self._reading.counted} | options
        reading = read(rows, as_request(columns=self.columns, levels=self.levels, **options))
        report(reading)
        return _observations(reading)

    def decode(self, states: Any) -> Any:
        """Turn states, or the result of ``complete``, back into labels.

        States of shape ``(size, n)`` give a list of tuples, and one state gives a tuple. A `FREE`
        unit gives None. A completion gives ``{variable: {level: probability}}`` for each row.

        Examples
        --------
        >>> table = Table([[3, 1], [0, 2]], ["sky", "by"], [["rain", "sun"], ["bus", "foot"]])
        >>> table.decode([[0, 1], [1, FREE]])
        [('rain', 'foot'), ('sun', None)]
        >>> table.decode([np.array([[1.0, 0.0]]), np.array([[0.75, 0.25]])])
        [{'sky': {'rain': 1.0, 'sun': 0.0}, 'by': {'bus': 0.75, 'foot': 0.25}}]
        """
        if _is_completion(states):
            return self._decode_laws(states)
        array = as_states(states, self.cards, "states", lowest=FREE)
        if array.ndim > 2:
            raise ValueError(f"states has shape {array.shape}; give one state, or rows of them")
        rows = [
            tuple(None if s == FREE else own[s] for s, own in zip(row, self.levels))
            for row in np.atleast_2d(array).tolist()
        ]
        return rows if array.ndim == 2 else rows[0]

    def _decode_laws(self, laws: Sequence[Array]) -> Any:
        if tuple(law.shape[-1] for law in laws) != self.cards:
            raise ValueError(f"states must have a law for each variable, of sizes {self.cards}")
        rows = [
            {name: dict(zip(own, law)) for name, own, law in zip(self.columns, self.levels, row)}
            for row in zip(*(np.atleast_2d(law).tolist() for law in laws), strict=True)
        ]
        return rows if laws[0].ndim == 2 else rows[0]

    def _encode_records(self, rows: Any) -> IntArray:
        """Encode dicts or tuples, one variable at a time."""
        records = [self._record(row) for row in rows]
        request = as_request(merge_case=self._merge_case)
        states = np.full((len(records), len(self.columns)), FREE, dtype=np.intp)
        for unit, (name, levels) in enumerate(zip(self.columns, self.levels)):
            given = [row for row, record in enumerate(records) if unit in record]
            sheet = Sheet({name: [as_text(records[row][unit]) for row in given]}, given)
            states[given, unit] = with_levels(sheet, name, levels, request).states
        return states

    def _record(self, row: Any) -> dict[int, Any]:
        """The values of one row, by their unit."""
        if not hasattr(row, "keys"):
            if is_cell(row) or len(row) != len(self.columns):
                raise ValueError(f"rows must each have one value for each of {self.columns}")
            return dict(enumerate(row))
        values = {str(key): value for key, value in dict(row).items()}
        known = [key for key in values if self._names.spellings(key)]
        if len(known) < min(len(values), len(self.columns)):
            raise ValueError(f"rows names {list(values)}, but the variables are {self.columns}")
        return dict(zip(self._units(known, "rows"), map(values.get, known)))

    @cached_property
    def _names(self) -> Sheet:
        return Sheet({name: [] for name in self.columns}, [])

    def _units(self, names: list[str], argument: str) -> list[int]:
        return [self.columns.index(name) for name in self._names.find_all(names, argument)]

    def __repr__(self) -> str:
        counted = self._reading.counted
        source = f"counts from {listing(counted)}" if counted else "no column of counts"
        cells = math.prod(self.cards)
        size = f"{cells:,}" if cells < 10**15 else f"about 10^{math.log10(cells):.0f}"
        lines = [f"Table of {self.total:.12g} observations in {size} cells ({source})"]
        for name, own in zip(self.columns, self.levels):
            lines += textwrap.wrap(f"  {name}: {', '.join(own)}", 88, subsequent_indent="    ")
        return "\n".join(lines)


def to_table(reading: Reading, merge_case: bool | None) -> Table:
    """Make a table from its rows, without listing its cells."""
    table = Table.__new__(Table)
    table._hold(reading, merge_case)
    return table


def report(reading: Reading) -> None:
    """Warn the caller of a public function of what was done to the data."""
    for note in reading.notes:
        warnings.warn(note, TableWarning, stacklevel=3)


def _observations(reading: Reading) -> IntArray:
    """Repeat each state as often as it was observed."""
    if (reading.weights % 1).any():
        raise ValueError(
            f"{listing(reading.counted) or 'counts'} holds fractions, so there is no list of "
            "observations. Use the .distribution of dl.read_table, with levels= to fix its states"
        )
    check_entries(int(reading.weights.sum()) * len(reading.columns), "A row for each observation")
    return np.repeat(reading.states, reading.weights.astype(np.intp), axis=0)


def _is_completion(states: Any) -> bool:
    if not isinstance(states, list) or not states:
        return False
    return all(isinstance(law, np.ndarray) and law.dtype.kind == "f" for law in states)
