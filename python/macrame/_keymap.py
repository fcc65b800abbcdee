"""The map from a table's keys to its rows."""

from typing import Any

import pyarrow as pa

from macrame import _checks
from macrame._display import card, size_text
from macrame._frames import Column, Table
from macrame._keys import key_columns
from macrame._labels import Labels, labels_of_rows
from macrame._native import Handle, call
from macrame._stored import Stored
from macrame.errors import DuplicateKeyError

__all__ = ["KeyMap"]

DUPLICATES = ("error", "first", "last")


class KeyMap(Stored):
    """The row of each key of a parent table, built once for any number of lookups.

    `keys` is a column, or a table whose columns together are the key. A null key matches
    nothing. A key that repeats raises `DuplicateKeyError`, unless `duplicates` is "first"
    or "last".

    >>> keys = KeyMap(["N10", "N22", "N35"])
    >>> keys.lookup(["N35", "N99", None, "N10"]).to_pylist()
    [2, None, None, 0]
    """

    __slots__ = ("_labels",)

    _KIND = "KeyMap"
    _labels: Labels

    def __init__(self, keys: Column | Table, duplicates: str = "error") -> None:
        self._handle = _build(key_columns(keys, "the parent keys"), duplicates)
        self._labels = Labels(parents=labels_of_rows(keys))

    @classmethod
    def _of(cls, columns: list[pa.ChunkedArray], duplicates: str) -> KeyMap:
        """Return the map of columns that `key_column` returned."""
        keys = object.__new__(cls)
        keys._handle, keys._labels = _build(columns, duplicates), Labels()
        return keys

    def lookup(self, keys: Column | Table) -> pa.Int64Array:
        """Return the row of each key, null where it is null or absent."""
        return call("keymap.lookup", self._handle, key_columns(keys))

    def __len__(self) -> int:
        """Return the rows of the parent table, those without a key included."""
        return int(self._facts()["rows"])

    @property
    def form(self) -> str:
        """The structure in use: identity, bitmap, direct, sorted, hash or composite."""
        return str(self._facts()["form"])

    @property
    def nbytes(self) -> int:
        """The memory that the map holds."""
        return int(self._facts()["nbytes"])

    def _facts(self) -> Any:
        return call("keymap.describe", self._handle)

    def _attachment(self) -> pa.Buffer:
        return self._labels.encode()

    @classmethod
    def _restore(cls, handle: Handle, attachment: pa.Buffer) -> KeyMap:
        keys = super()._restore(handle, attachment)
        keys._labels = Labels.decode(attachment, 0, len(keys))
        return keys

    def __repr__(self) -> str:
        facts = self._facts()
        types, size = ", ".join(facts["types"]), size_text(facts["nbytes"])
        return f"<KeyMap: {facts['rows']:,} rows by {types}, {facts['form']} form, {size}>"

    def _repr_html_(self) -> str:
        facts = self._facts()
        shown = {"rows": facts["rows"], "key": ", ".join(facts["types"]), "form": facts["form"]}
        return card("KeyMap", shown | {"size": size_text(facts["nbytes"])})


def _build(columns: list[pa.ChunkedArray], duplicates: str) -> Handle:
    """Return the core's map of key columns. A repeated key is reported as a Python value."""
    try:
        handle: Handle = call(
            "keymap.build", columns, _checks.choice("duplicates", duplicates, DUPLICATES)
        )
    except DuplicateKeyError as error:
        try:
            parts = tuple(column[error.rows[0]].as_py() for column in columns)
        except ValueError, OverflowError:  # a time that datetime cannot hold stays text
            raise error from None
        error.key = parts if len(parts) > 1 else parts[0]
        raise
    return handle
