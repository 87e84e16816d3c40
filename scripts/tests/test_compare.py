"""The benchmark beside PyTorch, on the CPU and on shrunken inputs."""

import dataclasses
import math

import pytest
import torch

from compare import __main__ as cli
from compare import report
from compare.devices import Device
from compare.inputs import Inputs
from compare.measure import Disagreement, Measurement, check, measure
from compare.workloads import WORKLOADS


class Untimed(Device):
    def seconds(self, work, calls):
        return 1.0


@pytest.mark.parametrize("name", WORKLOADS)
def test_each_path_of_pytorch_computes_what_pten_does(name):
    def only(path):
        def workload(make):
            problem = WORKLOADS[name](make)
            return dataclasses.replace(problem, theirs={path: problem.theirs[path]})

        return workload

    refusals = measure(name, WORKLOADS[name], Untimed(), is_shrunk=True).refusals
    for path in WORKLOADS[name](Inputs("cpu", is_shrunk=True)).theirs:
        if path in refusals:
            assert "float16" in path
        else:
            measure(name, only(path), Untimed(), is_shrunk=True)


def test_scales_the_batch_and_counts_the_bytes_that_must_move():
    device = Untimed()
    device.least_bytes = 10_000_000
    result = measure("", WORKLOADS["copy/slice_qkv"], device, is_shrunk=False)
    assert (result.batches, result.moved) == (2, 2 * (2 * 2 * 512 * 768 * 4))
    assert result.share_of_copy == 1


@pytest.mark.parametrize(
    ("actual", "expected", "is_exact"),
    [
        (torch.tensor([1, 1e-9]), torch.tensor([1, 0.0]), True),
        (torch.tensor([1, 0.002]), torch.tensor([1, 0.0]), False),
        (torch.tensor([1, math.nan]), torch.tensor([1, 0.0]), False),
        (torch.tensor([0], dtype=torch.uint8), torch.tensor([255], dtype=torch.uint8), False),
        (torch.ones(2), torch.ones(1, 2), False),
        (torch.ones(2), torch.ones(2).half(), False),
    ],
)
def test_refuses_a_wrong_result(actual, expected, is_exact):
    with pytest.raises(Disagreement):
        check([actual], [expected], is_exact)


def test_a_wrong_result_has_no_time_and_fails_the_run(monkeypatch, capsys):
    monkeypatch.setattr("pten.floor", lambda x: x)
    assert cli.main(["--device=cpu", "--shrink", "--workloads=floor|square"]) == 1
    output = capsys.readouterr().out
    assert "| elementwise/floor | | | failed |" in output
    assert "Over 1 of 51" in output
    assert "No card was measured" in output


def test_the_targets_are_judged_only_on_all_workloads_on_a_card():
    def verdicts(measured, has_targets=True):
        lines = list(report.summary(measured, has_targets))[1:]
        return [line.rpartition(" is ")[2] for line in lines]

    fast = Measurement(1, moved=81, ours=1, theirs=1.51, path="", copy_rate=100, refusals={})
    slow = dataclasses.replace(fast, ours=2)
    measured = dict.fromkeys(WORKLOADS, fast)
    assert verdicts(measured) == ["met."] * 2
    assert verdicts(measured | {"add_n/4": slow}) == ["**missed**."] * 2
    assert verdicts(measured | {"cubic/sr_nchw": slow}) == ["**missed**.", "met."]
    assert verdicts(measured, has_targets=False) == ["not judged."] * 2
    assert verdicts({"add_n/4": fast}) == ["not judged."] * 2
