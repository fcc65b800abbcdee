"""Draws a scene: edges, nodes, names and a legend."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.path import Path

from macrame._path import Path as Route
from macrame._plot import channels, labels, style
from macrame._plot.scene import Array, Scene, degrees

_FIGURE_INCHES = (8, 5.8)
_MAX_ARROWS = 400
_MAX_VECTOR_EDGES = 5000


def plot_graph(scene: Scene, color: Any, size: Any, names: Any, title: Any, ax: Any) -> Any:
    # Whatever can be refused comes before the first stroke.
    if ax is None:
        room = np.prod(_FIGURE_INCHES) * 0.6 * 72**2
    else:
        room = np.prod(style.axes(ax, _FIGURE_INCHES).bbox.size * 72 / ax.figure.dpi)
    colors = channels.colors(scene, color)
    areas, size_legend = channels.areas(scene, size, float(room))
    if colors.highlight and size is None:
        areas = np.where(colors.muted, areas, np.maximum(areas, 30))
    ranking = np.lexsort((-degrees(scene.shown), -areas, colors.muted))
    if isinstance(color, Route):  # its ends are the first to be named
        ends = channels.members(scene, [color[0], color[-1]])
        ranking = ranking[np.argsort(~ends[ranking], kind="stable")]
    named, exact = labels.choose(scene, names, ranking)

    ax = style.axes(ax, _FIGURE_INCHES)
    _draw_edges(ax, scene, colors, areas)
    order = ranking[::-1]
    ax.scatter(
        *scene.points[order].T,
        s=areas[order],
        c=colors.rgba[order],
        edgecolors="white",
        linewidths=np.where(areas > 8, 0.6, 0)[order] if len(order) else 0,
        zorder=3,
        rasterized=len(order) > _MAX_VECTOR_EDGES,
    )
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    ax.margins(0.05)
    style.set_title(ax, title)
    if scene.caption:
        below = {"transform": ax.transAxes, "va": "top", "color": style.FAINT_INK}
        ax.text(0, 0, scene.caption, fontsize=8, **below)
    _draw_legend(ax, colors.legend + size_legend)
    if colors.bar:
        name, scale = colors.bar
        bar = ax.figure.colorbar(scale, ax=ax, location="bottom", shrink=0.4, aspect=30, pad=0.01)
        bar.set_label(name, fontsize=9, **style.LITERAL)
        bar.ax.tick_params(labelsize=8)
        bar.outline.set_visible(False)
    ax.apply_aspect()
    labels.draw(ax, named, exact, scene.points, areas)
    return ax


def _draw_edges(ax: Any, scene: Scene, colors: channels.Colors, areas: Array) -> None:
    """An edge within one colour takes that colour. The more edges, the fainter each."""
    sources, targets = scene.edges.T
    alike = (colors.rgba[sources] == colors.rgba[targets]).all(axis=1) & ~colors.muted[sources]
    rgba = np.where(alike[:, None], colors.rgba[sources], to_rgba_array("#858c94"))
    segments = scene.points[scene.edges]
    steps = segments[:, 1] - segments[:, 0]
    lengths = np.hypot(*steps.T)
    ink = lengths.sum() / (np.ptp(scene.points, axis=0).max() or 1) if len(lengths) else 0
    rgba[:, 3] = np.clip(3.5 / np.sqrt(ink + 1), 0.06, 0.7)
    width = float(np.clip(4 / (len(lengths) + 1) ** 0.27, 0.3, 1.2))
    many = len(lengths) > _MAX_VECTOR_EDGES
    bold = alike & colors.highlight
    rgba[bold, 3] = 1
    widths = np.where(bold, 1.8, width) if bold.any() else width
    lines = LineCollection(list(segments), colors=rgba, linewidths=widths, rasterized=many)
    ax.add_collection(lines)

    if len(looped := np.unique(sources[sources == targets])) and not many:
        ring = Path.circle((0.6, 0.6), 0.6)
        outline = {"facecolors": "none", "edgecolors": style.FAINT_INK, "linewidths": width}
        ax.scatter(*scene.points[looped].T, s=areas[looped] * 6, marker=ring, **outline)
    if scene.shown.directed and (apart := lengths > 0).any() and len(lengths) <= _MAX_ARROWS:
        ax.quiver(
            *(segments[:, 0] + 0.62 * steps)[apart].T,
            *(steps[apart] / lengths[apart, None]).T,
            color=rgba[apart, :3],
            units="inches",
            scale=13 / width,
            width=0.014 * width,
            headwidth=4.5,
            headlength=5.5,
            headaxislength=4.6,
            pivot="middle",
            zorder=2,
        )


def _draw_legend(ax: Any, entries: list[channels.Entry]) -> None:
    if not entries:
        return
    marks = [
        Line2D([], [], ls="", marker="o", ms=e.area**0.5, mew=0, color=e.color or "none")
        for e in entries
    ]
    # The texts are set afterwards, since matplotlib drops those that start with "_".
    legend = ax.legend(
        marks,
        ["-"] * len(marks),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize=8.5,
        labelspacing=0.5 + max(entry.area for entry in entries) ** 0.5 / 24,
    )
    for text, entry in zip(legend.get_texts(), entries, strict=True):
        weight = "normal" if entry.color else "bold"
        text.set(text=entry.text, fontweight=weight, color=style.INK, **style.LITERAL)
