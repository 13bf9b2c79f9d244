"""What the tests of the course kit share."""

import argparse
from pathlib import Path

import nbformat

from dbn_lib.course import add_commands

ROOT = Path(__file__).parents[2]
MASTERS = ROOT / "book/course/problem_sets"
SETS = ("ps1", "ps2", "ps3")


def run(*words):
    parser = argparse.ArgumentParser(prog="dbn-book")
    add_commands(parser.add_subparsers(required=True))
    args = parser.parse_args([str(word) for word in words])
    args.run(args)


def master(name):
    return nbformat.read(MASTERS / f"{name}.ipynb", 4)


def cell(notebook, name):
    (found,) = [c for c in notebook.cells if c.id == name]
    return found


def edit(notebook, name, old, new):
    assert old in cell(notebook, name).source
    cell(notebook, name).source = cell(notebook, name).source.replace(old, new)
