"""Compares the installed pten with another build. Exits with 0 if it is right and no slower."""

import argparse
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from .case import Case
from .contender import Contender, Died
from .options import THREAD_COUNTS, cases, parse
from .race import Result, race
from .scores import mean

NEW, BASE = "new", "base"

# A workload is slower only if it is so in this many races, each in fresh processes, because where
# a process's memory happens to lie can change its speed for as long as it lives.
RACES = 3

# pten's names for the problems that have another.
_OPERATORS = {"resize": "interpolate", "reduce_sum": "sum", "fill": "full"}
_OPERATORS |= dict.fromkeys(["sliced", "flip", "transpose"], "contiguous")


@contextmanager
def _builds(base: Path) -> Iterator[list[Contender]]:
    with ExitStack() as stack:
        yield [
            stack.enter_context(closing(Contender(name, "pten", threads, environment)))
            for threads in THREAD_COUNTS
            for name, environment in [(NEW, {}), (BASE, {"PYTHONPATH": str(base.resolve())})]
        ]


def _operator(case: Case) -> str:
    return str(case.attrs.get("name", _OPERATORS.get(case.op, case.op)))


def _changes(result: Result) -> list[float]:
    """The new time over the old, for each number of threads."""
    return [result.seconds(NEW, n) / result.seconds(BASE, n) for n in THREAD_COUNTS]


def _compare(case: Case, builds: list[Contender], options: argparse.Namespace) -> Result:
    result = race(case, builds, options.rounds)
    for _ in range(RACES - 1):
        if any(change > options.threshold for change in _changes(result)):
            with _builds(options.base) as fresh:
                result.timings += race(case, fresh, options.rounds).timings
    return result


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.peers.against", description=__doc__)
    parser.add_argument("base", type=Path, help="a folder that holds the other build's package")
    parser.add_argument("--threshold", type=float, default=1.1, help="of new time over old")
    options = parse(parser, arguments)
    if not (options.base / "pten/__init__.py").is_file():
        parser.error(f"{options.base} holds no pten package; make one with pip install --target")

    faults: dict[str, list[str]] = defaultdict(list)  # By operator.
    changes, skipped = [], []
    with _builds(options.base) as builds:
        print("The new time over the old, on 1 and 2 threads:")
        for name, case in cases(options):
            result = _compare(case, builds, options)
            print(" / ".join(f"{change:.2f}" for change in _changes(result)), flush=True)
            operator = _operator(case)
            faults[operator] += [f"{name} fails: {why}" for why in result.refusals.get(NEW, [])]
            skipped += [f"{name}: {why}" for why in result.refusals.get(BASE, [])]
            for threads, change in zip(THREAD_COUNTS, _changes(result), strict=True):
                changes += [] if math.isnan(change) else [change]
                if change > options.threshold:
                    faults[operator].append(
                        f"{name}, threads={threads}: {change:.2f} times as long"
                    )

    if skipped:
        print("\nNot compared, since the other build fails:", *skipped, sep="\n  ")
    if changes:
        print(f"\nThe geometric mean is {mean(changes):.2f}.")
    worse = {operator: lines for operator, lines in faults.items() if lines}
    for operator, lines in worse.items():
        print(f"{operator} got worse:", *lines, sep="\n  ")
    if changes and not worse:
        print("No operator got slower.")
    return int(bool(worse) or not changes)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (Died, OSError) as error:
        sys.exit(f"\n{error}")
