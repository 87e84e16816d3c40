import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import DTYPES, FLOATS, INTEGERS, assert_equal
from peers import to_paddle, to_pten, to_torch, widened

PADDLE_DTYPES = ["int32", "int64", "float32", "float64"]
TORCH_REDUCTIONS = {"add": "sum", "mul": "prod", "mean": "mean", "amin": "amin", "amax": "amax"}


def draw_array(case, dtypes, special=True, **shape):
    return case.array(case.shape(1, 5, large=0.04, **shape), case.choice(dtypes), special=special)


def draw_indices(case, shape, size, negative=True):
    low = -size if negative else 0
    return case.repeating(case.rng.integers(low, size, shape, case.choice(["int32", "int64"])))


def shape_along(case, x, axis, broadcast, longest):
    """Of indices for `x`."""
    shape = [case.choice([1, n, n]) if broadcast else case.integer(1, n) for n in x.shape]
    shape[axis] = case.integer(1, longest)
    return shape


def from_start(indices, size):
    return to_torch(indices.astype("int64") % size)


@pytest.mark.cases(40)
def test_index_select_matches_paddle_and_torch(case):
    x = draw_array(case, PADDLE_DTYPES, empty=0)
    axis = case.axis(x.ndim)
    index = draw_indices(case, [case.integer(0, 9)], x.shape[axis])
    actual = pten.index_select(case.tensor(x), case.tensor(index), axis)
    assert_equal(actual, paddle.index_select(to_paddle(x), to_paddle(index), axis))
    assert_equal(actual, to_torch(x).index_select(axis, from_start(index, x.shape[axis])))


@pytest.mark.cases(100)
def test_take_along_axis_matches_paddle_and_torch(case):
    x = draw_array(case, case.choice([DTYPES, PADDLE_DTYPES]), empty=0)
    axis, broadcast = case.axis(x.ndim), case.chance()
    size = x.shape[axis]
    indices = draw_indices(case, shape_along(case, x, axis, broadcast, size + 3), size)
    actual = pten.take_along_axis(case.tensor(x), case.tensor(indices), axis, broadcast)
    if broadcast:
        assert_equal(actual, torch.take_along_dim(to_torch(x), from_start(indices, size), axis))
    else:
        assert_equal(actual, to_torch(x).gather(axis, from_start(indices, size)))
    if x.dtype.name in PADDLE_DTYPES:
        expected = paddle.take_along_axis(to_paddle(x), to_paddle(indices), axis, broadcast)
        assert_equal(actual, expected)


@pytest.mark.cases(150)
def test_put_along_axis_matches_paddle(case):
    x = draw_array(case, PADDLE_DTYPES, special=False, empty=0)
    axis, broadcast, include_self = case.axis(x.ndim), case.chance(), case.chance()
    reduce = case.choice(["assign", "multiply", *TORCH_REDUCTIONS])
    if x.dtype.kind == "i":
        x = x % 19 - 9  # Paddle's mean of large integers passes through a float.
    size = x.shape[axis]
    indices = draw_indices(case, shape_along(case, x, axis, broadcast, size), size)
    if broadcast:
        shape = list(x.shape)
        shape[axis] = indices.shape[axis]
        shape = case.broadcasting_to(shape)
    else:
        shape = [n + case.integer(0, 1) for n in indices.shape]
    values = case.array(shape, x.dtype)
    if x.dtype.kind == "i":
        values = np.asarray(values % 7 - 3)
    attrs = axis, reduce, include_self, broadcast
    expected = paddle.put_along_axis(*map(to_paddle, (x, indices, values)), *attrs)
    assert_equal(pten.put_along_axis(*map(case.tensor, (x, indices, values)), *attrs), expected)


@pytest.mark.cases(150)
def test_put_along_axis_matches_torch(case):
    x = draw_array(case, [*INTEGERS, *FLOATS], empty=0)
    axis, include_self = case.axis(x.ndim), case.chance()
    reduce = case.choice(["assign", *TORCH_REDUCTIONS])
    size = x.shape[axis]
    # PyTorch counts in the tensor's dtype, so that a byte cannot count very many.
    indices = draw_indices(case, shape_along(case, x, axis, False, min(size + 3, 100)), size)
    values = case.array(indices.shape, x.dtype, special=True)
    arguments = axis, from_start(indices, size), to_torch(widened(values))
    if reduce == "assign":
        expected = to_torch(widened(x)).scatter(*arguments)
    else:
        expected = to_torch(widened(x)).scatter_reduce(
            *arguments, TORCH_REDUCTIONS[reduce], include_self=include_self
        )
    tensors = map(case.tensor, (x, indices, values))
    actual = pten.put_along_axis(*tensors, axis, reduce, include_self, broadcast=False)
    assert_equal(actual, expected.to(to_torch(x).dtype))


