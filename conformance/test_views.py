import math

import numpy as np
import paddle
import torch

import pten
from cases import DTYPES, assert_equal
from peers import to_paddle, to_pten, to_torch


def draw(case, min_rank=0):
    return case.array(case.shape(min_rank), case.choice(DTYPES), special=True)


def spelled(case, values, convert):
    """A list of integers as that, as a tensor, or with a tensor among its entries."""
    forms = [values, convert(np.array(values, "int32"))]
    if values:
        forms.append([convert(np.array(values[:1], "int32")), *values[1:]])
    return case.choice(forms)


def draw_new_shape(case, x):
    """The sizes of `x` shuffled and merged, with ones among them."""
    sizes = [x.shape[axis] for axis in case.permutation(x.ndim)] + [1] * case.integer(0, 2)
    shape = []
    while sizes:
        count = case.integer(1, 3)
        shape.insert(case.integer(0, len(shape)), math.prod(sizes[:count]))
        sizes = sizes[count:]
    if shape and x.size and case.chance():
        shape[case.axis(len(shape))] = -1
    return shape


def test_reshape_against_paddle(case):
    x = draw(case)
    shape = draw_new_shape(case, x)
    for axis, (old, new) in enumerate(zip(x.shape, shape, strict=False)):
        if old == new and x.size and case.chance():
            shape[axis] = 0
    ours = pten.reshape(case.tensor(x), spelled(case, shape, to_pten))
    assert_equal(ours, paddle.reshape(to_paddle(x), shape))


def test_reshape_against_torch(case):
    x = draw(case)
    shape = draw_new_shape(case, x)
    assert_equal(pten.reshape(case.tensor(x), shape), torch.reshape(to_torch(x), shape))


def test_transpose_and_contiguous_against_both(case):
    x = draw(case)
    perm = [axis - x.ndim * case.chance(0.3) for axis in case.permutation(x.ndim)]
    ours = pten.contiguous(pten.transpose(case.tensor(x), perm))
    assert ours.is_contiguous()
    assert_equal(ours, paddle.transpose(to_paddle(x), perm).contiguous())
    assert_equal(ours, torch.permute(to_torch(x), perm).contiguous())


def draw_bounds(case, x, steps):
    """Axes, starts, ends and steps. Most ranges are not empty, and some reach outside."""
    axes = case.axes(x.ndim, least=1)
    starts, ends, strides = [], [], []
    for axis in axes:
        size, step = x.shape[axis], case.choice(steps)
        bounds = sorted(case.integer(0, size) for _ in range(2))
        bounds = [bounds[0] - case.chance(), bounds[1]][:: 1 if step > 0 else -1]
        start, end = (
            case.choice([bound, bound, bound - size, case.integer(-size - 3, size + 3)])
            for bound in bounds
        )
        starts.append(start)
        ends.append(case.choice([end, int(math.copysign(2**31 - 1, step))]))
        strides.append(step)
    return axes, starts, ends, strides


def torch_slice(x, axes, starts, ends, strides):
    """PyTorch has no negative steps, so those select the indices that Python's slices give."""
    x = to_torch(x)
    for axis, *bounds in zip(axes, starts, ends, strides, strict=True):
        index = slice(*bounds)
        if index.step < 0:
            index = list(range(x.shape[axis])[index])
        x = x[(slice(None),) * (axis % x.ndim) + (index,)]
    return x


def test_slice_against_both(case):
    x = draw(case, 1)
    axes, starts, ends, strides = draw_bounds(case, x, [1])
    ours = pten.slice(case.tensor(x), axes, spelled(case, starts, to_pten), ends)
    assert_equal(ours, paddle.slice(to_paddle(x), axes, starts, ends))
    assert_equal(ours, torch_slice(x, axes, starts, ends, strides))


def test_strided_slice_against_both(case):
    x = draw(case, 1)
    axes, starts, ends, strides = draw_bounds(case, x, [1, 2, 3, 7, -1, -2, -3])
    ours = pten.strided_slice(case.tensor(x), axes, starts, spelled(case, ends, to_pten), strides)
    assert_equal(ours, torch_slice(x, axes, starts, ends, strides))
    positive = [axis % x.ndim for axis in axes]
    assert_equal(ours, paddle.strided_slice(to_paddle(x), positive, starts, ends, strides))
