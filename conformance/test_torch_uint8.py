"""interpolate on uint8 with convention="torch", against PyTorch's fixed-point kernels."""

import numpy as np
import pytest
import torch

from cases import assert_equal
from images import draw_factors, draw_images, draw_sizes, resize
from peers import to_torch

pytestmark = [
    pytest.mark.parametrize("mode", ["bilinear", "bicubic"]),
    pytest.mark.parametrize("antialias", [False, True]),
]


def pytorch(images, memory_format=torch.channels_last, **options):
    x = to_torch(images).permute(0, 3, 1, 2).contiguous(memory_format=memory_format)
    return torch.nn.functional.interpolate(x, **options).permute(0, 2, 3, 1).numpy()


def check(case, images, **options):
    expected = pytorch(images, **options)
    assert_equal(resize(case, images, convention="torch", **options), expected)
    if expected.shape[2] > 1:  # See the last test.
        assert_equal(pytorch(images, torch.contiguous_format, **options), expected)


def draw_channels(case):
    return case.choice([1, 2, 3, 3, 4, 5, 18])


@pytest.mark.cases(150)
def test_by_size(case, mode, antialias):
    source, size = draw_sizes(case)
    images = draw_images(case, draw_channels(case), *source)
    check(
        case,
        images,
        size=size,
        mode=mode,
        antialias=antialias,
        align_corners=case.chance(0.3),
    )


@pytest.mark.cases(75)
def test_by_factors(case, mode, antialias):
    source, factors = draw_factors(case)
    images = draw_images(case, draw_channels(case), *source)
    options = {"mode": mode, "antialias": antialias, "align_corners": case.chance(0.3)}
    check(case, images, scale_factor=factors, **options)


@pytest.mark.cases(10)
def test_shrinking_by_one_pixel(case, mode, antialias):
    """The largest weight is so near 1 that its last bits decide the precision of them all."""
    width = case.integer(100, 400)
    check(case, draw_images(case, 3, 4, width), size=[4, width - 1], mode=mode, antialias=antialias)


@pytest.mark.cases(1)
@pytest.mark.parametrize("size", [[3, 5], [256, 455], [1200, 2133]])
def test_a_full_hd_frame(case, mode, antialias, size):
    images = case.array([1, 1080, 1920, 3], "uint8", repeats=False)
    check(case, images, size=size, mode=mode, antialias=antialias)


@pytest.mark.cases(1)
def test_pytorch_disagrees_with_itself_on_a_result_one_pixel_wide(case, mode, antialias):
    images = case.array([1, 2, 7, 5], "uint8", repeats=False)
    options = {"size": [3, 1], "mode": mode, "antialias": antialias}
    actual = resize(case, images, convention="torch", **options)
    assert_equal(actual, pytorch(images, **options))
    assert not np.array_equal(actual, pytorch(images, torch.contiguous_format, **options))
