"""matmul and dot. This process has the BLAS of NumPy, PyTorch and Paddle loaded beside pten's."""

import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import COMPLEX, FLOATS, assert_close, assert_equal
from peers import to_paddle, to_torch, widened


def away_from_zero(case, shape, dtype):
    """No sum cancels, so a result of one element has a tolerance that means something."""
    x = case.rng.uniform(0.5, 1.5, shape)
    if dtype in COMPLEX:
        x = x + 1j * case.rng.uniform(-0.5, 0.5, shape)
    return case.repeating(x.astype(dtype))


def draw(case):
    dtype = case.choice(FLOATS + COMPLEX)
    batch = [case.integer(1, 4) for _ in range(case.integer(0, 3))]
    longest = 600 if case.chance(0.15) and len(batch) < 2 else 40
    m, k, n = (case.choice([1, *[case.integer(2, longest)] * 4]) for _ in range(3))

    def factor(rows, cols):
        transpose = case.chance(0.4)
        matrix = [cols, rows] if transpose else [rows, cols]
        shape = [k] if case.chance(0.15) else case.broadcasting_to(batch) + matrix
        return away_from_zero(case, shape, dtype), transpose

    (x, transpose_x), (y, transpose_y) = factor(m, k), factor(k, n)
    return x, y, transpose_x, transpose_y


@pytest.mark.cases(150)
def test_matmul_against_paddle(case):
    x, y, *transposes = draw(case)
    expected = paddle.matmul(to_paddle(widened(x)), to_paddle(widened(y)), *transposes)
    assert_close(pten.matmul(case.tensor(x), case.tensor(y), *transposes), expected)


@pytest.mark.cases(150)
def test_matmul_by_name_against_torch(case):
    x, y, transpose_x, transpose_y = draw(case)

    def factor(array, transpose):
        tensor = to_torch(widened(array))
        return tensor.mT if transpose and array.ndim > 1 else tensor

    inputs = {"X": case.tensor(x), "Y": case.tensor(y)}
    actual = pten.run_op("matmul_v2", inputs, {"trans_x": transpose_x, "trans_y": transpose_y})
    assert_close(actual["Out"], factor(x, transpose_x) @ factor(y, transpose_y))


@pytest.mark.cases(80)
def test_dot(case):
    dtype = case.choice([*FLOATS, *COMPLEX, "int32", "int64"])
    shape = [case.integer(1, 9)] * case.integer(0, 1) + [case.choice([0, 3, 50, 777, 9000])]
    if "int" in dtype:
        x, y = (case.rng.integers(-99, 99, shape).astype(dtype) for _ in range(2))
    else:
        x, y = (away_from_zero(case, shape, dtype) for _ in range(2))
    actual = pten.dot(case.tensor(x), case.tensor(y))
    x, y = widened(x), widened(y)
    assert_close(actual, paddle.dot(to_paddle(x), to_paddle(y)))
    assert_close(actual, (to_torch(x) * to_torch(y)).sum(-1, dtype=to_torch(x).dtype))


def test_an_empty_inner_size_gives_zeros():
    x, y = np.ones([2, 3, 0], "float32"), np.ones([0, 4], "float32")
    assert_equal(pten.matmul(x, y), paddle.matmul(to_paddle(x), to_paddle(y)))


def test_the_threads_of_torch_are_left_alone():
    before = torch.get_num_threads()
    x = np.ones([300, 300], "float32")
    assert_equal(pten.matmul(x, x), x @ x)
    assert torch.get_num_threads() == before


@onnx_nodes.each({"MatMul": pten.matmul}, count=7)
def test_onnx(node):
    node.check()
