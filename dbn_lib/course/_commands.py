"""The course's subcommands of ``dbn-book``. Each imports what it needs only when it runs."""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import Any


def add_commands(subparsers: Any) -> None:
    """Add ``assign``, ``grade`` and ``slides`` to the result of ``parser.add_subparsers()``.

    Each sets ``run`` to a function of the parsed arguments, which raises ValueError or OSError
    on bad input.
    """
    assign = _add(subparsers, "assign", _assign, "write the student versions of the problem sets")
    assign.add_argument("out", type=Path, help="the folder to write them to")

    grade = _add(subparsers, "grade", _grade, "grade one problem set (runs the students' code)")
    grade.add_argument("name", help="the problem set, such as ps1")
    grade.add_argument("submissions", type=Path, help="a notebook or a folder for each student")
    grade.add_argument("out", type=Path, help="a new folder for grades.csv and the feedback")
    grade.add_argument(
        "--timeout", type=int, default=60, help="seconds for one cell (default: %(default)s)"
    )
    for parser in (assign, grade):
        parser.add_argument(
            "--masters",
            type=Path,
            default=Path("book/course/problem_sets"),
            help="the folder of master notebooks (default: %(default)s)",
        )

    slides = _add(subparsers, "slides", _slides, "build the lecture decks as single HTML files")
    slides.add_argument("out", type=Path, help="the folder to write them to")
    slides.add_argument(
        "--sources",
        type=Path,
        default=Path("book/course/slides"),
        help="a deck's Markdown file, or a folder of them (default: %(default)s)",
    )
    for parser in (assign, slides):
        parser.add_argument("--force", action="store_true", help="replace files that exist")


def _add(subparsers: Any, name: str, run: Any, purpose: str) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(run=run)
    return parser


def _assign(args: argparse.Namespace) -> None:
    _require("nbgrader", "course")
    from dbn_lib.course._assign import find_masters, student_version

    masters = find_masters(args.masters)
    if args.out.resolve() == args.masters.resolve():
        raise ValueError(f"out is {args.out}, which holds the masters. Choose another folder.")
    targets = {args.out / master.name: master for master in masters.values()}
    _write_all(targets, student_version, args.force)


def _grade(args: argparse.Namespace) -> None:
    _require("nbgrader", "course")
    from dbn_lib.course._assign import find_masters
    from dbn_lib.course._grade import grade

    masters = find_masters(args.masters)
    if args.name not in masters:
        raise ValueError(f"There is no problem set {args.name!r}; use one of {', '.join(masters)}.")
    grade(masters[args.name], args.submissions, args.out, args.timeout)


def _slides(args: argparse.Namespace) -> None:
    _require("jupyter_book", "book")
    from dbn_lib.course._slides import find_decks, render

    targets = {args.out / f"{deck.stem}.html": deck for deck in find_decks(args.sources)}
    _write_all(targets, render, args.force)


def _write_all(targets: dict[Path, Path], convert: Any, force: bool) -> None:
    """Write each target from its source, having first made sure that nothing will be lost."""
    if not force and (taken := [path for path in targets if path.exists()]):
        raise FileExistsError(f"{taken[0]} exists. Choose another folder, or pass --force.")
    texts = {path: convert(source) for path, source in targets.items()}
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        print(f"Wrote {path}")


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ValueError(
            f'This command needs {module}. In the repository, run: pip install ".[{extra}]"'
        )
