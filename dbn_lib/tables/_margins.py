"""Stage 5, for a table of counts: leave out its margins where that is certain, or ask."""

from dataclasses import replace

import numpy as np

from dbn_lib._core.types import Array
from dbn_lib.tables._derived import refuse_derived_columns
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._sums import Mask, Sums, find_sums

NO_SUMS = Sums([], exact=True, ways=0, labelled=False)


def without_margins(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """Return the sheet without the rows and columns that are sums."""
    names, counts = roles.counted, sheet.counts
    if counts is None:
        return sheet
    labels = sheet.columns or {"": [""] * len(sheet.lines)}
    down = across = NO_SUMS
    if request.totals is not False:
        down = find_sums(list(labels.values()), counts, _declared(labels, roles.declared))
    if request.totals is not False and roles.across:
        across = find_sums([names], counts.T, _declared({roles.across: names}, roles.declared))
    found = [sums for sums in (down, across) if sums.rows]
    exact = all(sums.exact for sums in found)
    if sheet.blank_count and not (found and exact):
        raise ValueError(
            f"count: {sheet.blank_count}. Pass {request.filling(names)} if that means 0"
        )

    columns = [names[column] for column in across.rows]
    kept = np.delete(np.delete(counts, across.rows, axis=1), down.rows, axis=0)
    counted = tuple(name for name in names if name not in columns)
    rest = replace(sheet.without(down.rows), counts=kept, counted=counted)
    what = _describe(sheet, down.rows, columns)
    if not kept.any():
        raise ValueError(f"count: there is nothing but {what}; pass totals=False if that is data")
    if request.totals is not False and roles.across:
        refuse_derived_columns(kept, counted, roles, request)
    if not found:
        return sheet

    if request.totals is None:
        if len(down.rows) > 1:
            _refuse_nested_labels(rest, what)
        row_labels = {cells[row] for cells in labels.values() for row in down.rows}
        crossed = not row_labels.isdisjoint(columns)  # one word heads a row and a column
        # Round numbers, such as 10, 20 and 30 in a made-up table, add up in many ways by chance.
        varied = len(np.unique(kept)) > 3
        certain = (sums.labelled or (varied and (crossed or sums.ways > 1)) for sums in found)
        if not (exact and all(certain)):
            caution = "" if exact else ", though the counts do not add up exactly"
            some = ". If only some are sums, skip= their lines" if down.rows[1:] else ""
            raise ValueError(
                f"count: {what} may hold a sum of others{caution}. "
                f"Pass totals=True to leave sums out, or totals=False if this is data{some}"
            )
        rest = rest.noting(f"skipped {what}, where the counts are sums of others")
    _refuse_rows_outside_the_total(sheet, counts, down, request)
    return rest


def _describe(sheet: Sheet, rows: list[int], columns: list[str]) -> str:
    places = [sheet.show(row) for row in rows[:4]]
    if len(rows) > 4:
        places.append(f"{len(rows) - 4} more rows")
    return ", ".join(places + [f"column {name!r}" for name in columns])


def _refuse_rows_outside_the_total(
    sheet: Sheet, counts: Array, down: Sums, request: Request
) -> None:
    """A total says which rows are data. Others may be remarks below it, or parts of parts."""
    if not down.rows:
        return
    last = down.rows[-1]
    above = np.delete(counts[:last], down.rows[:-1], axis=0)
    below = [row for row in range(last + 1, len(counts)) if sheet.lines[row] not in request.keep]
    closes = len(sheet.columns) == 1 and np.allclose(above.sum(axis=0), counts[last], rtol=0.02)
    if below and closes and (down.labelled or len(above) > len(counts[last + 1 :])):
        lines = [sheet.lines[row] for row in below]
        raise ValueError(
            f"path: {sheet.show(below[0])} stands below the total of all the rows above. Pass "
            f"{request.skipping(lines)} to leave out what is not data, or "
            f"{request.keeping(lines)} for what is data"
        )
    is_one_total = len(sheet.columns) == len(down.rows) == 1 and not down.exact
    if is_one_total and above.sum() > 1.1 * counts[last].sum():
        raise ValueError(
            f"count: the other rows add up to more than {sheet.show(last)}, so some of them may be "
            f"parts of others. Add their lines to {request.skipping([sheet.lines[last]])}"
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
    known = {name: set(declared.get(name, ())) for name in labels}
    return np.array([[cell in known[name] for cell in labels[name]] for name in labels]).T
