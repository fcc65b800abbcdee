"""Time macrame and its peers on the rows whose names match."""

import argparse
import importlib
import pkgutil
import sys
import traceback

from bench import memory, report, suites
from bench.harness import CASES, Case, is_ours, measure


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help='starts of row names, such as "join/"')
    parser.add_argument("--list", action="store_true", help="only list the rows")
    parser.add_argument("--large", action="store_true", help="also the rows that take minutes")
    parser.add_argument(
        "--memory", action=argparse.BooleanOptionalAction, help="all peaks, or none"
    )
    parser.add_argument("--ours", action="store_true", help="leave the peers out")
    parser.add_argument("--budget", type=float, default=1.0, help="seconds of rounds a row")
    parser.add_argument("--record", action="store_true", help="update bench/results.json")
    parser.add_argument("--peak-of", help=argparse.SUPPRESS)
    return parser.parse_args()


def run(row: Case, options: argparse.Namespace) -> None:
    contenders = {n: c for n, c in row.make().items() if is_ours(n) or not options.ours}
    if not contenders:
        print(f"{row.name}: skipped, since its data or its peer is missing")
        return
    result = measure(row, contenders, options.budget)
    del contenders
    if sys.platform == "linux" and (row.memory if options.memory is None else options.memory):
        result.peak = {n: memory.peak_in_fresh_process(row.name, n) for n in result.median}
    print(report.as_text(row.name, result), flush=True)
    if options.record:
        report.record(row.name, result)


def main() -> None:
    options = arguments()
    for suite in pkgutil.iter_modules(suites.__path__):
        importlib.import_module(f"bench.suites.{suite.name}")
    if options.peak_of:
        print(memory.peak_here(CASES[options.rows[0]].make()[options.peak_of]))
        return
    failed = []
    for name, row in CASES.items():
        if not name.startswith(tuple(options.rows or [""])) or (row.large and not options.large):
            continue
        if options.list:
            print(name)
            continue
        try:
            run(row, options)
        except Exception:  # one disagreement should not cost the rest of a long run
            traceback.print_exc()
            failed.append(name)
    if failed:
        sys.exit(f"these rows failed: {failed}")


if __name__ == "__main__":
    main()
