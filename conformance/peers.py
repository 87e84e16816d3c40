"""Moves NumPy arrays into each framework and back. bfloat16 is that of `ml_dtypes`."""

import ml_dtypes
import numpy as np
import paddle
import torch

import places
import pten

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)


def to_torch(array):
    array = np.array(array, order="C")
    if array.dtype == BFLOAT16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_paddle(array):
    array = np.array(array, order="C")
    # Paddle reads a uint16 array as the bits of bfloat16.
    return paddle.to_tensor(array.view(np.uint16) if array.dtype == BFLOAT16 else array)


def to_pten(array):
    """A contiguous copy, where the operators run. `Case.tensor` gives other strides."""
    array = np.array(array, order="C")
    return places.placed(pten.from_dlpack(to_torch(array) if array.dtype == BFLOAT16 else array))


def to_numpy(tensor):
    """The elements of a pten, Paddle or PyTorch tensor."""
    if isinstance(tensor, pten.Tensor):
        tensor = torch.from_dlpack(tensor.contiguous().cpu())
    if isinstance(tensor, paddle.Tensor):
        array = tensor.contiguous().numpy()
        return array.view(BFLOAT16) if tensor.dtype == paddle.bfloat16 else array
    if isinstance(tensor, torch.Tensor):
        if tensor.dtype == torch.bfloat16:
            return tensor.view(torch.int16).numpy().view(BFLOAT16)
        return tensor.numpy()
    return np.asarray(tensor)


def torch_dtype(name):
    return getattr(torch, name)


def widened(array):
    """Halves as float32, for a peer that has no kernel for them or rounds its intermediates."""
    return array.astype(np.float32) if array.dtype in (np.float16, BFLOAT16) else array
