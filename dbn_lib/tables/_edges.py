"""Stage 5: leave out the rows that are certainly no data, and ask about those that may not be."""

from collections.abc import Collection, Sequence

from dbn_lib.tables._answers import Answers, form_of, value_of
from dbn_lib.tables._cells import is_number
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._strangers import RARE, Row

EDGE = 12  # rows, at most, of titles or of summaries and footnotes
MANY_ROWS = 10  # strangers are skipped with no question only beside so many others


def without_repeated_headers(sheet: Sheet, request: Request) -> Sheet:
    """Files that were joined end to end keep their headers. No other row has those words."""
    names = [name for name in sheet.columns if name != sheet.row_names]
    columns = [sheet.columns[name] for name in names]
    if not names or names[0] not in columns[0]:
        return sheet
    copies = [row for row, cells in enumerate(zip(*columns)) if list(cells) == names]
    elsewhere = any(cells.count(name) > len(copies) for name, cells in zip(names, columns))
    often = len(copies) > max(1, len(sheet.lines) / 10)
    if elsewhere or any(map(is_number, names)) or (often and len(names) == 1):
        return sheet
    if len(copies) == len(sheet.lines):
        raise ValueError("path has no data; every row repeats the header")
    copies = [row for row in copies if sheet.lines[row] not in request.keep]
    if copies and len(names) == 1:  # one word may well be both a question and an answer
        lines = [sheet.lines[row] for row in copies]
        raise ValueError(
            f"path: {sheet.show(copies[0])} repeats the header. Pass {request.skipping(lines)} to "
            f"leave it out, or {request.keeping(lines)} if it is data"
        )
    return sheet.without(copies)


def without_strangers(sheet: Sheet, roles: Roles, request: Request) -> Sheet:
    """Look at the foot of the body, at its head, and then between its rows."""
    body = Body(sheet, roles)
    rows = range(len(sheet.lines))
    foot = body.edge(rows[::-1], beside=())
    head = body.edge(rows, beside=foot)
    edges = body.rows([*head, *foot], without=[*head, *foot])
    doubtful = {*edges, *body.misfits(beside=edges)}
    doubtful = {row for row in doubtful if sheet.lines[row] not in request.keep}

    sums, headers = [], []
    if not roles.counted and len(rows) - len(edges) >= MANY_ROWS:
        sums = [row for row in sorted(doubtful) if row in edges and edges[row].is_sum()]
        if sheet.header_line is None and doubtful.issuperset(head):
            headers = head if _are_headers([edges[row] for row in head]) else []
    if doubtful := doubtful - {*sums, *headers}:
        raise ValueError(_question(sheet, request, sorted(doubtful)))
    notes = [f"skipped {sheet.show(row)} as a second header" for row in headers]
    notes += [f"skipped {sheet.show(row)} as the sum of the other rows" for row in sums]
    return sheet.without({*headers, *sums}).noting(*notes)


