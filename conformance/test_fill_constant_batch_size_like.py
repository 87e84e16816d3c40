import numpy as np
import paddle
import torch

import pten
from cases import DTYPES, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, torch_dtype


def draw(case, empty=0.05):
    """An input, a shape, and the two indices."""
    shape, input_shape = case.shape(1, empty=empty), case.shape(1, large=0)
    source, target = (
        case.integer(0, len(input_shape) - 1),
        case.integer(0, len(shape) - 1),
    )
    input_shape[source] = min(shape[target], 1000)
    shape[target] = case.choice([-1, 1, 7])
    return case.array(input_shape, "float32"), shape, source, target


def paddle_fill(x, shape, dtype, value, source=0, target=0):
    return paddle._C_ops.full_batch_size_like(
        to_paddle(x),
        shape,
        getattr(paddle, dtype),
        value,
        source,
        target,
        paddle.CPUPlace(),
    )


def test_against_paddle(case):
    x, shape, *indices = draw(case, empty=0)  # See the test of empty results below.
    dtype = case.choice(["bool", "int32", "int64", "float32", "float64"])
    value = case.integer(0, 1) if dtype == "bool" else case.uniform(-1e6, 1e6)
    ours = pten.fill_constant_batch_size_like(case.tensor(x), shape, dtype, value, *indices)
    assert_equal(ours, paddle_fill(x, shape, dtype, value, *indices))


def test_against_torch(case):
    x, shape, source, target = draw(case)
    dtype = case.choice(DTYPES)
    value = case.array([], dtype, special=True).item()
    ours = pten.fill_constant_batch_size_like(case.tensor(x), shape, dtype, value, source, target)
    shape[target] = to_torch(x).size(source)
    assert_equal(ours, torch.full(shape, value, dtype=torch_dtype(dtype)))


def test_paddle_gives_an_empty_result_the_shape_of_the_input():
    x = np.ones((3, 0), "float32")
    ours = pten.fill_constant_batch_size_like(to_pten(x), [2, -1, 6], "float32", 1, 1, 1)
    assert to_numpy(ours).shape == (2, 0, 6)
    assert to_numpy(paddle_fill(x, [2, -1, 6], "float32", 1, 1, 1)).shape == (3, 0)


def test_paddle_rounds_an_int64_through_a_double():
    x, value = np.ones(1, "float32"), 2**53 + 1
    ours = pten.fill_constant_batch_size_like(to_pten(x), [-1], "int64", value)
    assert to_numpy(ours).tolist() == [value]
    assert to_numpy(paddle_fill(x, [-1], "int64", value)).tolist() == [value - 1]
