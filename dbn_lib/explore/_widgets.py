"""A live figure as ipywidgets, which draw each picture when it is first asked for."""

import traceback
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

from dbn_lib.explore._controls import Animation, Control, Position


class Panel:
    """A picture above its sliders. `image` gives the ``<img>`` for a position of the sliders."""

    def __init__(
        self,
        image: Callable[[Position], str],
        controls: Sequence[Control],
        start: Position,
        animation: Animation | None,
    ) -> None:
        self.image = image
        self.picture = widgets.HTML(image(start))
        self.sliders = [_slider(control, index) for control, index in zip(controls, start)]
        for slider in self.sliders:
            slider.observe(self.redraw, "index")
        rows = [self.picture, *self.sliders]
        if animation:
            rows.append(_buttons(self.sliders[animation.control], animation))
        self.box = widgets.VBox(rows, layout={"max_width": "570px"})

    def redraw(self, _change: Any) -> None:
        """Show the new picture, or the error: Jupyter would only write that to its log."""
        try:
            self.picture.value = self.image(tuple(slider.index for slider in self.sliders))
        except Exception:
            self.picture.value = f'<pre role="alert">{escape(traceback.format_exc())}</pre>'
            raise


def _slider(control: Control, index: int) -> widgets.SelectionSlider:
    slider = widgets.SelectionSlider(
        options=list(zip(control.texts, range(len(control.texts)))),
        value=index,
        description=control.label,
        style={"description_width": "initial"},
        layout={"width": "auto"},
    )
    return slider


def _buttons(clock: widgets.SelectionSlider, animation: Animation) -> widgets.HBox:
    rests = animation.rests
    play = widgets.Play(clock.index, max=rests[-1], interval=round(1000 * animation.seconds))
    widgets.jslink((play, "value"), (clock, "index"))

    def go(index: int) -> None:
        play.playing = False
        clock.index = index

    back, step = widgets.Button(description="Step back"), widgets.Button(description="Step")
    back.on_click(lambda _: go(max((i for i in rests if i < clock.index), default=0)))
    step.on_click(lambda _: go(min((i for i in rests if i > clock.index), default=rests[-1])))
    return widgets.HBox([play, back, step])
