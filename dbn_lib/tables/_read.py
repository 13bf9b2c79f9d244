"""`read_table`, and the tables that come with the library."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from dbn_lib._core.checks import as_choice
from dbn_lib.tables._pipeline import read
from dbn_lib.tables._request import as_request
from dbn_lib.tables._table import Table, report, to_table

EXAMPLES = ("digits", "election", "hair_eye_color", "titanic")


def read_table(
    path: Any,
    *,
    count: str | Sequence[str] | Literal[False] | None = None,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    levels: Table | Mapping[str, Sequence[Any]] | Sequence[Any] | None = None,
    missing: Literal["level", "drop"] | None = None,
    merge_case: bool | None = None,
    max_levels: int | None = None,
    totals: bool | None = None,
    skip: Sequence[int] | None = None,
    keep: Sequence[int] | None = None,
    names: Sequence[str] | None = None,
    fill: Sequence[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> Table:
    """Count categorical data, keeping the names of its variables and levels.

    Where a file can be read in two ways, a ValueError names the line, and the argument that
    chooses. So start with no arguments, and add those that are asked for.

    Parameters
    ----------
    path : str, path, open file, DataFrame or dict of columns
        The data, with one row for each observation or for each combination of levels.
    count : str, list of str or False, optional
        The column of counts; or a cross-tab's columns, whose names become the last variable;
        or False if each row is one observation. ``"auto"`` accepts a column with a name such as
        ``Freq``, a column of shares, or a frame from ``pandas.crosstab``.
    columns : sequence of str, optional
        The variables to keep, in the order of the axes. By default all but the counts.
    exclude : sequence of str, optional
        Columns to leave out, such as a timestamp.
    levels : dict, list or Table, optional
        Fixes the states and their order: a dict from some variables to their levels; or one list
        of answers, for every variable that has no others; or another Table, or its ``levels``.
        By default numbers are sorted by value and words alphabetically. A Table is also the
        default for `columns`.
    missing : {"level", "drop"}, optional
        Empty cells, and markers such as ``NA``, form a last level, ``"(missing)"``, unless their
        rows are dropped. ``"level"`` also says that doubtful blanks are missing answers.
    merge_case : bool, optional
        Whether labels that differ only in letter case are one level. By default ``Male`` and
        ``male`` are, and ``Aa`` and ``aa`` are not.
    max_levels : int, optional
        Accept any column with at most this many levels, even if it looks continuous or like an ID.
    totals : bool, optional
        In a table of counts, True drops the rows and columns that are sums, and False keeps them.
    skip, keep : sequence of int, optional
        The lines to leave out, and the doubtful lines that are data. A file's lines count from 1,
        and a frame's rows from 0.
    names : sequence of str, optional
        A name for each column of a file with no header. To replace a header, `skip` it too.
    fill : sequence of str, optional
        The columns whose blanks are shorthand. A blank label then repeats the one above, as in
        merged cells, and a count that is blank or a dash is 0.
    decimal : {".", ","}, optional
        The decimal mark, where a number such as ``1,250`` leaves it open.
    encoding : str, optional
        Needed for any but UTF-8, UTF-16 and UTF-32.

    Examples
    --------
    >>> read_table({"sex": ["f", "m"], "no": [126, 1364], "yes": [344, 367]}, count=["no", "yes"])
    Table of 2201 observations in 4 cells (counts from 'no', 'yes')
      sex: f, m
      column: no, yes
    """
    if isinstance(levels, Table):
        columns = levels.columns if columns is None else columns
        levels = dict(zip(levels.columns, levels.levels))
    request = as_request(
        count=count,
        columns=columns,
        exclude=exclude,
        levels=levels,
        missing=missing,
        merge_case=merge_case,
        max_levels=max_levels,
        totals=totals,
        skip=skip,
        keep=keep,
        names=names,
        fill=fill,
        decimal=decimal,
        encoding=encoding,
    )
    reading = read(path, request)
    report(reading)
    return to_table(reading, request.merge_case)


def example_path(name: str) -> Path:
    """Return the path of a CSV file that comes with the library.

    ``"titanic"`` has the 2,201 people aboard (Dawson, 1995), and ``"hair_eye_color"`` the hair
    and eye colours of 592 students (Snee, 1974; Friendly, 1992). Their counts are under ``Freq``.
    ``"election"`` has a row for each of 944 people who answered eight questions in the American
    National Election Study of 1996.
    ``"digits"`` has a row for each of 1,797 handwritten digits: 8 × 8 pixels of 0 or 1, and then
    the digit (Alpaydin and Kaynak, 1998; CC BY 4.0).
    """
    return Path(__file__).parents[1] / "data" / f"{as_choice(name, 'name', EXAMPLES)}.csv"
