"""Tensors in pickles.

A pickle calls `pten._pickle.load(version, kind, *fields)`. That name and each released version are
stored in users' files, so they never change. Version 1 has two kinds:

    "DenseTensor", dtype, shape, layout, data    data: the elements, row-major and little-endian
    "SelectedRows", rows, value, height          value: a DenseTensor

The place is not stored: a tensor loads on the CPU, so that any machine can open it.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pten import _core

if TYPE_CHECKING:
    from pten._tensor import Tensor

VERSION = 1


def reduce(tensor: Tensor, protocol: int) -> tuple[Callable[..., Tensor], tuple[object, ...]]:
    if tensor.is_selected_rows():
        return load, (VERSION, "SelectedRows", tensor.rows, tensor.value, tensor.height)
    elements = memoryview(_core.bytes_of(tensor.cpu().contiguous()))
    data = pickle.PickleBuffer(elements) if protocol >= 5 else elements.tobytes()
    return load, (VERSION, "DenseTensor", tensor.dtype, tensor.shape, tensor.layout, data)


def load(version: object = None, kind: object = None, *fields: Any) -> Tensor:
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"the tensor is in format {version!r}, but pten {_core.__version__} reads format "
            f"{VERSION}; it is damaged, or needs a later release"
        )
    try:
        if kind == "SelectedRows":
            rows, value, height = fields
            return _core.selected_rows(rows, value, height)
        if kind == "DenseTensor":
            dtype, shape, layout, data = fields
            return _core.from_bytes(data, dtype, shape).with_layout(layout)
        raise ValueError(f"{kind!r} is not a kind of tensor")
    except (BufferError, IndexError, NotImplementedError, TypeError, ValueError) as error:
        raise pickle.UnpicklingError(f"the tensor is damaged: {error}") from error
