"""The mutable property graph."""

from macrame._property.graph import PropertyGraph

__all__ = ["PropertyGraph"]
