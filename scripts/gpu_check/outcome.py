"""How a stage ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

# The exit status of a program that finds no card.
NO_CARD = 77


class Status(Enum):
    """From the worst to the best."""

    FAILED = "FAILED"
    CUT_SHORT = "CUT SHORT"
    CANNOT_RUN = "CANNOT RUN"
    SKIPPED = "SKIPPED"
    PASSED = "passed"


@dataclass(frozen=True)
class Outcome:
    status: Status
    detail: str
    appendix: str = ""  # Markdown, for below the summary's table.


class Unfinished(Exception):
    """Ends a stage early."""

    def __init__(self, status: Status, detail: str) -> None:
        self.outcome = Outcome(status, detail)


def status_of(code: int | None) -> Status:
    """For a program's exit status, where None is that of one which was stopped."""
    statuses = {0: Status.PASSED, NO_CARD: Status.SKIPPED, None: Status.CUT_SHORT}
    return statuses.get(code, Status.FAILED)


def worst(statuses: Sequence[Status]) -> Status:
    return min(statuses, key=list(Status).index)
