"""The course kit: the commands ``assign``, ``grade`` and ``slides``, and `judge` for the notebooks.

Importing this package loads none of nbgrader, Sphinx or matplotlib.
"""

from dbn_lib.course import judge

__all__ = ["judge"]
