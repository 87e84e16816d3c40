import warnings

import numpy as np
import paddle

import pten
from cases import DTYPES, INTEGERS, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, torch_dtype


def draw_cast(case):
    source, target = case.choice(DTYPES), case.choice(DTYPES)
    # A float that an integer cannot hold is undefined in the peers.
    truncates = target in INTEGERS and source not in ["bool", *INTEGERS]
    x = case.array(case.shape(), source, special=not truncates)
    return (np.asarray(abs(x)).astype(source) if truncates and target == "uint8" else x), target


def test_cast_against_paddle(case):
    x, dtype = draw_cast(case)
    assert_equal(pten.cast(case.tensor(x), dtype), paddle.cast(to_paddle(x), dtype))


def test_cast_against_torch(case):
    x, dtype = draw_cast(case)
    with warnings.catch_warnings(action="ignore"):  # That the imaginary part is dropped.
        expected = to_torch(x).to(torch_dtype(dtype))
    assert_equal(pten.cast(case.tensor(x), dtype), expected)


def test_cast_saturates_where_paddle_gives_the_lowest_integer():
    x = np.array([np.nan, 1e30, -1e30], "float32")
    assert to_numpy(pten.cast(to_pten(x), "int32")).tolist() == [0, 2**31 - 1, -(2**31)]
    assert paddle.cast(to_paddle(x), "int32").tolist() == [-(2**31)] * 3


def test_assign_against_both(case):
    x = case.array(case.shape(), case.choice(DTYPES), special=True)
    ours = pten.assign(case.tensor(x))
    assert_equal(ours, paddle.assign(to_paddle(x)))
    assert_equal(ours, to_torch(x).clone())
