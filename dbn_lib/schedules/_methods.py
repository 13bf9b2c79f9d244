"""What each ``method=`` promises, in the one table that `bounds` and `construct` both read."""

from collections.abc import Callable
from typing import NamedTuple

from dbn_lib._checks import Cards, as_choice
from dbn_lib.schedules import _gray, _montufar, _packed
from dbn_lib.schedules._schedule import Schedule


class Method(NamedTuple):
    """Each function raises ValueError for units or a depth that the method cannot serve."""

    universal_depth: Callable[[Cards], int]
    coarseness: Callable[[Cards, int], int]


def _all_or_nothing(name: str, universal_depth: Callable[[Cards], int]) -> Method:
    """Describe a method that has no bound below its universal depth."""

    def coarseness(cards: Cards, depth: int) -> int:
        _gray.check_depth(depth, universal_depth(cards), name)
        return 1

    return Method(universal_depth, coarseness)


def _switch_depth(cards: Cards) -> int:
    """Return Sutskever and Hinton's depth: one layer, and three for each state but the first."""
    return 3 * (2 ** _gray.count_bits(cards, "sutskever-hinton") - 1) + 1


METHODS = {
    "montufar": Method(_montufar.universal_depth, _montufar.coarseness),
    "packed": Method(_packed.universal_depth, _packed.coarseness),
    "le-roux-bengio": _all_or_nothing("le-roux-bengio", _gray.universal_depth),
    "sutskever-hinton": _all_or_nothing("sutskever-hinton", _switch_depth),
}

# The methods that work by sharing between layers of the target's own shape.
SCHEDULES: dict[str, Callable[[Cards, int], Schedule]] = {
    "montufar": _montufar.montufar,
    "packed": _packed.packed,
    "le-roux-bengio": _gray.le_roux_bengio,
}


def as_method(method: str) -> Method:
    """Look a method up by its name."""
    return METHODS[as_choice(method, "method", METHODS)]
