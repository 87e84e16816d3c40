import math
from functools import partial
from typing import Any

import cv2
import numpy as np

from . import DIRECT, Way, Ways
from ._letterbox import fit
from .numpy import Array, load, save, scale_plane, scale_planes

__all__ = ["load", "save", "scale_planes"]

_MODES = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "bicubic": cv2.INTER_CUBIC}


def start(threads: int) -> str:
    cv2.setNumThreads(threads)
    return str(cv2.__version__)


def _as_matrix(x: Array) -> Array:
    return x.reshape(-1, x.shape[-1])


def resize(
    x: Array, size: list[int], mode: str, last: bool, align_corners: bool, antialias: bool
) -> Ways:
    if x.ndim != 4 or align_corners or antialias:
        return
    shape = [len(x), *size, x.shape[3]] if last else [*x.shape[:2], *size]
    images = x if last else x.reshape(-1, *x.shape[2:])

    def image_by_image() -> Array:
        result = np.empty([len(images), *size, *images.shape[3:]], x.dtype)
        for image, resized in zip(images, result, strict=True):
            cv2.resize(image, size[::-1], resized, interpolation=_MODES[mode])
        return result.reshape(shape)

    yield Way(DIRECT, image_by_image, last)


def reduce_sum(x: Array, axes: list[int]) -> Ways:
    shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
    if not shape:
        yield Way("sumElems", lambda: x.dtype.type(cv2.sumElems(_as_matrix(x))[0]))
    elif axes == [x.ndim - 1]:
        yield Way("reduce", lambda: cv2.reduce(_as_matrix(x), 1, cv2.REDUCE_SUM).reshape(shape))
    elif axes == [0]:
        yield Way("reduce", lambda: cv2.reduce(x, 0, cv2.REDUCE_SUM).reshape(shape))


def add_n(*inputs: Array) -> Ways:
    first, second, *rest = map(_as_matrix, inputs)

    def in_place() -> Array:
        total = cv2.add(first, second)
        for x in rest:
            cv2.add(total, x, total)
        return total.reshape(inputs[0].shape)

    yield Way("adds in place", in_place)


def elementwise(x: Array, *_: Any, name: str) -> Ways:
    if name == "square":
        matrix = _as_matrix(x)
        yield Way("multiply", lambda: cv2.multiply(matrix, matrix).reshape(x.shape))


def flip(x: Array, axis: int) -> Ways:
    image = x.reshape(math.prod(x.shape[:axis]), x.shape[axis], -1)
    yield Way(DIRECT, lambda: cv2.flip(image, 1).reshape(x.shape))


def transpose(x: Array, order: list[int]) -> Ways:
    yield Way(DIRECT, partial(cv2.transposeND, x, order))


def _as_dtype(planes: Array, dtype: str) -> Array:
    if dtype == "float32":
        return planes
    halves: Array = cv2.convertFp16(_as_matrix(planes))
    return halves.view(dtype).reshape(planes.shape)


def blob(x: Array, mean: list[float], std: list[float], swap: bool, dtype: str) -> Array:
    repeats = x.shape[3] // len(mean)
    options = cv2.dnn.Image2BlobParams()
    options.mean = [255 * value for value in mean] * repeats
    options.scalefactor = [1 / 255 / value for value in std] * repeats
    options.swapRB = swap
    return _as_dtype(cv2.dnn.blobFromImagesWithParams(list(x), options), dtype)


def split_and_scale(x: Array, mean: list[float], std: list[float], swap: bool, dtype: str) -> Array:
    result = np.empty([len(x), x.shape[3], *x.shape[1:3]], np.float32)
    for image, planes in zip(x, result, strict=True):
        for c, plane in enumerate(cv2.split(image)[:: -1 if swap else 1]):
            scale_plane(plane, mean[c % len(mean)], std[c % len(std)], planes[c])
    return _as_dtype(result, dtype)


def letterboxed(x: Array, side: int, stride: int) -> Array:
    (height, width), (top, bottom, left, right) = fit(x.shape[1], x.shape[2], side, stride)
    result = np.empty([len(x), top + height + bottom, left + width + right, x.shape[3]], x.dtype)
    for image, padded in zip(x, result, strict=True):
        resized = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
        cv2.copyMakeBorder(
            resized, top, bottom, left, right, cv2.BORDER_CONSTANT, padded, [114] * 4
        )
    return result
