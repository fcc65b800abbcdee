"""Names beside nodes, placed so that they do not cover each other."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from macrame._checks import integer
from macrame._plot import channels, style
from macrame._plot.scene import Array, Scene
from macrame._values import NodeValues
from macrame.errors import LimitError

MAX_LABELS = 1000
_NAME_ALL_UP_TO = 50
_USUAL_COUNT = 12
_FONT_SIZE = 8.5
_SIDES = (  # the direction from the node, and how the text is aligned
    (0, 1, "center", "bottom"),
    (0, -1, "center", "top"),
    (1, 0, "left", "center"),
    (-1, 0, "right", "center"),
)


def choose(scene: Scene, labels: Any, ranking: Array) -> tuple[list[tuple[int, str]], bool]:
    """Return node numbers with their texts, first in `ranking` first, and whether all must show."""
    texts, exact = scene.shown._ids, labels is not None
    if channels.is_by_node(labels):
        texts = channels.by_node(scene, labels, "labels")[1]
        ranking = ranking[np.asarray(texts.is_valid())[ranking]]
        exact = not isinstance(labels, str)
    elif isinstance(labels, Iterable):
        ranking = ranking[channels.members(scene, labels)[ranking]]
    elif labels is not None and labels is not True:
        ranking = ranking[: 0 if labels is False else integer("labels", labels)]
    if not exact and len(ranking) > _NAME_ALL_UP_TO:
        ranking = ranking[:_USUAL_COUNT]
    if len(ranking) > MAX_LABELS:
        raise LimitError(f"labels asks for {len(ranking):,} names, and the limit is {MAX_LABELS:,}")
    named = {node: style.short(texts[node].as_py()) for node in ranking.tolist()}
    if isinstance(labels, NodeValues):  # a score alone would not say whose it is
        ids = scene.shown._ids
        named = {node: f"{style.short(ids[node].as_py())}: {text}" for node, text in named.items()}
    return list(named.items()), exact


def draw(ax: Any, named: list[tuple[int, str]], exact: bool, points: Array, areas: Array) -> None:
    """Put each text on the first free side of its node; without one, only if `exact`."""
    taken: list[Bbox] = []
    on_page = ax.transData.transform(points) * 72 / ax.figure.dpi
    halo = [withStroke(linewidth=2.2, foreground="white", alpha=0.9)]
    for node, text in named:
        gap, size = np.sqrt(areas[node]) / 2 + 1, np.array([0.6 * len(text), 1.15]) * _FONT_SIZE
        centres = [on_page[node] + np.multiply(side[:2], gap + size / 2) for side in _SIDES]
        boxes = [Bbox([centre - size / 2, centre + size / 2]) for centre in centres]
        free = next((i for i, box in enumerate(boxes) if not box.count_overlaps(taken)), None)
        if free is None and not exact:
            continue
        dx, dy, across, along = _SIDES[free or 0]
        taken.append(boxes[free or 0])
        ax.annotate(
            text,
            points[node],
            (dx * gap, dy * gap),
            textcoords="offset points",
            ha=across,
            va=along,
            fontsize=_FONT_SIZE,
            color=style.INK,
            path_effects=halo,
            zorder=4,
            in_layout=False,
            **style.LITERAL,
        )
