"""Pictures, through matplotlib, which is imported on use and brings NumPy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from macrame._checks import optional_module

if TYPE_CHECKING:
    from macrame._link import Link


def require_matplotlib() -> None:
    optional_module("matplotlib")


def plot_fan_out(link: Link, *, ax: Any = None, title: str | None = None) -> Any:
    """Draw how many parents have each number of children, and return the axes."""
    require_matplotlib()
    from macrame._plot.fan_out import draw

    return draw(link, ax, title)
