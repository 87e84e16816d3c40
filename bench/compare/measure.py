"""Checks one workload against PyTorch, and then times both beside a copy."""

import math
import statistics
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from .devices import Device, Work
from .inputs import Inputs
from .problems import Problem
from .workloads import Workload

# Fractions of the largest magnitude. They find a wrong pixel, and leave rounding to the tests:
# PyTorch fuses the arithmetic of coordinates, and keeps some intermediates in 16 bits.
TOLERANCES = {torch.float32: 1e-3, torch.float16: 2**-9, torch.bfloat16: 2**-6}

ROUNDS = 7
TURN_SECONDS = 0.003


class Disagreement(Exception):
    pass


@dataclass(frozen=True)
class Measurement:
    batches: int
    moved: int  # The bytes that must be read and written.
    ours: float  # Seconds, as is `theirs`.
    theirs: float
    path: str  # PyTorch's fastest.
    copy_rate: float  # Bytes read and written in a second.
    refusals: Mapping[str, str]  # The paths that PyTorch could not run, with its reasons.

    @property
    def speed_up(self) -> float:
        return self.theirs / self.ours

    @property
    def share_of_copy(self) -> float:
        return self.moved / self.ours / self.copy_rate


def _listed(result: Any) -> list[Any]:
    return result if isinstance(result, list) else [result]


def check(actual: Sequence[torch.Tensor], expected: Sequence[torch.Tensor], is_exact: bool) -> None:
    forms = [[(x.dtype, list(x.shape)) for x in tensors] for tensors in (actual, expected)]
    if forms[0] != forms[1]:
        raise Disagreement(f"the result is {forms[0]}, but PyTorch's is {forms[1]}")
    for ours, theirs in zip(actual, expected, strict=True):
        if is_exact:
            bound = 0.0
        elif theirs.dtype == torch.uint8:
            bound = 1.0
        else:
            bound = TOLERANCES[theirs.dtype] * float(theirs.abs().max())
        error = float((ours.float() - theirs.float()).abs_().max())
        if not error <= bound:  # So that NaN fails.
            raise Disagreement(f"an element is {error:.3g} from PyTorch's; {bound:.3g} is allowed")


def _our_call(problem: Problem, device: Device) -> Work:
    first, *rest = problem.inputs
    inputs = [first.movedim(1, -1) if problem.channels_last else first, *rest]
    return partial(problem.ours, *map(device.to_pten, inputs))


def _bytes_moved(problem: Problem, results: Sequence[Any]) -> int:
    first, *rest = problem.inputs
    return round(first.nbytes * problem.share_read) + sum(int(x.nbytes) for x in [*rest, *results])


def _their_calls(problem: Problem) -> tuple[dict[str, Work], dict[str, str]]:
    """Those that run, and why the others do not."""
    calls: dict[str, Work] = {}
    refusals = {}
    for path, call in problem.theirs.items():
        try:
            call(*problem.inputs)
            calls[path] = partial(call, *problem.inputs)
        except RuntimeError as error:
            refusals[path] = str(error).partition("\n")[0]
    if not calls:
        raise RuntimeError(f"PyTorch cannot run it: {refusals}")
    return calls, refusals


def _median_seconds(device: Device, works: Sequence[Work], rounds: int) -> list[float]:
    """The calls take turns, so that a change in the clocks affects them alike."""
    counts = [math.ceil(TURN_SECONDS / max(device.seconds(work, 1), 1e-5)) for work in works]
    turns = [list(map(device.seconds, works, counts)) for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def measure(name: str, workload: Workload, device: Device, is_shrunk: bool) -> Measurement:
    def prepare(batches: int) -> tuple[Problem, Work, list[Any]]:
        # Each has values of its own, so that memory left by another call cannot be right.
        torch.manual_seed(zlib.crc32(f"{name} {batches}".encode()))
        problem = workload(Inputs(device.torch_device, batches, is_shrunk))
        ours = _our_call(problem, device)
        return problem, ours, _listed(ours())

    problem, ours, results = prepare(1)
    # Two when shrunk, so that a rehearsal also scales a workload.
    batches = 2 if is_shrunk else max(1, -(-device.least_bytes // _bytes_moved(problem, results)))
    if batches > 1:
        problem, ours, results = prepare(batches)

    theirs, refusals = _their_calls(problem)
    actual = [device.to_torch(x) for x in results]
    if problem.channels_last:
        actual = [x.movedim(-1, 1) for x in actual]
    check(actual, _listed(next(iter(theirs.values()))()), problem.is_exact)

    moved = _bytes_moved(problem, results)
    source = Inputs(device.torch_device).uniform([math.ceil(moved / 8)])
    copy = partial(torch.empty_like(source).copy_, source)
    our_time, copy_time, *their_times = _median_seconds(
        device, [ours, copy, *theirs.values()], 1 if is_shrunk else ROUNDS
    )
    best, path = min(zip(their_times, theirs, strict=True))
    copy_rate = 2 * source.nbytes / copy_time
    return Measurement(batches, moved, our_time, best, path, copy_rate, refusals)
