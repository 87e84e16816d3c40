"""interpolate on uint8 with convention="pillow", against Image.resize on L and RGB images."""

import numpy as np
import pytest
from PIL import Image

from cases import assert_equal
from images import draw_images, draw_sizes, resize

MODES = ["nearest", "bilinear", "bicubic", "box", "lanczos"]


def pillow(images, mode, size):
    pictures = [Image.fromarray(x[..., 0] if x.shape[2] == 1 else x) for x in images]
    resized = [picture.resize(size[::-1], Image.Resampling[mode.upper()]) for picture in pictures]
    return np.stack([np.atleast_3d(picture) for picture in resized])


def check(case, images, mode, size):
    actual = resize(case, images, size=size, mode=mode, convention="pillow")
    assert_equal(actual, pillow(images, mode, size))


@pytest.mark.parametrize("mode", MODES)
def test_by_size(case, mode):
    source, size = draw_sizes(case)
    check(case, draw_images(case, case.choice([1, 3]), *source), mode, size)


@pytest.mark.cases(20)
@pytest.mark.parametrize("mode", MODES)
def test_around_100_times_as_tall_as_wide(case, mode):
    """Beyond that, Pillow shrinks the height first."""
    width = case.integer(1, 6)
    images = draw_images(case, case.choice([1, 3]), 100 * width + case.integer(-1, 2), width)
    check(case, images, mode, [case.integer(1, 130 * width), case.integer(1, 12)])


@pytest.mark.cases(1)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [[3, 5], [256, 455], [1200, 2133]])
def test_a_full_hd_frame(case, mode, size):
    check(case, case.array([1, 1080, 1920, 3], "uint8", repeats=False), mode, size)


@pytest.mark.cases(5)
def test_a_fourth_channel_is_not_alpha(case):
    images = case.array([2, 20, 31, 4], "uint8", repeats=False)
    actual = resize(case, images, size=[9, 40], mode="bilinear", convention="pillow")
    planes = [pillow(images[..., [c]], "bilinear", [9, 40]) for c in range(4)]
    assert_equal(actual, np.concatenate(planes, axis=3))
    assert not np.array_equal(actual, pillow(images, "bilinear", [9, 40]))
