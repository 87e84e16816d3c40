"""mean, prod, max, min, all, any, their indices, cumsum and softmax."""

import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import COMPLEX, DTYPES, FLOATS, INTEGERS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, torch_dtype, widened

ORDERED = ["bool", *INTEGERS, *FLOATS]
PADDLES = ["int32", "int64", "float32", "float64"]  # Those that it has every CPU kernel for.

pytestmark = pytest.mark.cases(100)


def draw(case, dtypes, *, empty=0.05, special=False):
    x = case.array(case.shape(min_rank=1, empty=empty), case.choice(dtypes), special=special)
    return x, case.axes(x.ndim, least=1), case.chance()


def one_axis(case, x):
    return None if case.chance(0.2) else case.axis(x.ndim)


def shifted(x):
    """The tolerance follows the largest result, so the terms must not cancel in all of them."""
    return np.asarray(x + np.abs(x).max(initial=0) / 4).astype(x.dtype)


def test_mean(case):
    x, axis, keepdim = draw(case, FLOATS + COMPLEX)
    x = shifted(x)
    actual = pten.mean(case.tensor(x), axis, keepdim)
    assert_close(actual, torch.mean(to_torch(widened(x)), axis, keepdim))
    if x.size > 0 or x.dtype.kind != "c":
        assert_close(actual, paddle.mean(to_paddle(widened(x)), axis, keepdim))


@pytest.mark.cases(30)
def test_mean_of_integers(case):
    shape = case.shape(min_rank=1, empty=0, large=0)
    x = case.rng.integers(-50, 100, shape).astype(case.choice(["int32", "int64"]))
    axis = case.axes(x.ndim, least=1)
    assert_equal(pten.mean(case.tensor(x), axis), paddle.mean(to_paddle(x), axis))
    expected = torch.mean(to_torch(x), axis, dtype=torch.float32)
    assert_close(pten.mean(case.tensor(x), axis, dtype="float32"), expected)


def test_prod(case):
    x = case.array(case.shape(min_rank=1, large=0), case.choice(DTYPES))
    if x.dtype.kind in "iu":
        x |= 1  # Or a long product would wrap to 0.
    elif x.dtype.kind != "b":
        x = (1 + widened(x) / 200).astype(x.dtype)
    axis, keepdim = case.axis(x.ndim), case.chance()
    dtype = torch.int32 if x.dtype == np.int32 else None  # PyTorch widens every integer.
    expected = torch.prod(to_torch(widened(x)), axis, keepdim, dtype=dtype)
    assert_close(pten.prod(case.tensor(x), axis, keepdim), expected)
    if x.dtype.name in PADDLES + COMPLEX:
        axes = case.axes(x.ndim)
        expected = paddle.prod(to_paddle(x), axes, keepdim)
        assert_close(pten.prod(case.tensor(x), axes, keepdim), expected)


@pytest.mark.parametrize("name", ["max", "min"])
def test_max_and_min(case, name):
    x, axis, keepdim = draw(case, ORDERED, empty=0)
    if x.dtype.name in FLOATS and case.chance():
        x = case.with_non_finite(x)
    actual = getattr(pten, name)(case.tensor(x), axis, keepdim)
    assert_equal(actual, getattr(torch, f"a{name}")(to_torch(x), axis, keepdim))
    if x.dtype.name in PADDLES:
        assert_equal(actual, getattr(paddle, name)(to_paddle(x), axis, keepdim))


@pytest.mark.cases(50)
@pytest.mark.parametrize("name", ["all", "any"])
def test_all_and_any(case, name):
    x, axis, keepdim = draw(case, DTYPES, special=True)
    terms = max(np.prod([x.shape[a] for a in axis]), 1)
    is_rare = case.rng.random(x.shape) < 0.7 / terms
    x = np.where(is_rare == (name == "all"), np.zeros_like(x), np.where(x == 0, x.dtype.type(1), x))
    actual = getattr(pten, name)(case.tensor(x), axis, keepdim)
    assert_equal(actual, getattr(torch, name)(to_torch(x), axis, keepdim).bool())
    if x.dtype.name in ["bool", *PADDLES]:
        assert_equal(actual, getattr(paddle, name)(to_paddle(x), axis, keepdim))


@pytest.mark.parametrize("name", ["argmax", "argmin"])
def test_argmax_and_argmin(case, name):
    x, _, keepdim = draw(case, INTEGERS + FLOATS, empty=0, special=case.chance())
    axis, dtype = one_axis(case, x), case.choice(["int32", "int64"])
    actual = getattr(pten, name)(case.tensor(x), axis, keepdim, dtype)
    assert_equal(actual, getattr(torch, name)(to_torch(x), axis, keepdim).to(torch_dtype(dtype)))
    if x.dtype.name in PADDLES and np.isfinite(x).all():
        assert_equal(actual, getattr(paddle, name)(to_paddle(x), axis, keepdim, dtype))


@pytest.mark.parametrize("name", ["max", "min"])
def test_max_and_min_with_index(case, name):
    x, _, keepdim = draw(case, ORDERED, empty=0, special=case.chance())
    axis = case.axis(x.ndim)
    values, indices = getattr(pten, f"{name}_with_index")(case.tensor(x), axis, keepdim)
    expected = getattr(torch, name)(to_torch(x), axis, keepdim)
    assert_equal(values, expected.values)
    assert_equal(indices, expected.indices)


