"""Pickles and copies, also across processes."""

import copy
import pickle
from collections.abc import Callable
from typing import Any

import dask
import numpy as np
import pytest
from torch.utils.data import DataLoader

import pten
from pten import _pickle

DTYPES = sorted({dtype for _, _, dtype in pten.kernels()["assign"]})

# Written by release 0.1.0. Every later one must read it.
STORED = (
    b"\x80\x04\x95\x9e\x00\x00\x00\x00\x00\x00\x00]\x94(\x8c\x0cpten._pickle\x94"
    b"\x8c\x04load\x94\x93\x94(K\x01\x8c\x0bDenseTensor\x94\x8c\x05i"
    b"nt16\x94K\x02K\x02\x86\x94\x8c\x04NHWC\x94C\x08\x01\x00\xfe\xff\x03\x00\x90\x01\x94"
    b"t\x94R\x94h\x03(K\x01\x8c\x0cSelectedRows\x94]\x94K\x05a"
    b"h\x03(K\x01h\x04\x8c\x07float32\x94K\x01K\x02\x86\x94\x8c\x04NCHW"
    b"\x94C\x08\x00\x00\xc0?\x00\x00\xc0?\x94t\x94R\x94K\tt\x94R\x94e."
)


def state(t: pten.Tensor) -> tuple[object, ...]:
    return t.dtype, t.shape, t.layout, t.numpy().tobytes()


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_round_trip(protocol: int) -> None:
    for dtype in DTYPES:
        t = pten.cast(np.arange(24).reshape(1, 2, 3, 4), dtype)
        for view in (t.with_layout("NHWC"), t[0, 1], t[..., ::-2], t[0, 1, 2, 3], t[:, :0]):
            loaded = pickle.loads(pickle.dumps(view, protocol))
            assert state(loaded) == state(view)
            assert not loaded.is_read_only()


def test_the_first_format_is_still_read() -> None:
    dense, sparse = pickle.loads(STORED)
    assert (dense.dtype, dense.layout, dense.tolist()) == ("int16", "NHWC", [[1, -2], [3, 400]])
    assert (sparse.rows, sparse.height, sparse.value.tolist()) == ([5], 9, [[1.5, 1.5]])


def test_a_view_pickles_only_its_elements() -> None:
    large = pten.full([1000, 1000], 1)
    for view in (large[3, :10], large[::300, ::300]):
        assert len(pickle.dumps(view)) < 250


def test_out_of_band_buffers_are_not_copied() -> None:
    tensor = pten.full([1000], 2, "bfloat16")
    buffers: list[pickle.PickleBuffer] = []
    data = pickle.dumps(tensor, 5, buffer_callback=buffers.append)
    assert len(data) < 200
    assert np.shares_memory(pickle.loads(data, buffers=buffers).numpy(), tensor.numpy())


def test_a_read_only_or_misaligned_buffer_is_copied() -> None:
    tensor = pten.from_dlpack(np.arange(3.0))
    data = pickle.dumps(tensor, 5, buffer_callback=lambda _: False)
    elements = tensor.numpy().tobytes()
    for buffer in (elements, memoryview(bytearray(b"." + elements))[1:]):
        pickle.loads(data, buffers=[buffer])[0] = 9
        assert bytes(buffer) == elements
        assert pickle.loads(data, buffers=[buffer]).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ((2, "DenseTensor"), "format 2.* later release"),
        ((1, "Other"), "not a kind of tensor"),
        ((1, "DenseTensor", "int8"), "damaged"),
        ((1, "DenseTensor", "int9", (2,), "NCHW", b"ab"), "dtype must be one of"),
        ((1, "DenseTensor", "int8", (3,), "NCHW", b"ab"), r"2 bytes are not .* int8\[3\]"),
        ((1, "DenseTensor", "int8", (2**40,), "NCHW", b"ab"), "2 bytes are not"),
        ((1, "DenseTensor", "int8", (2**62, 2**62), "NCHW", b""), "damaged"),
        ((1, "DenseTensor", "int8", (-1, 0), "NCHW", b""), "negative"),
        ((1, "DenseTensor", "int8", (2,), "CHWN", b"ab"), "damaged"),
        ((1, "DenseTensor", "int8", (2,), "NCHW", "ab"), "bytes-like"),
        ((1, "SelectedRows", [7], pten.full([1], 0), 3), "out of range"),
    ],
)
def test_damage_is_reported(fields: tuple[object, ...], message: str) -> None:
    with pytest.raises(pickle.UnpicklingError, match=message):
        _pickle.load(*fields)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_own_their_elements(duplicate: Callable[[pten.Tensor], pten.Tensor]) -> None:
    array = np.broadcast_to(np.arange(2), (2, 2))
    dense = duplicate(pten.from_dlpack(array))
    sparse = duplicate(pten.selected_rows([3, 1], array, 5))
    dense[0, 0] = sparse.value[0, 0] = 7
    assert dense.tolist() == sparse.value.tolist() == [[7, 1], [0, 1]]
    assert (array[0, 0], sparse.rows, sparse.height) == (0, [3, 1], 5)


@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")
def test_data_loader_workers(start_method: str) -> None:
    # These are large enough for threads, so the pool is running when the process forks.
    samples: Any = [pten.full([1 << 19], i) for i in range(3)]
    loader = DataLoader(
        samples, 2, collate_fn=pten.add_n, num_workers=1, multiprocessing_context=start_method
    )
    assert [np.unique(batch.numpy()).tolist() for batch in loader] == [[1], [2]]


def test_dask_workers() -> None:
    x = pten.from_dlpack(np.arange(100_000))[::-1]
    total = dask.delayed(pten.add, pure=True)(x, dask.delayed(pten.full)([1], 5, "int64"))
    result = total.compute(scheduler="processes", num_workers=1)
    assert np.array_equal(result.numpy(), np.arange(100_000)[::-1] + 5)
