"""Look for columns of counts that the caller has not named.

A table of counts gives each combination once, so its rows differ even without their counts.
Coded answers repeat, and so do the rows beside them.
"""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from dbn_lib.tables._cells import (
    NIL,
    NO_ANSWER,
    bare_counts,
    is_number,
    listing,
    number,
    own_or_above,
)
from dbn_lib.tables._request import Request
from dbn_lib.tables._sheet import Sheet

COUNT_NAMES = {"freq", "frequency", "frequencies", "count", "counts"}
LIKELY_NAMES = {"n", "total"}
FEW_ROWS = 20  # in a shorter file, a few repeated values do not show that they are codes
FEW_LEVELS = 5  # a longer column with no repeats is refused later, as an identifier
Numbers = dict[str, list[float]]


def find_counts(
    sheet: Sheet, request: Request, listed: set[str], excluded: set[str]
) -> tuple[list[str], tuple[str, ...]]:
    """The columns of counts, and a note if they were found and not named."""
    if request.count is not None:
        return sheet.find_all(request.count, "count"), ()
    if request.usual_count and all(map(sheet.spellings, request.usual_count)):
        return sheet.find_all(request.usual_count, "count"), ()

    candidates = sheet.columns.keys() - listed - excluded - {sheet.row_names}
    numbers = _numbers(sheet, candidates) if len(sheet.columns) > 1 else {}
    numbers = {name: own for name, own in numbers.items() if not _number_the_rows(own)}
    used = listed if request.columns else sheet.columns.keys() - excluded - {sheet.row_names}
    # An identifier that is not used tells the rows apart whether or not they have counts.
    ignored = {name for name in sheet.columns.keys() - used if _is_identifier(sheet.columns[name])}
    names = [name for name in sheet.columns if name not in ignored and name != sheet.row_names]

    found, certain = _evident_counts(sheet, names, numbers)
    if certain and request.auto:
        plain = found[0].casefold() in COUNT_NAMES
        return found, () if plain else (f"{listing(found)} held the counts",)
    found = found or _possible_counts(sheet, names, numbers, beside_counts=False)
    found = found or [name for name in numbers if name in used and _scatter(numbers[name])][-1:]
    if found:
        raise ValueError(_question(sheet, request, found, numbers, used))
    _refuse_counts_within_text(sheet, [name for name in names if name in used - listed])
    return [], ()


def _question(
    sheet: Sheet, request: Request, found: list[str], numbers: Numbers, used: set[str]
) -> str:
    advice = f"count={found[0]!r} to use them"
    if len(found) > 1:
        whole = [name for name in found if not any(value % 1 for value in numbers[name])]
        whole = [name for name in whole if "%" not in name]
        named = [name for name in found if name.casefold() in COUNT_NAMES | LIKELY_NAMES]
        likeliest = (named or whole[::-1] or found)[0]
        advice = f"count={found} if this is a cross-tab, count={likeliest!r} to use only one"
    first = next(iter(sheet.columns))
    if first in used and _is_identifier(sheet.columns[first]):
        if len(found) > 1 and all(_repeat(numbers[name]) for name in found if name != first):
            return (  # far likelier a survey than a long cross-tab of small counts
                f"column {first!r} looks like an ID, as on {sheet.show(0)}. Leave it out with "
                f"{request.excluding([first])}; or, if the numbers are its counts, pass {advice}"
            )
        advice += f", {request.excluding([first])} if that column only names the rows"
    return (
        f"count: {listing(found)} may hold counts, as on {sheet.show(0)}. Pass {advice}, "
        "or count=False if each row is one observation"
    )


def _refuse_counts_within_text(sheet: Sheet, names: list[str]) -> None:
    """Where no cell repeats, a number inside each may be a count: "90 (45%)", or "f  12  30"."""
    for name in names if len(sheet.lines) > 1 else []:
        cells = sheet.columns[name]
        if not _all_differ(cells):
            continue
        mixed = [
            cell for cell in cells if any(map(is_number, cell.split())) and not is_number(cell)
        ]
        if 2 * len(mixed) > len(cells) and len(cells) <= FEW_LEVELS:
            raise ValueError(
                f"count: {sheet.at(name, mixed[0])} has {mixed[0]!r}. If there is a count in that, "
                "save the table as CSV with each count alone in its cell; or, if spaces part the "
                "columns, name them in count=. If each row is one observation, pass count=False"
            )


