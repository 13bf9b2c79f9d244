"""What each ``method=`` promises, in the one table that `bounds` and `construct` both read."""

from collections.abc import Callable
from typing import NamedTuple

from dbn_lib._checks import Cards, as_choice
from dbn_lib.schedules import _montufar
from dbn_lib.schedules._schedule import Schedule


class Method(NamedTuple):
    """Each function raises ValueError for units or a depth that the method cannot serve."""

    universal_depth: Callable[[Cards], int]
    coarseness: Callable[[Cards, int], int]
    schedule: Callable[[Cards, int], Schedule] | None  # None: it does not work by sharing


METHODS = {
    "montufar": Method(_montufar.universal_depth, _montufar.coarseness, _montufar.montufar),
}


def as_method(method: str) -> Method:
    """Look a method up by its name."""
    return METHODS[as_choice(method, "method", METHODS)]
