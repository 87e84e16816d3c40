import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import FLOATS, INTEGERS, assert_equal
from peers import to_paddle, to_torch

PADDLE_DTYPES = ["int32", "int64", "float32", "float64"]


def draw(case, dtypes, special=True):
    shape = case.shape(large=0.03)
    x = case.array(shape, case.choice(dtypes), special=special and case.chance())
    return x, case.axis(max(x.ndim, 1)), case.chance()


def draw_k(case, x, axis):
    size = x.shape[axis] if x.ndim else 1
    return min(size, case.choice([1, 5, case.integer(1, size + 1)]))


@pytest.mark.cases(100)
def test_matches_a_stable_sort_in_torch(case):
    x, axis, descending = draw(case, ["bool", *INTEGERS, *FLOATS])
    values, indices = torch.sort(to_torch(x), dim=axis, descending=descending, stable=True)
    assert_equal(pten.sort(case.tensor(x), axis, descending), values)
    assert_equal(pten.argsort(case.tensor(x), axis, descending), indices)

    k = draw_k(case, x, axis)
    top = pten.topk(case.tensor(x), k, axis, descending)
    assert_equal(top.values, values.narrow(axis, 0, k) if x.ndim else values)
    assert_equal(top.indices, indices.narrow(axis, 0, k) if x.ndim else indices)


@pytest.mark.cases(60)
def test_matches_a_stable_sort_in_paddle(case):
    x, axis, descending = draw(case, PADDLE_DTYPES)
    attrs = {"axis": axis, "descending": descending, "stable": True}
    actual = pten.run_op("argsort", inputs={"X": case.tensor(x)}, attrs=attrs)
    assert_equal(actual["Out"], paddle.sort(to_paddle(x), **attrs))
    assert_equal(actual["Indices"], paddle.argsort(to_paddle(x), **attrs))


@pytest.mark.cases(60)
def test_topk_matches_paddle_where_there_are_no_ties(case):
    shape = case.shape(min_rank=1, empty=0, large=0.03)
    x = case.rng.permutation(np.prod(shape)).reshape(shape).astype(case.choice(PADDLE_DTYPES))
    axis, largest = case.choice([None, case.axis(x.ndim)]), case.chance()
    k = draw_k(case, x, -1 if axis is None else axis)
    expected = paddle.topk(to_paddle(x), k, axis, largest)
    for actual, wanted in zip(pten.topk(case.tensor(x), k, axis, largest), expected, strict=True):
        assert_equal(actual, wanted)


def top_k(x, k, axis=-1, largest=1, sorted=1):
    return pten.topk(x, k, axis, largest, sorted)


@onnx_nodes.each({"TopK": top_k}, count=7)
def test_onnx(node):
    node.check()
