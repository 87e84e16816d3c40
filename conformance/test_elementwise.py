"""floor, square, logical_and, logical_not and where."""

import numpy as np
import paddle
import pytest
import torch

import pten
from cases import COMPLEX, DTYPES, FLOATS, HALVES, INTEGERS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, widened

# The dtypes for which Paddle has CPU kernels.
WIDE = ["int32", "int64", "float32", "float64", *COMPLEX]
PADDLE_LOGICAL = ["bool", "int8", "int16", *WIDE]
PADDLE_WHERE = ["bool", *WIDE]


def draw(case, dtypes):
    return case.array(case.shape(), case.choice(dtypes), special=True)


def draw_broadcast(case, *dtypes):
    shape = case.shape()
    return [case.array(case.broadcasting_to(shape), dtype, special=True) for dtype in dtypes]


def draw_pair_of_dtypes(case, dtypes):
    """Mostly equal, else a pair that promotes."""
    if case.chance(0.7):
        return [case.choice(dtypes)] * 2
    pairs = [case.random.sample(FLOATS, 2), [case.choice(dtypes), case.choice(COMPLEX)]]
    return case.random.sample(case.choice(pairs), 2)


def test_floor_against_both(case):
    x = draw(case, [*INTEGERS, *FLOATS, *FLOATS])
    ours = pten.floor(case.tensor(x))
    assert_equal(ours, paddle.floor(to_paddle(x)))
    assert_equal(ours, torch.floor(to_torch(x)))


def check_square(case, dtypes, square):
    dtype = case.choice(dtypes)
    # A peer may fuse the steps of a complex product, or rescue its infinities.
    x = case.array(case.shape(), dtype, special=dtype not in COMPLEX)
    compare = assert_close if dtype in COMPLEX else assert_equal
    compare(pten.square(case.tensor(x)), square(x))


def test_square_against_paddle(case):
    check_square(
        case,
        [*WIDE, *HALVES],
        lambda x: paddle.square(to_paddle(widened(x))).astype(x.dtype.name),
    )


def test_square_against_torch(case):
    check_square(case, [*INTEGERS, *FLOATS, *COMPLEX], lambda x: torch.square(to_torch(x)))


def test_logical_not_against_paddle(case):
    x = draw(case, PADDLE_LOGICAL)
    assert_equal(pten.logical_not(case.tensor(x)), paddle.logical_not(to_paddle(x)))


def test_logical_not_against_torch(case):
    x = draw(case, DTYPES)
    assert_equal(pten.logical_not(case.tensor(x)), torch.logical_not(to_torch(x)))


def test_logical_and_against_paddle(case):
    x, y = draw_broadcast(case, *draw_pair_of_dtypes(case, PADDLE_LOGICAL))
    ours = pten.logical_and(case.tensor(x), case.tensor(y))
    assert_equal(ours, paddle.logical_and(to_paddle(x), to_paddle(y)))


def test_logical_and_against_torch(case):
    x, y = draw_broadcast(case, *[case.choice(DTYPES)] * 2)
    ours = pten.logical_and(case.tensor(x), case.tensor(y))
    assert_equal(ours, torch.logical_and(to_torch(x), to_torch(y)))


def test_where_against_paddle(case):
    arrays = draw_broadcast(case, "bool", *draw_pair_of_dtypes(case, PADDLE_WHERE))
    assert_equal(pten.where(*map(case.tensor, arrays)), paddle.where(*map(to_paddle, arrays)))


def test_where_against_torch(case):
    arrays = draw_broadcast(case, "bool", *[case.choice(DTYPES)] * 2)
    assert_equal(pten.where(*map(case.tensor, arrays)), torch.where(*map(to_torch, arrays)))


@pytest.mark.parametrize("shape", [[], [2]])
@pytest.mark.parametrize("dtypes", [("int32", "int64"), ("bool", "int32"), ("int32", "float32")])
def test_pairs_that_paddle_does_not_promote_are_refused(dtypes, shape):
    arrays = [np.ones(2, "bool"), np.ones(2, dtypes[0]), np.ones(shape, dtypes[1])]
    for library, convert, error in [
        (pten, to_pten, ValueError),
        (paddle, to_paddle, TypeError),
    ]:
        condition, x, y = map(convert, arrays)
        with pytest.raises(error, match="promot"):
            library.where(condition, x, y)
        with pytest.raises(error, match="promot"):
            library.logical_and(x, y)


@pytest.mark.parametrize("dtype", ["uint8", *HALVES])
@pytest.mark.parametrize(
    "call",
    [
        lambda library, x: library.square(x),
        lambda library, x: library.logical_not(x),
        lambda library, x: library.logical_and(x, x),
        lambda library, x: library.where(x.astype("bool"), x, x),
    ],
)
def test_narrow_dtypes_have_no_cpu_kernel_in_paddle(call, dtype):
    x = np.arange(3).astype(dtype)
    assert to_numpy(call(pten, to_pten(x))).shape == (3,)
    with pytest.raises(RuntimeError, match="not registered"):
        call(paddle, to_paddle(x))
