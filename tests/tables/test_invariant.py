"""The invariant: a decorated file gives its table, or a question whose true answer gives it."""

import ast
import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("ignore::dbn_lib.TableWarning")
SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=list(HealthCheck),
)

VARIABLES = {
    "sex": ["f", "m"],
    "région": ["Nord", "Sud", "Est", "Île-de-France"],
    "цвет": ["красный", "синий", "белый"],
    "eaten": ["None of it", "Some, not much", "All"],
    "gene": ["AA", "Aa", "aa"],
    "rating": ["1", "2", "3", "4", "5"],
    "bit": ["0", "1"],
    "dose": ["0.5", "1", "20"],
}
SUM_LABELS = ["Total", "Zusammen", "合计", "Yhteensä", "Everybody", ""]
TITLES = [["Table 3"], ["Enquête 2024, vague 2"], ["# exported at noon"]]
FOOTNOTES = ["Source: the 2020 census", "Quelle: eigene Erhebung", "* provisional"]
HEADINGS = ["Day 2", "Nachmittag", "второй поток"]
STATISTICS = {"平均": np.mean, "Středová": np.median, "Σ": np.sum, "Hajonta": np.std, "كم": len}
STRAYS = ["part", "partial sum", "column numbers", "mean", "remark", "shares"]


@dataclass
class File:
    """The rows of a file, and what the person who wrote it knows."""

    names: list[str]
    truth: Counter
    header: list[str]
    body: list[list[str]]
    count: str | list[str] | bool = False
    has_sums: bool = False
    merged: list[str] = field(default_factory=list)
    above: list[list[str]] = field(default_factory=list)
    junk: list[list[str]] = field(default_factory=list)  # the very rows that are no data
    delimiter: str = ","
    encoding: str = "utf-8"

    def rows(self):
        return [*self.above, self.header, *self.body]

    def content(self):
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(self.rows())
        return text.getvalue().encode(self.encoding)

    def add_junk(self, where, position, row):
        where.insert(position, row)
        self.junk.append(row)

    def answer(self, argument, value):
        """What the writer would make of an argument that a message offers: a value, or None."""
        lines = {line for line, row in enumerate(self.rows(), 1) if id(row) in map(id, self.junk)}
        if argument in ("skip", "keep"):
            return [line for line in value if (line in lines) == (argument == "skip")] or None
        if argument == "levels":  # offered where a column of counts may be derived from others
            return value
        if argument == "count" and isinstance(self.count, list):
            return self.count  # which columns of numbers are labels, only the writer can say
        if argument == "exclude":
            return [name for name in value if name not in self.names] or None
        facts = {"count": self.count, "totals": self.has_sums, "columns": self.names}
        facts["fill"] = self.merged
        return value if (argument, value) in [*facts.items(), ("merge_case", False)] else None


def offers(message):
    """The arguments that a message offers, in its order."""
    for found in re.finditer(r"(\w+)=(\[.*?\]|\{.*?\}|'.*?'|True|False)", message):
        yield found[1], ast.literal_eval(found[2])


def read_and_answer(file, **options):
    """Read the file, answering each question truly. Return the table and the number asked."""
    for questions in range(10):
        try:
            return dl.read_table(io.BytesIO(file.content()), **options), questions
        except ValueError as error:
            answers = [(name, file.answer(name, value)) for name, value in offers(str(error))]
            true = [(name, new) for name, new in answers if new not in (None, options.get(name))]
            assert true, f"{error}\n{file.content().decode(file.encoding)}"
            assert re.search(r"line \d|column '", str(error))
            options = options | dict(true[:1])
    raise AssertionError(f"the questions never end: {options}")


def assert_holds(table, file):
    cells = zip(itertools.product(*table.levels), table.counts.flat)
    assert {cell: count for cell, count in cells if count} == +file.truth, file.rows()
    assert [name for name in table.columns if name != "column"] == file.names


def some_names(rng, least=1):
    return [str(name) for name in rng.permutation(list(VARIABLES))[: rng.integers(least, 4)]]


def observations(rng):
    names = some_names(rng)
    size = rng.choice([12, 25, 60, 200])
    laws = [rng.dirichlet([4] * len(VARIABLES[name])) for name in names]
    columns = [rng.choice(VARIABLES[name], size, p=law).tolist() for name, law in zip(names, laws)]
    if any(len(set(cells)) < 2 for cells in columns):
        return observations(rng)
    rows = list(zip(*columns))
    rows = sorted(rows) if rng.random() < 0.3 else rows
    return File(names, Counter(rows), names, [list(row) for row in rows])


def counts(rng, least=1):
    names = some_names(rng, least)
    cells = list(itertools.product(*(VARIABLES[name] for name in names)))
    values = rng.integers(1, rng.choice([9, 60, 900]), len(cells)).tolist()
    if max(values) < 2:
        return counts(rng, least)
    body = [[*cell, str(value)] for cell, value in zip(cells, values)]
    name = str(rng.choice(["Freq", "Anzahl", "k"]))
    return File(names, Counter(dict(zip(cells, values))), [*names, name], body, count=name)


