"""The one way into the Go core.

``call("link.forward", handle, 7)`` runs an operation of ``capi/ops``. Arguments are None,
bool, int, float, str, bytes, handles, Arrow columns without children, and lists or tuples of
these. Columns are borrowed, and arrays come back as ``pyarrow.Array``, neither with a copy.
A long call releases the GIL and stops at Ctrl-C.
"""

import os
import sys
lazy import ctypes
lazy import shutil
lazy import tempfile
lazy import threading

import pyarrow as pa

from macrame._bridge import Handle, call, configure, is_plain
from macrame._progress import ProgressBar
from macrame.errors import from_core

__all__ = ["LIBRARY", "Handle", "call", "is_plain"]

LIBRARY = os.path.join(os.path.dirname(__file__), "libmacrame.so")


def _library_path(earlier_loads: int) -> bytes:
    """Return what to load. After a fork that must be a file the loader has not seen."""
    if earlier_loads == 0:
        return os.fsencode(LIBRARY)
    descriptor, path = _private_file(earlier_loads)
    with open(LIBRARY, "rb") as original, open(descriptor, "wb", closefd=False) as copy:
        shutil.copyfileobj(original, copy)
    return os.fsencode(path)


def _private_file(generation: int) -> tuple[int, str]:
    if sys.platform == "linux":
        # Not os.memfd_create, which conda's Python lacks. The dots make the name new
        # even if an ancestor loaded from the same descriptor number.
        close_on_exec = 1
        descriptor = ctypes.CDLL(None).memfd_create(b"libmacrame", close_on_exec)
        return descriptor, f"/proc/self/fd/{'./' * generation}{descriptor}"
    else:
        descriptor, path = tempfile.mkstemp(suffix=".so")
        threading.Timer(0.5, os.unlink, [path]).start()
        return descriptor, path


configure(_library_path, from_core, pa.Array._import_from_c, ProgressBar)
