"""Calls by name, as an engine that reads a Paddle program makes them."""

import numpy as np
import pytest

import pten

X = np.arange(24, dtype="float32")


def test_run_op_keeps_paddles_priorities() -> None:
    attrs = {"shape": [4, 6], "op_role": 0, "op_callstack": ["a", "b"], "op_role_var": []}
    sizes = [np.array([2], "int32"), np.array([12], "int32")]
    shape = np.array([3, 8], "int32")
    assert pten.run_op("reshape2", {"X": X, "Shape": None}, attrs)["Out"].shape == (4, 6)
    assert pten.run_op("reshape2", {"X": X, "Shape": shape}, attrs)["Out"].shape == (3, 8)
    results = pten.run_op("reshape2", {"X": X, "Shape": shape, "ShapeTensor": sizes}, attrs)
    assert {name: t.shape for name, t in results.items()} == {"Out": (2, 12), "XShape": (0, 24)}


@pytest.mark.parametrize("dtype", [3, "int64", np.int64])
def test_a_dtype_is_a_code_a_name_or_a_dtype(dtype: object) -> None:
    attrs = {"shape": np.array([2]), "value": 2**62 + 1, "dtype": dtype}
    assert pten.run_op("fill_constant", attrs=attrs)["Out"].tolist() == [2**62 + 1] * 2


def test_a_list_may_mix_integers_and_floats() -> None:
    inputs = {"x": X.reshape(1, 1, 4, 6)}
    assert pten.run_op("interpolate", inputs, {"scale_factor": [2, 0.5]})["Out"].shape[2:] == (8, 3)


def test_outputs_are_written_in_place() -> None:
    out = np.zeros_like(X)
    pten.run_op("elementwise_add", {"X": X, "Y": X}, outputs={"Out": out})
    assert out.tolist() == (2 * X).tolist()


@pytest.mark.parametrize("count", [1, 2])
def test_a_list_of_results_is_a_list_at_any_length(count: int) -> None:
    assert len(pten.run_op("meshgrid", {"X": [X] * count})["Out"]) == count
    inferred = pten.infer_op("meshgrid", {"X": [([24], "int32")] * count})
    assert inferred["Out"] == [([24] * count, "int32")] * count


def test_infer_op() -> None:
    inferred = pten.infer_op("reshape2", {"X": ([-1, 6], "float32")}, {"shape": [0, 2, 3]})
    assert inferred["Out"] == ([-1, 2, 3], "float32")
    inferred = pten.infer_op("reshape2", {"X": X, "ShapeTensor": [((1,), np.int32), np.array([2])]})
    assert inferred["Out"] == ([-1, -1], "float32")


def test_errors() -> None:
    with pytest.raises(NotImplementedError, match="conv9d: no operator has this name"):
        pten.run_op("conv9d")
    with pytest.raises(TypeError, match="reshape2: input X is missing"):
        pten.run_op("reshape2", attrs={"shape": [24]})
    with pytest.raises(ValueError, match="attribute shap is unknown"):
        pten.run_op("reshape2", {"X": X}, {"shape": [24], "shap": 1})
    with pytest.raises(TypeError, match="shape must be a number, a string"):
        pten.run_op("reshape2", {"X": X}, {"shape": {}})
    with pytest.raises(TypeError, match=r"X must be \(shape, dtype\) or a tensor"):
        pten.infer_op("reshape2", {"X": 3})


def test_listings() -> None:
    assert {"reshape2", "reshape", "elementwise_add"} <= set(pten.op_names())
    assert ("CPU", "ALL_LAYOUT", "float32") in pten.kernels()["add"]
