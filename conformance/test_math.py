"""The elementwise operators of math.h and logic.h. The gtest suites bound their errors in ULP."""

import functools

import ml_dtypes
import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import COMPLEX, DTYPES, FLOATS, HALVES, INTEGERS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, widened

pytestmark = pytest.mark.cases(12)

REALS = [*INTEGERS, *FLOATS]
WIDE = ["int32", "int64", "float32", "float64"]

# The dtypes that pten takes and PyTorch has.
EXACT = {
    **dict.fromkeys(["abs", "ceil", "round", "sign", "relu"], REALS),
    **dict.fromkeys(["neg", "conj"], (*REALS, *COMPLEX)),
    **dict.fromkeys(["isnan", "isinf", "isfinite"], DTYPES),
}
ROUNDED = ["sqrt", "rsqrt", "exp", "log", "log2", "sin", "cos", "tanh", "sigmoid"]
BINARY = {
    **dict.fromkeys(["maximum", "minimum", "floor_divide", "remainder", "pow"], REALS),
    **dict.fromkeys(["less_than", "less_equal", "greater_than", "greater_equal"], ("bool", *REALS)),
    **dict.fromkeys(["logical_or", "logical_xor"], DTYPES),
}
TORCH_NAMES = {"less_than": "less", "greater_than": "greater", "conj": "conj_physical"}


def by_torch(name, *arrays, **options):
    return to_numpy(getattr(torch, TORCH_NAMES.get(name, name))(*map(to_torch, arrays), **options))


def by_paddle(name, *arrays, **options):
    function = getattr(paddle, name, None) or getattr(paddle.nn.functional, name)
    return to_numpy(function(*map(to_paddle, arrays), **options))


PEERS = pytest.mark.parametrize("peer", [by_torch, by_paddle])


def draw_dtype(case, peer, dtypes):
    return case.choice(dtypes if peer is by_torch else [d for d in dtypes if d in WIDE])


def expected_of(peer, name, *arrays, **options):
    """Halves are computed in float32."""
    result = peer(name, *map(widened, arrays), **options)
    narrows = arrays[0].dtype.name in HALVES and result.dtype == np.float32
    with np.errstate(over="ignore"):
        return result.astype(arrays[0].dtype) if narrows else result


def assert_each_close(actual, expected):
    """Each element within a few units in its own last place, but for denormals."""
    actual = to_numpy(actual)
    if actual.dtype.kind in "biu":
        return assert_equal(actual, expected)
    assert actual.dtype == expected.dtype
    limits = ml_dtypes.finfo(actual.dtype)
    bound = float(limits.eps) * (1 if limits.bits == 16 else 8)
    values = (array.astype(np.float64) for array in (actual, expected))
    return np.testing.assert_allclose(*values, bound, float(limits.tiny), strict=True)


def plus_zero(tensor):
    """Without -0, for a peer that gives a zero either sign."""
    array = to_numpy(tensor)
    return np.where(array == 0, np.zeros_like(array), array)


@PEERS
@pytest.mark.parametrize("name", EXACT)
def test_exact_functions(case, peer, name):
    dtypes = FLOATS if (peer, name) == (by_paddle, "relu") else EXACT[name]
    x = case.array(case.shape(), draw_dtype(case, peer, dtypes), special=True)
    if (peer, name) in [(by_torch, "sign"), (by_paddle, "relu")]:  # They give 0 for NaN.
        x = np.where(x != x, np.ones_like(x), x)
    actual, expected = getattr(pten, name)(case.tensor(x)), expected_of(peer, name, x)
    if (peer, name) in [(by_torch, "relu"), (by_paddle, "neg")]:
        actual, expected = plus_zero(actual), plus_zero(expected)
    if (peer, name) == (by_torch, "neg") and x.dtype.kind == "c":  # Its vectors subtract from 0.
        actual, expected = to_numpy(actual) + 0, expected + 0
    assert_equal(actual, expected)


@PEERS
@pytest.mark.parametrize("name", ROUNDED)
def test_rounded_functions(case, peer, name):
    x = case.array(case.shape(), draw_dtype(case, peer, [*FLOATS, "int32"]), special=True)
    if (peer, name) == (by_paddle, "sqrt"):  # See the test of the differences.
        x = np.where(np.isinf(x), np.ones_like(x), x)
    assert_each_close(getattr(pten, name)(case.tensor(x)), expected_of(peer, name, x))


@PEERS
@pytest.mark.parametrize("name", BINARY)
def test_binary_operators(case, peer, name):
    shape, dtype = case.shape(empty=0), draw_dtype(case, peer, BINARY[name])
    divides = name in ("floor_divide", "remainder")
    # Where a quotient overflows, the peers' remainder is NaN.
    x, y = (case.array(case.broadcasting_to(shape), dtype, special=not divides) for _ in "xy")
    if dtype in INTEGERS and divides:
        y = np.where(np.isin(y, [0, -1]), np.ones_like(y), y)
    if dtype in INTEGERS and name == "pow":  # Paddle's are exact only as far as a double.
        x, y = np.asarray(x % 9 - 2), np.asarray(y % 9)
    actual, expected = (
        getattr(pten, name)(case.tensor(x), case.tensor(y)),
        expected_of(peer, name, x, y),
    )
    if name in ("pow", "floor_divide"):
        assert_each_close(actual, expected)
    else:
        assert_equal(plus_zero(actual), plus_zero(expected))


