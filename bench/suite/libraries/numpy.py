from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import DIRECT, Way, Ways, adding_in_place, reversing, tiled_by_broadcast

Array = NDArray[Any]

_CACHE_LINE = 64


def start(threads: int) -> str:
    return np.__version__


def load(array: Array, dtype: str) -> Array:
    if dtype == "bfloat16":
        raise TypeError("it has no bfloat16")
    # At the start of a cache line, as the other libraries' tensors are.
    memory = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, memory, -memory.ctypes.data % _CACHE_LINE)
    copy[...] = array
    return copy


def save(result: Any) -> Array:
    return np.asarray(result)


def resize(x: Array, size: list[int], mode: str, last: bool, **_: Any) -> Ways:
    if mode != "nearest":
        return
    axes = range(1, x.ndim - 1) if last else range(2, x.ndim)
    # Innermost first, while the array is small.
    changes = [(axis, n) for axis, n in zip(axes, size, strict=True) if n != x.shape[axis]][::-1]

    def axis_by_axis(function: Any, arguments: list[Any]) -> Array:
        result = x
        for (axis, _), argument in zip(changes, arguments, strict=True):
            result = function(result, argument, axis)
        return result

    sources = [np.arange(n) * x.shape[axis] // n for axis, n in changes]
    yield Way("take", partial(axis_by_axis, np.take, sources), last)
    if all(n % x.shape[axis] == 0 for axis, n in changes):
        factors = [n // x.shape[axis] for axis, n in changes]
        yield Way("repeat", partial(axis_by_axis, np.repeat, factors), last)


def reduce_sum(x: Array, axes: list[int]) -> Ways:
    yield Way(DIRECT, partial(x.sum, tuple(axes)))


def add_n(*inputs: Array) -> Ways:
    yield Way("adds in place", partial(adding_in_place, *inputs))


def gather(x: Array, index: Array, axis: int) -> Ways:
    yield Way("take", partial(x.take, index, axis))


def elementwise(*inputs: Array, name: str) -> Ways:
    yield Way(DIRECT, partial(getattr(np, name), *inputs))


def tile(x: Array, times: list[int]) -> Ways:
    yield Way(DIRECT, partial(np.tile, x, times))
    split, expanded, merged = tiled_by_broadcast(x.shape, times)
    yield Way(
        "broadcast", lambda: np.broadcast_to(x.reshape(split), expanded).copy().reshape(merged)
    )


def meshgrid(*axes: Array) -> Ways:
    yield Way(DIRECT, partial(np.meshgrid, *axes, indexing="ij"))


def fill(x: Array, item: list[int], value: float) -> Ways:
    yield Way(DIRECT, partial(np.full, [len(x), *item], value, x.dtype))


def sliced(x: Array, index: tuple[Any, ...]) -> Ways:
    yield Way(DIRECT, lambda: x[index].copy())


def flip(x: Array, axis: int) -> Ways:
    yield from sliced(x, reversing(axis))


def transpose(x: Array, order: list[int]) -> Ways:
    yield Way(DIRECT, lambda: x.transpose(order).copy())


def scale_plane(plane: Array, mean: float, std: float, out: Array) -> None:
    np.multiply(plane, np.float32(1 / 255 / std), out=out)
    if mean:
        out -= np.float32(mean / std)


def scale_planes(x: Array, mean: list[float], std: list[float], swap: bool, dtype: str) -> Array:
    planes = (x[..., ::-1] if swap else x).transpose(3, 0, 1, 2)
    result = np.empty([len(x), len(planes), *x.shape[1:3]], np.float32)
    for c, plane in enumerate(planes):
        scale_plane(plane, mean[c % len(mean)], std[c % len(std)], result[:, c])
    return result.astype(dtype, copy=False)