def refuse_other_counts(
    sheet: Sheet, request: Request, others: list[str], listed: set[str], counted: list[str]
) -> None:
    """Beside the counts there may be percentages, row numbers or the rest of a cross-tab."""
    numbers = _numbers(sheet, set(others) - listed)
    if found := _possible_counts(sheet, others, numbers, beside_counts=True):
        both = [name for name in sheet.columns if name in {*found, *counted}]
        raise ValueError(
            f"count: {listing(found)} may hold counts too, as on {sheet.show(0)}. Pass "
            f"count={both} if this is a cross-tab, {request.excluding(found)} to leave that out, "
            f"or columns={others} if these are all variables"
        )


def categorical(sheet: Sheet, names: set[str]) -> set[str]:
    """Those of the columns that are neither identifiers nor measurements."""
    names = {name for name in names if not _is_identifier(sheet.columns[name])}
    numbers = _numbers(sheet, names)
    return names - {name for name in numbers if 2 * len(set(numbers[name])) > len(sheet.lines)}


def _evident_counts(sheet: Sheet, names: list[str], numbers: Numbers) -> tuple[list[str], bool]:
    """The columns whose name or sum says that they are counts, and whether that is certain."""
    if sheet.crossed and numbers.keys() >= set(sheet.crossed):
        return list(sheet.crossed), True
    for known in (COUNT_NAMES, LIKELY_NAMES):
        if found := [name for name in numbers if name.casefold() in known]:
            others = [name for name in names if name not in found]
            if known is LIKELY_NAMES and len(numbers) > len(found):
                break  # perhaps the margin of a cross-tab
            aggregated = not others or rows_differ(sheet, others) or _scatter(numbers[found[0]])
            return found, len(found) == 1 and aggregated
    shares = [name for name in numbers if _are_shares(sheet.columns[name], numbers[name])]
    large = [name for name in numbers if name not in shares and _scatter(numbers[name])]
    return (shares, True) if len(shares) == 1 and not large else ([], False)


def _possible_counts(
    sheet: Sheet, names: list[str], numbers: Numbers, *, beside_counts: bool
) -> list[str]:
    """The columns of numbers that are not needed to tell the rows apart, and are no codes."""
    if len(sheet.lines) == 1:  # a row of counts under their labels
        return list(numbers) if len(numbers) > 1 else []
    for suspects in _suspects(sheet, names, numbers):
        key = [name for name in names if name not in suspects]
        if not key and sheet.row_names:
            worded = not is_number(sheet.columns[sheet.row_names][0])
            scattered = any(_scatter(numbers[name]) for name in suspects)
            numbered = len(sheet.lines) < FEW_ROWS and all(map(is_number, suspects))
            if worded or ((scattered or numbered) and not beside_counts):
                key = [sheet.row_names]
        if not key or not rows_differ(sheet, key):
            continue
        scale = {value for name in key for value in numbers.get(name, [])}
        if beside_counts and all(scale.issuperset(numbers[name]) for name in suspects):
            continue
        # "q3" is a question if "q1" is one.
        stems = {_stem(name) for name in key if name in numbers}
        if stems.issuperset(map(_stem, suspects)):
            continue
        meetings = _expected_meetings(sheet, key)
        if meetings < 5 and _are_shuffled_answers(sheet.columns[key[0]], suspects, scale):
            continue
        crowded = meetings >= min(5, (len(sheet.lines) - 1) / 4)
        if not all(_are_codes(numbers[name], scale, crowded) for name in suspects):
            return list(suspects)
    named = (name for name in numbers if name.casefold() in LIKELY_NAMES)
    shares = (name for name in numbers if _are_shares(sheet.columns[name], numbers[name]))
    return [] if beside_counts else [*named, *shares][:1]


