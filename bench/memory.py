"""Peak memory of one call, in a process of its own so that no allocator has spare pages."""

import ctypes
import gc
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from bench.harness import Contender

# Long enough for macrame's pool to give back what setting up freed.
SETTLE_SECONDS = 2.0


def _status(field: str) -> int:
    kibibytes = re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes[0]) << 10


def peak_here(contender: Contender) -> int:
    return peak_of(contender.run, *(() if contender.before is None else (contender.before(),)))


def peak_of(work: Callable[..., Any], *arguments: Any) -> int:
    """Return how far one call raises this process's resident memory."""
    gc.collect()
    time.sleep(SETTLE_SECONDS)
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # restarts the high-water mark
    before = _status("VmRSS")
    work(*arguments)
    return max(_status("VmHWM") - before, 0)


def peak_in_fresh_process(row: str, contender: str) -> int:
    command = [sys.executable, "-m", "bench", "--peak-of", contender, row]
    return int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-1])
