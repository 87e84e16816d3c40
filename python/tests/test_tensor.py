"""The methods of `Tensor`, against NumPy's."""

import itertools
import operator
import sys
from typing import Any

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

import pten

ITEMS: list[Any] = [0, -1, np.int32(1), None, ..., slice(None), slice(1, None), slice(-9, 9, 2)]
ITEMS += [slice(None, None, -1), slice(2, 0, -2), slice(2, 1), slice(None, None, -(2**70))]
KEYS = [key for n in range(4) for key in itertools.product(ITEMS, repeat=n) if key.count(...) < 2]


def example() -> Any:
    return np.arange(60, dtype="int32").reshape(3, 4, 5)


def test_metadata() -> None:
    t = pten.from_dlpack(example()[:, ::-2])
    assert (t.shape, t.strides, t.ndim, t.size, len(t)) == ((3, 2, 5), (20, -10, 1), 3, 30, 3)
    assert (t.dtype, t.itemsize, t.nbytes, t.place) == ("int32", 4, 120, "cpu")
    assert not t.is_contiguous()
    assert t.contiguous().is_contiguous()
    assert sys.getsizeof(t) > t.nbytes


def test_repr() -> None:
    text = repr(pten.from_dlpack(np.array([[1.5, 2], [30, 4]], "float32")))
    assert text == "Tensor(shape=[2, 2], dtype=float32, place=cpu)\n[[1.5,   2],\n [ 30,   4]]"
    assert len(repr(pten.full([1000, 1000], 1))) < 500


def test_conversions_to_python() -> None:
    assert pten.full([1], 2**64 - 1, "uint64").item() == 2**64 - 1
    assert pten.full([], True, "bool").item() is True
    assert (int(pten.full([], -2.5)), float(pten.full([1, 1], 0.5, "bfloat16"))) == (-2, 0.5)
    assert complex(pten.full([], 1 + 2j, "complex64")) == 1 + 2j
    assert (bool(pten.full([], 0)), bool(pten.full([1], 3))) == (False, True)
    assert f"{pten.full([], 0.5):.2f}" == "0.50"
    assert "abc"[pten.full([], 1, "int8")] == "b"
    assert [row.tolist() for row in pten.from_dlpack(example())] == example().tolist()
    assert pten.empty([2, 0]).tolist() == [[], []]


def test_conversions_that_make_no_sense() -> None:
    with pytest.raises(ValueError, match="one element"):
        bool(pten.full([2], 1))
    for convert in (len, iter, operator.index):
        with pytest.raises(TypeError, match="0-D"):
            convert(pten.full([], 1))
    with pytest.raises(TypeError, match="from_dlpack"):
        pten.Tensor([1, 2])


@pytest.mark.parametrize("source", [example(), example()[::-1, :, ::2].T])
def test_indexing_gives_the_views_that_numpy_gives(source: Any) -> None:
    tensor = pten.from_dlpack(source)
    for key in KEYS:
        view = tensor[key].numpy()
        assert (view.shape, view.tolist()) == (source[key].shape, source[key].tolist()), key
        assert view.size == 0 or np.shares_memory(view, source)


def test_assignment_writes_what_numpy_writes() -> None:
    for key in KEYS:
        actual, expected = example(), example()
        for value in (-7, -expected[key] - 0.5):
            pten.from_dlpack(actual)[key] = value
            expected[key] = value
            assert actual.tolist() == expected.tolist(), key


def test_assignment_broadcasts_and_may_overlap() -> None:
    actual, expected = example(), example()
    for x in (pten.from_dlpack(actual), expected):
        x[1:] = x[:-1]
        x[:, ::-1] = x
        x[0] = x[:1, 2:3]
        x[2, 1:] += 5
        x[1, :2, :1] = [[0.1], [0.2]]
    assert_array_equal(actual, expected)


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        ((0, 4), IndexError, "index 4 is out of range for axis 1 of size 4"),
        (-4, IndexError, "out of range"),
        (2**70, IndexError, "cannot fit"),
        ((0, 0, 0, 0), IndexError, "too many"),
        ((..., ...), IndexError, "one Ellipsis"),
        ((None,) * 7, ValueError, "rank"),
        (slice(None, None, 0), ValueError, "step cannot be zero"),
        *(
            (key, TypeError, "an index must be an integer, a slice")
            for key in (1.0, "a", True, torch.tensor(True))
        ),
    ],
)
def test_bad_indices(key: Any, error: type[Exception], message: str) -> None:
    with pytest.raises(error, match=message):
        pten.from_dlpack(example())[key]


