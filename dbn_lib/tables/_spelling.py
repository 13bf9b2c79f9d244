"""Which of the texts in a column are spellings of one level."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from unicodedata import normalize

from dbn_lib.tables._cells import NO_ANSWER, decimal_mark, listing, number
from dbn_lib.tables._request import Levels, Request
from dbn_lib.tables._sheet import Sheet

MISSING = "(missing)"
TRUTH_VALUES = {"TRUE", "FALSE", "YES", "NO"}  # beside these, "NA" is no code for a region


def grouped(
    sheet: Sheet, name: str, times: Counter[str], request: Request
) -> tuple[dict[str, str], list[str]]:
    """The level of each text, and notes on those that were put together."""
    mark = _mark(times, sheet, request)
    level_of = {text: MISSING if text in NO_ANSWER else _shortest(text, mark) for text in times}
    notes = []
    if gaps := [text for text in times if text in NO_ANSWER and times[text]]:
        _refuse_doubtful_na(sheet, name, times, request)
        notes.append(
            f"column {name!r}: {sum(times[text] for text in gaps)} of {times.total()} cells are "
            f"empty or marked as missing (the first is on {_first_place(sheet, name, gaps)}), "
            f"and form the level {MISSING!r}; pass missing='drop' to leave those rows out"
        )

    groups = _by(str.casefold, sorted(times, key=lambda text: (-times[text], text)), level_of)
    for texts in groups.values():
        spellings = list(dict.fromkeys(level_of[text] for text in texts))  # the most usual first
        if len(spellings) == 1:
            continue
        merge = request.merge_case
        if merge is None:
            merge = _are_one_word(spellings, groups)
        if merge is None:
            raise ValueError(
                f"column {name!r} has {listing(sorted(spellings))}, as on "
                f"{_first_place(sheet, name, texts[::-1])}. Pass merge_case=True if they are one "
                "level, or merge_case=False if letter case tells them apart"
            )
        if merge:
            level_of |= dict.fromkeys(texts, spellings[0])
        if merge and request.merge_case is None:
            notes.append(
                f"column {name!r}: {listing(sorted(spellings))} differ only in letter case and "
                f"were counted together as {spellings[0]!r}"
            )
    return level_of, notes


def _by(
    key: Callable[[str], object], texts: Iterable[str], level_of: dict[str, str]
) -> dict[object, list[str]]:
    groups = defaultdict(list)
    for text in texts:
        groups[key(level_of[text])].append(text)
    return groups


def _first_place(sheet: Sheet, name: str, texts: list[str]) -> str:
    cells = sheet.columns[name]
    found = [text for text in texts if text in cells]
    return sheet.place(sheet.lines[cells.index(found[0])]) if found else "its categories"


def _are_one_word(spellings: list[str], levels: Iterable[object]) -> bool | None:
    """Whether spellings that differ in case are one word. None means that one cannot tell."""
    word = spellings[0].casefold()
    if re.fullmatch(r"((\w)\2[ /]?)+", word):  # a pair of alleles, or several
        return False if any(s not in (s.lower(), s.upper()) for s in spellings) else None
    if any(s not in (s.lower(), s.upper(), s.capitalize(), s.title()) for s in spellings):
        return None
    letters = _letters(word)
    short = [level for level in levels if _letters(str(level)) < 3]
    if letters > 2 or (letters == 2 and len(short) == 1 < len(list(levels))):  # "no" beside "yes"
        return True
    return None


def _letters(text: str) -> int:
    return len(set(filter(str.isalpha, text)))


def _mark(texts: Collection[str], sheet: Sheet, request: Request) -> str | None:
    """The decimal mark of a column. Beside "1,2,3", a "1,2" is a list and has none."""
    if any(re.fullmatch(r"\d+(,\d+){2,}", text) for text in texts):
        return None
    return request.decimal or decimal_mark(texts, sheet.delimiter)


def _shortest(text: str, mark: str | None) -> str:
    """Write 0.50 as 0.5 and 1.0 as 1, as a data frame would."""
    if mark and (found := re.fullmatch(rf"([-+]?)(\d*)[{mark}](\d*?)0*", text)):
        sign, whole, fraction = found.groups()
        if text.strip("-+" + mark):
            return sign + (whole or "0") + (f".{fraction}" if fraction else "")
    return text


def _outline(level: str) -> object:
    """What is left of a level for someone who passes over a stray full stop or a leading zero."""
    plain = normalize("NFKC", level)
    value = number(plain)
    if value is not None and len(plain) < 16 and "%" not in plain:  # a float holds 15 digits
        return value
    return plain.rstrip(".,;:") or plain


def _refuse_doubtful_na(sheet: Sheet, name: str, times: Counter[str], request: Request) -> None:
    others = times.keys() - NO_ANSWER
    are_codes = all(re.fullmatch("[A-Z]{2,5}", text) for text in others)
    if times["NA"] and are_codes and not others <= TRUTH_VALUES and request.missing is None:
        raise ValueError(
            f"{sheet.at(name, 'NA')} has 'NA', among other codes in capitals. Pass "
            f"missing='level' if it marks a missing value, or levels={ {name: sorted(times)} }"
        )


def refuse_lookalikes(sheet: Sheet, name: str, level_of: dict[str, str], levels: Levels) -> None:
    for texts in _by(_outline, level_of, level_of).values():
        alike = sorted({level_of[text] for text in texts}, key=lambda text: (len(text), text))
        if len(alike) > 1:
            merged = [level for level in levels if level not in alike[1:]]
            raise ValueError(
                f"column {name!r} has {listing(alike)}, as on "
                f"{_first_place(sheet, name, texts[::-1])}. Pass levels={ {name: merged} } if they "
                f"are one level, or levels={ {name: list(levels)} } if they differ"
            )


def matched(sheet: Sheet, name: str, levels: Levels, request: Request) -> dict[str, str]:
    """The level that each text spells: exactly if it can, and else in one way only."""
    if len(set(levels)) < max(len(levels), 2):
        raise ValueError(f"levels: {name!r} needs two or more that differ, not {listing(levels)}")
    texts = dict.fromkeys(sheet.columns[name])
    mark = _mark(texts, sheet, request)
    itself = {level: level for level in levels}
    by_outline = _by(_outline, levels, itself)
    by_case = _by(str.casefold, levels, itself)

    level_of = {}
    for text in texts:
        plain = MISSING if text in NO_ANSWER and text not in itself else _shortest(text, mark)
        found = [text] if text in itself else by_outline.get(_outline(plain), [])
        hint = ", or pass missing='drop'" if plain == MISSING else ""
        if not found and len(cased := by_case.get(plain.casefold(), [])) == 1:
            merge = request.merge_case
            if merge or (merge is None and _are_one_word([plain, *cased], by_case)):
                found = cased
            hint = f", or pass merge_case=True if it means {cased[0]!r}"
        if len(found) != 1:
            raise ValueError(
                f"{sheet.at(name, text)} has {plain!r}, which is not among the levels "
                f"{listing(levels, 20)}. Correct the row, or add it to levels={hint}"
            )
        level_of[text] = found[0]
    return level_of