@pytest.mark.cases(40)
def test_pow_by_a_number(case):
    x = case.array(case.shape(), case.choice(["float32", "float64"]), special=True)
    y = case.choice([-2, -1, -0.5, 0, 0.5, 1, 2, 3, 2.25])
    if y in (-1, 1, 3):  # See the test of the differences.
        x = np.where(np.isinf(x) | (x == 0), abs(x), x)
    assert_each_close(pten.pow(case.tensor(x), y), by_paddle("pow", x, y=y))


@PEERS
@pytest.mark.cases(40)
def test_clip(case, peer):
    x = case.array(case.shape(), draw_dtype(case, peer, REALS), special=peer is by_torch)
    bounds = {"min": case.choice([1, 0.5]), "max": case.choice([6, 2.5])}
    bounds.pop(case.choice(["min", "max", None] if x.dtype.kind == "f" else [None]), None)
    assert_equal(pten.clip(case.tensor(x), **bounds), expected_of(peer, "clip", x, **bounds))


@pytest.mark.cases(40)
def test_scale_against_paddle(case):
    x = case.array(case.shape(), case.choice([*WIDE, "complex64"]))
    options = {"scale": case.uniform(-3, 3), "bias": case.uniform(-3, 3)}
    options["bias_after_scale"] = case.chance()
    assert_close(pten.scale(case.tensor(x), **options), by_paddle("scale", x, **options))


@PEERS
def test_round_to_decimals(case, peer):
    x, decimals = case.array(case.shape(), case.choice(["float32", "float64"])), case.integer(-1, 4)
    assert_equal(pten.round(case.tensor(x), decimals), peer("round", x, decimals=decimals))


@pytest.mark.parametrize("name", BINARY)
@pytest.mark.parametrize("shape", [(), (2,)])
def test_promotion_against_paddle(name, shape):
    x, y = np.ones(2, "float32"), np.ones(shape, "float64")
    assert_equal(getattr(pten, name)(to_pten(x), to_pten(y)), by_paddle(name, x, y))


def test_differences_from_paddle():
    nan, infinity, zero = np.float32([np.nan]), np.float32([np.inf]), np.int32([0])
    assert by_paddle("relu", nan) == 0
    assert_equal(pten.relu(nan), nan)
    assert by_paddle("clip", infinity, min=0) == np.finfo("float32").max
    assert_equal(pten.clip(infinity, 0), infinity)
    assert np.isnan(by_paddle("sqrt", infinity.repeat(16))).all()
    assert_equal(pten.sqrt(infinity), infinity)
    assert (by_paddle("pow", np.float32([-0.0] * 16), y=-1) == infinity).all()
    assert_equal(pten.pow(np.float32([-0.0]), -1), -infinity)
    assert (by_paddle("pow", -infinity.repeat(16), y=3) == infinity).all()
    assert_equal(pten.pow(-infinity, 3), -infinity)
    with pytest.raises(Exception, match="division by zero"):
        by_paddle("floor_divide", zero, zero)
    assert_equal(pten.floor_divide(zero, zero), zero)


def div(x, y):
    if x.dtype.kind == "f":
        return pten.divide(x, y)
    return pten.floor_divide(pten.subtract(x, mod(x, y, fmod=1)), y)


def mod(x, y, fmod=0):
    if not fmod:
        return pten.remainder(x, y)
    return pten.multiply(pten.sign(x), pten.remainder(pten.abs(x), pten.abs(y)))


def power(x, y):
    common = np.result_type(x, y)
    return pten.cast(pten.pow(pten.cast(x, common), pten.cast(y, common)), x.dtype)


def clip(x, low=None, high=None):
    # Where the bounds cross, ONNX takes the upper one.
    return pten.clip(pten.clip(x, min=low), max=high)


def is_inf(x, detect_negative=1, detect_positive=1):
    detected = pten.where(pten.less_than(x, 0), bool(detect_negative), bool(detect_positive))
    return pten.logical_and(pten.isinf(x), detected)


def equal(x, y):
    if x.dtype == object:  # Strings, as their places in a vocabulary.
        x, y = (np.searchsorted(np.union1d(x, y), words) for words in (x, y))
    return pten.equal(x, y)


def folding(function):
    return lambda *inputs: functools.reduce(function, inputs)


SAME_NAMES = "Abs Add Ceil Cos Exp IsNaN Log Neg Relu Round Sigmoid Sign Sin Sqrt Tanh"

OPERATORS = {
    **{name: getattr(pten, name.lower()) for name in SAME_NAMES.split()},
    "Clip": clip,
    "Div": div,
    "Equal": equal,
    "Greater": pten.greater_than,
    "GreaterOrEqual": pten.greater_equal,
    "IsInf": is_inf,
    "Less": pten.less_than,
    "LessOrEqual": pten.less_equal,
    "Max": folding(pten.maximum),
    "Min": folding(pten.minimum),
    "Mod": mod,
    "Mul": pten.multiply,
    "Or": pten.logical_or,
    "Pow": power,
    "Reciprocal": lambda x: pten.pow(x, -1),
    "Sub": pten.subtract,
    "Xor": pten.logical_xor,
}


@onnx_nodes.each(OPERATORS, count=189)
def test_onnx(node):
    node.check()
