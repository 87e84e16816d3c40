"""The benchmark beside PyTorch, on the CPU and on shrunken inputs."""

import dataclasses

from bench.gpu import __main__ as cli
from bench.gpu import report
from bench.gpu.devices import Device
from bench.gpu.measure import Measurement, measure
from bench.suite.workloads import WORKLOADS


class Untimed(Device):
    def seconds(self, work, calls):
        return 1.0


def test_compares_a_channels_last_result_and_names_the_fastest_path():
    result = measure("", WORKLOADS["linear/decoder_nhwc"], Untimed(), is_shrunk=True)
    assert (result.path, result.refusals) == ("direct", {})


def test_scales_the_batch_and_counts_the_bytes_that_must_move():
    device = Untimed()
    device.least_bytes = 10_000_000
    result = measure("", WORKLOADS["copy/slice_qkv"], device, is_shrunk=False)
    assert (result.batches, result.moved) == (2, 2 * (2 * 2 * 512 * 768 * 4))
    assert result.share_of_copy == 1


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
