"""The look that all pictures share."""

from typing import Any

from matplotlib.axes import Axes
lazy from matplotlib import pyplot

from macrame.errors import InvalidTypeError

PALETTE = (
    *("#3b75af", "#ef8636", "#3f9e5a", "#d1434b", "#8d69b8"),
    *("#35b4c4", "#d97cc0", "#c9b227", "#8a5a44", "#1f3b63"),
)
BACKGROUND = "#c4c8cd"
"""For nodes that have no value, or none of the most common ones."""
INK, FAINT_INK = "#22262b", "#6b727a"

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Keeps users' text from being read as a formula."""

_TEXT_WIDTH = 40


def axes(ax: Any, size: tuple[float, float]) -> Any:
    """Return `ax`, or the axes of a new figure of that many inches."""
    if ax is None:
        return pyplot.subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InvalidTypeError(f"ax must be matplotlib axes, not {type(ax).__name__}")
    return ax


def short(value: object) -> str:
    """Return a value as one short line."""
    value = f"{value:.4g}" if isinstance(value, float) else value
    text = "".join(c if c.isprintable() else " " for c in str(value)[: _TEXT_WIDTH + 1])
    return text if len(text) <= _TEXT_WIDTH else text[: _TEXT_WIDTH - 1] + "…"


def set_title(ax: Any, title: object) -> None:
    if title is not None:
        ax.set_title(str(title), loc="left", fontsize=12, color=INK, **LITERAL)
