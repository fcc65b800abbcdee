"""What `color=` and `size=` stand for, and how the legend explains it."""

import numbers
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CSS4_COLORS, LogNorm, Normalize, is_color_like, to_rgba_array
from matplotlib.ticker import MaxNLocator

from macrame._checks import number
from macrame._dtypes import decoded, is_number
from macrame._frames import as_column, column_index
from macrame._path import Path
from macrame._plot import style
from macrame._plot.scene import Array, Scene
from macrame._values import Partition, ids_and_values, is_by_id
from macrame.errors import InvalidTypeError, InvalidValueError

_MAX_AREA = 10_000


class Entry(NamedTuple):
    """A line of the legend. Without a colour it is a heading."""

    text: str
    color: str | None = None
    area: float = 50


class Colors(NamedTuple):
    rgba: Array
    muted: Array
    """Which nodes stay in the background."""
    legend: list[Entry]
    bar: tuple[str, ScalarMappable] | None = None
    highlight: bool = False
    """Whether the nodes that are not muted should stand out."""


def is_by_node(given: Any) -> bool:
    return isinstance(given, str) or is_by_id(given)


def by_node(scene: Scene, given: Any, option: str) -> tuple[str, pa.ChunkedArray]:
    """Return a name, and a value or null for each node shown."""
    if isinstance(given, str):
        nodes = scene.shown.nodes()
        if given != "degree" or given in nodes.column_names:
            return given, decoded(nodes[column_index(nodes.column_names, given, option)])
        given = scene.whole.degrees()
    ids, values = ids_and_values(given, option)
    name = getattr(given, "name", None)
    aligned = decoded(scene.align(ids, as_column(values, option)))
    if len(ids) and scene.whole._lookup(ids).null_count == len(ids):
        raise InvalidValueError(f"none of the ids in {option} is a node of the graph")
    return "" if name is None else style.short(name), aligned


def members(scene: Scene, ids: Iterable[Any]) -> Array:
    """Return which of the nodes shown are among `ids`, which must all be in the graph."""
    numbers = scene.shown._lookup(scene.whole._ids.take(scene.whole._numbers(ids)))
    return np.isin(np.arange(len(scene.shown)), numbers.drop_null().to_numpy())


def colors(scene: Scene, color: Any) -> Colors:
    count = len(scene.shown)
    is_attribute = isinstance(color, str) and color in scene.shown.nodes().column_names
    if color is None or (
        isinstance(color, (str, tuple)) and not is_attribute and is_color_like(color)
    ):
        rgba = np.repeat(to_rgba_array(color or style.PALETTE[0]), count, axis=0)
        return Colors(rgba, np.ones(count, bool), [])
    if isinstance(color, Path) or (isinstance(color, Iterable) and not is_by_node(color)):
        chosen = members(scene, color.nodes if isinstance(color, Path) else color)
        rgba = to_rgba_array([style.BACKGROUND, style.PALETTE[3]])[chosen.astype(int)]
        what = "on the path" if isinstance(color, Path) else "chosen"
        legend = [Entry(f"{what} ({chosen.sum():,})", style.PALETTE[3])]
        return Colors(rgba, ~chosen, legend, highlight=True)
    name, values = by_node(scene, color, "color")
    if is_number(values.type) and not isinstance(color, Partition):
        return _scale(name, _floats(values))
    return _categories(name, values)


def _floats(values: pa.ChunkedArray) -> Array:
    floats: Array = values.cast(pa.float64(), safe=False).to_numpy()
    return np.where(np.isfinite(floats), floats, np.nan)


def _scale(name: str, values: Array) -> Colors:
    missing = np.isnan(values)
    low, middle, high = (
        np.percentile(values[~missing], [0, 50, 100]) if not missing.all() else [0] * 3
    )
    skewed = low > 0 and high > 20 * middle  # a linear scale would colour only the top few
    scale = ScalarMappable((LogNorm if skewed else Normalize)(low, high), "viridis")
    rgba = np.array(scale.to_rgba(np.where(missing, low, values)))
    rgba[missing] = to_rgba_array(style.BACKGROUND)
    legend = [Entry(f"no value ({missing.sum():,})", style.BACKGROUND)] if missing.any() else []
    return Colors(rgba, missing, legend, (name, scale))


def _categories(name: str, values: pa.ChunkedArray) -> Colors:
    if pa.types.is_nested(values.type):
        raise InvalidTypeError(f"color must be numbers or labels, not {values.type}")
    values = values.cast(pa.string()) if values.type in (pa.string_view(), pa.null()) else values
    counted = pc.value_counts(values.drop_null()).sort("descending", by="counts")
    common, counts = counted[: len(style.PALETTE)].flatten()
    if len(counted) and all(map(_names_a_color, counted.field("values"))):
        rgba = to_rgba_array(values.fill_null(style.BACKGROUND).to_pylist())
        return Colors(rgba, np.asarray(values.is_null()), [])
    ranks = pc.index_in(values, common).fill_null(len(style.PALETTE)).to_numpy()
    legend = [Entry(name)] if name else []
    for value, count, color in zip(
        common.to_pylist(), counts.to_pylist(), style.PALETTE, strict=False
    ):
        legend.append(Entry(f"{style.short(value)} ({count:,})", color))
    muted = ranks == len(style.PALETTE)
    if others := len(counted) - len(common):
        legend.append(
            Entry(f"{others:,} more ({muted.sum() - values.null_count:,})", style.BACKGROUND)
        )
    if values.null_count:
        legend.append(Entry(f"no value ({values.null_count:,})", style.BACKGROUND))
    return Colors(to_rgba_array([*style.PALETTE, style.BACKGROUND])[ranks], muted, legend)


def _names_a_color(cell: pa.Scalar) -> bool:
    """Leave out matplotlib's short forms, such as "b", "C1" and "0", which are common labels."""
    text = cell.as_py()
    is_spelled_out = isinstance(text, str) and (
        text in CSS4_COLORS or text.startswith(("#", "tab:"))
    )
    return is_spelled_out and is_color_like(text)


def areas(scene: Scene, size: Any, room: float) -> tuple[Array, list[Entry]]:
    """Return each node's area, and its legend. `room` is that of the axes, all in points²."""
    count = len(scene.shown)
    usual = float(np.clip(room / 9 / max(count, 1) ** 1.02, 1.5, 220))
    if size is None:
        return np.full(count, usual), []
    if isinstance(size, numbers.Real):
        return np.full(count, number("size", size, 0, _MAX_AREA)), []
    name, column = by_node(scene, size, "size")
    if not is_number(column.type):
        raise InvalidTypeError(f"size must be numbers, not {column.type}")
    values = np.nan_to_num(_floats(column))
    low, high = values.min(initial=0), values.max(initial=0)
    if low == high:
        return np.full(count, usual), []

    largest = min(usual * (high - low) / (values.mean() - low), 60 + 10 * usual, 500)

    def area(value: Any) -> Any:
        return usual / 4 + largest * (value - low) / (high - low)

    marks = MaxNLocator(4, integer=pa.types.is_integer(column.type)).tick_values(low, high)
    legend = [Entry(f"{m:,.6g}", style.FAINT_INK, area(m)) for m in marks if low < m <= high]
    return area(values), [Entry(name or "size"), *legend]
