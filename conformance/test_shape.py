"""Views that add, drop, merge or cut an axis, and the operators that rearrange elements."""

import functools
import math

import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import DTYPES, assert_equal
from peers import to_paddle, to_pten, to_torch

pytestmark = pytest.mark.cases(60)

# Those that Paddle's kernels for all of these take.
COMMON = ["int32", "int64", "float32", "float64", "complex64"]
MODES = ["constant", "reflect", "replicate", "circular"]


def draw(case, dtypes=COMMON, min_rank=0, max_rank=5, **options):
    return case.array(case.shape(min_rank, max_rank, **options), case.choice(dtypes), special=True)


def assert_all_equal(ours, theirs):
    for a, b in zip(ours, theirs, strict=True):
        assert_equal(a, b)


def test_squeeze_against_both(case):
    x = draw(case, large=0)
    axes = case.axes(x.ndim)
    ours = pten.squeeze(case.tensor(x), axes or None)
    assert_equal(ours, paddle.squeeze(to_paddle(x), axes or None))
    assert_equal(ours, to_torch(x).squeeze(axes) if axes else to_torch(x).squeeze())


def test_unsqueeze_against_both(case):
    x = draw(case, max_rank=3, large=0)
    axes = [case.axis(x.ndim + 1 + i) for i in range(case.integer(1, 3))]
    ours = pten.unsqueeze(case.tensor(x), axes)
    assert_equal(ours, paddle.unsqueeze(to_paddle(x), axes))
    assert_equal(pten.unsqueeze(case.tensor(x), axes[0]), to_torch(x).unsqueeze(axes[0]))


def test_flatten_against_both(case):
    x = draw(case)
    rank = max(x.ndim, 1)
    start = case.integer(0, rank - 1)
    stop = case.integer(start, rank - 1) - case.choice([0, rank])
    ours = pten.flatten(case.tensor(x), start, stop)
    assert_equal(ours, paddle.flatten(to_paddle(x), start, stop))
    assert_equal(ours, to_torch(x).flatten(start, stop))


def test_select_and_unbind_against_both(case):
    x = draw(case, min_rank=1, empty=0, large=0)
    axis = case.axis(x.ndim)
    index = case.axis(x.shape[axis])
    assert_equal(pten.select(case.tensor(x), axis, index), to_torch(x).select(axis, index))
    ours = pten.unbind(case.tensor(x), axis)
    assert_all_equal(ours, paddle.unbind(to_paddle(x), axis))
    assert_all_equal(ours, to_torch(x).unbind(axis))


