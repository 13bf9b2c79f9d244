"""Targets that are hard on a construction in different ways."""

import math

import numpy as np

KINDS = ["dense", "sparse", "point", "parity", "wide-range", "uniform"]


def make(kind, cards, seed=0):
    rng = np.random.default_rng(seed)
    size = math.prod(cards)
    if kind == "dense":
        p = rng.dirichlet(np.ones(size))
    elif kind == "sparse":
        p = rng.random(size) * (rng.random(size) < 0.3)
        p[rng.integers(size)] = 1
    elif kind == "point":
        p = np.zeros(size)
        p[rng.integers(size)] = 1
    elif kind == "parity":
        p = np.indices(cards).sum(axis=0) % 2
    elif kind == "wide-range":
        p = rng.permutation(np.logspace(0, -200, size))
    else:
        p = np.ones(size)
    return (p / p.sum()).reshape(cards)
