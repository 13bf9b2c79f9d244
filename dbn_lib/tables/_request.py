"""The caller's arguments, checked. Every stage may read them, and none changes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from dbn_lib._core.checks import as_choice, as_int, as_list
from dbn_lib.tables._cells import as_text, clean, is_cell

Levels = tuple[str, ...]


@dataclass(frozen=True)
class Request:
    """The arguments of `read_table`. None always means that the caller has not said."""

    count: list[str] | None  # [] if each row is one observation
    auto: bool
    header: list[str] | None  # from names=
    columns: list[str] | None
    exclude: list[str]
    fill: list[str]
    levels: dict[str, Levels] | list[Levels] | Levels  # by name, by position, or one scale
    missing: str | None
    merge_case: bool | None
    max_levels: int | None
    totals: bool | None
    skip: frozenset[int]
    keep: frozenset[int]
    decimal: str | None
    encoding: str | None
    usual_count: tuple[str, ...]  # holds the counts, if the source has it

    @property
    def names(self) -> set[str]:
        """What the caller knows of the header, in lower case."""
        declared = self.levels if isinstance(self.levels, dict) else []
        known = [*(self.count or []), *(self.columns or []), *self.exclude, *declared]
        return {clean(name).casefold() for name in known}

    def last_wanted(self, header: Sequence[str]) -> int:
        """The position of the last column that is not left out by `columns` or `exclude`."""
        names = [name.casefold() for name in header]
        wanted = self.names if self.columns else set(names)
        wanted -= {clean(name).casefold() for name in self.exclude}
        return max((i for i, name in enumerate(names) if name in wanted), default=0)

    def skipping(self, lines: Iterable[int]) -> str:
        """The argument that leaves out these lines, as well as those left out already."""
        return f"skip={sorted(self.skip.union(lines))}"

    def keeping(self, lines: Iterable[int]) -> str:
        return f"keep={sorted(self.keep.union(lines))}"

    def excluding(self, names: Iterable[str]) -> str:
        """The argument that leaves out these columns, as well as those left out already."""
        return f"exclude={[*self.exclude, *names]}"

    def filling(self, names: Iterable[str]) -> str:
        return f"fill={list(dict.fromkeys([*self.fill, *names]))}"


def as_request(
    *,
    count: Any = None,
    columns: Any = None,
    exclude: Any = None,
    names: Any = None,
    fill: Any = None,
    levels: Any = None,
    missing: Any = None,
    merge_case: Any = None,
    max_levels: Any = None,
    totals: Any = None,
    skip: Any = None,
    keep: Any = None,
    decimal: Any = None,
    encoding: Any = None,
    usual_count: tuple[str, ...] = (),
) -> Request:
    """Check the arguments, and put each in one form."""
    auto = isinstance(count, str) and count == "auto"
    counted: list[str] | None = None
    if count is not None and not auto:
        counted = [] if count is False else as_names(count, "count")
    skipped, kept = _as_lines(skip, "skip"), _as_lines(keep, "keep")
    if both := skipped & kept:
        raise ValueError(f"skip and keep both list {min(both)}; choose one")
    return Request(
        count=counted,
        auto=auto,
        header=None if names is None else as_names(names, "names"),
        columns=None if columns is None else as_names(columns, "columns"),
        exclude=[] if exclude is None else as_names(exclude, "exclude", empty=True),
        fill=[] if fill is None else as_names(fill, "fill", empty=True),
        levels=_as_levels(levels),
        missing=None if missing is None else as_choice(missing, "missing", ("level", "drop")),
        merge_case=_as_answer(merge_case, "merge_case"),
        max_levels=None if max_levels is None else as_int(max_levels, "max_levels", 2),
        totals=_as_answer(totals, "totals"),
        skip=skipped,
        keep=kept,
        decimal=None if decimal is None else as_choice(decimal, "decimal", (".", ",")),
        encoding=encoding,
        usual_count=usual_count,
    )


def as_names(given: Any, argument: str, *, empty: bool = False) -> list[str]:
    """Return the names in a list of columns, or a list of the one name."""
    if isinstance(given, str | Integral) and not isinstance(given, bool):
        return [str(given)]
    if np.iterable(given) and not isinstance(given, set | frozenset):
        names = [str(name) for name in given]
        if names or empty:
            return names
    raise ValueError(f"{argument} must be a list of one or more column names, not {given!r}")


def _as_answer(given: Any, argument: str) -> bool | None:
    if given is None:
        return None
    if not isinstance(given, bool | np.bool_):
        raise ValueError(f"{argument} must be True or False, not {given!r}")
    return bool(given)


def _as_lines(given: Any, argument: str) -> frozenset[int]:
    if given is None:
        return frozenset()
    # A bare number is refused: skip=2 could mean the second line, or the first two.
    lines = given if isinstance(given, set) else as_list(given, argument, "[1, 2]: line numbers")
    return frozenset(as_int(line, f"Each of {argument}") for line in lines)


def _as_levels(given: Any) -> dict[str, Levels] | list[Levels] | Levels:
    example = "{'sex': ['f', 'm']} or another table's levels"

    def texts(own: Any) -> Levels:
        return tuple(map(as_text, as_list(own, "Each of levels", example)))

    if given is None:
        return {}
    if isinstance(given, Mapping):
        return {str(name): texts(own) for name, own in given.items()}
    items = as_list(given, "levels", example)
    if not items:
        return {}
    return texts(items) if all(map(is_cell, items)) else [texts(own) for own in items]