def test_cumsum(case):
    x, _, _ = draw(case, DTYPES)
    x = x if x.dtype.kind in "biu" else shifted(x)
    axis = one_axis(case, x)
    actual = pten.cumsum(case.tensor(x), axis)
    terms = to_torch(widened(x))
    assert_close(actual, terms.flatten().cumsum(0) if axis is None else terms.cumsum(axis))
    if x.dtype.name in INTEGERS + PADDLES + COMPLEX and x.size < 10_000:
        assert_close(actual, paddle.cumsum(to_paddle(x), axis))


def test_softmax(case):
    x, _, _ = draw(case, FLOATS)
    axis, dtype = case.axis(x.ndim), case.choice([None, None, "float32", "float64"])
    if x.dtype.name in PADDLES:
        expected = paddle.nn.functional.softmax(to_paddle(x), axis, dtype)
        assert_close(pten.softmax(case.tensor(x), axis, dtype), expected)
    x[case.rng.random(x.shape) < 0.3] = -np.inf
    x = case.with_non_finite(x) if case.chance() else x
    expected = torch.softmax(to_torch(widened(x)), axis, dtype and torch_dtype(dtype))
    assert_close(pten.softmax(case.tensor(x), axis, dtype), expected)


def test_matches_paddles_legacy_ops(case):
    x = case.rng.integers(0, 3, case.shape(min_rank=1, max_rank=3, empty=0, large=0))
    reduction = {
        "dim": case.axes(x.ndim),
        "keep_dim": case.chance(),
        "reduce_all": case.chance(0.3),
    }
    along = {"axis": case.axis(x.ndim), "flatten": case.chance(0.3)}
    index = along | {"keepdims": case.chance(), "dtype": case.choice([-1, 2, 3])}
    scan = along | {"axis": -1} if along["flatten"] else along
    by_dim = reduction | {"reduce_all": False}  # With it, amax and amin give unwritten memory.
    name, dtype, attrs = case.choice(
        [
            *((f"reduce_{fold}", "float64", reduction) for fold in ["mean", "prod", "max", "min"]),
            *((f"reduce_{fold}", "float64", by_dim) for fold in ["amax", "amin"]),
            *((f"reduce_{fold}", "bool", reduction) for fold in ["all", "any"]),
            ("mean", "float32", {}),
            ("arg_max", "float32", index),
            ("arg_min", "int32", index),
            ("cumsum", "int32", scan | {"exclusive": case.chance(), "reverse": case.chance()}),
            ("softmax", "float32", {"axis": along["axis"]}),
        ]
    )
    x = x.astype(dtype)
    flat = [item for pair in attrs.items() for item in pair]
    expected = getattr(paddle._legacy_C_ops, name)(to_paddle(x), *flat)
    assert_close(pten.run_op(name, {"X": case.tensor(x)}, attrs)["Out"], expected)


def test_argmax_finds_the_nan_that_paddle_skips():
    x = np.array([1, np.nan, 3], np.float32)
    assert paddle.argmax(to_paddle(x)).item() == 2
    assert pten.argmax(x).item() == 1


def test_cumsum_does_not_drift_as_paddle_does():
    x = np.full(2**22, 0.1, np.float32)
    exact = x.cumsum(dtype=np.float64)
    assert abs(paddle.cumsum(to_paddle(x))[-1].item() / exact[-1] - 1) > 1e-2
    np.testing.assert_allclose(to_numpy(pten.cumsum(x)), exact, rtol=1e-6)


def test_softmax_gives_a_masked_element_none_of_what_paddle_does():
    x = np.array([0, -np.inf], np.float32)
    assert paddle.nn.functional.softmax(to_paddle(x))[1].item() > 0
    assert pten.softmax(x).tolist() == [1, 0]


def onnx_reduce(function, identity=None):
    def reduce(x, axes=None, keepdims=1):
        if identity is not None and x.size == 0:  # ONNX defines what Paddle and pten refuse.
            widths = [(0, int(size == 0)) for size in x.shape]
            x = np.pad(x, widths, constant_values=identity)
        return function(x, axes, bool(keepdims))

    return reduce


def onnx_arg(function):
    def arg(x, axis=0, keepdims=1, select_last_index=0):
        if not select_last_index:
            return function(x, axis, bool(keepdims))
        return x.shape[axis] - 1 - to_numpy(function(np.flip(x, axis), axis, bool(keepdims)))

    return arg


def onnx_cumsum(x, axis, exclusive=0, reverse=0):
    return pten.cumsum(x, axis, x.dtype, bool(exclusive), bool(reverse))


@onnx_nodes.each(
    {
        "ArgMax": onnx_arg(pten.argmax),
        "ArgMin": onnx_arg(pten.argmin),
        "CumSum": onnx_cumsum,
        "GlobalAveragePool": lambda x: pten.mean(x, [2, 3], keepdim=True),
        "GlobalMaxPool": lambda x: pten.max(x, [2, 3], keepdim=True),
        "ReduceMax": onnx_reduce(pten.max, -np.inf),
        "ReduceMean": onnx_reduce(pten.mean),
        "ReduceMin": onnx_reduce(pten.min, np.inf),
        "ReduceProd": onnx_reduce(pten.prod),
        "Softmax": pten.softmax,
    },
    count=89,
)
def test_onnx(node):
    node.check()
