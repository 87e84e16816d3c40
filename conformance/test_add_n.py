import functools
from typing import NamedTuple

import numpy as np
import paddle
import pytest
import torch
from paddle.base import core
from paddle.base.proto import framework_pb2

import pten
from cases import COMPLEX, DTYPES, FLOATS, assert_equal
from peers import to_numpy, to_paddle, to_torch, widened

PADDLE_DTYPES = ["int32", "int64", *FLOATS, *COMPLEX]


class Sparse(NamedTuple):
    rows: list[int]
    value: np.ndarray
    height: int


def draw(case, dtypes):
    shape, dtype, special = case.shape(large=0.05), case.choice(dtypes), case.chance(0.2)
    count = case.choice([1, 2, 2, 3, 4, case.integer(5, 20)])
    return [case.array(shape, dtype, special=special) for _ in range(count)]


def test_matches_paddle(case):
    inputs = draw(case, PADDLE_DTYPES)
    expected = paddle.add_n([to_paddle(x) for x in inputs])
    assert_equal(pten.add_n([case.tensor(x) for x in inputs]), expected)


def test_matches_torch(case):
    inputs = draw(case, DTYPES)
    # PyTorch scales a complex addend by 1 + 0j, which turns an infinity into NaN.
    is_complex = inputs[0].dtype.kind == "c"
    terms = [to_torch(widened(x)) for x in inputs]
    terms = [torch.view_as_real(term) for term in terms] if is_complex else terms
    total = functools.reduce(torch.add, terms, torch.zeros_like(terms[0]))
    total = torch.view_as_complex(total) if is_complex else total
    expected = total.to(to_torch(inputs[0]).dtype)
    assert_equal(pten.add_n([case.tensor(x) for x in inputs]), expected)


def with_paddles_op(inputs):
    """Only the legacy operator, run on a scope, takes SelectedRows that a user has made."""
    scope, place = core.Scope(), core.CPUPlace()
    names = [f"x{i}" for i in range(len(inputs))]
    for name, x in zip(names, inputs, strict=True):
        if isinstance(x, Sparse):
            sparse = scope.var(name).get_selected_rows()
            sparse.set_height(x.height)
            sparse.set_rows(x.rows)
            sparse.get_tensor().set(x.value, place)
        else:
            scope.var(name).get_tensor().set(x, place)
    is_sparse = all(isinstance(x, Sparse) for x in inputs)
    out = scope.var("out").get_selected_rows() if is_sparse else scope.var("out").get_tensor()
    op = framework_pb2.OpDesc(type="sum")
    op.inputs.add(parameter="X", arguments=names)
    op.outputs.add(parameter="Out", arguments=["out"])
    core.Operator.create(op.SerializeToString()).run(scope, place)
    return (
        Sparse(out.rows(), np.array(out.get_tensor()), out.height()) if is_sparse else np.array(out)
    )


def with_pten(inputs, convert=lambda array: array):
    tensors = [
        pten.selected_rows(x.rows, convert(x.value), x.height)
        if isinstance(x, Sparse)
        else convert(x)
        for x in inputs
    ]
    out = pten.run_op("sum", {"X": tensors})["Out"]
    return (
        Sparse(list(out.rows), to_numpy(out.value), out.height) if out.is_selected_rows() else out
    )


def test_matches_paddle_on_selected_rows(case):
    dtype = case.choice(["int32", "int64", "float32", "float64"])
    height, width = case.choice([1, 5, 40, 2000]), case.choice([1, 3, 16, 77])
    inputs = []
    for _ in range(case.integer(1, 5)):
        count = case.choice([0, 1, 3, case.integer(0, height)])
        rows = case.rng.integers(0, height, count).tolist()
        sparse = Sparse(rows, case.array([count, width], dtype), height)
        inputs.append(sparse if case.chance(0.8) else case.array([height, width], dtype))

    actual, expected = with_pten(inputs, case.tensor), with_paddles_op(inputs)
    if isinstance(expected, Sparse):
        assert (actual.rows, actual.height) == (expected.rows, expected.height)
        actual, expected = actual.value, expected.value
    assert_equal(actual, expected)


def test_keeps_the_shape_of_rows_that_paddle_cuts_to_one_axis():
    x = Sparse([1], np.arange(4, dtype=np.float32).reshape(1, 2, 2), 3)
    assert with_paddles_op([x, x]).value.shape == (1, 2)
    assert_equal(with_pten([x, x]).value, 2 * x.value)


def test_skips_an_empty_input_that_paddle_takes_only_first():
    x, empty = np.ones((2, 3), np.float32), np.ones(0, np.float32)
    assert_equal(pten.add_n([empty, x]), paddle.add_n([to_paddle(empty), to_paddle(x)]))
    with pytest.raises(ValueError, match="same shape"):
        paddle.add_n([to_paddle(x), to_paddle(empty)])
    assert_equal(pten.add_n([x, empty]), x)


def test_refuses_a_number_beside_a_tensor():
    """Paddle accepts it, and reads past the end of the number."""
    with pytest.raises(ValueError, match="one dtype and shape"):
        pten.add_n([np.ones((), np.float32), np.ones((2, 3), np.float32)])
