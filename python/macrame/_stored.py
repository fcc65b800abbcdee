"""Saving, loading and pickling, for every object that the core can take apart."""

from typing import Any, ClassVar, Self

import pyarrow as pa

from macrame._checks import PathLike, file_path
from macrame._native import Handle, call


def as_byte_array(data: Any) -> pa.Array:
    """View a bytes-like object as the uint8 array that the core takes."""
    buffer = pa.py_buffer(data)
    return pa.Array.from_buffers(pa.uint8(), buffer.size, [None, buffer])


def as_buffer(array: pa.Array) -> pa.Buffer:
    """View a uint8 array from the core as its bytes."""
    return array.buffers()[1].slice(array.offset, len(array)) if len(array) else pa.py_buffer(b"")


class Stored:
    """An object of the core, with whatever Python keeps beside it as an attachment."""

    __slots__ = ("__weakref__", "_handle")

    _KIND: ClassVar[str]
    _handle: Handle

    def _attachment(self) -> Any:
        """Return the bytes that `_restore` needs beside the handle. Never a pickle."""
        return b""

    @classmethod
    def _restore(cls, handle: Handle, attachment: pa.Buffer) -> Self:
        restored = object.__new__(cls)
        restored._handle = handle
        return restored

    def save(self, path: PathLike) -> None:
        """Write a versioned, checksummed file, replacing any old one atomically."""
        call("stored.save", self._handle, as_byte_array(self._attachment()), file_path(path))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a file that `save` wrote."""
        handle, attachment = call("stored.load", cls._KIND, file_path(path))
        return cls._restore(handle, as_buffer(attachment))

    @classmethod
    def _unpickle(cls, data: pa.Buffer) -> Self:
        handle, attachment = call("stored.decode", cls._KIND, as_byte_array(data))
        return cls._restore(handle, as_buffer(attachment))

    def __reduce__(self) -> tuple[Any, ...]:
        data = call("stored.encode", self._handle, as_byte_array(self._attachment()))
        return type(self)._unpickle, (as_buffer(data),)
