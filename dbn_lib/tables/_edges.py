"""Stage 5: leave out the rows that are certainly no data, and ask about those that may not be."""

from dbn_lib.tables._body import Body
from dbn_lib.tables._cells import is_number
from dbn_lib.tables._request import Request
from dbn_lib.tables._roles import Roles
from dbn_lib.tables._sheet import Sheet
from dbn_lib.tables._strangers import Row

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
    ends = [*head, *foot]
    rest = body.without(ends)
    edges = {row: body.row(row, rest) for row in ends}
    doubtful = {*edges, *body.misfits(beside=edges)}
    doubtful = {row for row in doubtful if sheet.lines[row] not in request.keep}

    sums, headers = [], []
    if not roles.counted and len(rows) - len(edges) >= MANY_ROWS:
        sums = [row for row in sorted(doubtful) if row in edges and edges[row].is_sum()]
        if _is_header_known(sheet, request) and doubtful.issuperset(head):
            headers = head if _are_headers([edges[row] for row in head]) else []
    if doubtful := doubtful - {*sums, *headers}:
        raise ValueError(_question(sheet, request, sorted(doubtful)))
    notes = [f"skipped {sheet.show(row)} as a second header" for row in headers]
    notes += [f"skipped {sheet.show(row)} as the sum of the other rows" for row in sums]
    return sheet.without({*headers, *sums}).noting(*notes)


def _is_header_known(sheet: Sheet, request: Request) -> bool:
    """pandas takes any first line for the header, so a frame's too must be named by the caller."""
    if sheet.delimiter:
        return sheet.header_line is None
    return any(map(sheet.spellings, request.names))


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
    head = [line for i, (row, line) in enumerate(zip(rows, lines)) if row == i]
    if head and sheet.header_line is not None:
        titles = request.skipping([sheet.header_line, *head[:-1]])
        skip = f"{skip}, {titles} if the header is on line {head[-1]}"
    elif head and not _is_header_known(sheet, request):
        skip += " (but if that holds the header, give read_table the file itself)"
    others = f", and {len(rows) - 1} more like it," if rows[1:] else ""
    what = "a heading, a sum, an average or a footnote" if rows[0] else "a header or a sum"
    return (
        f"path: {sheet.show(rows[0])}{others} is unlike the other rows, and may be {what}. "
        f"Pass {skip}, or {request.keeping(lines)} for what is data"
    )
