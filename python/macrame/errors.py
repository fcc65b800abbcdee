"""Every error derives from `MacrameError` and from the builtin that fits it."""

import errno
from typing import Any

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
]


class MacrameError(Exception):
    """The base of all errors. The facts in the message are attributes too."""

    def __init__(self, message: str, **facts: Any) -> None:
        Exception.__init__(self, message)
        for name, value in facts.items():
            setattr(self, name, value)

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote it


class InvalidValueError(MacrameError, ValueError):
    """An argument or a cell has a value that cannot be used."""


class InvalidTypeError(MacrameError, TypeError):
    """An argument or a column has a type that cannot be used."""


class OutOfRangeError(MacrameError, IndexError, ValueError):
    """A row or part number lies past the end."""


class NumericOverflowError(MacrameError, OverflowError):
    """A number or a sum does not fit its type."""


class LimitError(MacrameError, ValueError):
    """The input passes one of the documented limits."""


class OutOfMemoryError(MacrameError, MemoryError):
    """The system refused the memory that the call needs."""


class FormatError(MacrameError, ValueError):
    """Stored data is damaged, is not macrame's, or is of a newer version."""


class FileError(MacrameError, OSError):
    """Reading or writing a file failed; see `errno` and `path`."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class MissingColumnError(MacrameError, KeyError, ValueError):
    """A table has no `column` of that name; `columns` lists those it has."""


class MissingDependencyError(MacrameError, ImportError):
    """The call needs an optional package that is not installed."""


class ClosedError(MacrameError, ValueError):
    """The object was closed, or was inherited through a fork."""


class InternalError(MacrameError, RuntimeError):
    """A bug in macrame."""


class DuplicateKeyError(MacrameError, ValueError):
    """A parent key repeats."""

    key: Any
    rows: list[int]


class NodeNotFoundError(MacrameError, KeyError):
    """The graph has no such node."""

    node: Any


class EdgeNotFoundError(MacrameError, KeyError):
    """The graph has no such edge, or no longer has it."""


class NegativeEdgeWeightError(MacrameError, ValueError):
    """An edge has a negative weight where that has no meaning."""

    source: Any
    target: Any
    weight: float


class ConvergenceError(MacrameError, RuntimeError):
    """An iteration did not reach its tolerance."""


class CycleError(MacrameError, ValueError):
    """The graph has a cycle where it may have none."""

    cycle: Any


class SubgraphTooLargeError(MacrameError, ValueError):
    """A load reached `n` bytes, which passes its `budget`."""

    n: int
    budget: int


class BulkInterruptedError(MacrameError, RuntimeError):
    """A write in chunks failed after `written` rows."""

    written: int


class BusyError(MacrameError, TimeoutError):
    """Another writer held the database for longer than the timeout."""


class ReadOnlyError(MacrameError, PermissionError):
    """The database was opened read-only."""


def from_core(kind: str, message: str, facts: dict[str, Any]) -> MacrameError:
    """Return the exception for an error that the Go core reported."""
    if kind == "File" and facts.get("errno") == errno.ENOENT:
        kind = "MissingFile"
    error: type[MacrameError] = globals().get(f"{kind}Error", InternalError)
    return error(message, **facts)
