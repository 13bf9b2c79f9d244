"""From a matplotlib figure to the pixels and the HTML that show it."""

import base64
import io
from html import escape

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 200
DENSITY = 2  # image pixels per CSS pixel, so that a picture is sharp on a dense screen

_FILL_PIXELS = 300  # a colour that covers this many pixels is a fill
_EDGE_CONTRAST = 24  # a step in brightness, out of 255, that marks an edge
_ROUNDED = [round(round(value * 7 / 255) * 255 / 7) for value in range(256)] * 3  # 8 levels


def rasterise(figure: Figure) -> Image.Image:
    """Draw a figure once, on white."""
    if not isinstance(figure, Figure):
        raise ValueError(
            f"expected a matplotlib Figure, not {type(figure).__name__}; "
            "end the drawing function with `return fig`"
        )
    figure.set_dpi(DPI)
    figure.set_facecolor("white")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = canvas.buffer_rgba()
    return Image.frombuffer("RGBA", (pixels.shape[1], pixels.shape[0]), pixels).convert("RGB")


def data_uri(picture: Image.Image) -> str:
    """Return the picture as a WebP address, several times lighter than a PNG."""
    encoded = _encode(_round_edges(picture), "WEBP", lossless=True, method=1, quality=0)
    return "data:image/webp;base64," + encoded


def png(picture: Image.Image) -> str:
    """Return the picture as a base64 PNG, for print."""
    return _encode(picture, "PNG", compress_level=1)


def image_tag(uri: str, alt: str, size: tuple[int, int]) -> str:
    """Return an ``<img>`` for a picture of `size` pixels, which shrinks to fit a phone."""
    width, height = (side // DENSITY for side in size)
    return (
        f'<img class="dbn-picture" src="{uri}" alt="{escape(alt)}" width="{width}" '
        f'height="{height}" style="max-width:100%;height:auto">'
    )


def _round_edges(picture: Image.Image) -> Image.Image:
    """Round the in-between colours that smooth text and lines, which take most of the bytes.

    Fills and gradients, whose colours carry data, stay exact.
    """
    grey = np.asarray(picture.convert("L"), dtype=np.int16)
    edge = np.zeros(grey.shape, dtype=bool)
    edge[1:-1, 1:-1] = (np.abs(grey[2:, 1:-1] - grey[:-2, 1:-1]) > _EDGE_CONTRAST) | (
        np.abs(grey[1:-1, 2:] - grey[1:-1, :-2]) > _EDGE_CONTRAST
    )
    colours = np.asarray(picture.convert("RGBX")).view(np.uint32)[..., 0]
    starts = np.flatnonzero(np.diff(colours.ravel(), prepend=np.uint32(0)))  # of runs of one colour
    values, which = np.unique(colours.ravel()[starts], return_inverse=True)
    areas = np.bincount(which, weights=np.diff(starts, append=colours.size))
    edge[edge] = ~np.isin(colours[edge], values[areas >= _FILL_PIXELS])
    return Image.composite(picture.point(_ROUNDED), picture, Image.fromarray(edge))


def _encode(picture: Image.Image, kind: str, **options: int) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return base64.b64encode(buffer.getvalue()).decode("ascii")