def sum_of(file, pattern):
    """The count of a pattern, in which None stands for every level."""
    fits = (
        n for cell, n in file.truth.items() if all(p in (None, c) for p, c in zip(pattern, cell))
    )
    return str(sum(fits))


def add_margins(file, kind, label):
    n, first = len(file.names), VARIABLES[file.names[0]]
    file.has_sums = True
    grand = [label, *[""] * (n - 1), sum_of(file, [None] * n)]
    if kind == "every":
        patterns = itertools.product(*([*VARIABLES[name], None] for name in file.names))
        file.body = [
            [label if p is None else p for p in row] + [sum_of(file, row)] for row in patterns
        ]
    elif kind in ("below groups", "above groups") and n > 1:
        body = []
        for level in first:
            group = [row for row in file.body if row[0] == level]
            name = f"{label} {level}".strip()
            subtotal = [name, *[""] * (n - 1), sum_of(file, [level] + [None] * (n - 1))]
            body += [*group, subtotal] if kind == "below groups" else [subtotal, *group]
        file.body = [*body, grand]
    else:
        file.body.insert(0 if kind == "top" else len(file.body), grand)


def merge_first_column(file):
    file.merged = file.names[:1]
    above = None
    for row in file.body:
        row[0], above = ("" if row[0] == above else row[0]), row[0]


@st.composite
def generators(draw):
    return np.random.default_rng(draw(st.integers(0, 2**32)))


def decorate(draw, file):
    """What any file may have: a dialect, titles, a second header, footnotes."""
    width = len(file.header)
    file.delimiter = draw(st.sampled_from(",;\t|")) if width > 1 else ","
    file.encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))

    def padded(row):
        return row + [""] * (width - len(row)) * draw(st.booleans())

    for level in range(draw(st.sampled_from([0, 0, 1, 2]))):
        file.add_junk(file.body, level, [f"Question {i}, wording {level}?" for i in range(width)])
    for note in draw(st.lists(st.sampled_from(FOOTNOTES), max_size=2, unique=True)):
        file.body += [[]] * draw(st.booleans())
        file.add_junk(file.body, len(file.body), padded([note]))
    wide = ["Survey", "2024", "draft", "v2", "a", "b", "c", "d"][:width]
    for title in draw(st.lists(st.sampled_from([*TITLES, wide]), max_size=2, unique_by=str)):
        file.add_junk(file.above, len(file.above), padded(title))
        file.above += [[]] * draw(st.booleans())


@SEEDED
@given(generators(), st.data())
def test_decorated_observations(rng, data):
    file = observations(rng)
    if data.draw(st.booleans()):  # a row of sums under the numbers
        columns = list(zip(*file.body))
        numeric = [cells[0][0].isdigit() for cells in columns]
        sums = [f"{sum(map(float, c)):g}" if yes else "" for c, yes in zip(columns, numeric)]
        if any(float(text) > 20 for text in sums if text):
            file.add_junk(file.body, len(file.body), sums)
    decorate(data.draw, file)
    options = {"columns": file.names} if data.draw(st.booleans()) else {}
    assert_holds(read_and_answer(file, **options)[0], file)


@SEEDED
@given(generators(), st.data())
def test_decorated_counts(rng, data):
    file = counts(rng)
    kind = data.draw(
        st.sampled_from([None, "bottom", "top", "every", "below groups", "above groups"])
    )
    if kind:
        add_margins(file, kind, data.draw(st.sampled_from(SUM_LABELS)))
    if (
        len(file.names) > 1
        and kind in (None, "bottom", "below groups")
        and data.draw(st.booleans())
    ):
        merge_first_column(file)
    decorate(data.draw, file)
    options = {"count": file.count} if data.draw(st.booleans()) else {}
    if options and data.draw(st.booleans()):  # add up over all the variables but one
        unit = data.draw(st.sampled_from(range(len(file.names))))
        file.truth = sum((Counter({(c[unit],): n}) for c, n in file.truth.items()), Counter())
        file.names = options["columns"] = [file.names[unit]]
    assert_holds(read_and_answer(file, **options)[0], file)


@SEEDED
@given(generators(), st.sampled_from([None, *SUM_LABELS[:-1]]), st.booleans())
def test_cross_tabs_with_any_margins(rng, label, named):
    long = counts(rng, least=2)
    *names, last = long.names
    heads = VARIABLES[last] + [None] * bool(label)
    rows = list(itertools.product(*(VARIABLES[name] for name in names)))
    rows += [(None,) * len(names)] * bool(label)
    body = [[p or label for p in row] + [sum_of(long, [*row, h]) for h in heads] for row in rows]
    count = [head or label for head in heads]
    file = File(names, long.truth, [*names, *count], body, count=count, has_sums=bool(label))
    named = named or count[0][0].isdigit()  # a header of numbers may be data, and is asked about
    assert_holds(read_and_answer(file, **{"count": count} if named else {})[0], file)


