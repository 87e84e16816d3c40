"""How operators take their arguments. What they compute is checked in conformance/."""

import inspect
import pickle
import pydoc
from typing import Any

import numpy as np
import paddle
import pytest
import torch

import pten
from pten import _schema

# Later releases may add parameters after these.
SIGNATURES = [
    "full(shape, fill_value, dtype='float32')",
    "interpolate(x, size=None, scale_factor=None, mode='nearest', align_corners=False, "
    "align_mode=0, data_format=None, antialias=False, convention='paddle')",
    "upsampling(inputs, scale, sample_type='nearest', multi_input_mode='concat')",
    "grid_sample(x, grid, mode='bilinear', padding_mode='zeros', align_corners=True, "
    "data_format=None)",
    "roi_align(x, boxes, boxes_num, output_size, spatial_scale=1.0, sampling_ratio=-1, "
    "aligned=True, data_format='NCHW')",
    "group_norm(x, num_groups, epsilon=1e-05, weight=None, bias=None, data_format='NCHW')",
    "sum(x, axis=None, dtype=None, keepdim=False)",
    "add_n(inputs)",
    "gather(x, index, axis=0)",
    "tile(x, repeat_times)",
    "where(condition, x, y)",
    "meshgrid(*xs)",
    "reshape(x, shape)",
    "slice(x, axes, starts, ends)",
    "strided_slice(x, axes, starts, ends, strides)",
    "fill_constant_batch_size_like(input, shape, dtype, value, input_dim_idx=0, output_dim_idx=0)",
    "floor(x)",
    "square(x)",
    "logical_and(x, y)",
    "logical_not(x)",
    "add(x, y)",
]

X = np.arange(6, dtype="float32").reshape(2, 3)
IMAGE = X.reshape(1, 1, 2, 3)

# For calls that the stubs would refuse.
untyped: Any = pten


@pytest.mark.parametrize("expected", SIGNATURES, ids=lambda text: text.split("(")[0])
def test_fixed_signatures(expected: str) -> None:
    name = expected.split("(")[0]
    actual = name + str(inspect.signature(getattr(pten, name)))
    assert actual == expected or actual.startswith(expected[:-1] + ", ")


@pytest.mark.parametrize("name", [op.name for op in _schema.operators()])
def test_every_operator_is_a_documented_function(name: str) -> None:
    function = getattr(pten, name)
    assert (function.__module__, function.__qualname__) == ("pten", name)
    assert pickle.loads(pickle.dumps(function)) is function
    summary = function.__doc__.splitlines()[0]
    assert len(summary) > 10
    assert "::" not in function.__doc__
    assert summary in pydoc.render_doc(function)


def test_options_are_documented_as_arguments() -> None:
    assert "align_corners: Maps the centres" in str(pten.interpolate.__doc__)


def test_keywords_and_none() -> None:
    result = pten.interpolate(scale_factor=2, x=IMAGE, size=None, data_format=None)
    assert result.shape == (1, 1, 4, 6)
    assert pten.sum(X, None, None, True).tolist() == [[15]]


def test_out() -> None:
    array = np.zeros((3, 2), "float32").T
    tensor = pten.from_dlpack(array)
    assert pten.add(X, X, out=tensor) is tensor
    assert array.tolist() == (2 * X).tolist()
    assert np.shares_memory(pten.add(X, 1, out=array).numpy(), array)
    assert array.tolist() == (X + 1).tolist()


def test_out_reaches_every_output() -> None:
    mean = np.zeros((2, 1), "float32")
    assert pten.group_norm(X, 1, out=(None, mean, None)).shape == X.shape
    assert mean.tolist() == [[1], [4]]


def test_out_may_be_a_list() -> None:
    rows, columns = np.zeros((2, 2, 3), "int64")
    pten.meshgrid(np.arange(2), np.arange(3), out=[rows, columns])
    assert (rows[1].tolist(), columns[1].tolist()) == ([1, 1, 1], [0, 1, 2])


def test_meshgrid_takes_tensors_or_a_list() -> None:
    a, b = np.arange(2), np.arange(3)
    expected = [grid.tolist() for grid in np.meshgrid(a, b, indexing="ij")]
    for grids in (pten.meshgrid(a, b), pten.meshgrid([a, b])):
        assert [grid.tolist() for grid in grids] == expected
    assert [grid.tolist() for grid in pten.meshgrid(b)] == [[0, 1, 2]]


