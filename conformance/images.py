"""Draws uint8 images and their new sizes, for the tests against the imaging libraries."""

import numpy as np

import pten
from peers import to_numpy, to_pten

FACTORS = [0.2, 0.25, 0.3, 1 / 3, 0.5, 0.5, 0.7, 1, 1.01, 1.5, 2, 2.6, 3]


def draw_images(case, channels, height, width):
    """A batch in NHWC. Black and white pixels make the filters overshoot."""
    images = case.array([case.choice([1, 1, 2]), height, width, channels], "uint8")
    return (images >> 7) * np.uint8(255) if case.chance(0.2) else images


def draw_sizes(case):
    """The input's height and width, and the output's, which often divide or match them."""
    most = case.choice([8, 40, 40, 90, 90, 400])
    size = [case.integer(1, most), case.integer(1, most)]
    if case.chance(0.3):
        most = 3 if most > 90 else 5
        factors = case.choice([[2, 2], [case.integer(1, most), case.integer(1, most)]])
        multiple = [length * factor for length, factor in zip(size, factors, strict=True)]
        return (multiple, size) if case.chance(0.7) else (size, multiple)
    if case.chance():
        return size, [case.integer(1, length) for length in size]
    return size, [case.integer(1, most), case.integer(1, most)]


def draw_factors(case):
    """The input's height and width, and factors that leave at least one pixel of each."""
    first = case.choice([*FACTORS, case.uniform(0.2, 3)])
    factors = [first, first if case.chance() else case.choice(FACTORS)]
    return [case.integer(6, 70), case.integer(6, 150)], factors


def resize(case, images, **options):
    """pten's result in NHWC, computed in either layout and from any strides."""
    if case.chance(0.2):
        padded = np.pad(images, [(0, 0), (1, 2), (3, 1), (0, case.integer(0, 1))])
        x = to_pten(padded)[:, 1:-2, 3:-1, : images.shape[3]]
        return to_numpy(pten.interpolate(x, data_format="NHWC", **options))
    if case.chance():
        return to_numpy(pten.interpolate(case.tensor(images), data_format="NHWC", **options))
    planes = case.tensor(images.transpose(0, 3, 1, 2))
    return to_numpy(pten.interpolate(planes, data_format="NCHW", **options)).transpose(0, 2, 3, 1)
