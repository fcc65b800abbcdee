"""Rewrite the manual's table and chart from bench/results.json."""

import math
import statistics
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure

from bench.harness import Result, is_ours
from bench.report import duration, recorded

DOCS = Path(__file__).parent.parent / "docs"
PAGE, CHART = DOCS / "benchmarks.md", DOCS / "images" / "benchmarks.png"
MARKER = "<!-- python -m bench.publish writes everything below. -->\n"
OUTCOMES = (
    (True, "#2a7ab0", "goal met"),
    (False, "#d9541e", "goal missed"),
    (None, "#777777", "no goal"),
)
HEADER = (
    "| Work | macrame | First call | Fastest peer | Ratio | Goal | Peak MiB: ours; leanest peer |\n"
    "|---|--:|--:|---|--:|---|---|"
)


def subject_of(name: str) -> str:
    return name.partition("/")[0]


def ratios(result: Result) -> dict[str, float]:
    """Return the fastest peer's time over ours, for each of our interfaces."""
    peer = result.fastest_peer()
    if peer is None:
        return {}
    return {n: result.median[peer] / t for n, t in result.median.items() if is_ours(n)}


def peaks(result: Result, ours: str) -> str:
    if ours not in result.peak:
        return ""
    peers = [(size, name) for name, size in result.peak.items() if not is_ours(name)]
    return f"{result.peak[ours] >> 20}" + (
        f"; {min(peers)[1]} {min(peers)[0] >> 20}" if peers else ""
    )


def lines(name: str, result: Result) -> list[str]:
    peer, found = result.fastest_peer(), []
    for ours in filter(is_ours, result.median):
        ratio = ratios(result).get(ours)
        goal = ""
        if ratio is not None and result.goal is not None:
            goal = f"{result.goal:.2g}× " + ("met" if ratio >= result.goal else "**missed**")
        cells = [
            name.partition("/")[2] + ours.removeprefix("macrame"),
            duration(result.median[ours]),
            duration(result.first[ours]),
            f"{peer}, {duration(result.median[peer])}" if peer else "",
            "" if ratio is None else f"{ratio:.{2 if ratio < 10 else 0}f}×",
            goal,
            peaks(result, ours),
        ]
        found.append("| " + " | ".join(cells) + " |")
    return found


def scores(rows: dict[str, Result]) -> list[tuple[float, bool | None]]:
    """Return each ratio, and whether it meets its goal, if it has one."""
    return [(r, row.goal and r >= row.goal) for row in rows.values() for r in ratios(row).values()]


def by_subject(rows: dict[str, Result]) -> dict[str, dict[str, Result]]:
    ordered = sorted(rows.items(), key=lambda row: subject_of(row[0]))
    return {s: dict(group) for s, group in groupby(ordered, lambda row: subject_of(row[0]))}


def tables(rows: dict[str, Result]) -> str:
    every = scores(rows)
    text = [
        f"Of {len(every)} comparisons, macrame is at least twice as fast as the fastest peer in "
        f"{sum(r >= 2 for r, _ in every)} and slower in {sum(r < 1 for r, _ in every)}; "
        f"{sum(met is False for _, met in every)} miss their goal. "
        f"The median ratio is {statistics.median(r for r, _ in every):.1f}×.",
        "![The ratio of every comparison, by subject](images/benchmarks.png)",
    ]
    for subject, group in by_subject(rows).items():
        body = [line for name, result in group.items() for line in lines(name, result)]
        text += [f"### {subject}", "\n".join([HEADER, *body])]
    return "\n\n".join(text) + "\n"


def draw(rows: dict[str, Result]) -> None:
    subjects = {s: scores(group) for s, group in by_subject(rows).items() if scores(group)}
    figure = Figure(figsize=(9, 1.3 + 0.45 * len(subjects)), layout="constrained")
    axes = figure.subplots()
    for met, colour, label in OUTCOMES:
        points = [
            (min(ratio, 128), level + 0.28 * math.sin(2.4 * i))
            for level, found in enumerate(subjects.values())
            for i, (ratio, reached) in enumerate(found)
            if reached == met
        ]
        axes.scatter(
            [x for x, _ in points],
            [y for _, y in points],
            16,
            colour,
            alpha=0.75,
            lw=0,
            label=label,
        )
    axes.axvline(1, color="#333333", lw=0.8)
    axes.axvline(2, color="#333333", lw=0.8, ls=":")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(lambda x, _: "≥128×" if x == 128 else f"{x:g}×")
    axes.set_yticks(range(len(subjects)), list(subjects))
    axes.invert_yaxis()
    axes.set_xlabel("fastest peer's time ÷ macrame's (right of the solid line, macrame is faster)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(CHART, dpi=110)


def replace_end(page: Path, marker: str, text: str) -> None:
    page.write_text(f"{page.read_text().partition(marker)[0]}{marker}\n{text}")


if __name__ == "__main__":
    results = recorded()
    replace_end(PAGE, MARKER, tables(results))
    draw(results)
