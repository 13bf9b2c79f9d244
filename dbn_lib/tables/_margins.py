"""Stage 5, for a table of counts: leave out its margins where that is certain, or ask."""

from dataclasses import replace

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._derived import refuse_derived_columns, refuse_derived_rows
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._strays import refuse_rows_outside_a_total, refuse_rows_that_break_a_margin
from dbn_lib.tables._sums import Mask, Sums, find_sums

NO_SUMS = Sums([], exact=True, ways=0, labelled=False, complete=False)


def without_margins(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """Return the sheet without the rows and columns that are sums."""
    names, counts = roles.counted, sheet.counts
    if counts is None:
        return sheet
    refuse_derived_rows(sheet, counts, roles, request)
    down, across = _find_margins(sheet, counts, roles, request)
    found = [sums for sums in (down, across) if sums.rows]
    if sheet.blank_count and not (found and all(sums.exact for sums in found)):
        raise ValueError(sheet.blank_count)

    columns = [names[column] for column in across.rows]
    kept = np.delete(np.delete(counts, across.rows, axis=1), down.rows, axis=0)
    counted = tuple(name for name in names if name not in columns)
    rest = replace(sheet.without(down.rows), counts=kept, counted=counted)
    what = _describe(sheet, down.rows, columns)
    if not kept.any():
        raise ValueError(f"count: there is nothing but {what}; pass totals=False if that is data")
    if roles.across and len(counted) == 1:
        raise ValueError(
            f"count: column {columns[0]!r} may hold totals, but {counted[0]!r} is their only part. "
            f"Add a column for the rest; or pass count={counted[0]!r} with "
            f"{request.excluding(columns)} to count only that, or totals=False if both are data"
        )
    if roles.across and not across.complete:  # the parts of a total are counts
        refuse_derived_columns(kept, counted, roles, request)
    if not found:
        return sheet
    if request.totals:
        _refuse_parts_of_parts(sheet, counts, down, request)
        return rest

    if len(down.rows) > 1:
        _refuse_nested_labels(rest, what)
    row_labels = {cells[row] for cells in sheet.columns.values() for row in down.rows}
    if not _are_certain(found, kept, crossed=not row_labels.isdisjoint(columns)):
        exact = all(sums.exact for sums in found)
        caution = "" if exact else ", though the counts do not add up exactly"
        some = ". If only some are sums, skip= their lines" if down.rows[1:] else ""
        raise ValueError(
            f"count: {what} may hold a sum of others{caution}. "
            f"Pass totals=True to leave sums out, or totals=False if this is data{some}"
        )
    return rest.noting(f"skipped {what}, where the counts are sums of others")


def _find_margins(sheet: Sheet, counts: Array, roles: Roles, request: Request) -> tuple[Sums, Sums]:
    """The rows that are sums, and the columns."""
    if request.totals is False:
        return NO_SUMS, NO_SUMS
    labels = sheet.columns or {"": [""] * len(sheet.lines)}
    down = find_sums(list(labels.values()), counts, _declared(labels, roles.declared))
    refuse_rows_outside_a_total(sheet, counts, down, request)
    if not roles.across:
        return down, NO_SUMS
    heads = {roles.across: roles.counted}
    across = find_sums([roles.counted], counts.T, _declared(heads, roles.declared))
    if not across.complete:
        refuse_rows_that_break_a_margin(sheet, counts, request)
    return down, across


def _are_certain(found: list[Sums], kept: Array, *, crossed: bool) -> bool:
    """`crossed` says that one word heads both a row of sums and a column of them."""
    # Round numbers, such as 10, 20 and 30 in a made-up table, add up in many ways by chance.
    varied = len(np.unique(kept)) > 3
    return all(
        sums.exact and (sums.labelled or (varied and (crossed or sums.ways > 1))) for sums in found
    )


def _describe(sheet: Sheet, rows: list[int], columns: list[str]) -> str:
    places = [sheet.show(row) for row in rows[:4]]
    if len(rows) > 4:
        places.append(f"{len(rows) - 4} more rows")
    return ", ".join(places + [f"column {name!r}" for name in columns])


def _refuse_parts_of_parts(sheet: Sheet, counts: Array, down: Sums, request: Request) -> None:
    """Where a lone total is far too small, leaving it out does not make the rest a table."""
    if len(sheet.columns) == len(down.rows) == 1 and not down.exact:
        [row] = down.rows
        if counts.sum() - counts[row].sum() > 1.1 * counts[row].sum():
            raise ValueError(
                f"count: the other rows add up to more than {sheet.show(row)}, so some of them may "
                f"be parts of others. Add their lines to {request.skipping([sheet.lines[row]])}; "
                "or, if that row is data, pass totals=False"
            )


def _refuse_nested_labels(rest: Sheet, what: str) -> None:
    """If the labels repeat once the sums are gone, the sums' labels were a variable too."""
    labels = list(zip(*rest.columns.values()))
    if len(rest.columns) == 1 and len(set(labels)) < len(labels):
        raise ValueError(
            f"count: {what} may head groups, so that one column holds two variables. Give each "
            "its own column (in a pivot table, choose the tabular form), or pass totals=True to "
            "keep only the inner one. If these rows are data, pass totals=False"
        )


def _declared(labels: dict[str, list[str]], declared: dict[str, Levels]) -> Mask:
    """Which cells are among the levels that the caller has listed. Those are never margins."""
    listed = np.zeros((len(labels), max(map(len, labels.values()))), dtype=bool)
    for column, (name, cells) in enumerate(labels.items()):
        if known := set(declared.get(name, ())):
            listed[column] = [cell in known for cell in cells]
    return listed.T
