import cv2
import numpy as np
import pytest
import torch
from torchvision.transforms import functional

import pten
from cases import FLOATS, assert_close, assert_equal
from images import draw_images, draw_sizes
from peers import to_pten, torch_dtype


def draw_options(case, channels):
    count = case.choice([1, channels])
    return {
        "mean": case.rng.uniform(0, 1, count).tolist(),
        "std": case.rng.uniform(0.1, 2, count).tolist(),
        "swap_rb": channels >= 3 and case.chance(),
        "dtype": case.choice([*FLOATS[:3], "float32", "float32"]),
    }


def torchvision_normalize(images, mean, std, swap_rb, dtype):
    if swap_rb:
        images = images[..., [2, 1, 0, *range(3, images.shape[3])]]
    planes = torch.stack([functional.to_tensor(image) for image in images])
    return functional.normalize(planes, mean, std).to(torch_dtype(dtype))


def as_pten_takes_them(case, images):
    """Sometimes as a crop of images with one more channel, and sometimes without the batch."""
    if case.chance(0.3):
        padded = np.pad(images, [(0, 0), (1, 2), (3, 1), (0, case.integer(0, 1))])
        x = to_pten(padded)[:, 1:-2, 3:-1, : images.shape[3]]
    else:
        x = case.tensor(images)
    return x[0] if len(images) == 1 and case.chance() else x


def test_normalize_has_the_bits_of_torchvision(case):
    channels = case.choice([1, 3, 3, 4, case.integer(2, 20)])
    images = draw_images(case, channels, *draw_sizes(case)[0])
    options = draw_options(case, channels)
    actual = pten.normalize(as_pten_takes_them(case, images), **options)
    assert_equal(actual, torchvision_normalize(images, **options))


@pytest.mark.cases(40)
def test_normalize_of_floats_has_the_bits_of_torchvision(case):
    dtype = case.choice(["float32", "float64"])
    images = case.array([2, case.integer(1, 20), case.integer(1, 70), 3], dtype, special=True)
    options = draw_options(case, 3) | {"dtype": dtype}
    actual = pten.normalize(case.tensor(images), scale=1, **options)
    assert_equal(actual, torchvision_normalize(images, **options))


@pytest.mark.cases(40)
def test_normalize_matches_blob_from_images(case):
    images = draw_images(case, case.choice([3, 4]), *draw_sizes(case)[0])
    mean, scale, swap_rb = case.rng.uniform(0, 255, images.shape[3]), 0.017, case.chance()
    expected = cv2.dnn.blobFromImages(list(images), scale, mean=mean.tolist(), swapRB=swap_rb)
    actual = pten.normalize(case.tensor(images), mean.tolist(), 1 / scale, 1, swap_rb)
    assert_close(actual, expected, bound=1e-6)


def opencv_letterbox(images, size, pad_value, center, upscale, stride):
    """The padded images, the scale, and the padding on the left and at the top."""
    old = images.shape[1:3]
    scale = min(size[0] / old[0], size[1] / old[1], np.inf if upscale else 1)
    new = [max(round(side * scale), 1) for side in old]
    spare = [
        (room - side) % stride if stride else room - side
        for room, side in zip(size, new, strict=True)
    ]
    top, left = (round(total / 2 - 0.1) if center else 0 for total in spare)
    resized = [cv2.resize(image, new[::-1], interpolation=cv2.INTER_LINEAR) for image in images]
    margins = [(0, 0), (top, spare[0] - top), (left, spare[1] - left), (0, 0)]
    padded = np.pad(
        np.reshape(resized, [len(images), *new, -1]), margins, constant_values=pad_value
    )
    return padded, scale, [left, top]


def draw_layout(case):
    return {
        "pad_value": case.choice([114, case.integer(0, 255)]),
        "center": case.chance(0.7),
        "upscale": case.chance(0.7),
        "stride": case.choice([0, 0, 1, 8, 32]),
    }


@pytest.mark.cases(400)
def test_letterbox_has_the_bytes_of_opencv(case):
    channels = case.choice([1, 3, 3, 3, 4, case.integer(2, 7)])
    old, size = draw_sizes(case)
    images = draw_images(case, channels, *old)
    options, layout = draw_options(case, channels), draw_layout(case)
    actual = pten.letterbox(as_pten_takes_them(case, images), size, **options, **layout)
    padded, scale, corner = opencv_letterbox(images, size, **layout)
    assert_equal(actual[0], torchvision_normalize(padded, **options))
    assert_equal(actual[1], np.float32(scale))
    assert_equal(actual[2], np.float32(corner * 2))


@pytest.mark.cases(40)
def test_letterbox_of_floats_matches_opencv(case):
    old, size = draw_sizes(case)
    images = draw_images(case, 3, *old).astype("float32")
    options, layout = draw_options(case, 3), draw_layout(case)
    actual = pten.letterbox(case.tensor(images), size, **options, **layout)[0]
    padded = opencv_letterbox(images, size, **layout)[0]
    assert_close(actual, torchvision_normalize(padded / 255, **options))


def test_boxes_map_back_in_one_line():
    _, scale, offset = pten.letterbox(to_pten(np.zeros((1080, 1920, 3), "uint8")), 64)
    boxes = to_pten(np.float32([[0, 14, 64, 50]]))
    assert_close((boxes - offset) / scale, np.float32([[0, 0, 1920, 1080]]), bound=1e-6)
