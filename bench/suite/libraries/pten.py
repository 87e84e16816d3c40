from functools import partial
from typing import Any

from numpy.typing import NDArray

import pten
from pten import Tensor

from . import DIRECT, Way, Ways, data_format, reversing


def start(threads: int) -> str:
    pten.set_num_threads(threads)
    return pten.__version__


def load(array: NDArray[Any], dtype: str) -> Tensor:
    return pten.from_dlpack(array).copy().astype(dtype)


def save(result: Tensor) -> NDArray[Any]:
    return (result.astype("float32") if result.dtype == "bfloat16" else result).numpy()


def _on_images(function: Any, x: Tensor, *arguments: Any, last: bool, **options: Any) -> Way:
    layout = data_format(x.ndim, last)
    return Way(DIRECT, partial(function, x, *arguments, data_format=layout, **options), last)


def resize(x: Tensor, **options: Any) -> Ways:
    yield _on_images(pten.interpolate, x, convention="torch", **options)


def grid_sample(x: Tensor, grid: Tensor, **options: Any) -> Ways:
    yield _on_images(pten.grid_sample, x, grid, **options)


def roi_align(
    x: Tensor, boxes: Tensor, bins: int, scale: float, sampling_ratio: int, last: bool
) -> Ways:
    # On the host, where a detector knows it.
    boxes_num = pten.full([len(x)], len(boxes) // len(x), "int32")
    options = ([bins, bins], scale, sampling_ratio, True)
    yield _on_images(pten.roi_align, x, boxes, boxes_num, *options, last=last)


def group_norm(
    x: Tensor, weight: Tensor, bias: Tensor, groups: int, epsilon: float, last: bool
) -> Ways:
    yield _on_images(pten.group_norm, x, groups, epsilon, weight, bias, last=last)


def reduce_sum(x: Tensor, axes: list[int]) -> Ways:
    yield Way(DIRECT, partial(pten.sum, x, axes))


def add_n(*inputs: Tensor) -> Ways:
    yield Way(DIRECT, partial(pten.add_n, inputs))


def gather(x: Tensor, index: Tensor, axis: int) -> Ways:
    yield Way(DIRECT, partial(pten.gather, x, index, axis))


def elementwise(*inputs: Tensor, name: str) -> Ways:
    yield Way(DIRECT, partial(getattr(pten, name), *inputs))


def tile(x: Tensor, times: list[int]) -> Ways:
    yield Way(DIRECT, partial(pten.tile, x, times))


def meshgrid(*axes: Tensor) -> Ways:
    yield Way(DIRECT, partial(pten.meshgrid, *axes))


def fill(x: Tensor, item: list[int], value: float) -> Ways:
    yield Way(DIRECT, partial(pten.fill_constant_batch_size_like, x, [-1, *item], "float32", value))


def sliced(x: Tensor, index: tuple[Any, ...]) -> Ways:
    yield Way(DIRECT, lambda: x[index].contiguous())


def flip(x: Tensor, axis: int) -> Ways:
    yield from sliced(x, reversing(axis))


def transpose(x: Tensor, order: list[int]) -> Ways:
    yield Way(DIRECT, lambda: x.transpose(order).contiguous())
