"""interpolate on uint8 with convention="opencv", against cv2.resize."""

import cv2
import numpy as np
import pytest

from cases import assert_equal
from images import draw_factors, draw_images, draw_sizes, resize

MODES = {
    "nearest": cv2.INTER_NEAREST,
    "bilinear": cv2.INTER_LINEAR,
    "bicubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}


def opencv(images, mode, size=None, scale_factor=(0, 0)):
    fy, fx = scale_factor
    resized = [
        cv2.resize(image, size and size[::-1], fx=fx, fy=fy, interpolation=MODES[mode])
        for image in images
    ]
    return np.stack([np.atleast_3d(image) for image in resized])


def check(case, images, mode, **target):
    actual = resize(case, images, mode=mode, convention="opencv", **target)
    expected = opencv(images, mode, **target)
    if mode == "bicubic":
        assert actual.shape == expected.shape
        assert np.abs(actual.astype(int) - expected).max() <= 1
    else:
        assert_equal(actual, expected)


def draw_channels(case, mode):
    return case.choice([1, 2, 3, 3, 4] if mode == "area" else [1, 2, 3, 3, 4, 5, 9, 18])


@pytest.mark.parametrize("mode", MODES)
def test_by_size(case, mode):
    source, size = draw_sizes(case)
    check(case, draw_images(case, draw_channels(case, mode), *source), mode, size=size)


@pytest.mark.cases(100)
@pytest.mark.parametrize("mode", MODES)
def test_by_factors(case, mode):
    source, factors = draw_factors(case)
    check(
        case,
        draw_images(case, draw_channels(case, mode), *source),
        mode,
        scale_factor=factors,
    )


@pytest.mark.cases(1)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [[224, 224], [360, 640], [540, 960], [1200, 2133]])
def test_a_full_hd_frame(case, mode, size):
    check(case, case.array([1, 1080, 1920, 3], "uint8", repeats=False), mode, size=size)


@pytest.mark.cases(5)
def test_area_takes_the_many_channels_that_opencv_refuses(case):
    images = draw_images(case, 7, 20, 31)
    with pytest.raises(cv2.error):
        opencv(images, "area", [7, 9])
    planes = [opencv(images[..., [c]], "area", [7, 9]) for c in range(7)]
    actual = resize(case, images, size=[7, 9], mode="area", convention="opencv")
    assert_equal(actual, np.concatenate(planes, axis=3))


@pytest.mark.cases(1)
def test_the_sum_of_a_huge_area_overflows_only_in_opencv(case):
    images = np.full([1, 3000, 3000, 1], 251, "uint8")
    assert opencv(images, "area", [1, 1]).item() != 251
    assert resize(case, images, size=[1, 1], mode="area", convention="opencv").item() == 251
