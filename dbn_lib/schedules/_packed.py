"""The packed schedule: the top RBM starts all the lines it can, and every unit shares.

Lines run along a largest unit. They are the points of a grid with one axis for each other unit,
and `_search` covers that grid. When the depth is too small for that, it covers the grid of a
subset of the units, and the network stays uniform on the rest.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dbn_lib._checks import MAX_DEPTH, Cards, IntArray, as_cards, as_int, check_limit, check_states
from dbn_lib._coding import layout
from dbn_lib.schedules import _montufar
from dbn_lib.schedules._schedule import Schedule
from dbn_lib.schedules._search import Cover, greedy
from dbn_lib.states import FREE, dimension

MAX_LINES = 2**16  # 17 bits: planning takes a few seconds
_EFFORT = 2**13  # points covered, over all attempts at one grid


def packed(cards: Sequence[int], depth: int | None = None) -> Schedule:
    """Return the packed schedule with exactly `depth` layers, by default the universal depth.

    It resolves the subset of the units with the most joint states that it can cover in time. If
    Theorem 2 promises more at this depth, the result is `montufar`'s schedule instead. The search
    is deterministic, and refuses more than 65,536 lines along the largest unit (17 bits).

    >>> packed((2,) * 8).depth, packed((2,) * 8, depth=10).partition().coarseness
    (19, 4)
    """
    cards = as_cards(cards)
    check_states(cards, "A schedule")
    depth = universal_depth(cards) if depth is None else as_int(depth, "depth", 2, MAX_DEPTH)
    sizes = _resolved(cards, depth)
    if sizes is None:
        return _montufar.montufar(cards, depth)
    free = list(range(len(cards)))
    axis, *units = (free.pop([cards[i] for i in free].index(q)) for q in (max(cards), *sizes))

    def patterns(points: IntArray) -> IntArray:
        rows = np.full((len(points), len(cards)), FREE)
        rows[:, units] = layout(sizes).unravel(points)
        return rows

    cover = _cover(sizes, 1 + dimension(cards))
    layer, unit, source = np.array(cover.steps, dtype=np.int64).reshape(-1, 3).T
    steps = np.column_stack([layer, np.array(units, dtype=np.int64)[unit], patterns(source)])
    return Schedule(cards, axis, patterns(np.array(cover.roots)), steps, depth)


def floor(cards: Cards) -> int:
    """Return the depth at which the lines would be covered if no step wasted anything."""
    return 2 + _fewest_layers(_across(cards), 1 + dimension(cards))


def universal_depth(cards: Cards) -> int:
    """Return the least depth at which `packed` resolves every unit."""
    _check_size(cards)
    found = 2 + _cover(_across(cards), 1 + dimension(cards)).layers
    return min(found, _montufar.universal_depth(cards))


def coarseness(cards: Cards, depth: int) -> int:
    """Return the bound on the size of the blocks of `packed` at this depth."""
    sizes = _resolved(cards, depth)
    if sizes is None:
        return _montufar.coarseness(cards, depth)
    return math.prod(_across(cards)) // math.prod(sizes)


def _resolved(cards: Cards, depth: int) -> Cards | None:
    """Return the sizes of the best units to share along, or None if Theorem 2 does better."""
    _check_size(cards)
    roots, across = 1 + dimension(cards), _across(cards)
    to_match = math.prod(across) // _montufar.coarseness(cards, depth)
    choices = [[(q,) * k for k in range(count + 1)] for q, count in Counter(across).items()]
    subsets = [sum(parts, ()) for parts in itertools.product(*choices)]
    for sizes in sorted(subsets, key=lambda sizes: (-math.prod(sizes), sizes)):
        hopeful = math.prod(sizes) >= to_match and 2 + _fewest_layers(sizes, roots) <= depth
        if hopeful and 2 + _cover(sizes, roots).layers <= depth:
            return sizes
    return None


@functools.lru_cache(maxsize=128)
def _cover(sizes: Cards, roots: int) -> Cover:
    """Return the best of several attempts, stopping at one that cannot be beaten."""
    best = greedy(sizes, roots, seed=0)
    for seed in range(1, _EFFORT // math.prod(sizes)):
        if best.layers == _fewest_layers(sizes, roots):
            break
        best = min(best, greedy(sizes, roots, seed), key=lambda cover: cover.layers)
    return best


def _fewest_layers(sizes: Cards, roots: int) -> int:
    """Count: a directed layer covers at most ``sum(q - 1)`` new points."""
    missing = math.prod(sizes) - roots
    return -(-missing // dimension(sizes)) if missing > 0 else 0


def _across(cards: Cards) -> Cards:
    """Return the sizes of all units but the axis, largest first."""
    return tuple(sorted(cards, reverse=True)[1:])


def _check_size(cards: Cards) -> None:
    advice = 'Use fewer or smaller units, or method="montufar", which needs no search.'
    check_limit(math.prod(_across(cards)), MAX_LINES, "The packed search", "lines", advice)
