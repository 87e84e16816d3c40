"""For each operator: its inputs, pten's call, and the ways in which PyTorch computes the same."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torchvision
from torch.nn import functional

import pten

from .inputs import Inputs, Shape, boxes

# It takes the inputs, and gives a tensor or a list of them.
Call = Callable[..., Any]

DIRECT = "direct"


@dataclass(frozen=True)
class Problem:
    inputs: Sequence[torch.Tensor]
    ours: Call

    # The first that runs gives the expected result, and the fastest gives the time.
    theirs: Mapping[str, Call]

    # To PyTorch the first input is then strided. To pten, it and the result are NHWC or NDHWC.
    channels_last: bool = False
    is_exact: bool = True

    # Of the first input, the share that lies in cache lines which affect the result.
    share_read: float = 1


def _stored(x: torch.Tensor, channels_last: bool) -> torch.Tensor:
    if not channels_last:
        return x.contiguous()
    return x.contiguous(
        memory_format=torch.channels_last if x.dim() == 4 else torch.channels_last_3d
    )


def _on_images(
    inputs: Sequence[torch.Tensor],
    ours: Call,
    theirs: Mapping[str, Call],
    last: bool,
    is_exact: bool = False,
    share_read: float = 1,
) -> Problem:
    """PyTorch may also convert the images to the other layout, and leave its result in that."""

    def converting(call: Call) -> Call:
        return lambda x, *rest: call(_stored(x, not last), *rest)

    x, *rest = inputs
    other = "channels first" if last else "channels last"
    return Problem(
        [_stored(x, last), *rest],
        partial(ours, data_format=(["NCHW", "NHWC"], ["NCDHW", "NDHWC"])[x.dim() - 4][last]),
        {**theirs, **{f"{name}, {other}": converting(call) for name, call in theirs.items()}},
        last,
        is_exact,
        share_read,
    )


def resize(
    make: Inputs,
    shape: Shape,
    size: Shape,
    mode: str = "nearest",
    dtype: torch.dtype = torch.float32,
    last: bool = False,
    **options: Any,
) -> Problem:
    options |= {"size": make.sizes(size), "mode": mode}
    direct: Call = partial(functional.interpolate, **options)

    def through(wider: torch.dtype) -> Call:
        return lambda x: direct(x.to(wider)).round_().to(dtype)

    theirs: dict[str, Call] = {DIRECT: direct}
    if dtype == torch.uint8:  # PyTorch filters bytes only on the CPU.
        theirs |= {"as float32": through(torch.float32), "as float16": through(torch.float16)}
    ours = partial(pten.interpolate, convention="torch", **options)
    return _on_images([make.batch(shape, dtype)], ours, theirs, last, is_exact=mode == "nearest")


def grid_sample(
    make: Inputs,
    shape: Shape,
    grid: Callable[[Inputs, Shape], torch.Tensor],
    align_corners: bool,
    last: bool = False,
    share_read: float = 1,
) -> Problem:
    x = make.batch(shape)
    theirs: dict[str, Call] = {DIRECT: partial(functional.grid_sample, align_corners=align_corners)}
    if align_corners and x.dim() == 4:  # cuDNN takes these calls, and refuses large batches.
        theirs["without cuDNN"] = lambda x, grid: torch.grid_sampler_2d(x, grid, 0, 0, True)
    ours = partial(pten.grid_sample, align_corners=align_corners)
    return _on_images([x, grid(make, x.shape)], ours, theirs, last, share_read=share_read)


def roi_align(
    make: Inputs,
    stride: int,
    count: int,
    sides: Shape,
    bins: int,
    sampling_ratio: int = 2,
    last: bool = False,
) -> Problem:
    """A head of Mask R-CNN on one level of a feature pyramid, for images of 800 by 1216."""
    x = make.batch([1, 256, 800 // stride, 1216 // stride])
    count = make.size(count)
    corners = boxes(make, len(x) * count, make.sizes([800, 1216]), make.sizes(sides))
    rois = torch.cat([(make.arange(len(corners)) // count).view(-1, 1).float(), corners], 1)
    boxes_num = pten.full([len(x)], count, "int32")  # On the host, where a detector knows it.
    options = ([bins, bins], 1 / stride, sampling_ratio, True)
    return _on_images(
        [x, corners],
        lambda x, corners, **layout: pten.roi_align(x, corners, boxes_num, *options, **layout),
        {DIRECT: lambda x, _: torchvision.ops.roi_align(x, rois, *options)},
        last,
    )


def group_norm(
    make: Inputs, shape: Shape, dtype: torch.dtype = torch.float32, last: bool = False
) -> Problem:
    x = make.batch(shape, dtype)
    groups = make.size(32)
    return _on_images(
        [x, *(make.uniform(x.shape[1:2]).to(dtype) for _ in range(2))],
        lambda x, weight, bias, **layout: pten.group_norm(x, groups, 1e-5, weight, bias, **layout),
        {DIRECT: lambda x, weight, bias: functional.group_norm(x, groups, weight, bias)},
        last,
    )


def reduce_sum(make: Inputs, shape: Shape, axes: list[int]) -> Problem:
    theirs = {DIRECT: partial(torch.sum, dim=axes)}
    return Problem([make.batch(shape)], partial(pten.sum, axis=axes), theirs, is_exact=False)


def add_n(make: Inputs, shape: Shape, count: int) -> Problem:
    def in_place(first: torch.Tensor, second: torch.Tensor, *rest: torch.Tensor) -> torch.Tensor:
        total = first + second
        for x in rest:
            total += x
        return total

    inputs = [make.batch(shape) for _ in range(count)]
    return Problem(inputs, lambda *inputs: pten.add_n(inputs), {"adds in place": in_place})


def gather(make: Inputs, shape: Shape, axis: int, count: int) -> Problem:
    """Along axis 0 the indices grow with the table, so that as few of them repeat."""
    x = make.batch(shape)
    size, count = x.shape[axis], make.size(count) * (make.batches if axis == 0 else 1)
    index = make.integers([count], size)
    result = (count, x.shape[1]) if axis == 0 else (len(x), count)
    theirs: dict[str, Call] = {
        "index_select": lambda x, index: x.index_select(axis, index),
        "indexing": lambda x, index: x[index] if axis == 0 else x[:, index],
        "gather": lambda x, index: x.gather(axis, index.unsqueeze(1 - axis).expand(result)),
    }
    ours = partial(pten.gather, axis=axis)
    return Problem([x, index], ours, theirs, share_read=1 - math.exp(-count / size))


def _elementwise(name: str, *inputs: torch.Tensor) -> Problem:
    return Problem(inputs, getattr(pten, name), {DIRECT: getattr(torch, name)})


def _shared_mask(make: Inputs, side: int) -> torch.Tensor:
    return make.integers(make.sizes([1, 1, side, side]), 2, torch.bool)


def where(make: Inputs) -> Problem:
    scores = make.batch([1, 12, 512, 512])
    return _elementwise("where", _shared_mask(make, 512), scores, make.uniform([]))


def floor(make: Inputs) -> Problem:
    return _elementwise("floor", 128 * make.batch([1, 256, 56, 56]))


def square(make: Inputs) -> Problem:
    return _elementwise("square", make.batch([512, 4096]))


def logical_and(make: Inputs) -> Problem:
    padding = make.batch([4, 1, 1, 1024], torch.bool)
    return _elementwise("logical_and", _shared_mask(make, 1024), padding)


def logical_not(make: Inputs) -> Problem:
    return _elementwise("logical_not", make.batch([4, 1, 1024, 1024], torch.bool))


def tile(make: Inputs) -> Problem:
    theirs: dict[str, Call] = {
        DIRECT: lambda x: x.repeat(1, 4, 1, 1),
        "expand": lambda x: x.expand(-1, 4, -1, -1).contiguous(),
    }
    return Problem([make.batch([8, 1, 512, 128])], lambda x: pten.tile(x, [1, 4, 1, 1]), theirs)


def meshgrid(make: Inputs) -> Problem:
    def theirs(*axes: torch.Tensor) -> list[torch.Tensor]:
        return [grid.contiguous() for grid in torch.meshgrid(*axes, indexing="ij")]

    axes = [make.batch([436]), make.uniform([make.size(1024)])]
    return Problem(axes, pten.meshgrid, {DIRECT: theirs})


def fill(make: Inputs) -> Problem:
    rest = make.sizes([8, 2048, 128])
    return Problem(
        [make.batch([1, 1])],
        lambda x: pten.fill_constant_batch_size_like(x, [-1, *rest], "float32", 1.5),
        {DIRECT: lambda x: x.new_full([len(x), *rest], 1.5)},
        share_read=0,
    )


def _packed_view(x: torch.Tensor, index: tuple[Any, ...], share_read: float) -> Problem:
    def pack(x: Any) -> Any:
        return x[index].contiguous()

    return Problem([x], pack, {DIRECT: pack}, share_read=share_read)


def slice_qkv(make: Inputs) -> Problem:
    x, width = make.batch([2, 512, 2304]), make.size(768)
    return _packed_view(x, (..., slice(width, 2 * width)), share_read=1 / 3)


def slice_focus(make: Inputs) -> Problem:
    index = (..., slice(1, None, 2), slice(None, None, 2))
    return _packed_view(make.batch([4, 3, 640, 640]), index, share_read=1 / 2)


def slice_flip(make: Inputs) -> Problem:
    x = make.batch([8, 3, 224, 224])
    return Problem([x], lambda x: x[..., ::-1].contiguous(), {DIRECT: lambda x: x.flip(-1)})
