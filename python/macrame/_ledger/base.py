"""What every group of the database's methods builds on."""

import os
import threading
import weakref
from typing import Any

from macrame import _time
from macrame._keys import key_in
from macrame._ledger.receipt import Receipt
from macrame._native import Handle, call
from macrame.errors import ClosedError, InvalidTypeError, InvalidValueError

type Id = str | int

_ID_LIMIT = 2**63


class Block(threading.local):
    """The transaction block that a thread is in, if any."""

    handle: Handle | None = None
    receipt: Receipt | None = None


class File:
    """What the branches of one open file share. It closes with the last of them, or at exit."""

    def __init__(self, handle: Handle, path: str, read_only: bool, tz: str | None) -> None:
        self.path, self.read_only, self.tz = path, read_only, tz
        self.block = Block()
        self.close = weakref.finalize(self, _close, handle, os.getpid())


def _close(handle: Handle, opener: int) -> None:
    if os.getpid() == opener:  # a forked child leaves the file to its parent
        call("ledger.close", handle)


class DatabaseBase:
    """One branch of an open file."""

    __slots__ = ("__weakref__", "_file", "_handle", "_name")

    _file: File
    _handle: Handle | None
    _name: str

    def _call(self, operation: str, *arguments: Any) -> Any:
        """Run an operation on this branch, within this thread's transaction if it has one."""
        handle = self._handle
        if handle is None:
            raise ClosedError(f"the database {self._file.path} is closed")
        return call(operation, handle, self._file.block.handle, *arguments)

    def _instant(self, name: str, value: _time.Time, time_unit: str | None) -> int | None:
        if value is None:
            return None
        tz = self._file.tz
        return _time.instant(value, name, tz=tz, time_unit=time_unit, refuse_naive=tz is None)


def checked_id(name: str, value: Any) -> Id:
    """Return a string or an integer that can be an id."""
    if type(value) is str or (type(value) is int and -_ID_LIMIT <= value < _ID_LIMIT):
        return value
    key = key_in(value, name)
    if isinstance(key, (str, int)):
        return key
    if type(value) is int:
        raise InvalidValueError(f"{name} does not fit 64 bits; use strings as ids")
    raise InvalidTypeError(f"{name} must be a string or an integer, not {value!r}")


def checked_text(name: str, value: Any) -> str:
    """Return `value` if it is a string."""
    if not isinstance(value, str):
        raise InvalidTypeError(f"{name} must be a string, not {type(value).__name__}")
    return value


def checked_type(edge_type: Any) -> str:
    """Return an edge type as the core takes it, where the empty one is none."""
    return "" if edge_type is None else checked_text("an edge type", edge_type)
