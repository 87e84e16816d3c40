"""The results as Markdown."""

from collections.abc import Iterator, Mapping
from statistics import geometric_mean, median

from ..suite.workloads import WORKLOADS, is_memory_bound
from .measure import Measurement

# On an H100.
TARGET_SHARE_OF_COPY = 0.8
TARGET_SPEED_UP = 1.5

HEADER = """\
| Workload | Batches | MB | pten µs | PyTorch µs | Speed-up | Of copy | PyTorch's path |
| --- | ---: | ---: | ---: | ---: | ---: | ---: | --- |"""


def row(name: str, m: Measurement) -> str:
    return (
        f"| {name} | {m.batches} | {m.moved / 1e6:.0f} | {m.ours * 1e6:.0f} | {m.theirs * 1e6:.0f} "
        f"| {m.speed_up:.2f} | {m.share_of_copy:.0%} | {m.path} |"
    )


def failed_row(name: str, error: Exception) -> str:
    reason = str(error).partition("\n")[0]
    return f"| {name} | | | failed | | | | **{type(error).__name__}: {reason}** |"


def summary(measured: Mapping[str, Measurement], has_targets: bool) -> Iterator[str]:
    """The targets are judged only on all the workloads."""

    def verdict(is_met: bool) -> str:
        if not has_targets or len(measured) < len(WORKLOADS):
            return "not judged"
        return "met" if is_met else "**missed**"

    if not measured:
        return
    rate = median(m.copy_rate for m in measured.values())
    yield f"- A copy reads and writes {rate / 1e9:,.0f} GB/s."

    speed_up = geometric_mean(m.speed_up for m in measured.values())
    yield (
        f"- Over {len(measured)} of {len(WORKLOADS)} workloads, the geometric mean is "
        f"{speed_up:.2f} times PyTorch's speed. "
        f"The target of {TARGET_SPEED_UP} is {verdict(speed_up >= TARGET_SPEED_UP)}."
    )

    if shares := [m.share_of_copy for name, m in measured.items() if is_memory_bound(name)]:
        reached = sum(share >= TARGET_SHARE_OF_COPY for share in shares)
        yield (
            f"- {reached} of {len(shares)} memory-bound workloads reach {TARGET_SHARE_OF_COPY:.0%} "
            f"of the copy's bandwidth, and their geometric mean is {geometric_mean(shares):.0%}. "
            f"The target, that all do, is {verdict(reached == len(shares))}."
        )

    for name, m in measured.items():
        if m.refusals:
            paths, reason = "; ".join(m.refusals), next(iter(m.refusals.values()))
            yield f"- On {name}, PyTorch has no path {paths}: {reason[:100]}"