@pytest.mark.parametrize(("dtype", "number"), [("float64", 0.1), ("int64", 2**62 + 1), ("bool", 1)])
def test_put_along_axis_takes_a_number_exactly(dtype, number):
    result = pten.put_along_axis(to_pten(np.zeros(2, dtype)), [1], number, 0)
    assert_equal(result, np.array([0, number], dtype))


def test_put_along_axis_broadcasts_indices_that_are_longer_than_the_axis():
    x, indices = np.zeros((2, 2), "float32"), np.array([[0, 0, 0]])
    assert paddle.put_along_axis(to_paddle(x), to_paddle(indices), 1.0, 1)[:, 0].tolist() == [1, 0]
    assert pten.put_along_axis(to_pten(x), to_pten(indices), 1.0, 1)[:, 0].tolist() == [1, 1]


@pytest.mark.cases(60)
def test_scatter_matches_paddle(case):
    x = draw_array(case, PADDLE_DTYPES, empty=0)
    count, overwrite = case.integer(1, len(x) + 3), case.chance()
    index = np.asarray(draw_indices(case, case.choice([[count], [count, 1], []]), len(x)))
    rows = [count + case.integer(0, 1)] if index.ndim else []
    arrays = x, index, case.array([*rows, *x.shape[1:]], x.dtype, special=True)
    expected = paddle.scatter(*map(to_paddle, arrays), overwrite)
    assert_equal(pten.scatter(*map(case.tensor, arrays), overwrite), expected)


@pytest.mark.cases(60)
def test_nonzero_matches_paddle_and_torch(case):
    x = draw_array(case, case.choice([DTYPES, ["bool", *PADDLE_DTYPES]]))
    assert_equal(pten.nonzero(case.tensor(x)), to_torch(x).nonzero())
    columns = pten.nonzero(case.tensor(x), as_tuple=True)
    for actual, expected in zip(columns, to_torch(x).nonzero(as_tuple=True), strict=True):
        assert_equal(actual, expected)
    if x.dtype.name in PADDLE_DTYPES:
        assert_equal(pten.nonzero(case.tensor(x)), paddle.nonzero(to_paddle(x)))


@pytest.mark.cases(60)
def test_masked_select_matches_paddle_and_torch(case):
    shape = case.shape(large=0.04)
    x = case.array(case.broadcasting_to(shape), case.choice(PADDLE_DTYPES), special=True)
    mask = case.array(case.broadcasting_to(shape), "bool")
    actual = pten.masked_select(case.tensor(x), case.tensor(mask))
    assert_equal(actual, to_torch(x).masked_select(to_torch(mask)))
    if 0 not in shape:
        assert_equal(actual, paddle.masked_select(to_paddle(x), to_paddle(mask)))


@pytest.mark.cases(60)
def test_compress_matches_a_mask_in_torch(case):
    x = draw_array(case, DTYPES)
    axis = case.axis(x.ndim)
    mask = case.array([x.shape[axis]], "bool")
    expected = to_torch(x)[(*[slice(None)] * (axis % x.ndim), to_torch(mask))]
    assert_equal(pten.compress(case.tensor(x), case.tensor(mask), axis), expected)


def compress(x, condition, axis=None):
    if axis is None:
        x, axis = pten.reshape(x, [-1]), 0
    return pten.compress(pten.slice(x, [axis], [0], [len(condition)]), condition, axis)


def scatter_elements(x, indices, updates, axis=0, reduction="none"):
    reduce = {"none": "assign", "min": "amin", "max": "amax"}.get(reduction, reduction)
    return pten.put_along_axis(x, indices, updates, axis, reduce, broadcast=False)


ONNX_OPERATORS = {
    "Compress": compress,
    "GatherElements": lambda x, indices, axis=0: pten.take_along_axis(x, indices, axis, False),
    "NonZero": lambda x: pten.transpose(pten.nonzero(x), [1, 0]),
    "Scatter": scatter_elements,
    "ScatterElements": scatter_elements,
}


@onnx_nodes.each(ONNX_OPERATORS, count=16)
def test_onnx(node):
    node.check()
