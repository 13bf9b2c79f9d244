"""Measure read_table as a file grows longer and wider, and print a Markdown table.

Run as ``python tests/benchmarks/tables.py [--quick]``. Times are CPU seconds. Each file is read
in a process of its own, so that the peak memory is that of reading it.
"""

import itertools
import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import dbn_lib as dl

ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
QUESTIONS = [f"q{i}" for i in range(5)]


def survey(rows, columns):
    yield [f"q{i}" for i in range(columns)]
    for states in np.random.default_rng(0).integers(5, size=(rows, columns), dtype=np.int8):
        yield [ANSWERS[state] for state in states]


def export(rows, columns):
    """A survey with a number for each row, and a tenth of the answers blank."""
    rng = np.random.default_rng(1)
    for number, cells in enumerate(survey(rows, columns - 1)):
        yield [number or "id", *("" if number and rng.random() < 0.1 else c for c in cells)]


def counts(rows, columns):
    yield [*(f"q{i}" for i in range(columns - 1)), "Freq"]
    cells = itertools.product("abcdefghij", repeat=columns - 1)
    for cell, count in zip(cells, np.random.default_rng(0).integers(1, 500, rows)):
        yield [*cell, count]


FILES = [
    ("Survey", survey, 10**5, 5, {}),
    ("Survey", survey, 1000, 500, {"columns": QUESTIONS}),
    ("Survey", survey, 1000, 5000, {"columns": QUESTIONS}),
    ("Survey", survey, 10**6, 5, {}),
    ("Survey with row numbers and blanks", export, 10**6, 6, {"exclude": ["id"]}),
    ("Counts", counts, 10**6, 7, {"count": "Freq"}),
]


def measure(path, options):
    warnings.simplefilter("ignore", dl.TableWarning)
    start = time.process_time()
    dl.read_table(path, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    print("| File | Rows | Columns | Time | For a million cells | Peak memory |")
    print("|---|---|---|---|---|---|")
    for kind, lines, rows, columns, options in FILES[: 2 if "--quick" in sys.argv else None]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            with path.open("w", encoding="utf-8") as file:
                file.writelines(",".join(map(str, cells)) + "\n" for cells in lines(rows, columns))
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds, peak = process.submit(measure, path, options).result()
        rate = seconds / (rows * columns) * 10**6
        figures = f"{seconds:.1f} s | {rate:.1f} s | {peak:.0f} MB"
        print(f"| {kind} | {rows:,} | {columns:,} | {figures} |")


if __name__ == "__main__":
    main()
