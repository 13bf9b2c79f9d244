"""Stage 1: from a path or an open file to text."""

import json
import os
import re
from pathlib import Path
from typing import Any

NAME_IT = (
    "Name the file's encoding: from Excel in Western Europe or the Americas it is likely to be "
    "encoding='cp1252'"
)


def read_text(source: Any, encoding: str | None) -> str:
    """Return the text of a file, which is in one of the UTFs unless `encoding` names another."""
    content = _content(source)
    text = decode(content, encoding) if isinstance(content, bytes) else content
    if re.search(r"[\x00-\x08]", text):
        raise ValueError("path is not a text table. If it is a workbook, save the data as CSV")
    return text.lstrip("\ufeff")


def decode(data: bytes, encoding: str | None) -> str:
    """Turn bytes into text, with no guess."""
    try:
        return data.decode(json.detect_encoding(data) if encoding is None else encoding)
    except (LookupError, TypeError):
        raise ValueError(f"encoding={encoding!r} is unknown; use one such as 'cp1252'") from None
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
        advice = "Name another in encoding=" if encoding else NAME_IT
        raise ValueError(
            f"path: line {line} is not {encoding or error.encoding.upper()} text. {advice}. "
            'Or save the data again, from a workbook too, as "CSV UTF-8"'
        ) from None


def _content(source: Any) -> bytes | str:
    if hasattr(source, "read"):
        return source.read()
    if not isinstance(source, str | os.PathLike):
        kinds = "a file name, an open file, a DataFrame or a dict of columns"
        raise ValueError(f"path must be {kinds}, not {type(source).__name__}")
    try:
        return Path(source).expanduser().read_bytes()
    except OSError as error:
        raise ValueError(
            f"path {str(source)!r} cannot be read ({error.strerror}); give the name of a CSV file, "
            f"in full or relative to {Path.cwd()}"
        ) from error
