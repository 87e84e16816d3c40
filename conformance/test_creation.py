import paddle
import torch

import pten
from cases import DTYPES, assert_equal
from peers import torch_dtype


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
