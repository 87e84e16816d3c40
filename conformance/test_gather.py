import numpy as np
import paddle
import pytest
import torch

import pten
from cases import DTYPES, assert_equal
from peers import to_paddle, to_pten, to_torch

# Paddle has no float16 kernel on the CPU.
PADDLE_DTYPES = [dtype for dtype in DTYPES if dtype != "float16"]


def draw(case, dtypes):
    x = case.array(case.shape(min_rank=1), case.choice(dtypes), special=True)
    axis = case.axis(x.ndim)
    size = x.shape[axis]
    most = max(1, min(300, 500_000 * size // max(x.size, 1)))
    count = case.choice([case.integer(0, 5), case.integer(1, most), size]) if size > 0 else 0
    shape = case.choice([[count], [count], [count, 1], [] if size > 0 else [0]])
    index = case.rng.integers(-size, size, shape, case.choice(["int32", "int64"]))
    return x, case.repeating(np.asarray(index)), axis


def test_matches_paddle(case):
    x, index, axis = draw(case, PADDLE_DTYPES)
    expected = paddle.gather(to_paddle(x), to_paddle(index), axis)
    assert_equal(pten.gather(case.tensor(x), case.tensor(index), axis), expected)


def test_matches_torch(case):
    x, index, axis = draw(case, DTYPES)
    from_start = np.where(index < 0, index + x.shape[axis], index).ravel()
    expected = torch.index_select(to_torch(x), axis, to_torch(from_start))
    if index.ndim == 0:
        expected = expected.squeeze(axis)
    assert_equal(pten.gather(case.tensor(x), case.tensor(index), axis), expected)


@pytest.mark.cases(30)
def test_runs_by_name_with_a_tensor_for_the_axis(case):
    x, index, axis = draw(case, PADDLE_DTYPES)
    arrays = {"X": x, "Index": index, "Axis": np.array([axis])}
    expected = paddle.gather(*map(to_paddle, arrays.values()))
    inputs = {name: case.tensor(array) for name, array in arrays.items()}
    assert_equal(pten.run_op("gather", inputs=inputs, attrs={"axis": 0})["Out"], expected)


@pytest.mark.parametrize(
    ("index", "error"), [([1, 4], IndexError), ([1, -5], IndexError), ([[1, 2]], ValueError)]
)
def test_refuses_what_paddle_refuses(index, error):
    x, index = np.zeros((4, 3), "float32"), np.array(index)
    with pytest.raises(error):
        paddle.gather(to_paddle(x), to_paddle(index))
    with pytest.raises(error, match="gather: index"):
        pten.gather(to_pten(x), to_pten(index))


@pytest.mark.parametrize(
    ("shape", "index", "axis"),
    [((4, 3), 0, -3), ((0, 3), 0, 0), ((4, 0), 9, 0)],
    ids=["axis below -rank", "index into an empty axis", "bad index for an empty result"],
)
def test_refuses_what_paddle_lets_through(shape, index, axis):
    x, index = np.zeros(shape, "float32"), np.array([index])
    assert paddle.gather(to_paddle(x), to_paddle(index), axis).shape[0] == 1
    with pytest.raises(IndexError, match="out of range"):
        pten.gather(to_pten(x), to_pten(index), axis)
