"""MXNet's UpSampling, put together from each framework's own operators."""

import functools

import numpy as np
import paddle
import pytest
import torch

import pten
from cases import FLOATS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, widened

PEERS = {
    "paddle": (paddle, to_paddle, paddle.nn.functional.conv2d_transpose),
    "torch": (torch, to_torch, torch.nn.functional.conv_transpose2d),
}


def draw_shape(case):
    longest = 90 if case.chance(0.1) else 12
    return [
        case.integer(1, 2),
        case.integer(1, 9),
        case.integer(1, longest),
        case.integer(1, longest),
    ]


def default_weight(channels, scale):
    side = 2 * scale - scale % 2
    ramp = 1 - np.abs(np.arange(side) / scale - (side - 1) / (2 * scale))
    return np.tile(np.outer(ramp, ramp), [channels, 1, 1, 1])


@pytest.mark.parametrize("peer", PEERS)
def test_nearest(case, peer):
    framework, to_peer, _ = PEERS[peer]
    dtype, mode = case.choice([*FLOATS, "int32"]), case.choice(["concat", "sum"])
    batch, channels, *size = draw_shape(case)
    batch = 0 if case.chance(0.03) else batch
    scale = [case.integer(1, 4), case.integer(1, 4)]
    target = np.multiply(size, scale).tolist()
    inputs = []
    for _ in range(case.integer(1, 3)):
        inputs.append(case.array([batch, channels, *size], dtype))
        size = [case.choice([d for d in range(1, n + 1) if n % d == 0]) for n in target]
        channels = channels if mode == "sum" else case.integer(1, 4)

    grown = []
    for x in inputs:
        rows = framework.repeat_interleave(to_peer(widened(x)), target[0] // x.shape[2], 2)
        grown.append(framework.repeat_interleave(rows, target[1] // x.shape[3], 3))
    expected = (
        functools.reduce(framework.add, grown) if mode == "sum" else framework.concat(grown, 1)
    )
    ours = pten.upsampling([case.tensor(x) for x in inputs], scale, multi_input_mode=mode)
    assert_equal(ours, to_numpy(expected).astype(dtype))


@pytest.mark.parametrize("peer", PEERS)
def test_bilinear(case, peer):
    _, to_peer, transposed_convolution = PEERS[peer]
    x = case.array(draw_shape(case), case.choice(FLOATS))
    channels, scale = x.shape[1], case.choice([1, 2, 2, 3, 4, 5, 8])
    weight = default_weight(channels, scale).astype(widened(x).dtype)
    inputs = [x]
    if case.chance():
        weight = case.array(weight.shape, x.dtype)
        inputs.append(weight)
    expected = transposed_convolution(
        to_peer(widened(x)),
        to_peer(widened(weight)),
        stride=scale,
        padding=scale // 2,
        groups=channels,
    )
    assert_close(pten.upsampling([case.tensor(x) for x in inputs], scale, "bilinear"), expected)
