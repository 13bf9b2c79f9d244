"""Figures for the book: `Explore` gives a figure sliders, and `show` displays a still one.

With a kernel, the sliders are ipywidgets and each picture is drawn on demand. When the
environment variable ``DBN_BOOK_STATIC`` is ``1``, as it is in the book's build, the same
drawing function draws every picture ahead, and the sliders choose among them in the browser.
"""

from dbn_lib.explore._explore import Explore, show

__all__ = ["Explore", "show"]
