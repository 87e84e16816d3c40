"""Sorting scores, and picking or replacing elements by indices or by a mask."""

import math

import torch

from ..inputs import Inputs, Shape
from ..problems import Problem, calls, of


def _distinct(make: Inputs, shape: Shape, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Scores without ties, which each library breaks in its own way."""
    sizes = make.batched(shape)
    count = math.prod(sizes)
    return (torch.randperm(count, device=make.device).view(sizes).to(dtype) / count - 0.5) * 20


def topk(make: Inputs, shape: Shape, k: int) -> Problem:
    x = _distinct(make, shape)
    k = min(k, x.shape[-1] - 1)
    return calls(
        {"x": x},
        pten=f"pten.topk(x, {k})",
        torch=f"x.topk({k})",
        paddle=f"paddle.topk(x, {k})",
        onnxruntime=f"nodes('TopK', x, [{k}], outputs=2)",
        numpy=f"(p := np.argpartition(x, -{k})[..., -{k}:], v := np.take_along_axis(x, p, -1), "
        "o := np.argsort(v)[..., ::-1], np.take_along_axis(v, o, -1), "
        "np.take_along_axis(p, o, -1))[3:]",
    )


def argsort(make: Inputs, shape: Shape, is_sorted: bool = False) -> Problem:
    x = _distinct(make, shape)
    return calls(
        {"x": x.sort().values if is_sorted else x},
        pten="pten.argsort(x)",
        torch="x.argsort()",
        paddle="paddle.argsort(x)",
        numpy="np.argsort(x)",
    )


def sort(make: Inputs, shape: Shape, dtype: torch.dtype = torch.float32) -> Problem:
    x = _distinct(make, shape, dtype)
    return calls({"x": x}, pten="pten.sort(x)", torch="x.sort().values", numpy="np.sort(x)")


def nonzero(make: Inputs, shape: Shape, share: float) -> Problem:
    return calls(
        {"x": make.unit(*make.batched(shape)) < share},
        pten="pten.nonzero(x)",
        torch="x.nonzero()",
        paddle="paddle.nonzero(x)",
        numpy="np.argwhere(x)" if len(shape) > 1 else "np.flatnonzero(x)[:, None]",
    )


def by_mask(make: Inputs, shape: Shape, share: float) -> Problem:
    x = make.batch(shape)
    return calls(
        {"x": x, "mask": make.unit(len(x)) < share},
        share_read=min(1, share * 16),
        pten="pten.compress(x, mask)" if x.ndim > 1 else "pten.masked_select(x, mask)",
        torch=["x[mask]", "x.index_select(0, mask.nonzero().view(-1))"],
        numpy=["x[mask]", "x.compress(mask, 0)"],
        onnxruntime="node('Compress', x, mask, axis=0)",
    )


def take_along_axis(make: Inputs, shape: Shape, count: int) -> Problem:
    x = make.batch(shape)
    return calls(
        {"x": x, "index": make.integers([len(x), make.size(count)], x.shape[1])},
        pten="pten.take_along_axis(x, index, 1)",
        torch="x.gather(1, index)",
        paddle="paddle.take_along_axis(x, index, 1)",
        numpy="np.take_along_axis(x, index, 1)",
        onnxruntime="node('GatherElements', x, index, axis=1)",
    )


def add_along_axis(make: Inputs, shape: Shape, count: int) -> Problem:
    x = make.batch(shape)
    sizes = [len(x), make.size(count)]
    return calls(
        {"x": x, "index": make.integers(sizes, x.shape[1]), "values": make.uniform(sizes)},
        is_exact=False,
        pten="pten.put_along_axis(x, index, values, 1, 'add')",
        torch="x.scatter_add(1, index, values)",
        paddle="paddle.put_along_axis(x, index, values, 1, 'add')",
        onnxruntime="node('ScatterElements', x, index, values, axis=1, reduction='add')",
    )


def scatter(make: Inputs, shape: Shape, count: int) -> Problem:
    x = make.batch(shape)
    index = torch.randperm(len(x), device=make.device)[: make.size(count) * make.batches]
    return calls(
        {"x": x, "index": index, "updates": make.uniform([len(index), *x.shape[1:]])},
        pten="pten.scatter(x, index, updates)",
        torch="x.index_copy(0, index, updates)",
        paddle="paddle.scatter(x, index, updates)",
        numpy="(y := x.copy(), y.__setitem__(index, updates))[0]",
        onnxruntime="node('ScatterND', x, node('Unsqueeze', index, [1]), updates)",
    )


FAMILIES = {
    "sort": {
        "topk_300_of_8400": of(topk, [1, 8400], 300),
        "topk_1000_of_million": of(topk, [1, 1_000_000], 1000),
        "topk_5_of_classes": of(topk, [8400, 80], 5),
        "argsort_8400": of(argsort, [1, 8400]),
        "argsort_rows": of(argsort, [2000, 100]),
        "argsort_sorted_rows": of(argsort, [800, 250], is_sorted=True),
        "sort_rows": of(sort, [2000, 100]),
        "sort_float64": of(sort, [1, 200_000], torch.float64),
    },
    "index": {
        "nonzero_mask": of(nonzero, [640, 640], 0.3),
        "masked_select": of(by_mask, [1_000_000], 0.5),
        "confident_boxes": of(by_mask, [25_200, 6], 0.05),
        "take_along_axis": of(take_along_axis, [2000, 300], 100),
        "add_along_axis": of(add_along_axis, [512, 256], 1024),
        "scatter_rois": of(scatter, [1000, 256, 7, 7], 400),
    },
}
