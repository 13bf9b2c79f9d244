"""Stage 4: which columns are variables, and which hold counts."""

from collections import Counter
from typing import NamedTuple

from dbn_lib.tables._cells import NO_ANSWER, listing
from dbn_lib.tables._count_search import categorical, find_counts, refuse_other_counts, rows_differ
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._sheet import Sheet


class Roles(NamedTuple):
    variables: list[str]  # in the order of the axes
    counted: list[str]
    across: str | None  # the variable whose levels are the names in `counted`, in a cross-tab
    labels: list[str]  # the columns that tell the rows of a table of counts apart
    fill: list[str]  # from fill=
    declared: dict[str, Levels]  # from levels=
    notes: tuple[str, ...]


def assign_roles(sheet: Sheet, request: Request) -> Roles:
    """Give each column its part. A column that may hold counts is never assumed not to."""
    excluded = {c for name in request.exclude for c in _spellings(sheet, name)}
    listed = {c for name in request.columns or [] for c in sheet.spellings(name)}
    if isinstance(request.levels, dict):
        listed |= {c for name in request.levels for c in sheet.spellings(name)}
    counted, notes = find_counts(sheet, request, listed, excluded)

    across = (sheet.across or "column") if len(counted) > 1 else None
    taken = {*counted, *excluded, sheet.row_names}
    others = [name for name in sheet.columns if name not in taken]
    if not others and sheet.row_names and sheet.row_names not in excluded:
        others = [sheet.row_names]
    variables = _variables(sheet, request, others, counted, across)
    variables = [name for name in variables if name not in excluded]
    if not variables:
        raise ValueError("path has no column left for a variable, besides any counts")
    if counted and not request.columns:
        refuse_other_counts(sheet, request, others, listed, counted)

    labels = _labels(sheet, [name for name in variables if name != across], counted)
    declared = _declared(sheet, request, variables, across)
    fill = sheet.find_all(request.fill, "fill")
    return Roles(variables, counted, across, labels, fill, declared, notes)


def _spellings(sheet: Sheet, name: str) -> list[str]:
    return sheet.spellings(name) or [sheet.find(name, "exclude")]


def _variables(
    sheet: Sheet, request: Request, others: list[str], counted: list[str], across: str | None
) -> list[str]:
    if across in others:
        raise ValueError(f"count: a cross-tab's last variable is called {across!r}; rename yours")
    names = request.columns or others
    real = [name for name in names if name != across]
    variables = sheet.find_all(real, "columns" if request.columns else "path")
    if clash := [name for name in counted if name in variables]:
        raise ValueError(f"columns lists {clash[0]!r}, which is the count; leave it out")
    if across:
        variables.insert(names.index(across) if across in names else len(names), across)
    return variables


def _declared(
    sheet: Sheet, request: Request, variables: list[str], across: str | None
) -> dict[str, Levels]:
    """The levels that the caller has fixed, by their variable."""
    levels = request.levels
    if isinstance(levels, tuple):
        return _on_scale(sheet, levels, [name for name in variables if name != across])
    if isinstance(levels, list):
        if len(levels) != len(variables):
            raise ValueError(f"levels has {len(levels)} lists; give one for each of {variables}")
        return dict(zip(variables, levels))
    return {name if name == across else sheet.find(name, "levels"): levels[name] for name in levels}


def _on_scale(sheet: Sheet, scale: Levels, variables: list[str]) -> dict[str, Levels]:
    """The variables that use a scale of answers. Rare cells may be typos, and are caught later."""
    known = {level.casefold() for level in scale}
    found = {}
    for name in variables:
        times = Counter(cell for cell in sheet.columns[name] if cell not in NO_ANSWER)
        on_scale = sum(times[cell] for cell in times if cell.casefold() in known)
        if 2 * on_scale > times.total():
            found[name] = scale
    if not found:
        raise ValueError(f"levels: no column has the answers {listing(scale)}; check the spelling")
    return found


def _labels(sheet: Sheet, variables: list[str], counted: list[str]) -> list[str]:
    """The variables, and the other categories too if the variables alone repeat."""
    if not counted or rows_differ(sheet, variables):
        return [name for name in sheet.columns if name in variables]
    unused = sheet.columns.keys() - {*variables, *counted}
    categories = categorical(sheet, unused)
    return [name for name in sheet.columns if name in categories or name in variables]
