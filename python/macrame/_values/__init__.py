"""What graph algorithms return: a value, or a group, for each node."""

from macrame._values.by_id import ids_and_values, is_by_id
from macrame._values.node_values import NodeValues, python_values
from macrame._values.partition import Partition

__all__ = ["NodeValues", "Partition", "ids_and_values", "is_by_id", "python_values"]