def survey(rng):
    """A label, and then coded answers, as under which people work out statistics."""
    names = ["région", "q1", "q2", "q3", "q4"]
    size = rng.choice([30, 80])
    answers = rng.integers(1, 6, (size, 4))
    rows = list(
        zip(rng.choice(VARIABLES["région"], size).tolist(), *answers.T.astype(str).tolist())
    )
    return File(names, Counter(rows), list(names), [list(row) for row in rows]), answers


@SEEDED
@given(generators(), st.data())
def test_statistics_under_a_survey_and_headings_within_it(rng, data):
    file, answers = survey(rng)
    for heading in data.draw(st.lists(st.sampled_from(HEADINGS), max_size=2, unique=True)):
        file.add_junk(file.body, rng.integers(len(file.body)), [heading, "", "", "", ""])
    for label in data.draw(st.lists(st.sampled_from(list(STATISTICS)), max_size=3, unique=True)):
        numbers = [f"{STATISTICS[label](column):.3g}" for column in answers.T]
        file.add_junk(file.body, len(file.body), [label, *numbers])
    shift = data.draw(st.sampled_from([0, 0, 1, 3]))  # the labels may stand in any column
    for row in [file.names, file.header, *file.body]:
        row[:] = row[shift:] + row[:shift]
    file.truth = Counter({cell[shift:] + cell[:shift]: n for cell, n in file.truth.items()})
    decorate(data.draw, file)
    assert_holds(read_and_answer(file)[0], file)


@SEEDED
@given(generators(), st.data())
def test_merged_cells_among_observations(rng, data):
    file, _ = survey(rng)
    file.body.sort()
    merge_first_column(file)
    decorate(data.draw, file)
    assert_holds(read_and_answer(file)[0], file)


@SEEDED
@given(generators(), st.booleans(), st.data())
def test_a_key_below_or_beside_observations(rng, beside, data):
    rows = [(str(rng.choice(["f", "m"])), str(rng.choice(["Nord", "Sud"]))) for _ in range(60)]
    file = File(["sex", "région"], Counter(rows), ["sex", "région"], list(map(list, rows)))
    key = [["f", "Frau"], ["m", "Mann"]]
    if beside:
        file.header += ["code", "meaning"]
        for row, cells in itertools.zip_longest(file.body, key, fillvalue=["", ""]):
            row += cells
    else:
        file.body += [[]] * data.draw(st.booleans())
        for row in key:
            file.add_junk(file.body, len(file.body), row)
    decorate(data.draw, file)
    assert_holds(read_and_answer(file)[0], file)


def report(rng, width):
    """One variable down the side, and counts in the hundreds, as in a published table."""
    labels = ["ash", "beech", "elm", "fir", "lime", "oak", "yew"][: rng.integers(4, 8)]
    values = rng.integers(200, 3000, (len(labels), width))
    heads = ["wet", "dry", "burnt"] if width > 1 else ["k"]
    cells = itertools.product(labels, heads) if width > 1 else zip(labels)
    body = [[label, *map(str, row)] for label, row in zip(labels, values)]
    truth = Counter(dict(zip(cells, values.ravel().tolist())))
    return File(["tree"], truth, ["tree", *heads], body, heads if width > 1 else "k"), values


@SEEDED
@given(generators(), st.sampled_from([1, 3]), st.sampled_from(STRAYS), st.data())
def test_a_report_with_a_stray_row(rng, width, stray, data):
    file, values = report(rng, width)
    size = len(values)
    total = [data.draw(st.sampled_from(SUM_LABELS)), *map(str, values.sum(axis=0))]
    at = int(rng.integers(size - 1))
    position, label, numbers = {
        "part": (at + 1, "davon jung", values[at] // 3),
        "partial sum": (at + 2, "Laubbäume", values[at : at + 2].sum(axis=0)),
        "column numbers": (0, "1", range(2, width + 2)),
        "mean": (size + 1, "平均", values.mean(axis=0).round(1)),
        "remark": (size + 1, "Fehler", rng.integers(2, 9, width)),
        "shares": (at + 1, "Anteil", (100 * values[at] / values[at].sum()).round(1)),
    }[stray]
    file.add_junk(file.body, size, total)
    file.add_junk(file.body, position, [label, *map(str, numbers)])
    file.has_sums = True
    assert_holds(read_and_answer(file)[0], file)


@pytest.mark.parametrize("make", [observations, counts])
def test_clean_files_are_seldom_questioned(make):
    rng = np.random.default_rng(0)
    questioned = 0
    for _ in range(400):
        file = make(rng)
        table, questions = read_and_answer(file, **{"count": file.count} if file.count else {})
        assert_holds(table, file)
        questioned += bool(questions)
    assert questioned <= 0.04 * 400
