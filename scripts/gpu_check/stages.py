"""The stages of a check, each a function from the run to its outcome."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import TextIO
from xml.etree import ElementTree

from . import gtest, libraries
from .outcome import Outcome, Status, Unfinished, status_of, worst
from .processes import Command, Exit, run_all

SANITIZER_TOOLS = ["memcheck", "racecheck", "synccheck", "initcheck"]

# An estimate of how much longer a test takes under compute-sanitizer.
SANITIZER_SLOWDOWN = 20

SANITIZER_OPTIONS = [
    *("--error-exitcode", "1"),
    *("--print-limit", "20"),
    *("--launch-timeout", "0"),
    *("--report-api-errors", "no"),  # Some tests provoke them.
]

SANITIZER_FINDING = re.compile(r"^========= (    at |.*Race reported)", re.MULTILINE)
SANITIZER_REFUSAL = re.compile(
    r"Device not supported|terminated before first instrumented API call"
)

# Of the card, for one test past 2^31 elements.
SLOW_TEST_MEBIBYTES = 16_000


@dataclass
class Run:
    bundle: Path
    commit: str
    is_rehearsal: bool
    jobs: int
    tests: str  # A GoogleTest filter.
    workloads: str  # A regular expression.

    # The seconds that each case table took, if their stage has run.
    passed_cases: dict[str, float] | None = None

    # Of the current stage.
    deadline: float = field(init=False)
    log: TextIO = field(init=False)

    def program(self, name: str) -> str:
        return str(self.bundle / "bin" / name)

    def case_tables(self) -> Command:
        return [self.program("pten_tests" if self.is_rehearsal else "pten_gpu_tests")]

    def all(self, commands: Sequence[Command], workers: int) -> list[Exit]:
        return run_all(commands, workers, self.deadline, self.log)

    def one(self, *command: str) -> Exit:
        return self.all([command], 1)[0]

    def list_tests(self, program: Command) -> list[str]:
        listing = self.one(*program, "--gtest_list_tests", f"--gtest_filter={self.tests}")
        if listing.code != 0:
            raise Unfinished(status_of(listing.code), "the program did not list its tests")
        if names := gtest.parse_list(listing.output):
            return names
        raise Unfinished(Status.SKIPPED, f"no test matches {self.tests}")

    def tally(self, program: Command, batches: Sequence[gtest.Batch], workers: int) -> gtest.Tally:
        commands = [gtest.command_for(program, batch) for batch in batches]
        return gtest.Tally.of(batches, self.all(commands, workers))

    def ask_card(self, *fields: str) -> list[str] | None:
        if shutil.which("nvidia-smi") is None:
            return None
        query = "--query-gpu=" + ",".join(fields)
        answer = self.one("nvidia-smi", "--id=0", query, "--format=csv,noheader,nounits")
        return answer.output.strip().split(", ") if answer.code == 0 else None


def check_libraries(run: Run) -> Outcome:
    binaries = libraries.binaries(run.bundle)
    strays = set()
    for binary in binaries:
        for name, path in libraries.needed(binary).items():
            print(f"{binary.name}: {name} => {path}", file=run.log)
            if not path.resolve().is_relative_to(run.bundle):
                strays.add(str(path))
    if strays:
        return Outcome(
            Status.FAILED, f"loaded from outside the bundle: {', '.join(sorted(strays))}"
        )
    detail = f"{len(binaries)} binaries take only the C and C++ runtimes from the system"
    return Outcome(Status.PASSED, detail)


def run_cases(run: Run) -> Outcome:
    program = run.case_tables()
    batches = gtest.by_suite(run.list_tests(program), most=8)
    # The suites with the most tests are the slowest, so they start first.
    tally = run.tally(program, sorted(batches, key=len, reverse=True), run.jobs)
    run.passed_cases = tally.passed
    return tally.outcome()


def run_slow_tests(run: Run) -> Outcome:
    program = [run.program("pten_slow_tests")]
    if run.is_rehearsal:
        return run.tally(program, [run.list_tests(program)[:1]], 1).outcome()
    program.append("--gpu")
    (memory,) = run.ask_card("memory.total") or [""]
    room = int(memory) // SLOW_TEST_MEBIBYTES if memory.isdigit() else 1
    batches = [[name] for name in run.list_tests(program)]
    return run.tally(program, batches, max(1, min(room, run.jobs))).outcome()


def _sanitizer() -> str:
    toolkit = libraries.toolkit() / "bin"
    found = shutil.which("compute-sanitizer") or shutil.which("compute-sanitizer", path=toolkit)
    if found is None:
        raise Unfinished(Status.CANNOT_RUN, f"no compute-sanitizer on the PATH or in {toolkit}")
    return found


def _sanitized(run: Run, workers: int) -> list[str]:
    if run.passed_cases is None:
        return run.list_tests(run.case_tables())
    budget = (run.deadline - monotonic()) * workers / SANITIZER_SLOWDOWN
    if names := gtest.quickest(run.passed_cases, budget):
        return names
    raise Unfinished(Status.SKIPPED, "no test that passed fits in the time")


def run_sanitizer(run: Run) -> Outcome:
    if run.is_rehearsal:
        return Outcome(Status.SKIPPED, "it needs a card")
    sanitizer = _sanitizer()
    workers = max(1, run.jobs // len(SANITIZER_TOOLS))
    names = _sanitized(run, workers)
    batches = [names[i::workers] for i in range(min(workers, len(names)))]
    commands = [
        gtest.command_for(
            [sanitizer, "--tool", tool, *SANITIZER_OPTIONS, *run.case_tables()], batch
        )
        for tool in SANITIZER_TOOLS
        for batch in batches
    ]
    exits = run.all(commands, len(commands))
    refusals = [SANITIZER_REFUSAL.search(ending.output) for ending in exits]
    if refusal := next(filter(None, refusals), None):
        return Outcome(Status.CANNOT_RUN, f"compute-sanitizer says: {refusal[0]}")

    statuses, lines = [], []
    for i, tool in enumerate(SANITIZER_TOOLS):
        own = exits[i * len(batches) : (i + 1) * len(batches)]
        outcome = gtest.Tally.of(batches, own).outcome()
        # A process that is stopped has no exit status to tell of what it found.
        has_found = any(SANITIZER_FINDING.search(ending.output) for ending in own)
        statuses.append(Status.FAILED if has_found else outcome.status)
        lines.append(f"- {tool}: {statuses[-1].value} ({outcome.detail})")
    among = f" of the {len(run.passed_cases)} that passed" if run.passed_cases else ""
    return Outcome(worst(statuses), f"{len(names)} tests{among}, under each tool", "\n".join(lines))


def run_python_tests(run: Run) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        pytest = [sys.executable, "-m", "pytest", "-v", "-rs", "-p", "no:cacheprovider"]
        code = run.one(*pytest, f"--junitxml={report}", str(run.bundle / "tests")).code
        if not report.exists():
            return Outcome(
                Status.CUT_SHORT if code is None else Status.FAILED, "pytest did not end"
            )
        totals = next(ElementTree.parse(report).iter("testsuite")).attrib
    failed, skipped = int(totals["failures"]) + int(totals["errors"]), int(totals["skipped"])
    passed = int(totals["tests"]) - failed - skipped
    status = worst([status_of(code), Status.PASSED if passed else Status.SKIPPED])
    return Outcome(status, f"{passed} passed, {failed} failed, {skipped} skipped")


def run_benchmark(run: Run) -> Outcome:
    where = ["--device=cpu", "--shrink"] if run.is_rehearsal else ["--device=gpu"]
    options = [*where, f"--commit={run.commit}", f"--workloads={run.workloads}"]
    ending = run.one(sys.executable, "-m", "bench.gpu", *options)
    status = Status.FAILED if "| failed |" in ending.output else status_of(ending.code)
    detail = "every result agrees with PyTorch's" if status is Status.PASSED else "see below"
    return Outcome(status, detail, ending.output.strip())


@dataclass(frozen=True)
class Stage:
    run: Callable[[Run], Outcome]
    weight: int  # For its share of the time.


STAGES = {
    "libraries": Stage(check_libraries, 1),
    "cases": Stage(run_cases, 11),
    "slow": Stage(run_slow_tests, 8),
    "sanitizer": Stage(run_sanitizer, 10),
    "python": Stage(run_python_tests, 5),
    "benchmark": Stage(run_benchmark, 10),
}
