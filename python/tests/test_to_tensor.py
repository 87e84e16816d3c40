"""Tensors from Python's own data, and from files."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import torch

import pten


def test_to_tensor_copies_an_array() -> None:
    array = np.arange(6, dtype="int16").reshape(2, 3)[:, ::-1]
    array.flags.writeable = False
    tensor = pten.to_tensor(array)
    assert (tensor.dtype, tensor.tolist()) == ("int16", array.tolist())
    assert tensor.is_contiguous() and not tensor.is_read_only()
    assert not np.shares_memory(pten.to_tensor(tensor, place="cpu").numpy(), tensor.numpy())
    assert pten.to_tensor(torch.tensor([1.5]), "int8").tolist() == [1]


def test_to_tensor_takes_arrays_inside_lists() -> None:
    tensor = pten.to_tensor([np.array([0.1, 2]), range(2), (True, np.float32(3))])
    assert (tensor.dtype, tensor.tolist()) == ("float64", [[0.1, 2], [0, 1], [1, 3]])
    assert pten.to_tensor([np.zeros(1, "uint8"), [0.5]]).dtype == "float32"


def test_to_tensor_keeps_every_digit() -> None:
    assert pten.to_tensor([2**63 - 1]).tolist() == [2**63 - 1]
    assert pten.to_tensor(2**64 - 1, "uint64").item() == 2**64 - 1
    assert pten.to_tensor([0.1], "float64").tolist() == [0.1]


def test_to_tensor_refuses_bad_data() -> None:
    endless: list[Any] = []
    endless.append(endless)
    cases: list[tuple[Any, type[Exception], str]] = [
        ([[1, 2], [3]], ValueError, r"ragged: at depth 1 it has both shape \[2\] and a list of 1"),
        ([[1], 2], ValueError, "ragged"),
        ([1, [2]], ValueError, "ragged"),
        ([np.zeros(2), np.zeros(3)], ValueError, "ragged"),
        ([2**63], ValueError, "does not fit in int64"),
        (endless, ValueError, "rank must be at most 9"),
        ("12", TypeError, "to_tensor: data must be a number, an array, or nested lists"),
        ([1, None], TypeError, "but is None"),
    ]
    for data, error, message in cases:
        with pytest.raises(error, match=message):
            pten.to_tensor(data)


def test_split_tells_a_count_from_a_list_of_one() -> None:
    assert len(pten.split(pten.zeros([3]), np.int64(3))) == 3
    assert len(pten.split(pten.zeros([3]), [3])) == 1
    assert len(pten.split(pten.zeros([3]), np.array([3]))) == 1


def test_slice_scatter_stores_a_number_as_assignment_does() -> None:
    first = [0], [0], [1], [1]
    assert pten.slice_scatter(pten.zeros([2], "float64"), 0.1, *first).tolist() == [0.1, 0]
    with pytest.raises(ValueError, match="300 does not fit in uint8"):
        pten.slice_scatter(pten.zeros([2], "uint8"), 300, *first)


def test_a_path_is_whatever_open_takes(tmp_path: Path) -> None:
    name = os.fsencode(tmp_path) + b"/caf\xe9"
    pten.save_npy(name, np.arange(2))
    assert os.listdir(os.fsencode(tmp_path)) == [b"caf\xe9"]
    assert pten.load_npy(os.fsdecode(name)).tolist() == [0, 1]
    path = Path(os.fsdecode(name))
    path.write_bytes(b"\xff")
    with pytest.raises(ValueError, match=r'caf\\xe9": it is not a .npy file'):
        pten.load_npy(path)


def test_the_systems_errors_are_os_errors(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError) as raised:
        pten.load_npy(tmp_path / "absent")
    assert raised.value.filename == str(tmp_path / "absent")
    with pytest.raises(IsADirectoryError):
        pten.save_npy(tmp_path, pten.ones([1]))


def test_files_that_are_not_one_array_of_numbers(tmp_path: Path) -> None:
    np.savez(tmp_path / "x.npz", np.zeros(1))
    with pytest.raises(ValueError, match="zip archive"):
        pten.load_npy(tmp_path / "x.npz")
    for dtype, message in ((object, "objects"), ("i4,f4", "structured"), ("M8[s]", "M8")):
        np.save(tmp_path / "x.npy", np.zeros(1, dtype))
        with pytest.raises(NotImplementedError, match=message):
            pten.load_npy(tmp_path / "x.npy")