def test_split_against_both(case):
    x = draw(case, ["bool", "uint8", "float16", "float32", "int64"], min_rank=1, empty=0, large=0)
    axis = case.axis(x.ndim)
    size = x.shape[axis]
    if case.chance(0.4):
        how = case.choice([n for n in range(1, size + 1) if size % n == 0])
        sizes = [size // how] * how
    else:
        cuts = sorted({0, size, *(case.integer(0, size) for _ in range(case.integer(0, 3)))})
        sizes = np.diff(cuts).tolist()
        how = list(sizes)
        if case.chance():
            how[case.axis(len(how))] = -1
    ours = pten.split(case.tensor(x), how, axis)
    assert_all_equal(ours, paddle.split(to_paddle(x), how, axis))
    assert_all_equal(ours, to_torch(x).split(sizes, axis))


def draw_parts(case, dtypes, is_stack):
    shape, dtype = case.shape(0 if is_stack else 1, 5), case.choice(dtypes)
    axis = case.axis(len(shape) + is_stack)
    parts = []
    for _ in range(case.choice([1, 2, 3, 4, 5, 40 if math.prod(shape) < 500 else 2])):
        parts.append(case.array(shape, dtype, special=True))
        if not is_stack and case.chance():
            shape[axis] = case.integer(0, 5)
    return parts, axis


@pytest.mark.parametrize("name", ["concat", "stack"])
def test_joining_against_paddle(case, name):
    parts, axis = draw_parts(case, COMMON, name == "stack")
    ours = getattr(pten, name)([*map(case.tensor, parts)], axis)
    assert_equal(ours, getattr(paddle, name)([*map(to_paddle, parts)], axis))


@pytest.mark.parametrize("name", ["concat", "stack"])
def test_joining_against_torch(case, name):
    parts, axis = draw_parts(case, DTYPES, name == "stack")
    ours = getattr(pten, name)([*map(case.tensor, parts)], axis)
    assert_equal(ours, getattr(torch, name)([*map(to_torch, parts)], axis))


def test_flip_against_both(case):
    x = draw(case)
    axes = case.axes(x.ndim)
    ours = pten.flip(case.tensor(x), axes)
    assert_equal(ours, paddle.flip(to_paddle(x), axes))
    assert_equal(ours, to_torch(x).flip(axes))


def draw_widths(case, sizes, mode, crops):
    widths = []
    for size in sizes:
        most = {"reflect": size - 1, "circular": size}.get(mode, 9)
        least = -((size - 1) // 2) if crops else 0
        widths += [case.integer(max(least, -3), min(most, 9)) for _ in range(2)]
    return widths


@pytest.mark.cases(150)
def test_pad_of_spatial_axes_against_paddle(case):
    x = draw(case, min_rank=3, empty=0)
    mode, is_last = case.choice(MODES), case.chance()
    axes = {3: "L", 4: "HW", 5: "DHW"}[x.ndim]
    sizes = x.shape[1:-1] if is_last else x.shape[2:]
    widths = draw_widths(case, sizes[::-1], mode, crops=case.chance(0.3))
    options = {"mode": mode, "value": 2, "data_format": f"N{axes}C" if is_last else f"NC{axes}"}
    given = case.choice([widths, to_pten(np.array(widths, "int32"))])
    theirs = paddle.nn.functional.pad(to_paddle(x), widths, **options)
    assert_equal(pten.pad(case.tensor(x), given, **options), theirs)


def test_pad_of_any_axes_against_paddle(case):
    x = draw(case, min_rank=1)
    widths = [case.integer(0, 3) for _ in range(2 * case.integer(1, x.ndim))]
    options = {"value": -3, "pad_from_left_axis": case.chance()}
    theirs = paddle.nn.functional.pad(to_paddle(x), widths, **options)
    assert_equal(pten.pad(case.tensor(x), widths, **options), theirs)


def test_pad_against_torch(case):
    mode = case.choice(MODES)
    x = draw(case, DTYPES if mode == "constant" else ["uint8", *COMMON], 2, 4, empty=0)
    sizes = x.shape[:0:-1] if x.ndim == 2 or case.chance() else x.shape[:1:-1]
    widths = draw_widths(case, sizes, mode, crops=mode != "circular" and case.chance(0.3))
    theirs = torch.nn.functional.pad(to_torch(x), widths, mode)
    assert_equal(pten.pad(case.tensor(x), widths, mode), theirs)


def test_slice_scatter_against_both(case):
    x = draw(case, min_rank=1, empty=0)
    axis = case.integer(0, x.ndim - 1)
    start = case.integer(0, x.shape[axis] - 1)
    end, step = case.integer(start + 1, x.shape[axis]), case.integer(1, 3)
    part = x[(*[slice(None)] * axis, slice(start, end, step))].shape
    value = case.array(case.broadcasting_to(part), x.dtype, special=True)
    where = [axis], [start], [end], [step]
    ours = pten.slice_scatter(case.tensor(x), case.tensor(value), *where)
    assert_equal(ours, paddle.slice_scatter(to_paddle(x), to_paddle(value), *where))
    expanded = to_torch(value).expand(part)
    assert_equal(ours, to_torch(x).slice_scatter(expanded, axis, start, end, step))


def test_set_value_by_name_against_paddle(case):
    x = case.array(case.shape(1, 4, empty=0, large=0), "float32")
    axes = sorted(case.permutation(x.ndim)[: case.integer(1, x.ndim)])
    decreased = [axis for axis in axes if case.chance(0.4)]
    starts = [case.integer(0, x.shape[axis] - 1) for axis in axes]
    ends = [s + 1 if a in decreased else x.shape[a] for a, s in zip(axes, starts, strict=True)]
    steps = [1 if axis in decreased else case.integer(1, 2) for axis in axes]
    nones = sorted(case.integer(0, x.ndim) for _ in range(case.integer(0, 2)))

    sliced = pten.strided_slice(to_pten(x), axes, starts, ends, steps).shape
    shape = []
    for axis, size in enumerate([*sliced, None]):
        shape += [1] * nones.count(axis) + ([] if size is None or axis in decreased else [size])
    value = case.array(shape, "float32")
    attrs = {"starts": starts, "ends": ends, "steps": steps, "axes": axes}
    attrs |= {"decrease_axes": decreased, "none_axes": nones}
    theirs = paddle._C_ops.set_value_with_tensor(to_paddle(x), to_paddle(value), *attrs.values())

    inputs = {"Input": case.tensor(x)}
    if case.chance():
        inputs["ValueTensor"] = case.tensor(value)
    else:
        attrs |= {"shape": shape, "values": value.ravel().tolist(), "dtype": 5}
    assert_equal(pten.run_op("set_value", inputs, attrs)["Out"], theirs)


def onnx_flatten(x, axis=1):
    return pten.run_op("flatten", {"X": x}, {"axis": axis + x.ndim if axis < 0 else axis})["Out"]


def onnx_pad(x, pads, value=None, axes=None, mode="constant"):
    widths = np.zeros((x.ndim, 2), "int64")
    widths[slice(None) if axes is None else axes] = pads.reshape(2, -1).T
    mode = {"edge": "replicate", "wrap": "circular"}.get(mode, mode)
    return pten.pad(x, widths.ravel(), mode, None if value is None else value.item())


def onnx_split(x, split=None, axis=0, num_outputs=None):
    if split is None:
        split = [-(-x.shape[axis] // num_outputs)] * (num_outputs - 1) + [-1]
    return pten.split(x, split, axis)


def onnx_unsqueeze(x, axes):
    """ONNX counts all the new axes in the result."""
    return pten.unsqueeze(x, sorted((axes % (x.ndim + len(axes))).tolist()))


ONNX = {
    "Concat": lambda *xs, axis: pten.concat(xs, axis),
    "Flatten": onnx_flatten,
    "Pad": onnx_pad,
    "Range": lambda start, end, step: pten.arange(start, end, step, start.dtype),
    "Split": onnx_split,
    "Squeeze": pten.squeeze,
    "Unsqueeze": onnx_unsqueeze,
}


@onnx_nodes.each(ONNX, count=54)
def test_onnx(node):
    if (
        node.function is onnx_split
    ):  # Before opset 18, only the graph says how many parts there are.
        node.function = functools.partial(onnx_split, num_outputs=len(node.graph.output))
    node.check()
