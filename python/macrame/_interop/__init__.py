"""Graphs from and to NetworkX and SciPy."""

from macrame._interop.networkx import from_networkx
from macrame._interop.scipy import from_scipy

__all__ = ["from_networkx", "from_scipy"]
