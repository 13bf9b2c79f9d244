"""Who shares with whom in which layer, as plain data with no weights.

`dbn_lib.construct.from_schedule` turns any `Schedule` and a target into a network.
"""

from dbn_lib.schedules._gray import gray_code, le_roux_bengio
from dbn_lib.schedules._montufar import montufar, sequences
from dbn_lib.schedules._packed import packed, packed_floor
from dbn_lib.schedules._schedule import Move, Schedule
from dbn_lib.schedules._verify import verify

__all__ = [
    "Move",
    "Schedule",
    "gray_code",
    "le_roux_bengio",
    "montufar",
    "packed",
    "packed_floor",
    "sequences",
    "verify",
]
