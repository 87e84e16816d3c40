"""Indexing by lists, arrays and masks, against NumPy."""

import numpy as np
import pytest

import pten

S = slice(None)
PLANE = np.arange(12).reshape(3, 4) % 3 == 0
KEYS = [
    [1, 0, -1],
    [],
    range(2),
    [True, False],
    np.array([[1], [0]], "uint8"),
    np.zeros((2, 0), "int32"),
    np.arange(120).reshape(2, 3, 4, 5) % 7 < 3,
    np.zeros((2, 3), bool),
    (S, (2, 0)),
    (S, PLANE),
    (S, PLANE, slice(None, None, -2)),
    (..., np.array([[4, 0], [1, 2]])),
    (None, slice(1, None), [2, 0], None),
    (S, 1, [3, 0]),
    (S, [2, 0], 1),
    (0, S, [3, 0]),
    (S, [2, 0], S, -1),
    (S, 1, ..., [3, 0], S),
    (S, 1, None, np.arange(20).reshape(4, 5) % 3 == 0),
    (slice(0), PLANE),
    [[0, 1], [1, 1]],
    (S, PLANE.tolist()),
    ([1, 0, -1], [-3, 2, 0]),
    (S, *PLANE.nonzero()),
    (..., [[3], [0]], np.array([4, -2, 1], "int8")),
    (S, [2, 0], 1, [4, 3]),
    ([1, 0], S, [3, 2]),
    (None, [1], None, PLANE),
    ([[0], [1]], PLANE, [4, 3, 2, 1]),
    (S, [True, False, True], ..., [0, 1]),
    ([], []),
    (range(2),) * 4,
]


def example(is_strided):
    array = np.arange(120.0)
    return array.reshape(5, 4, 3, 2).T[:, ::-1] if is_strided else array.reshape(2, 3, 4, 5)


@pytest.mark.parametrize("is_strided", [False, True])
def test_reading(is_strided):
    array = example(is_strided)
    for key in KEYS:
        result = pten.from_dlpack(array)[key].numpy()
        assert (result.shape, result.tolist()) == (array[key].shape, array[key].tolist()), key
        assert not np.shares_memory(result, array)


@pytest.mark.parametrize("is_strided", [False, True])
def test_writing(is_strided):
    for key in KEYS:
        selected = -example(is_strided)[key]
        for value in (7, selected, np.arange(selected.shape[-1]), [0.1] * selected.shape[-1]):
            actual, expected = example(is_strided), example(is_strided)
            pten.from_dlpack(actual)[key] = value
            expected[key] = value
            assert actual.tolist() == expected.tolist(), key


def test_the_value_and_the_index_may_overlap_the_tensor():
    tensor = pten.from_dlpack(np.array([1, 2, 3, 0]))
    tensor[tensor] = tensor[::-1]
    assert tensor.tolist() == [1, 0, 3, 2]
    mask = pten.from_dlpack(np.array([True, False, False]))
    mask[mask[::-1]] = True
    assert mask.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("key", "error", "message"),
    [
        ([0, 2], IndexError, "index 2 at position 1 is out of range"),
        ([True], IndexError, r"a mask of shape \[1\] must have the shape .* \[2\]"),
        (np.ones((2, 3, 1), bool), IndexError, "too many"),
        (([0], [3]), IndexError, "index 3 at position 0 is out of range for axis 1 of size 3"),
        (([1], [-4]), IndexError, "index -4 at position 0"),
        (([0, 1], [0, 1, 2]), ValueError, r"shapes \[2\] and \[3\] do not broadcast"),
        ([[0], [0, 1]], ValueError, "ragged"),
        (np.zeros(1), TypeError, "must hold integers or bools, but is float64"),
        ([0.5], TypeError, "must hold integers or bools"),
    ],
)
def test_bad_keys_change_nothing(key, error, message):
    tensor = pten.full([2, 3], 0)
    with pytest.raises(error, match=message):
        tensor[key]
    with pytest.raises(error, match=message):
        tensor[key] = 1
    assert not tensor.numpy().any()
