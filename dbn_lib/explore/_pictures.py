"""From a matplotlib figure to the pixels and the HTML that show it."""

import base64
import io
from html import escape

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 200
DENSITY = 2  # image pixels per CSS pixel, so that a picture is sharp on a dense screen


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
    """Return the picture as a lossless WebP address, several times lighter than a PNG."""
    return "data:image/webp;base64," + _encode(picture, "WEBP", lossless=True, method=1, quality=0)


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


def _encode(picture: Image.Image, kind: str, **options: int) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return base64.b64encode(buffer.getvalue()).decode("ascii")
