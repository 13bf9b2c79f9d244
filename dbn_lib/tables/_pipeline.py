"""The stages of reading, in their order. Each takes what the one before has made."""

from typing import Any, NamedTuple

import numpy as np

from dbn_lib._core.types import Array, IntArray
from dbn_lib.tables._counts import in_long_form, with_counts
from dbn_lib.tables._edges import without_repeated_headers, without_strangers
from dbn_lib.tables._frames import from_frame, is_frame
from dbn_lib.tables._gaps import refuse_short_columns, with_empty_rows, with_merged_cells_filled
from dbn_lib.tables._grid import to_grid
from dbn_lib.tables._header import to_sheet
from dbn_lib.tables._levels import to_units, without_incomplete_rows
from dbn_lib.tables._margins import without_margins
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._roles import assign_roles
from dbn_lib.tables._sheet import with_row_names
from dbn_lib.tables._stacks import refuse_stacked_tables
from dbn_lib.tables._strays import refuse_indented_parts
from dbn_lib.tables._text import read_text


class Reading(NamedTuple):
    """What a source holds: a state for each of its rows, and how often that was observed."""

    states: IntArray
    weights: Array
    columns: tuple[str, ...]
    levels: tuple[Levels, ...]
    counted: tuple[str, ...]  # the columns that held the counts
    notes: tuple[str, ...]


def read(source: Any, request: Request) -> Reading:
    """Text, grid, header and body, counts, levels."""
    if is_frame(source):
        sheet = from_frame(source, request)
    else:
        sheet = to_sheet(to_grid(read_text(source, request.encoding), request), request)
    sheet = with_row_names(sheet, request.names)
    sheet = without_repeated_headers(sheet, request)

    roles = assign_roles(sheet, request)
    sheet = with_merged_cells_filled(sheet, roles, request)
    if roles.counted:
        sheet = with_counts(sheet, roles, request)
        sheet = without_margins(sheet, roles, request)
        sheet = without_strangers(sheet, roles, request)
        refuse_indented_parts(sheet, request)
        refuse_stacked_tables(sheet, request)
        sheet = in_long_form(sheet, roles.across)
    else:
        sheet = without_strangers(sheet, roles, request)
        refuse_short_columns(sheet, roles, request)
        sheet = with_empty_rows(sheet, request)

    if request.missing == "drop":
        sheet = without_incomplete_rows(sheet, roles)
    units = to_units(sheet, roles, request)
    return Reading(
        states=np.stack([unit.states for unit in units], axis=1, dtype=np.intp),
        weights=np.ones(len(sheet.lines)) if sheet.counts is None else sheet.counts[:, 0],
        columns=tuple(roles.variables),
        levels=tuple(unit.levels for unit in units),
        counted=tuple(roles.counted),
        notes=(*roles.notes, *sheet.notes, *(note for unit in units for note in unit.notes)),
    )
