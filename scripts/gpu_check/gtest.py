"""Splits a GoogleTest program's tests among processes, and accounts for each of them."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from .outcome import Outcome, Status, status_of, worst
from .processes import Command, Exit

Batch = Sequence[str]


def parse_list(output: str) -> list[str]:
    """The names in what --gtest_list_tests prints."""
    names, suite = [], ""
    for indent, name in re.findall(r"^(  )?([\w/]+\.?)(?:  #.*)?$", output, re.MULTILINE):
        if indent:
            names.append(suite + name)
        else:
            suite = name
    return [name for name in names if "DISABLED_" not in name]


def command_for(program: Command, batch: Batch) -> Command:
    return [*program, "--gtest_color=no", "--gtest_filter=" + ":".join(batch)]


def _suites(names: Iterable[str]) -> list[list[str]]:
    groups = itertools.groupby(names, lambda name: name.partition(".")[0])
    return [list(suite) for _, suite in groups]


def by_suite(names: Iterable[str], most: int) -> list[Batch]:
    """A fault ruins the CUDA context of its process, so no process runs two suites."""
    batches: list[Batch] = []
    for suite in _suites(names):
        count = -(-len(suite) // most)
        batches += [suite[i::count] for i in range(count)]
    return batches


def quickest(seconds: Mapping[str, float], budget: float) -> list[str]:
    """Tests that take `budget` seconds in all, shared as evenly as can be among the suites."""
    spent_in_suite: dict[str, float] = {}
    for suite in _suites(sorted(seconds)):
        suite.sort(key=seconds.__getitem__)
        spent_in_suite |= dict(
            zip(suite, itertools.accumulate(seconds[name] for name in suite), strict=True)
        )
    order = sorted(seconds, key=spent_in_suite.__getitem__)
    totals = itertools.accumulate(seconds[name] for name in order)
    return [name for name, total in zip(order, totals, strict=True) if total <= budget]


@dataclass
class Tally:
    passed: dict[str, float] = field(default_factory=dict)  # The seconds that each took.
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    processes: list[Status] = field(default_factory=list)

    @classmethod
    def of(cls, batches: Sequence[Batch], exits: Sequence[Exit]) -> "Tally":
        tally = cls()
        for batch, ending in zip(batches, exits, strict=True):
            tally._add(batch, ending)
        return tally

    def _add(self, batch: Batch, ending: Exit) -> None:
        status = status_of(ending.code)
        self.processes.append(status)
        ends = re.findall(r"\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \((\d+) ms\)", ending.output)
        results = {name: (result, int(time) / 1000) for result, name, time in ends}
        started = re.findall(r"\[ RUN +\] (\S+)", ending.output)
        for name in batch:
            result, seconds = results.get(name, (None, 0.0))
            if result == "OK":
                self.passed[name] = seconds
            elif result == "SKIPPED" or status is Status.SKIPPED:
                self.skipped.append(name)
            elif result == "FAILED" or (name in started and status is Status.FAILED):
                self.failed.append(name)
            else:
                self.unfinished.append(name)

    def outcome(self) -> Outcome:
        bad_exits = self.processes.count(Status.FAILED)
        counts = {
            "passed": len(self.passed),
            "failed": len(self.failed),
            "skipped": len(self.skipped),
            "unfinished": len(self.unfinished),
            "of the processes ended in error": bad_exits,
        }
        status = worst(
            [
                *self.processes,
                Status.FAILED if self.failed else Status.PASSED,
                Status.CUT_SHORT if self.unfinished else Status.PASSED,
                Status.PASSED if self.passed else Status.SKIPPED,
            ]
        )
        detail = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        lists = {"Failed": self.failed, "Unfinished": self.unfinished}
        appendix = "\n".join(
            f"- {what}: {', '.join(names[:10])}{', ...' * (len(names) > 10)}"
            for what, names in lists.items()
            if names
        )
        return Outcome(status, detail, appendix)
