"""Split MyST text into its directives and the plain Markdown between them.

This reads the part of MyST that the book uses: fenced directives at the start of a line.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"(?P<fence>:{3,}|`{3,})(?:\{(?P<name>[\w:-]+)\})? *(?P<title>.*)")
_OPTION = re.compile(r":(?P<key>[\w-]+):(?: +(?P<value>.*))?")

TARGET = re.compile(r"^\((?P<label>[\w-]+)\)=\n+(?P<heading>#+ +(?P<title>.*))", re.MULTILINE)
EQUATION = re.compile(r"\$\$(?P<tex>.+?)\$\$(?: *\((?P<label>[\w-]+)\))?", re.DOTALL)


class Directive(NamedTuple):
    """A fenced block. For an ordinary code block, `name` is empty and `title` is the language."""

    name: str
    title: str
    options: dict[str, str]
    body: str


def blocks(text: str) -> Iterator[str | Directive]:
    """Yield the top-level pieces of `text` in order."""
    lines, prose = iter(text.splitlines()), []
    for line in lines:
        if not (start := _FENCE.fullmatch(line)):
            prose.append(line)
            continue
        yield "\n".join(prose)
        prose, body, options = [], [], {}
        for inner in lines:
            if inner.rstrip().startswith(start["fence"]) and not inner.strip(":` "):
                break
            body.append(inner)
        while start["name"] and body and (option := _OPTION.fullmatch(body[0])):
            options[option["key"]] = (option["value"] or "").strip()
            body.pop(0)
        yield Directive(start["name"] or "", start["title"].strip(), options, "\n".join(body))
    yield "\n".join(prose)
