"""The loops of bench/floor.h, as ways to move a workload's bytes."""

import ctypes
from functools import partial

from ..suite.libraries import Way


def ways(module: str, read_bytes: int, write_bytes: int, threads: int) -> list[Way]:
    floor = ctypes.CDLL(module)
    floor.PrepareFloor.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
    loops = floor.PrepareFloor(read_bytes, write_bytes, threads)
    return [Way(f"loop {loop}", partial(floor.RunFloor, loop)) for loop in range(loops)]
