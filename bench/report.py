"""Results as text, and as the file that the manual's table is made from."""

import json
from dataclasses import asdict
from pathlib import Path

from bench.harness import Result, is_ours

RESULTS = Path(__file__).parent / "results.json"


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{float(f'{seconds / scale:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def as_text(name: str, result: Result) -> str:
    peer = result.fastest_peer()
    lines = [name if result.goal is None else f"{name}  (goal {result.goal:g}×)"]
    for contender, seconds in result.median.items():
        first = duration(result.first[contender])
        line = f"  {contender:<24}{duration(seconds):>10}  first {first:>9}"
        if contender in result.peak:
            line += f"  peak {result.peak[contender] >> 20:>5} MiB"
        if peer and is_ours(contender):
            ratio = result.median[peer] / seconds
            line += f"  {ratio:.2f}× {peer}" + ("  MISSED" if ratio < (result.goal or 0) else "")
        lines.append(line)
    return "\n".join(lines)


def recorded() -> dict[str, Result]:
    rows = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    return {name: Result(**row) for name, row in rows.items()}


def record(name: str, result: Result) -> None:
    for times in (result.first, result.median):
        times.update({contender: float(f"{t:.4g}") for contender, t in times.items()})
    rows = recorded() | {name: result}
    lines = (f"{json.dumps(name)}: {json.dumps(asdict(row))}" for name, row in rows.items())
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
