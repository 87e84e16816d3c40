import numpy as np
import paddle
import pytest
import torch

import pten
from cases import COMPLEX, DTYPES, FLOATS, HALVES, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, widened


def draw_operands(case, dtypes):
    shape = case.shape()
    # PyTorch multiplies y by 1, which in complex numbers turns an infinity into NaN.
    special = not set(dtypes) & set(COMPLEX)
    return [case.array(case.broadcasting_to(shape), dtype, special=special) for dtype in dtypes]


# By Paddle's name and PyTorch's.
OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "equal": "eq",
    "not_equal": "ne",
}


def draw_pair(case, name, dtypes):
    dtype = case.choice(
        [dtype for dtype in dtypes if dtype != "bool" or name not in ("subtract", "divide")]
    )
    x, y = draw_operands(case, [dtype, dtype])
    # The peers may fuse a complex product, and divide complex numbers in other ways.
    is_exact = dtype not in COMPLEX or name not in ("multiply", "divide")
    return x, y, assert_equal if is_exact else assert_close


@pytest.mark.parametrize("name", OPERATORS)
def test_against_paddle(case, name):
    lacking = ["uint8", "int8", "int16"] if name in ("subtract", "multiply") else []
    x, y, compare = draw_pair(case, name, [dtype for dtype in DTYPES if dtype not in lacking])
    if "equal" in name and x.dtype.name in FLOATS:  # See the test of the smallest numbers.
        x, y = (np.where(abs(widened(a)) < 1e-37, np.zeros_like(a), a) for a in (x, y))
    expected = getattr(paddle, name)(to_paddle(widened(x)), to_paddle(widened(y)))
    if x.dtype.name in HALVES and expected.dtype == paddle.float32:
        expected = expected.astype(x.dtype.name)
    compare(getattr(pten, name)(case.tensor(x), case.tensor(y)), expected)


@pytest.mark.parametrize("name", OPERATORS)
def test_against_torch(case, name):
    x, y, compare = draw_pair(case, name, DTYPES)
    expected = getattr(torch, OPERATORS[name])(to_torch(x), to_torch(y))
    compare(getattr(pten, name)(case.tensor(x), case.tensor(y)), expected)


def test_the_smallest_numbers_equal_zero_only_in_paddle():
    x, zero = np.array([np.finfo("float32").tiny]), np.zeros(1, "float32")
    assert paddle.equal(to_paddle(x), to_paddle(zero)).item()
    assert not pten.equal(x, zero).item()


def test_bools_divide_as_floats_where_paddle_keeps_bool():
    x = np.array([True])
    assert_equal(pten.divide(x, x), torch.div(to_torch(x), to_torch(x)))
    assert paddle.divide(to_paddle(x), to_paddle(x)).dtype == paddle.bool


def test_promotion_against_paddle(case):
    dtypes = [case.choice(["float32", "float64", *COMPLEX]), case.choice([*FLOATS, *COMPLEX])]
    x, y = (case.array(case.broadcasting_to([3, 40]) or [1], dtype) for dtype in dtypes)
    assert_equal(pten.add(case.tensor(y), case.tensor(x)), paddle.add(to_paddle(y), to_paddle(x)))


def test_axis_against_paddle(case):
    shape = case.shape(1, empty=0)
    axis = case.integer(0, len(shape) - 1)
    x = case.array(shape, "float32")
    y = case.array(shape[axis : case.integer(axis + 1, len(shape))], "float32")
    ours = pten.run_op(
        "elementwise_add", {"X": case.tensor(x), "Y": case.tensor(y)}, {"axis": axis}
    )
    expected = paddle._legacy_C_ops.elementwise_add(to_paddle(x), to_paddle(y), "axis", axis)
    assert_equal(ours["Out"], expected)


@pytest.mark.parametrize("dtype", HALVES)
def test_halves_have_no_cpu_kernel_in_paddle(dtype):
    x = np.ones(2, dtype)
    with pytest.raises(RuntimeError, match="not registered"):
        to_numpy(paddle.add(to_paddle(x), to_paddle(x)))
