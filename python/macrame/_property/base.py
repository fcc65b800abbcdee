"""What every group of the property graph's methods builds on."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias, TypeVar

import pyarrow as pa

from macrame._native import Handle
from macrame._stored import Stored

Id: TypeAlias = "int | str"
Document: TypeAlias = dict[str, Any]

Graph = TypeVar("Graph", bound="PropertyBase")


class PropertyBase(Stored):
    """A graph of the core, with the codec at hand so that no single call pays for an import."""

    __slots__ = ("_decode", "_encode")

    _KIND: ClassVar[str] = "PropertyGraph"
    _encode: Callable[[Any], bytes]
    _decode: Callable[[bytes], Document]

    def _open(self: Graph, handle: Handle) -> Graph:
        from macrame._property import codec

        self._handle, self._encode, self._decode = handle, codec.encode, codec.decode
        return self

    @classmethod
    def _restore(cls: type[Graph], handle: Handle, attachment: pa.Buffer) -> Graph:
        return object.__new__(cls)._open(handle)