def test_bad_assignments() -> None:
    tensor = pten.full([2, 3], 0, "uint8")
    with pytest.raises(ValueError, match=r"shape \[2\] does not broadcast to shape \[2, 3\]"):
        tensor[:] = np.ones(2)
    with pytest.raises(ValueError, match="256 does not fit in uint8"):
        tensor[0] = 256
    assert not tensor.numpy().any()


def test_addition() -> None:
    array = np.arange(3.0)
    tensor = alias = pten.from_dlpack(array)
    assert (1 + tensor + array + tensor).tolist() == [1, 4, 7]
    tensor += 2
    assert tensor is alias
    assert array.tolist() == [2, 3, 4]
    with pytest.raises(TypeError, match="unsupported operand"):
        tensor + "a"  # type: ignore[arg-type]


@pytest.mark.parametrize("name", ["sub", "mul", "truediv", "eq", "ne"])
def test_other_operators(name: str) -> None:
    op, array = getattr(operator, name), np.array([1.0, 2.0, -4.0])
    tensor = pten.from_dlpack(array.copy())
    assert_array_equal(op(tensor, 2).numpy(), op(array, 2), strict=True)
    assert_array_equal(op(2, tensor).numpy(), op(2, array), strict=True)
    assert_array_equal(op(tensor, tensor[::-1]).numpy(), op(array, array[::-1]), strict=True)


def test_membership_compares_values_and_hashing_identity() -> None:
    tensor = pten.from_dlpack(np.array([1.0, 2.0]))
    assert 2 in tensor
    assert 3 not in tensor
    assert len({tensor, tensor, tensor.copy()}) == 2


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float64", "complex64"])
def test_negation(dtype: str) -> None:
    array = np.array([0, 1, 100], dtype)
    assert (-pten.from_dlpack(array)).numpy().tobytes() == (-array).tobytes()


def test_numpy_scalars_keep_their_dtype() -> None:
    assert pten.floor(np.float64(16777217.5)).item() == 16777217
    assert pten.square(np.int8(100)).dtype == "int8"
    assert pten.add_n([np.uint64(2**63), np.uint64(1)]).item() == 2**63 + 1


def test_calls_as_the_frameworks_spell_them() -> None:
    image = pten.from_dlpack(np.arange(4.0)).reshape(1, 1, 2, 2)
    resized = pten.interpolate(image, [1, 1], mode="BILINEAR", align_corners=None, name="resize")
    assert resized.item() == 1.5
    assert pten.gather(image[0, 0], [1, 0], axis=None).tolist() == [[2, 3], [0, 1]]
    assert pten.roi_align(image, np.array([[0.0, 0, 2, 2]]), [1], 1).item() == 1.5


def test_logical_operators_take_only_bools() -> None:
    mask = pten.from_dlpack(np.array([True, True, False]))
    assert (~mask & True).tolist() == [False, False, True]
    assert (mask & mask[::-1]).tolist() == [False, True, False]
    integers = pten.full([3], 2, "int32")
    with pytest.raises(TypeError):
        integers & integers
    with pytest.raises(TypeError):
        _ = ~integers


def test_a_layout_tells_operators_where_the_channels_are() -> None:
    image = pten.full([1, 4, 4, 3], 0).with_layout("NHWC")
    assert pten.interpolate(image[:, :2], scale_factor=2).shape == (1, 4, 8, 3)
    assert image[0].layout == "NCHW"


def test_selected_rows_read_back() -> None:
    value = np.ones((2, 3))
    sparse = pten.selected_rows([4, 0], value, 10)
    assert (sparse.is_selected_rows(), sparse.rows, sparse.height) == (True, [4, 0], 10)
    assert np.shares_memory(sparse.value.numpy(), value)
    with pytest.raises(TypeError, match="SelectedRows"):
        np.asarray(sparse)
    with pytest.raises(NotImplementedError, match="SelectedRows"):
        pten.reshape(sparse, [6])
    with pytest.raises(IndexError, match="row 4"):
        pten.selected_rows([4, 0], value, 3)
    assert not hasattr(sparse.value, "rows")
