"""tile, meshgrid and expand."""

import math

import numpy as np
import paddle
import pytest
import torch

import pten
from cases import COMPLEX, DTYPES, LARGE, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch


def draw_tile(case, dtypes, max_rank):
    x = case.array(case.shape(0, max_rank), case.choice(dtypes), special=True)
    repeats = case.shape(0, max_rank, large=0.1 if x.size < 100 else 0)
    while max(x.size, 1) * math.prod(repeats) > 8 * LARGE:
        repeats[case.axis(len(repeats))] = 1
    return x, repeats


def test_tile_against_paddle(case):
    x, repeats = draw_tile(case, [dtype for dtype in DTYPES if dtype != "bfloat16"], 6)
    ours = pten.tile(case.tensor(x), case.choice([repeats, to_pten(np.array(repeats, "int32"))]))
    assert_equal(ours, paddle.tile(to_paddle(x), repeats))


def test_tile_against_torch(case):
    x, repeats = draw_tile(case, DTYPES, 8)
    assert_equal(pten.tile(case.tensor(x), repeats), torch.tile(to_torch(x), repeats))


def check_meshgrid(case, dtypes, max_inputs, meshgrid):
    dtype = case.choice(dtypes)
    shapes = [[] if n == 1 and case.chance() else [n] for n in case.shape(1, max_inputs)]
    arrays = [case.array(shape, dtype, special=True) for shape in shapes]
    for ours, theirs in zip(
        pten.meshgrid(*map(case.tensor, arrays)), meshgrid(arrays), strict=True
    ):
        assert ours.is_contiguous()
        assert_equal(ours, theirs)


def test_meshgrid_against_paddle(case):
    dtypes = ["int32", "int64", "float32", "float64", *COMPLEX]
    check_meshgrid(case, dtypes, 6, lambda xs: paddle.meshgrid(*map(to_paddle, xs)))


def test_meshgrid_against_torch(case):
    check_meshgrid(case, DTYPES, 9, lambda xs: torch.meshgrid(*map(to_torch, xs), indexing="ij"))


def test_paddle_stops_at_six_meshgrid_inputs():
    x = np.arange(2, dtype="float32")
    assert len(pten.meshgrid(*[to_pten(x)] * 7)) == 7
    with pytest.raises(ValueError, match="between 1 and 6"):
        paddle.meshgrid(*[to_paddle(x)] * 7)


def test_expand_against_both(case):
    shape = case.shape()
    x = case.array(case.broadcasting_to(shape), case.choice(DTYPES), special=True)
    for axis in range(-x.ndim, 0):
        if case.chance(0.2):
            shape[axis] = -1
    ours = pten.expand(case.tensor(x), shape)
    assert_equal(ours, paddle.expand(to_paddle(x), shape))
    assert_equal(ours, to_torch(x).expand(shape))


def test_expand_as_against_paddle(case):
    y = case.array(case.shape(1, large=0), "float32")
    x = case.array(case.broadcasting_to(y.shape), "float32")
    ours = pten.run_op("expand_as_v2", {"X": case.tensor(x), "Y": case.tensor(y)})["Out"]
    assert_equal(ours, paddle.expand_as(to_paddle(x), to_paddle(y)))


def test_expand_refuses_a_size_below_minus_one_where_paddle_gives_no_elements():
    x = np.ones(3, "float32")
    assert to_numpy(paddle.expand(to_paddle(x), [-2])).shape == (0,)
    with pytest.raises(ValueError, match="negative size -2"):
        pten.expand(to_pten(x), [-2])
