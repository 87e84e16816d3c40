import numpy as np
import paddle
import pytest
import torch

import pten
from cases import COMPLEX, DTYPES, FLOATS, HALVES, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, torch_dtype


def draw(case, dtypes=DTYPES):
    shape = case.shape(large=0.15)
    x = case.array(shape, case.choice(dtypes))
    if x.dtype.kind not in "biu" and x.size > 0:
        # The tolerance follows the largest result, so the terms must not cancel in all of them.
        x = (x + np.abs(x).max() / 4).astype(x.dtype)
    axis = case.axes(len(shape)) if shape else case.choice([[], [0], [-1]])
    if len(axis) == 1 and case.chance():
        axis = axis[0]
    return np.asarray(x), None if axis == [] and case.chance() else axis, case.chance()


def test_matches_paddle(case):
    x, axis, keepdim = draw(case)
    expected = paddle.sum(to_paddle(x), axis, keepdim=keepdim)
    assert_close(pten.sum(case.tensor(x), axis, keepdim=keepdim), expected)


def test_matches_torch(case):
    x, axis, keepdim = draw(case)
    dtype = "int64" if x.dtype.kind in "biu" else None  # PyTorch widens every integer.
    expected = torch.sum(to_torch(x), axis, keepdim)
    assert_close(pten.sum(case.tensor(x), axis, dtype, keepdim), expected)


def test_nan_and_infinity_match_paddle_and_torch(case):
    x, axis, keepdim = draw(case, FLOATS)
    x = case.repeating(case.with_non_finite(x))
    actual = pten.sum(case.tensor(x), axis, keepdim=keepdim)
    assert_close(actual, paddle.sum(to_paddle(x), axis, keepdim=keepdim))
    assert_close(actual, torch.sum(to_torch(x), axis, keepdim))


@pytest.mark.cases(60)
def test_nan_and_infinity_stay_in_their_part_of_a_complex_sum(case):
    x, axis, keepdim = draw(case, COMPLEX)
    x.real, x.imag = case.with_non_finite(x.real), case.with_non_finite(x.real)
    actual = to_numpy(pten.sum(case.tensor(x), axis, keepdim=keepdim))
    for expected in (
        to_numpy(paddle.sum(to_paddle(x), axis, keepdim=keepdim)),
        to_numpy(torch.sum(to_torch(x), axis, keepdim)),
    ):
        assert_close(actual.real, expected.real)
        assert_close(actual.imag, expected.imag)


def test_casts_first_as_paddle_and_torch_do(case):
    shape = case.shape(min_rank=1, empty=0)
    x = case.rng.uniform(0, 4, shape).astype(case.choice(["bool", "uint8", "int32", *FLOATS]))
    axis, dtype = case.axes(len(shape), least=1), case.choice(DTYPES)
    actual = pten.sum(case.tensor(x), axis, dtype)
    assert_close(actual, torch.sum(to_torch(x), axis, dtype=torch_dtype(dtype)))
    if x.dtype.name not in HALVES and dtype not in HALVES:  # The next two tests show why.
        assert_close(actual, paddle.sum(to_paddle(x), axis, dtype))


@pytest.mark.parametrize("half", HALVES)
def test_casts_halves_first_where_paddle_casts_their_sum(half):
    x = np.full(2, 0.75, half)
    assert paddle.sum(to_paddle(x), dtype="int32").item() == 1
    assert_equal(pten.sum(to_pten(x), dtype="int32"), np.int32(0))


def test_adds_in_float32_after_a_cast_to_halves_where_paddle_stalls():
    x = np.ones((4096, 3), np.float32)
    assert_equal(paddle.sum(to_paddle(x), 0, "bfloat16"), np.full(3, 256, "bfloat16"))
    assert_equal(pten.sum(x, 0, "bfloat16"), np.full(3, 4096, "bfloat16"))


@pytest.mark.cases(60)
def test_matches_paddles_legacy_op(case):
    x, _, keepdim = draw(case, ["bool", "int32", "int64", "float32", "float64"])
    drawn = {"dim": case.axes(x.ndim), "keep_dim": keepdim, "reduce_all": case.chance(0.3)}
    attrs = {name: value for name, value in drawn.items() if case.chance(0.8)}
    flat = [item for pair in attrs.items() for item in pair]
    expected = paddle._legacy_C_ops.reduce_sum(to_paddle(x), *flat)
    assert_close(pten.run_op("reduce_sum", {"X": case.tensor(x)}, attrs)["Out"], expected)


def test_does_not_drift_on_a_long_axis_as_paddle_does():
    x = np.full((2**20, 3), 0.1, np.float32)
    exact = x.sum(0, np.float64)
    assert np.all(np.abs(to_numpy(paddle.sum(to_paddle(x), 0)) / exact - 1) > 1e-3)
    np.testing.assert_allclose(to_numpy(pten.sum(x, 0)), exact, rtol=1e-6)


def test_keeps_the_dtype_that_paddle_drops_for_an_empty_input():
    x = np.zeros((0, 3), np.float32)
    assert paddle.sum(to_paddle(x), 0, "float64").dtype == paddle.float32
    assert_equal(pten.sum(x, 0, "float64"), np.zeros(3, np.float64))


def test_refuses_a_repeated_axis_as_paddle_does():
    x = np.ones((2, 3), np.float32)
    with pytest.raises(ValueError, match="duplicate"):
        paddle.sum(to_paddle(x), [1, -1])
    with pytest.raises(ValueError, match="names axis 1 twice"):
        pten.sum(x, [1, -1])
