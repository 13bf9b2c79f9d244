"""Connect nbval to its kernels through socket files. TCP ports can be taken as a kernel starts."""

import os
import tempfile
from functools import partial
from pathlib import Path


def pytest_configure(config):
    if os.name != "posix" or not config.pluginmanager.has_plugin("nbval"):
        return
    from nbval import kernel

    sockets = tempfile.TemporaryDirectory()
    config.add_cleanup(sockets.cleanup)
    address = str(Path(sockets.name, "k"))
    kernel.KernelManager = partial(kernel.KernelManager, transport="ipc", ip=address)