class Body:
    """The rows below a header. Any of them can be held against the rest."""

    def __init__(self, sheet: Sheet, roles: Roles) -> None:
        self.sheet = sheet
        self.size = len(sheet.lines)
        self.columns = dict(sheet.columns)
        self.counted = sheet.counted
        if sheet.counts is not None:
            for name, counts in zip(sheet.counted, sheet.counts.T.tolist()):
                self.columns[name] = list(map(repr, counts))
        self.answers = {
            name: Answers.of(cells, roles.declared.get(name, ()))
            for name, cells in self.columns.items()
        }

    def rows(self, rows: Collection[int], *, without: Collection[int]) -> dict[int, Row]:
        """Some rows, each held against all but those in `without`."""
        if not rows:
            return {}
        rest = {
            name: self.answers[name].without([cells[row] for row in without])
            for name, cells in self.columns.items()
        }
        cells = ({name: column[row] for name, column in self.columns.items()} for row in rows)
        return {row: Row(own, rest, self.counted) for row, own in zip(rows, cells)}

    def edge(self, order: Sequence[int], *, beside: Collection[int]) -> list[int]:
        """The longest run of strangers from one end. Two may start alike, so all are held out."""
        ordinary = self.size - len(beside)
        fewest = 4 if len(self.columns) == 1 else 2  # a lone column has only one cell to go by
        for length in range(min(EDGE, ordinary // 2, ordinary - fewest), 0, -1):
            block = list(order[:length])
            if self._are_strangers(block, [*block, *beside]):
                return sorted(block)
        return []

    def _are_strangers(self, block: list[int], without: list[int]) -> bool:
        cells = {tuple(column[row] for column in self.columns.values()) for row in block}
        if len(cells) < len(block):  # a row that recurs is data
            return False
        at_foot = block[0] > 0
        set_apart = at_foot and self._follows_the_first_gap(block[-1])

        def fits(row: Row) -> bool:
            return row.is_stranger() or (at_foot and row.is_summary(set_apart=set_apart))

        def may_fit(row: Row) -> bool:  # beside a known statistic, such as a range beside a mean
            return at_foot and row.is_labelled() and bool(row.rare)

        # The innermost row is nearly always data, and then the others need no look.
        [inner] = self.rows(block[-1:], without=without).values()
        if not (fits(inner) or may_fit(inner)):
            return False
        rows = self.rows(block, without=without).values()
        if at_foot and inner.is_stranger():
            return all(fits(row) or row.is_labelled() for row in rows)
        return any(map(fits, rows)) and all(fits(row) or may_fit(row) for row in rows)

    def _follows_the_first_gap(self, row: int) -> bool:
        lines = self.sheet.lines
        first = next((line for line in self.sheet.empty_lines if line > lines[0]), 0)
        return lines[row - 1] < first < lines[row]

    def misfits(self, *, beside: Collection[int]) -> list[int]:
        """Headings and subtotals among observations: strangers with a cell of an odd form."""
        if self.counted or len(self.columns) < 2:
            return []
        odd = {row for name in self.columns for row in self._odd_rows(name)}.difference(beside)
        if 2 * len(odd) > self.size:
            return []
        rows = self.rows(odd, without=[*odd, *beside])
        return [row for row in odd if rows[row].is_stranger(among=len(odd))]

    def _odd_rows(self, name: str) -> list[int]:
        """The rows whose cell in a column has a form that few others have."""
        answers, cells = self.answers[name], self.columns[name]
        rare = {form for form, times in answers.forms.items() if times <= RARE * answers.size}
        if not rare:
            return []
        texts = {text for text in set(cells) if form_of(value_of(text)) in rare}
        return [row for row, cell in enumerate(cells) if cell in texts]


def _are_headers(rows: list[Row]) -> bool:
    """Whether the rows under a known header hold too many unlike cells to be rare answers."""
    for row in rows:
        cells = [row.values[name] for name in row.rare]
        unlike = [name for name in row.rare if name in row.unlike or row.is_longest(name)]
        if row.familiar or len(set(cells)) < max(len(cells), 2) or 2 * len(unlike) <= len(cells):
            return False
    return sum(len(row.rare) for row in rows) >= 4


def _question(sheet: Sheet, request: Request, rows: list[int]) -> str:
    lines = [sheet.lines[row] for row in rows]
    skip = f"{request.skipping(lines)} to leave out what is not data"
    if sheet.header_line is not None and rows[0] == 0:
        skip += f", {request.skipping([sheet.header_line])} if the line above is a title"
    others = f", and {len(rows) - 1} more like it," if rows[1:] else ""
    what = "a heading, a sum, an average or a footnote" if rows[0] else "a header or a sum"
    return (
        f"path: {sheet.show(rows[0])}{others} is unlike the other rows, and may be {what}. "
        f"Pass {skip}, or {request.keeping(lines)} for what is data"
    )
