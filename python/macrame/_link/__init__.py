"""The link from each row of a child table to its row in a parent table."""

from macrame._link.link import Link, LinkCounts

__all__ = ["Link", "LinkCounts"]
