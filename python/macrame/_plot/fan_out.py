"""A histogram of a link's children for each parent."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from macrame._link import Link
from macrame._plot import style

_MAX_BARS = 16


def _bounds(low: int, high: int) -> list[int]:
    """Return where each bar starts and the last one ends: single counts, or wider ranges."""
    if high - low < _MAX_BARS:
        return list(range(low, high + 2))
    if high < 4 * low:
        step = -(-(high - low + 1) // _MAX_BARS)
        return list(range(low, high + step + 1, step))
    return [(1 << bits) >> 1 for bits in range(low.bit_length(), high.bit_length() + 2)]


def draw(link: Link, ax: Any, title: str | None) -> Any:
    fan_out = link.fan_out().to_numpy()
    bounds = _bounds(int(fan_out.min()), int(fan_out.max())) if len(fan_out) else [0, 1]
    parents = np.histogram(fan_out, bounds)[0]
    spans = [f"{a:,}" if b == a + 1 else f"{a:,}–{b - 1:,}" for a, b in pairwise(bounds)]

    ax = style.axes(ax, (7.5, 3.8))
    colors = [style.PALETTE[0] if start else style.BACKGROUND for start in bounds[:-1]]
    bars = ax.bar(range(len(spans)), parents, color=colors)
    counts = [f"{count:,}" if count else "" for count in parents]
    ax.bar_label(bars, counts, fontsize=8, padding=2, color=style.INK)
    slant = {"rotation": 40, "ha": "right"} if len(spans) * len(spans[-1]) > 80 else {}
    ax.set_xticks(range(len(spans)), spans, rotation_mode="anchor", **slant)
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set(xlabel="children of a parent", ylabel="parents", ymargin=0.1)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9)
    summary = f"{link.linked:,} of {link.children:,} children linked to {link.parents:,} parents"
    style.set_title(ax, summary if title is None else title)
    return ax
