"""Values by id, in whichever form the user has them."""

from collections.abc import Mapping
from typing import Any

from macrame._frames import Column, is_instance
from macrame._values.node_values import NodeValues
from macrame.errors import InvalidTypeError


def is_by_id(data: object) -> bool:
    """Test for a mapping or a pandas Series."""
    return isinstance(data, Mapping) or is_instance(data, "pandas", "Series")


def ids_and_values(data: Any, name: str) -> tuple[Column, Column]:
    """Return the two columns of a `NodeValues`, another mapping or a pandas Series."""
    if isinstance(data, NodeValues):
        return data._ids(), data._column()
    if isinstance(data, Mapping):
        return list(data), list(data.values())
    if is_instance(data, "pandas", "Series"):
        return data.index, data
    raise InvalidTypeError(f"{name} must map each node to a value, not be a {type(data).__name__}")
