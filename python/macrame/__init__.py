"""Links between tables, graphs and a bitemporal ledger, on a Go core."""

from macrame._files import read_edges
from macrame._graph import Edge, Subgraph, from_edges
from macrame._interop import from_networkx, from_scipy
from macrame._join import join
from macrame._keymap import KeyMap
from macrame._ledger import FOREVER, Database, Receipt, diff
from macrame._link import Link, LinkCounts
from macrame._path import Path
from macrame._property import PropertyGraph
from macrame._runtime import get_threads, memory_in_use, set_threads
from macrame._values import NodeValues, Partition
from macrame.errors import (
    BulkInterruptedError,
    BusyError,
    ClosedError,
    ConvergenceError,
    CycleError,
    DuplicateKeyError,
    EdgeNotFoundError,
    FileError,
    FormatError,
    InternalError,
    InvalidTypeError,
    InvalidValueError,
    LimitError,
    MacrameError,
    MissingColumnError,
    MissingDependencyError,
    MissingFileError,
    NegativeEdgeWeightError,
    NodeNotFoundError,
    NumericOverflowError,
    OutOfMemoryError,
    OutOfRangeError,
    ReadOnlyError,
    SubgraphTooLargeError,
)

__version__ = "0.1.0"

__all__ = [
    "FOREVER",
    "BulkInterruptedError",
    "BusyError",
    "ClosedError",
    "ConvergenceError",
    "CycleError",
    "Database",
    "DuplicateKeyError",
    "Edge",
    "EdgeNotFoundError",
    "FileError",
    "FormatError",
    "InternalError",
    "InvalidTypeError",
    "InvalidValueError",
    "KeyMap",
    "LimitError",
    "Link",
    "LinkCounts",
    "MacrameError",
    "MissingColumnError",
    "MissingDependencyError",
    "MissingFileError",
    "NegativeEdgeWeightError",
    "NodeNotFoundError",
    "NodeValues",
    "NumericOverflowError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "Partition",
    "Path",
    "PropertyGraph",
    "ReadOnlyError",
    "Receipt",
    "Subgraph",
    "SubgraphTooLargeError",
    "diff",
    "from_edges",
    "from_networkx",
    "from_scipy",
    "get_threads",
    "join",
    "memory_in_use",
    "read_edges",
    "set_threads",
]
