import numpy as np
import paddle
import pytest
import torch

import pten
from cases import DTYPES, FLOATS, INTEGERS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, torch_dtype


def draw_fill(case):
    dtype = case.choice(DTYPES)
    return case.shape(), case.array([], dtype, special=True).item(), dtype


def test_full_against_paddle(case):
    shape, value, dtype = draw_fill(case)
    assert_equal(pten.full(shape, value, dtype), paddle.full(shape, value, dtype))


def test_full_against_torch(case):
    shape, value, dtype = draw_fill(case)
    assert_equal(pten.full(shape, value, dtype), torch.full(shape, value, dtype=torch_dtype(dtype)))


def test_empty_against_both(case):
    shape, dtype = case.shape(), case.choice(DTYPES)
    ours = torch.from_dlpack(pten.empty(shape, dtype).cpu())
    for theirs in (
        torch.empty(shape, dtype=torch_dtype(dtype)),
        torch.from_dlpack(paddle.empty(shape, dtype)),
    ):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)


@pytest.mark.cases(30)
@pytest.mark.parametrize("name", ["zeros", "ones"])
def test_zeros_and_ones_against_both(case, name):
    shape, dtype = case.shape(), case.choice(DTYPES)
    ours = getattr(pten, name)(shape, dtype)
    assert_equal(ours, getattr(paddle, name)(shape, dtype))
    assert_equal(ours, getattr(torch, name)(shape, dtype=torch_dtype(dtype)))


@pytest.mark.cases(30)
def test_like_forms_against_both(case):
    x = case.array(case.shape(), case.choice(DTYPES))
    dtype = case.choice([None, "bool", "int32", "float16", "float64"])
    for name, *value in (
        ["zeros_like"],
        ["ones_like"],
        ["full_like", 1 if (dtype or x.dtype) == "bool" else 3],
    ):
        ours = getattr(pten, name)(case.tensor(x), *value, dtype)
        assert_equal(ours, getattr(paddle, name)(to_paddle(x), *value, dtype))
        theirs = getattr(torch, name)(to_torch(x), *value, dtype=dtype and torch_dtype(dtype))
        assert_equal(ours, theirs)
    like = pten.empty_like(case.tensor(x), dtype)
    assert (like.shape, like.dtype) == (ours.shape, ours.dtype)


def test_arange_against_paddle(case):
    """Ends that lie on a step show whether the length is rounded alike."""
    digits = case.choice([None, 1, 2])
    start, step = (round(case.uniform(-9, 9), digits) for _ in range(2))
    step = step or 1
    end = round(start + case.choice([case.integer(-2, 60), case.uniform(0, 60)]) * step, digits)
    dtype = case.choice([None, "float32", "float64", *(["int32", "int64"] * (abs(step) >= 1))])
    assert_close(pten.arange(start, end, step, dtype), paddle.arange(start, end, step, dtype))


@pytest.mark.cases(60)
def test_arange_against_torch(case):
    dtype = case.choice([*INTEGERS, *FLOATS])
    unit = 1 if dtype in INTEGERS else 0.25
    start, end = (unit * case.integer(0, 127) for _ in range(2))
    step = unit * case.integer(1, 5) * (1 if start <= end else -1)
    theirs = torch.arange(start, end, step, dtype=torch_dtype(dtype))
    assert_equal(pten.arange(start, end, step, dtype), theirs)


@pytest.mark.cases(100)
def test_linspace_against_both(case):
    dtype = case.choice(["int32", "int64", "float32", "float64"])
    arguments = case.uniform(-99, 99), case.uniform(-99, 99), case.choice([0, 1, 2, 7, 64, 1001])
    ours = pten.linspace(*arguments, dtype)
    assert_close(ours, paddle.linspace(*arguments, dtype))
    if dtype in FLOATS:  # For integers PyTorch truncates other roundings than Paddle does.
        assert_close(ours, torch.linspace(*arguments, dtype=torch_dtype(dtype)))


def test_arange_does_not_drift_as_paddle_does():
    assert to_numpy(paddle.arange(0, 1e5, 0.1))[-1] > 100_900
    assert to_numpy(pten.arange(0, 1e5, 0.1))[-1] == np.float32(99_999.9)


@pytest.mark.parametrize(
    "data",
    [True, 3, 0.1, 2j, [], [[], []], [True, 2], [[1, 2.5]], (1, 1j), np.float64(2), np.eye(2)],
    ids=repr,
)
@pytest.mark.parametrize("dtype", [None, "complex128"])
def test_to_tensor_against_paddle(data, dtype):
    assert_equal(pten.to_tensor(data, dtype), paddle.to_tensor(data, dtype))
