"""The HTML that notebooks show. Everything passed in is escaped, so it stays text."""

import html
from collections.abc import Iterable, Mapping, Sequence

_CELL_WIDTH = 60


def size_text(size: float) -> str:
    """Return a byte count for people.

    >>> size_text(3 << 20)
    '3.0 MiB'
    """
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} GiB"


def _text(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else str(value)
    return html.escape(text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…")


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def card(
    title: str,
    facts: Mapping[str, object],
    header: Sequence[str] = (),
    rows: Sequence[Iterable[object]] = (),
    total_rows: int = 0,
) -> str:
    """Return a title, a line of facts, and the first `rows` of a table of `total_rows`."""
    line = " · ".join(
        f"{_text(name)}: {f'{value:,}' if type(value) is int else _text(value)}"
        for name, value in facts.items()
    )
    body = f"<b>{_text(title)}</b> <span style='opacity:.75'>{line}</span>"
    if rows:
        cells = "".join(_row("td", row) for row in rows)
        body += f"<table><thead>{_row('th', header)}</thead><tbody>{cells}</tbody></table>"
    if total_rows > len(rows):
        body += f"<div style='opacity:.75'>… {total_rows - len(rows):,} more</div>"
    # The classes keep MathJax from reading "$" in users' text as a formula.
    return f"<div class='tex2jax_ignore mathjax_ignore'>{body}</div>"
