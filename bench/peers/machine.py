"""What Linux says of the CPU."""

import os
from pathlib import Path


def _cpu() -> dict[str, str]:
    first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
    pairs = (line.partition(":") for line in first.splitlines())
    return {key.strip(): value.strip() for key, _, value in pairs}


def has_avx512() -> bool:
    return "avx512bw" in _cpu().get("flags", "").split()


def describe() -> str:
    cpu = _cpu()
    name = cpu.get("model name", os.uname().machine)
    if "cpu family" in cpu:
        vectors = "with" if has_avx512() else "without"
        name += f" (family {cpu['cpu family']}, model {cpu['model']}, {vectors} AVX-512)"
    return f"{len(os.sched_getaffinity(0))} CPUs of {name}"
