"""Checks and times pten on a card.

Exits with 0 if every stage that was asked for passed, with 77 if there is no card, and else with 1.
"""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from time import monotonic

from . import libraries
from .outcome import NO_CARD, Outcome, Status, Unfinished
from .stages import STAGES, Run

# Of 8 minutes, this leaves a little for starting, stopping and reporting.
SECONDS = 460

# A rehearsal is expected to skip these.
NEED_A_CARD = {"sanitizer", "python"}


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("logs", type=Path, help="the folder for summary.md and the logs")
    add("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    add("--tests", default="*", metavar="FILTER", help="a GoogleTest filter")
    add("--workloads", default="", metavar="REGEX", help="of the benchmark")
    add("--seconds", type=_positive, default=SECONDS, help="for all the stages together")
    add("--jobs", type=_positive, default=min(16, len(os.sched_getaffinity(0))))
    add("--rehearse", action="store_true", help="run on the CPU what can run there")
    return parser.parse_args(arguments)


def _prepare_environment(run: Run) -> None:
    # The driver may be on the caller's path, so that stays.
    for name, first in {
        "LD_LIBRARY_PATH": run.bundle / "pten/lib",
        "PYTHONPATH": run.bundle,
    }.items():
        os.environ[name] = os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
    # The safe path keeps the working directory, which may be a checkout, out of sys.path.
    os.environ.update(PYTHONUNBUFFERED="1", PYTHONSAFEPATH="1", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    if run.is_rehearsal:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    if not os.environ.get("PTEN_CUBLAS") and (cublas := libraries.find_cublas()):
        os.environ["PTEN_CUBLAS"] = str(cublas)


def _find_card(run: Run) -> str | None:
    """Its name and driver. A probe that breaks is left for the stages to report."""
    if run.one(run.program("pten_gpu_tests"), "--gtest_filter=-*").code == NO_CARD:
        return None
    return ", driver ".join(run.ask_card("name", "driver_version") or ["an unnamed card"])


def _attempt(run: Run, name: str) -> Outcome:
    try:
        return STAGES[name].run(run)
    except Unfinished as early:
        return early.outcome
    except (OSError, subprocess.SubprocessError) as error:
        return Outcome(Status.FAILED, str(error))


def _is_as_expected(run: Run, name: str, outcome: Outcome) -> bool:
    may_skip = run.is_rehearsal and name in NEED_A_CARD
    return outcome.status is Status.PASSED or (may_skip and outcome.status is Status.SKIPPED)


def _summary(title: str, outcomes: Mapping[str, Outcome], seconds: Mapping[str, float]) -> str:
    rows = ["| Stage | Result | Seconds | |", "| --- | --- | ---: | --- |"]
    for name in STAGES:
        outcome = outcomes.get(name, Outcome(Status.SKIPPED, "not run"))
        taken = f"{seconds[name]:.0f}" if name in seconds else ""
        rows.append(f"| {name} | {outcome.status.value} | {taken} | {outcome.detail} |")
    appendices = [f"## {name}\n\n{o.appendix}" for name, o in outcomes.items() if o.appendix]
    return "\n\n".join([f"# {title}", "\n".join(rows), *appendices]) + "\n"


def main(bundle: Path, arguments: list[str]) -> int:
    options = _parse(arguments)
    start = monotonic()
    commit = (bundle / "COMMIT").read_text().strip()
    run = Run(bundle, commit, options.rehearse, options.jobs, options.tests, options.workloads)
    _prepare_environment(run)
    # As an exception, the signal also stops the processes that are running.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    options.logs.mkdir(parents=True, exist_ok=True)
    summary = options.logs / "summary.md"
    for old in [summary, *(options.logs / f"{name}.log" for name in STAGES)]:
        old.unlink(missing_ok=True)

    run.deadline = start + options.seconds / 10
    with (options.logs / "probe.log").open("w") as run.log:
        print("cuBLAS:", os.environ.get("PTEN_CUBLAS") or "left to the loader", file=run.log)
        card = _find_card(run)
    if run.is_rehearsal:
        title = f"A rehearsal of pten {commit} on the CPU: no card was used"
    elif card is None:
        title = f"Skipped: there is no GPU, so nothing of pten {commit} was checked"
        summary.write_text(_summary(title, {}, {}))
        print(title)
        return NO_CARD
    else:
        title = f"pten {commit} on {card}"

    names = [name for name in STAGES if name in options.stages]
    outcomes: dict[str, Outcome] = {}
    seconds: dict[str, float] = {}
    for i, name in enumerate(names):
        # The time that one stage leaves is shared among the rest.
        now = monotonic()
        share = STAGES[name].weight / sum(STAGES[later].weight for later in names[i:])
        run.deadline = now + share * (start + options.seconds - now)
        with (options.logs / f"{name}.log").open("w") as run.log:
            outcomes[name] = _attempt(run, name)
        seconds[name] = monotonic() - now
        print(f"{name}: {outcomes[name].status.value}", flush=True)
        summary.write_text(_summary(title, outcomes, seconds))

    print("\n" + summary.read_text())
    if unmet := [name for name in names if not _is_as_expected(run, name, outcomes[name])]:
        print(f"Not passed: {', '.join(unmet)}. The logs are in {options.logs}.")
    return 1 if unmet else 0
