"""A greedy search for a way to cover a grid by sharing, with every unit at work in every layer.

The grid's points are a schedule's nodes, numbered in C order. A *row* is a set of points that
differ in one unit only. A step takes a row with a covered point, its source, and covers the rest.
The row is *intact* while at most one point is covered, for then the step wastes nothing.

Each unit in turn takes the row with the most uncovered points. Among equals it takes the one whose
points lie on the fewest intact rows, as they are the likeliest to be stranded. Roots are held back
until a unit has no intact row with a source, and those left at the end take the last points.
"""

import heapq
import math
import random
from typing import NamedTuple

from dbn_lib._checks import Cards

Row = tuple[int, int]  # the unit that varies, and the point at which it is 0


class Cover(NamedTuple):
    """Points for the top RBM to start, and steps ``(layer, unit, source)`` that reach the rest."""

    roots: tuple[int, ...]
    steps: tuple[tuple[int, int, int], ...]
    layers: int


def greedy(sizes: Cards, roots: int, seed: int) -> Cover:
    """Cover the grid from at most `roots` points. The seed breaks ties."""
    grid, steps, layer = _Grid(sizes, roots, seed), [], 0
    while grid.left > grid.spare:
        busy: set[int] = set()
        for unit in sorted(range(len(sizes)), key=lambda i: (-sizes[i], grid.random())):
            if (source := grid.step(unit, layer, busy)) is not None:
                busy.add(source)
                steps.append((layer, unit, source))
        layer += 1
    starts = tuple(point for point, born in enumerate(grid.born) if born in (-1, math.inf))
    return Cover(starts, tuple(steps), layer)


class _Grid:
    """A grid in the course of being covered, with a priority queue of rows for each unit."""

    def __init__(self, sizes: Cards, roots: int, seed: int) -> None:
        self.sizes, self.left, self.spare = sizes, math.prod(sizes), roots
        self.random = random.Random(seed).random  # the same stream in every version of Python
        self.strides = [math.prod(sizes[i + 1 :]) for i in range(len(sizes))]
        self.born = [math.inf] * self.left  # the layer that covers each point; -1 for a root
        self.risk = [1] * self.left  # doubles whenever a row through the point is spoilt
        self.filled = [[0] * self.left for _ in sizes]  # [unit][first point]: covered points
        self.queues: list[list[tuple[int, int, float, int]]] = [[] for _ in sizes]
        for unit, (q, stride) in enumerate(zip(sizes, self.strides)):
            for first in range(self.left):
                if first // stride % q == 0:
                    self._offer(unit, first)

    def step(self, unit: int, layer: int, busy: set[int]) -> int | None:
        """Cover the best row that has a source outside `busy`, and return that source."""
        queue, waiting, source = self.queues[unit], [], None
        while queue and source is None:
            rank, _, _, first = entry = heapq.heappop(queue)
            filled, points = self.filled[unit][first], self._points(unit, first)
            if rank != _rank(filled) or not (filled or self.spare):
                continue  # out of date, or waiting for a neighbour to reach it
            if not filled:
                source = min(points, key=lambda point: (self.risk[point], self.random()))
                self.spare -= 1
                self._cover(source, -1)
            else:
                source = next((x for x in points if self.born[x] < layer and x not in busy), None)
            if source is None:
                waiting.append(entry)
        for entry in waiting:
            heapq.heappush(queue, entry)
        if source is not None:
            for point in points:
                if self.born[point] == math.inf:
                    self._cover(point, layer, unit)
        return source

    def _cover(self, point: int, layer: int, along: int | None = None) -> None:
        self.born[point], self.risk[point] = layer, 0
        self.left -= 1
        for unit, first in self._rows(point):
            self.filled[unit][first] += 1
            filled = self.filled[unit][first]
            if unit != along and filled < self.sizes[unit]:
                if filled == 2:
                    self._spoil(unit, first)
                self._offer(unit, first)

    def _spoil(self, unit: int, first: int) -> None:
        """A row is no longer intact: hurry the other rows through its uncovered points."""
        for point in self._points(unit, first):
            if self.risk[point]:
                self.risk[point] *= 2
                for other, start in self._rows(point):
                    if self.filled[other][start] == 1:
                        self._offer(other, start)

    def _offer(self, unit: int, first: int) -> None:
        stride = self.strides[unit]
        risk = sum(self.risk[first : first + self.sizes[unit] * stride : stride])
        entry = (_rank(self.filled[unit][first]), -risk, self.random(), first)
        heapq.heappush(self.queues[unit], entry)

    def _rows(self, point: int) -> list[Row]:
        shape = enumerate(zip(self.sizes, self.strides))
        return [(unit, point - point // stride % q * stride) for unit, (q, stride) in shape]

    def _points(self, unit: int, first: int) -> range:
        return range(first, first + self.sizes[unit] * self.strides[unit], self.strides[unit])


def _rank(filled: int) -> int:
    """Order rows by their covered points: one, then none (which costs a root), then two and up."""
    return 1 - filled if filled < 2 else filled
