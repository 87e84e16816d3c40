"""The peers compute in float64 here, because their float32 variance cancels in small groups."""

import math

import numpy as np
import paddle
import pytest
import torch

import pten
from cases import FLOATS, assert_close, without_repeats
from peers import to_numpy, to_paddle, to_pten, to_torch


def draw(case, dtypes, *, least_group=1, empty=0.05):
    """x with channels first, the number of groups, epsilon, the weight and the bias.

    A group has at least `least_group` elements that are not repeats of each other.
    """
    batch, _, *pixels = case.shape(min_rank=2, max_rank=5, empty=empty)
    others = max(batch * math.prod(pixels), 1)
    groups = case.choice([1, 2, 3, 32] if others < 2000 else [1, 2])
    group_channels = case.choice([1, 2, 5, 8, 19] if others < 2000 else [1, 3])
    group_channels = max(group_channels, -(-least_group // max(math.prod(pixels), 1)))
    channels = groups * group_channels
    dtype = case.choice(dtypes)
    x = case.array([batch, channels, *pixels], dtype)
    _, *distinct = without_repeats(x).shape
    if x.size and min(distinct[0], group_channels) * math.prod(distinct[1:]) < least_group:
        x = case.array(x.shape, dtype, repeats=False)
    weight, bias = (case.array([channels], dtype) if case.chance(0.7) else None for _ in range(2))
    return x, groups, case.choice([1e-5, 1e-6, 0.1]), weight, bias


def optional(convert, array):
    return None if array is None else convert(array)


def as_doubles(convert, *arrays):
    return [optional(lambda a: convert(a.astype("float64")), array) for array in arrays]


def assert_rounds(actual, expected, dtype):
    """The bound against a float64 reference is tighter than that between frameworks."""
    with np.errstate(over="ignore"):
        assert_close(actual, to_numpy(expected).astype(dtype), bound=1e-5)


def test_matches_paddle(case):
    # Even in float64, E[x²] - E[x]² misses the tolerance for a few nearly equal elements.
    x, groups, epsilon, weight, bias = draw(case, FLOATS, least_group=6, empty=0)
    layout = case.choice(["NCHW", "NHWC"])
    if layout == "NHWC":
        x = np.moveaxis(x, 1, -1)
    expected = paddle._C_ops.group_norm(
        *as_doubles(to_paddle, x, weight, bias), epsilon, groups, layout
    )
    arrays = {"X": x, "Scale": weight, "Bias": bias}
    results = pten.run_op(
        "group_norm",
        inputs={name: case.tensor(array) for name, array in arrays.items() if array is not None},
        attrs={"groups": groups, "epsilon": epsilon, "data_layout": layout},
    )
    assert_rounds(results["Y"], expected, x.dtype)


def test_matches_torch(case):
    x, groups, epsilon, weight, bias = draw(case, FLOATS, least_group=2)
    expected = torch.group_norm(
        *as_doubles(to_torch, x), groups, *as_doubles(to_torch, weight, bias), epsilon
    )
    layout = case.choice(["NCHW", "NHWC"])
    if layout == "NHWC":
        x, expected = np.moveaxis(x, 1, -1), expected.movedim(1, -1)
    parameters = (optional(case.tensor, array) for array in (weight, bias))
    actual = pten.group_norm(case.tensor(x), groups, epsilon, *parameters, layout)
    assert_rounds(actual, expected.contiguous(), x.dtype)


@pytest.mark.cases(60)
def test_a_constant_group_gives_the_bias(case):
    """The peers give their rounding error instead, such as 1e-13 for 0."""
    x, groups, epsilon, weight, bias = draw(case, FLOATS, empty=0)
    ones = [1] * (x.ndim - 2)
    x = np.broadcast_to(case.array([len(x), 1, *ones], x.dtype), x.shape)
    expected = (
        np.zeros_like(x) if bias is None else np.broadcast_to(bias.reshape(-1, *ones), x.shape)
    )
    parameters = (optional(case.tensor, array) for array in (weight, bias))
    assert_rounds(pten.group_norm(case.tensor(x), groups, epsilon, *parameters), expected, x.dtype)


def paddles_statistics(x, groups, layout):
    """Only a static program gives the op's Mean and Variance."""
    with paddle.pir_utils.IrGuard(), paddle.static.program_guard(paddle.static.Program()):
        data = paddle.static.data("x", x.shape, "float64")
        y = paddle._C_ops.group_norm(data, None, None, 1e-5, groups, layout)
        feed = {"x": np.array(x, "float64", order="C")}
        return paddle.static.Executor().run(feed=feed, fetch_list=y.get_defining_op().results()[1:])


@pytest.mark.cases(60)
def test_statistics_match_paddle(case):
    x, groups, *_ = draw(case, FLOATS, least_group=6, empty=0)
    layout = case.choice(["NCHW", "NHWC"])
    if layout == "NHWC":
        x = np.moveaxis(x, 1, -1)
    mean, variance = paddles_statistics(x, groups, layout)
    attrs = {"groups": groups, "data_layout": layout}
    results = pten.run_op("group_norm", inputs={"X": case.tensor(x)}, attrs=attrs)
    dtype = "float64" if x.dtype == np.float64 else "float32"
    assert_rounds(results["Mean"], mean, dtype)
    assert_rounds(results["Variance"], variance, dtype)


@pytest.mark.cases(60)
def test_statistics_match_torch(case):
    x, groups, *_ = draw(case, FLOATS, empty=0)
    variance, mean = torch.var_mean(
        as_doubles(to_torch, x)[0].reshape(len(x), groups, -1), 2, correction=0
    )
    results = pten.run_op("group_norm", inputs={"X": case.tensor(x)}, attrs={"groups": groups})
    dtype = "float64" if x.dtype == np.float64 else "float32"
    assert_rounds(results["Mean"], mean, dtype)
    assert_rounds(results["Variance"], variance, dtype)


@pytest.mark.parametrize("shape", [(0, 4, 3), (2, 4, 0)])
def test_empty_input_matches_paddle(shape):
    x = np.zeros(shape, "float32")
    assert_close(pten.group_norm(to_pten(x), 2), paddle.nn.functional.group_norm(to_paddle(x), 2))


@pytest.mark.parametrize("data_format", ["NCL", "NLC"])
def test_takes_paddles_formats_of_rank_3(data_format):
    x = (np.arange(72) % 7).astype("float32").reshape(2, 6, 6)
    expected = paddle.nn.functional.group_norm(to_paddle(x), 2, data_format=data_format)
    assert_close(pten.group_norm(to_pten(x), 2, data_format=data_format), expected)


def test_keeps_the_variance_that_paddle_loses():
    x = (1e4 + np.random.default_rng(0).standard_normal((1, 2, 4096))).astype("float32")
    exact = torch.group_norm(to_torch(x).double(), 1).numpy()
    assert np.abs(to_numpy(paddle.nn.functional.group_norm(to_paddle(x), 1)) - exact).max() > 1
    assert_rounds(pten.group_norm(to_pten(x), 1), exact, x.dtype)


def test_refuses_a_negative_epsilon_unlike_paddle():
    x = np.array([[-1, 1]], "float32")
    assert to_numpy(paddle.nn.functional.group_norm(to_paddle(x), 1, -0.75)).tolist() == [[-2, 2]]
    with pytest.raises(ValueError, match="epsilon"):
        pten.group_norm(to_pten(x), 1, -0.75)
