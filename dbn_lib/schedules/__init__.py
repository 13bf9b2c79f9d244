"""Who shares with whom in which layer, as plain data with no weights.

`dbn_lib.construct.from_schedule` turns any `Schedule` and a target into a network.
"""

from dbn_lib.schedules._montufar import montufar, sequences
from dbn_lib.schedules._schedule import Move, Schedule

__all__ = [
    "Move",
    "Schedule",
    "montufar",
    "sequences",
]
