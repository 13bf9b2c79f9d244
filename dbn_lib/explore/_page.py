"""A live figure as self-contained HTML, in which the sliders choose among ready pictures."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from dbn_lib.explore._controls import REST_SECONDS, Animation, Control, Position

_BUTTONS = (
    '<div class="dbn-buttons">'
    '<button type="button" data-action="play">Play</button>'
    '<button type="button" data-action="back">Step back</button>'
    '<button type="button" data-action="step">Step</button></div>'
)


def html(
    image: str,
    frames: Sequence[str],
    alt: str,
    controls: Sequence[Control],
    start: Position,
    animation: Animation | None,
) -> str:
    """Return the figure, given the starting ``<img>`` and every frame's address in C order."""
    numbers = {uri: i for i, uri in enumerate(dict.fromkeys(frames))}  # store equal frames once
    data = {
        "alt": alt,
        "labels": [c.label for c in controls],
        "texts": [c.texts for c in controls],
        "pictures": list(numbers),
        "frames": [numbers[uri] for uri in frames],
        "animation": animation and {**vars(animation), "restSeconds": REST_SECONDS},
    }
    payload = json.dumps(data).replace("<", "\\u003c")  # no text can close the script element
    sliders = "".join(map(_slider, controls, start))
    return (
        '<div class="dbn-explore" role="group" aria-label="Figure with sliders">'
        f"<style>{_asset('page.css')}</style>{image}"
        f'<div class="dbn-controls">{sliders}{_BUTTONS if animation else ""}</div>'
        f'<script type="application/json">{payload}</script>'
        f"<script>{_asset('page.js')}</script></div>"
    )


def _slider(control: Control, index: int) -> str:
    label, text = escape(control.label), escape(control.texts[index])
    return (
        f'<label><span>{label}: <b aria-hidden="true">{text}</b></span>'
        f'<input type="range" min="0" max="{len(control.values) - 1}" value="{index}" '
        f'aria-valuetext="{text}" autocomplete="off"></label>'
    )


def _asset(name: str) -> str:
    return files("dbn_lib.explore").joinpath(name).read_text(encoding="utf-8")
