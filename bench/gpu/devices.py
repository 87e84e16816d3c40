"""Where the two libraries run, how tensors cross between them, and what clock times them."""

import os
import subprocess
import time

import torch

import pten

from ..suite.libraries import Work


class Device:
    """The CPU, from which the others differ as they say."""

    torch_device = "cpu"

    # Batches grow until a call moves about this much.
    least_bytes = 0

    def why_unavailable(self) -> str | None:
        return None

    def describe(self) -> str:
        threads = f"pten on {pten.get_num_threads()} threads, PyTorch on {torch.get_num_threads()}"
        return f"{os.cpu_count()} CPUs, {threads}. **No card was measured**"

    def to_pten(self, x: torch.Tensor) -> pten.Tensor:
        return pten.from_dlpack(x)

    def to_torch(self, x: pten.Tensor) -> torch.Tensor:
        return torch.from_dlpack(x)

    def seconds(self, work: Work, calls: int) -> float:
        """For one of `calls` calls in a row, after one that is not timed."""
        work()
        start = time.perf_counter()
        for _ in range(calls):
            work()
        return (time.perf_counter() - start) / calls


class Emulator(Device):
    """pten's GPU is the emulator, whose memory PyTorch cannot read."""

    def why_unavailable(self) -> str | None:
        return None if pten.gpu_count() else "the emulated library is not loaded"

    def describe(self) -> str:
        return "pten on its emulated GPU, PyTorch on the CPU. **No card was measured**"

    def to_pten(self, x: torch.Tensor) -> pten.Tensor:
        return pten.from_dlpack(x).copy_to("gpu")

    def to_torch(self, x: pten.Tensor) -> torch.Tensor:
        return torch.from_dlpack(x.cpu())

    def seconds(self, work: Work, calls: int) -> float:
        def finished() -> None:
            work()
            pten.synchronize()

        return super().seconds(finished, calls)


class Card(Device):
    """Both libraries queue their work on CUDA's default stream."""

    torch_device = "cuda"

    # Ten times the L2 cache of an H100, and long enough to hide the cost of a call from Python.
    least_bytes = 500 << 20

    def why_unavailable(self) -> str | None:
        if not pten.gpu_count():
            return "pten finds no GPU"
        return None if torch.cuda.is_available() else f"PyTorch {torch.__version__} finds no GPU"

    def describe(self) -> str:
        card = torch.cuda.get_device_properties(0)
        return f"{card.name} with {card.L2_cache_size >> 20} MiB of L2, driver {_driver()}"

    def seconds(self, work: Work, calls: int) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        work()  # The card is busy with this one while the first timed call is being queued.
        start.record()
        for _ in range(calls):
            work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / 1000 / calls


def _driver() -> str:
    query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
    try:
        return subprocess.check_output(query, text=True, timeout=10).split()[0]
    except (OSError, IndexError, subprocess.SubprocessError):
        return "unknown"


DEVICES = {"gpu": Card(), "cpu": Device(), "emulator": Emulator()}
