"""Attributes as one dict for each node or edge, and as columns."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from macrame._frames import as_column
from macrame.errors import InvalidTypeError


def keys_of(records: Iterable[Mapping[Any, Any]]) -> list[Any]:
    """Return every key, in order of first use."""
    return list(dict.fromkeys(chain.from_iterable(records)))


def column_of(records: Sequence[Mapping[Any, Any]], key: Any, option: str) -> pa.ChunkedArray:
    """Return one attribute, null where it is missing. `option` is how to leave it out."""
    try:
        return as_column([record.get(key) for record in records], f"the attribute {key!r}")
    except InvalidTypeError as error:
        raise InvalidTypeError(
            f"{error}; list the attributes to keep in {option}=", column=key
        ) from None


def labelled(ids: Mapping[str, Any], attributes: Mapping[Any, Any]) -> pa.Table:
    """Return a table of id columns, then attributes, renaming those that would clash."""
    columns = dict(ids)
    for key, column in attributes.items():
        name = str(key)
        while name in columns:
            name += "_"
        columns[name] = column
    return pa.table(columns)


def records_of(table: pa.Table) -> list[dict[str, Any]]:
    """Return a dict for each row, without its nulls."""
    rows: list[dict[str, Any]] = table.to_pylist() if table.num_columns else [{}] * len(table)
    if any(column.null_count for column in table.columns):
        return [{key: value for key, value in row.items() if value is not None} for row in rows]
    return rows
