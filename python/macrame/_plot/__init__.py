"""Pictures, through matplotlib, which is imported on use and brings NumPy."""

from typing import Any

from macrame._checks import optional_module
lazy from macrame._link import Link
lazy from macrame._plot.fan_out import draw


def require_matplotlib() -> None:
    optional_module("matplotlib")


def plot_fan_out(link: Link, *, ax: Any = None, title: str | None = None) -> Any:
    """Draw how many parents have each number of children, and return the axes."""
    require_matplotlib()
    return draw(link, ax, title)
