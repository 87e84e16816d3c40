import numpy as np
import paddle
import pytest
import torch

import pten
from cases import FLOATS, HALVES, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, widened

PADDINGS = ["zeros", "border", "reflection"]


def with_paddle(x, grid, **options):
    x, grid = to_paddle(widened(x)), to_paddle(widened(grid))
    return to_numpy(paddle.nn.functional.grid_sample(x, grid, **options))


def with_torch(x, grid, **options):
    x, grid = to_torch(widened(x)), to_torch(widened(grid))
    return to_numpy(torch.nn.functional.grid_sample(x, grid, **options))


def draw(case, modes):
    mode = case.choice(modes)
    axes = 2 if mode == "bicubic" else case.integer(2, 3)
    images, channels = case.integer(1, 3), case.choice([1, 1, 2, 3, 5, 8, 19, 70])
    sizes = [case.integer(1, case.choice([3, 40 // axes])) for _ in range(axes)]
    points = [case.integer(1, 12 // axes) for _ in range(axes)]
    if case.chance(0.15):
        points[-1] = case.integer(5000, 10000) // channels
    elif case.chance(0.05):
        points[case.axis(axes)] = 0

    dtype = case.choice(FLOATS)
    x = case.array([images, channels, *sizes], dtype)
    grid = case.rng.uniform(-1, 1, [images, *points, axes]) * case.choice([1, 1.2, 7])
    grid = case.repeating(grid.astype("float32" if dtype in HALVES and case.chance() else dtype))
    options = {
        "mode": mode,
        "padding_mode": case.choice(PADDINGS),
        "align_corners": case.chance(),
    }
    return x, grid, options


def snapped(grid):
    """Positions become exact, and many of them ties."""
    return (np.round(widened(grid) * 16) / 16).astype(grid.dtype)


def compare(actual, expected, mode, dtype):
    if mode == "nearest":
        assert_equal(actual, expected.astype(dtype))
    else:
        assert_close(actual, expected)


def check(case, x, grid, options, expected):
    if case.chance():
        x, expected = np.moveaxis(x, 1, -1), np.moveaxis(expected, 1, -1)
        options = {**options, "data_format": "NHWC" if x.ndim == 4 else "NDHWC"}
    actual = pten.grid_sample(case.tensor(x), case.tensor(grid), **options)
    compare(actual, expected, options["mode"], x.dtype)


@pytest.mark.cases(300)
def test_against_paddle(case):
    x, grid, options = draw(case, ["bilinear", "bilinear", "nearest"])
    grid = snapped(grid) if case.chance(0.3) else grid
    check(case, x, grid, options, with_paddle(x, grid, **options))


@pytest.mark.cases(300)
def test_against_torch(case):
    x, grid, options = draw(case, ["bilinear", "nearest", "bicubic"])
    # PyTorch rounds positions in another order, which next to a tie picks another pixel.
    grid = snapped(grid) if options["mode"] == "nearest" else grid
    check(case, x, grid, options, with_torch(x, grid, **options))


@pytest.mark.cases(40)
def test_pixels_that_are_not_finite_against_paddle(case):
    x, grid, options = draw(case, ["bilinear", "nearest"])
    for value in [np.nan, np.inf, -np.inf]:
        x[case.rng.random(x.shape) < 0.03] = value
    grid = snapped(grid)
    check(case, x, grid, options, with_paddle(x, grid, **options))


@pytest.mark.cases(40)
def test_by_name(case):
    x, grid, options = draw(case, ["bilinear", "nearest"])
    inputs = {"X": case.tensor(x), "Grid": case.tensor(grid)}
    actual = pten.run_op("grid_sampler", inputs=inputs, attrs=options)["Output"]
    compare(actual, with_paddle(x, grid, **options), options["mode"], x.dtype)


IMAGE = np.arange(1, 10, dtype="float32").reshape(1, 1, 3, 3)


def test_defaults_are_paddles():
    grid = np.float32([[[[0.3, -0.6], [1.2, 0.1]]]])
    assert_close(pten.grid_sample(to_pten(IMAGE), to_pten(grid)), with_paddle(IMAGE, grid))


@pytest.mark.parametrize(
    ("padding_mode", "ours", "paddles"),
    [
        ("zeros", [0, 0, 0], [np.nan, np.nan, np.nan]),
        ("border", [6, 4, 0], [6, 4, np.nan]),
        ("reflection", [4, 4, 0], [np.nan, np.nan, np.nan]),
    ],
)
def test_coordinates_that_are_not_finite_give_nan_only_in_paddle(padding_mode, ours, paddles):
    grid = np.float32([[[[np.inf, 0], [-np.inf, 0], [np.nan, 0]]]])
    actual = pten.grid_sample(to_pten(IMAGE), to_pten(grid), padding_mode=padding_mode)
    assert_equal(actual, np.float32([[[ours]]]))
    assert_equal(with_paddle(IMAGE, grid, padding_mode=padding_mode), np.float32([[[paddles]]]))


def test_a_grid_of_another_rank_passes_only_in_paddle():
    grid = np.zeros([1, 1, 1, 1, 3], "float32")
    assert with_paddle(IMAGE, grid).size == 1
    with pytest.raises(ValueError, match=r"grid must be \[N, H, W, 2\]"):
        pten.grid_sample(to_pten(IMAGE), to_pten(grid))


def test_an_empty_image_gives_zeros_as_in_paddle():
    x, grid = IMAGE[:, :, :0], np.zeros([1, 2, 2, 2], "float32")
    assert_equal(pten.grid_sample(to_pten(x), to_pten(grid)), with_paddle(x, grid))
