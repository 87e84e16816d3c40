"""The comparisons must notice each way of being wrong."""

import numpy as np
import pytest

from cases import DTYPES, assert_close, assert_equal


@pytest.mark.parametrize(
    ("dtype", "actual", "expected"),
    [
        ("float32", 1.011, 1),
        ("float64", 1 + 2e-10, 1),
        ("bfloat16", 1 + 2**-5, 1),
        ("complex64", 1 + 0.011j, 1),
        ("int64", 2**60 + 1, 2**60),
        ("float32", np.nan, 1),
        ("float32", 1, np.nan),
        ("float32", 1e38, np.inf),
    ],
)
def test_one_wrong_element_fails(dtype, actual, expected):
    for compare in (assert_close, assert_equal):
        with pytest.raises(AssertionError, match=r"1 of 2 elements .* \[1\] is"):
            compare(np.array([100, actual], dtype), np.array([100, expected], dtype))


@pytest.mark.parametrize("other", [np.zeros(2, "float64"), np.zeros((1, 2), "float32")])
def test_dtype_and_shape_count(other):
    for compare in (assert_close, assert_equal):
        with pytest.raises(AssertionError):
            compare(np.zeros(2, "float32"), other)


def test_the_sign_of_zero_counts():
    with pytest.raises(AssertionError):
        assert_equal(np.array(0.0), np.array(-0.0))


def test_every_memory_form_holds_its_array(case):
    x = case.array(case.shape(), case.choice(DTYPES), special=True)
    assert_equal(case.tensor(x), x)


@pytest.mark.cases(1)
def test_some_tensors_have_stride_zero(case):
    tensors = [case.tensor(case.array([2, 3, 4], "float32")) for _ in range(200)]
    assert 10 < sum(0 in tensor.strides for tensor in tensors) < 50
