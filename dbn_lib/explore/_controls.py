"""The controls of a live figure as plain data, shared by the widgets and the static page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

Position = tuple[int, ...]  # one index for each control: where the sliders stand

REST_SECONDS = 0.7  # how long an animation lingers on a resting frame


@dataclass(frozen=True)
class Control:
    """One slider: the argument that it sets, its label, its values and their texts."""

    name: str
    label: str
    values: tuple[Any, ...]
    texts: tuple[str, ...]

    def index(self, value: Any, argument: str) -> int:
        """Return the position of `value`, which may be given by its text."""
        if isinstance(value, str) and value in self.texts:
            return self.texts.index(value)
        for i, candidate in enumerate(self.values):
            if _same(candidate, value):
                return i
        raise ValueError(
            f"{argument}: {value!r} is not a value of {self.name!r}; "
            f"choose from {', '.join(self.texts)}"
        )


@dataclass(frozen=True)
class Animation:
    """Which control plays, the positions at which it rests, and the seconds per frame."""

    control: int
    rests: tuple[int, ...]
    seconds: float


def make_control(name: str, values: Iterable[Any], label: str) -> Control:
    """Build a control from a list of values, or from a mapping of texts to values."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"controls: {name!r} has {values!r}; give it a list of values")
    if isinstance(values, Mapping):
        items, texts = tuple(values.values()), tuple(map(str, values))
    else:
        items = tuple(values)
        texts = tuple(map(_text, items))
    if len(items) < 2:
        raise ValueError(f"controls: {name!r} has nothing to slide over; give two values or more")
    return Control(name, label, items, texts)


def describe(alt: str, controls: Iterable[Control], position: Position) -> str:
    """Return the alt text of one picture: the figure's own, then the settings."""
    settings = "; ".join(f"{c.label}: {c.texts[i]}" for c, i in zip(controls, position))
    return f"{alt} ({settings})"


def _text(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.4g}"
    return str(value)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, float) and isinstance(b, int | float):
        return bool(np.isclose(a, b, rtol=1e-9, atol=0))  # so that 0.3 finds linspace's 0.3
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    return a is b or bool(a == b)
