"""Links between tables, graphs and a bitemporal ledger, on a Go core."""

from macrame._files import *  # noqa: F403
from macrame._graph import *  # noqa: F403
from macrame._interop import *  # noqa: F403
from macrame._join import *  # noqa: F403
from macrame._keymap import *  # noqa: F403
from macrame._ledger import *  # noqa: F403
from macrame._link import *  # noqa: F403
from macrame._path import *  # noqa: F403
from macrame._property import *  # noqa: F403
from macrame._runtime import get_threads, memory_in_use, set_threads
from macrame._values import *  # noqa: F403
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
    "BulkInterruptedError",
    "BusyError",
    "ClosedError",
    "ConvergenceError",
    "CycleError",
    "DuplicateKeyError",
    "EdgeNotFoundError",
    "FileError",
    "FormatError",
    "InternalError",
    "InvalidTypeError",
    "InvalidValueError",
    "LimitError",
    "MacrameError",
    "MissingColumnError",
    "MissingDependencyError",
    "MissingFileError",
    "NegativeEdgeWeightError",
    "NodeNotFoundError",
    "NumericOverflowError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "ReadOnlyError",
    "SubgraphTooLargeError",
    "get_threads",
    "memory_in_use",
    "set_threads",
]
