"""What graph algorithms return: a value, or a group, for each node."""

from macrame._values.node_values import NodeValues
from macrame._values.partition import Partition

__all__ = ["NodeValues", "Partition"]