@pytest.mark.parametrize("dtype", ["bool", "int32", "int64", "float32", "float64", "complex64"])
@pytest.mark.parametrize("number", [2, 2.5, 1j])
def test_numbers_promote_as_in_paddle(dtype: str, number: complex) -> None:
    array = np.array([0, 1]).astype(dtype)
    expected = (paddle.to_tensor(array) + number).numpy()
    for result in (
        pten.add(array, number),
        pten.add(number, array),
        pten.add(array[1, ...], number),
    ):
        assert result.dtype == expected.dtype
        assert result.numpy().flat[-1] == expected[-1]


def test_numbers_keep_their_digits() -> None:
    assert pten.add(np.zeros(1), 0.1).item() == 0.1
    assert pten.add(np.zeros(1, "int64"), 2**62 + 1).item() == 2**62 + 1
    assert pten.add(np.zeros(1, "float16"), np.float32(2)).dtype == "float16"
    assert pten.full([], str(2**62 + 1), "int64").item() == 2**62 + 1
    assert pten.add(1, 0.5).dtype == "float32"


def test_only_x_and_y_lend_each_other_a_dtype() -> None:
    mask = np.array([True, False])
    assert pten.where(mask, 3, np.ones(2, "float16")).dtype == "float16"
    assert pten.where(mask, np.ones(2, "int32"), 0.5).tolist() == [1, 0.5]
    assert pten.where(mask, 1, 0).dtype == "int64"
    assert pten.gather(X, 1).tolist() == [3, 4, 5]


@pytest.mark.parametrize(
    "shape",
    [
        (3, 2),
        range(3, 1, -1),
        [np.int8(3), -1],
        np.array([2, 3])[::-1],
        torch.Size([3, 2]),
        [torch.tensor(3), pten.full([1], 2, "int32")],
        paddle.to_tensor([3, 2]),
    ],
)
def test_forms_of_a_shape(shape: Any) -> None:
    assert pten.reshape(X, shape).shape == (3, 2)


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "float32", "complex64"])
def test_forms_of_a_dtype(name: str) -> None:
    for dtype in (name, np.dtype(name), *(getattr(peer, name) for peer in (np, torch, paddle))):
        assert pten.cast(X, dtype).dtype == name


def test_other_forms_of_a_dtype() -> None:
    for dtype, name in [
        (torch.bfloat16, "bfloat16"),
        (paddle.bfloat16, "bfloat16"),
        (np.longlong, "int64"),
        (bool, "bool"),
        (int, "int64"),
        (float, "float64"),
    ]:
        assert pten.cast(X, dtype).dtype == name


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: untyped.add(X), TypeError, "add: y is missing"),
        (lambda: untyped.add(X, X, X), TypeError, "at most 2 positional arguments, but got 3"),
        (lambda: untyped.add(X, X, x=X), TypeError, "x is given twice"),
        (lambda: untyped.add(X, X, z=X), TypeError, "no argument named z"),
        (lambda: untyped.add(X, None), TypeError, "y must be a Tensor.* but is None"),
        (lambda: untyped.add(X, X, out=1), TypeError, "out must be a Tensor"),
        (lambda: untyped.add(X, X, out=[X, X]), ValueError, "has length 2"),
        (lambda: untyped.reshape(X, [6], out=X), TypeError, "no argument named out"),
        (lambda: untyped.reshape(X, [6.0]), TypeError, "shape must be integers"),
        (lambda: untyped.reshape(X, None), TypeError, "shape must be integers, but is None"),
        (lambda: untyped.upsampling([IMAGE, 2], 2), TypeError, r"inputs\[1\] must be a Tensor"),
        (lambda: untyped.interpolate(IMAGE, mode=1), TypeError, "mode must be a string"),
        (lambda: untyped.interpolate(IMAGE, mode="best"), ValueError, "mode: expected one of"),
        (lambda: pten.reshape(X, [2**70]), ValueError, "shape must fit in int64"),
        (lambda: pten.add(X, 10**400), ValueError, "y is too large"),
        (lambda: pten.add(X.astype("uint8"), 256), ValueError, "256 does not fit in uint8"),
        (lambda: pten.add(X, X.T), ValueError, "add: shapes .* do not broadcast"),
        (lambda: pten.cast(X, "float"), ValueError, "dtype must be one of bool, "),
        (lambda: pten.cast(X, 5), TypeError, "dtype must be a dtype"),
        (lambda: pten.transpose(X, [0, 2]), IndexError, "transpose: axis 2"),
        (lambda: pten.empty([2**60]), MemoryError, "empty: cannot allocate"),
        (lambda: pten.empty([1], place="gpu:99"), NotImplementedError, "gpu:99"),
        (lambda: pten.group_norm(X.astype("int32"), 1), ValueError, "int32"),
    ],
)
def test_errors_are_builtins(call: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        call()
