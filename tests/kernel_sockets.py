"""A pytest plugin. nbval reaches its kernels through socket files, since TCP ports can collide."""

import os
import tempfile
from functools import partial
from pathlib import Path


def pytest_configure(config):
    if os.name != "posix":
        return
    from nbval import kernel  # slow, and this file is also imported in the search for doctests

    sockets = tempfile.TemporaryDirectory()
    config.add_cleanup(sockets.cleanup)
    address = str(Path(sockets.name, "k"))
    kernel.KernelManager = partial(kernel.KernelManager, transport="ipc", ip=address)
