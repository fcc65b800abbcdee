"""Graphs from and to files. Each format's module is imported on use."""

from macrame._files.read import read_edges

__all__ = ["read_edges"]