def _suspects(sheet: Sheet, names: list[str], numbers: Numbers) -> Iterator[Numbers]:
    """The sets of columns that hold the counts in the usual layouts."""
    numeric = list(numbers)

    def tell_apart(first: int) -> bool:
        """Whether the words and the first few columns of numbers tell the rows apart."""
        later = set(numeric[first:])
        return rows_differ(sheet, [name for name in names if name not in later])

    layouts = [
        numeric if numbers.keys() >= set(names) else [],  # a cross-tab, beside its row names
        numeric[bisect_left(range(len(numeric)), True, key=tell_apart) :],  # the labels come first
        [name for name in numeric if not _repeat(numbers[name])],
        numeric[:1],
    ]
    for layout in filter(None, layouts):
        yield {name: numbers[name] for name in layout}


def _stem(name: str) -> str:
    """A name less its number. One that is nothing but a number keeps it."""
    return name if is_number(name) else re.sub(r"\d+", "#", name)


def _are_codes(values: list[float], scale: set[float], crowded: bool) -> bool:
    """Whether numbers beside rows that all differ are answers nevertheless."""
    if set(values) <= {0, 1}:
        return True
    if crowded or not _repeat(values):
        return False
    if scale.issuperset(values):
        return True
    mostly_ones = 2 * values.count(1) > len(values) and min(values) == 1  # as in a sparse table
    return len(values) >= FEW_ROWS and not mostly_ones


def _are_shuffled_answers(labels: list[str], suspects: Numbers, scale: set[float]) -> bool:
    """Whether numbers are on the scale of the labels, and the rows in no order that a table has."""
    values = [value for own in suspects.values() for value in own]
    if not scale or min(values) < min(scale) - 1 or max(values) > min(max(scale) + 1, 10):
        return False
    by_label = _all_differ(label for label, _ in groupby(labels))
    by_count = any(own == sorted(own, reverse=True) for own in suspects.values())
    return not (by_label or by_count)


def _expected_meetings(sheet: Sheet, key: list[str]) -> float:
    """How many pairs of rows would have the same labels, if these were observations."""
    rows = len(sheet.lines)
    tallied = [Counter(sheet.columns[name]).values() for name in key]
    chance_to_meet = math.prod(sum((times / rows) ** 2 for times in own) for own in tallied)
    return math.comb(rows, 2) * chance_to_meet


def _numbers(sheet: Sheet, names: set[str]) -> Numbers:
    """The values of each column that is mostly numbers from 0 up. Damaged cells do not hide it."""
    found = {}
    gaps = NO_ANSWER | NIL
    read = lru_cache(maxsize=2**12)(number)
    for name in filter(names.__contains__, sheet.columns):
        cells = bare_counts([cell for cell in sheet.columns[name] if cell not in gaps])
        sample = cells[:: 1 + len(cells) // 1000]
        if sample and 2 * sum(map(is_number, sample)) >= len(sample):
            values = [value for value in map(read, cells) if value is not None]
            if min(values) >= 0:
                found[name] = values
    return found


def rows_differ(sheet: Sheet, names: list[str]) -> bool:
    """Whether no row repeats, either as it stands or with its blanks taken for merged cells."""
    columns = [sheet.columns[name] for name in names]
    if len(columns) < 2:
        return bool(columns) and _all_differ(columns[0])
    *outer, last = columns
    filled = [accumulate(cells, own_or_above) for cells in outer]
    rows = (row for row in zip(*filled, last) if row[-1])  # the others may be margins
    return _all_differ(zip(*columns)) or (2 * last.count("") < len(last) and _all_differ(rows))


def _all_differ(rows: Iterable[object]) -> bool:
    seen = set()
    for row in rows:
        if row in seen:
            return False
        seen.add(row)
    return True


def _repeat(values: list[float]) -> bool:
    return 2 * len(set(values)) <= len(values)


def _scatter(values: list[float]) -> bool:
    return max(values) > 10 and not _repeat(values)


def _are_shares(cells: list[str], values: list[float]) -> bool:
    if not any(value % 1 for value in values) and "%" not in cells[0]:
        return False
    return any(math.isclose(sum(values), whole, rel_tol=0.005) for whole in (1, 100))


def _number_the_rows(values: list[float]) -> bool:
    return len(values) > FEW_LEVELS and all(b - a == 1 for a, b in pairwise(values))


def _is_identifier(cells: list[str]) -> bool:
    first = cells[:50_000]  # enough to tell
    return len(first) > FEW_LEVELS and 10 * len(set(first)) > 9 * len(first)
