"""The jobs that need no network."""

import numpy as np
import pytest
import torch
from skimage import data
from torch.nn import functional
from torchvision.models import ResNet50_Weights

PHOTOS = {
    "square": data.astronaut,
    "odd margin": data.chelsea,
    "upright": lambda: data.rocket().transpose(1, 0, 2),
    "grey": data.coins,
    "small": data.microaneurysms,
    "large": data.hubble_deep_field,
}


@pytest.mark.parametrize("name", PHOTOS)
def test_classify_has_the_bits_of_torchvision(job, name):
    transform = ResNet50_Weights.IMAGENET1K_V1.transforms()
    expected = transform(job.photo(PHOTOS[name]()))[None].numpy()
    job.run("classify")
    np.testing.assert_array_equal(job.load("input"), expected, strict=True)
    pixels = (expected[0].transpose(1, 2, 0) * transform.std + transform.mean) * 255
    np.testing.assert_array_equal(job.picture("crop"), pixels.round())


def warped_by_torch(pixels, flow):
    height, width = flow.shape[:2]
    y, x = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
    points = torch.stack([x, y], -1) + torch.from_numpy(flow)
    grid = 2 * points / torch.tensor([width - 1, height - 1]) - 1
    image = torch.tensor(pixels).permute(2, 0, 1)[None].float()
    return functional.grid_sample(image, grid[None], align_corners=True).permute(0, 2, 3, 1).numpy()


def test_warp_turns_one_view_of_a_stereo_pair_into_the_other(job):
    left, right, disparity = data.stereo_motorcycle()
    is_known = np.isfinite(disparity)
    flow = np.stack([-disparity, np.zeros_like(disparity)], -1)
    job.photo(right)
    job.save(flow=flow)
    job.run("warp")

    warped = job.load("warped")[0]
    expected = warped_by_torch(right, flow)[0]
    np.testing.assert_allclose(warped[is_known], expected[is_known], rtol=0, atol=255e-4)
    assert not warped[~is_known].any()
    np.testing.assert_array_equal(job.picture("warped"), warped.round())

    def distance(image):
        return np.abs(1.0 * image - left)[is_known].mean()

    assert distance(warped) < distance(right) / 3


def test_warp_along_both_axes(job):
    pixels = data.coffee()
    y, x = np.indices(pixels.shape[:2], np.float32)
    flow = 20 * np.stack([np.sin(y / 40), np.cos(x / 55)], -1)
    job.photo(pixels)
    job.save(flow=flow)
    job.run("warp")
    expected = warped_by_torch(pixels, flow)
    np.testing.assert_allclose(job.load("warped"), expected, rtol=0, atol=255e-4, strict=True)


def test_resample_equals_torch(job):
    # A stack of crops that pan across a photo.
    photo = data.camera()
    volume = np.stack([photo[60 + 3 * z : 220 + 3 * z, 150:340] for z in range(24)])
    labels = np.digitize(volume, [60, 170]).astype(np.int16) * 7
    theta = np.array([[0.9, -0.3, 0.05, 0.02], [0.3, 0.9, 0.1, -0.03], [0.07, -0.1, 1.1, 0.01]])
    size = [61, 150, 170]
    job.save(volume=volume, labels=labels, theta=theta, size=size)
    job.run("resample", source="volume.npy")

    grid = functional.affine_grid(torch.tensor(theta)[None], [1, 1, *size], align_corners=False)

    def sampled(x, mode, shift=0):
        x = torch.tensor(x).double()[None, None]
        return functional.grid_sample(x, grid + shift, mode, align_corners=False)[0, 0].numpy()

    expected = sampled(volume, "bilinear")
    np.testing.assert_allclose(job.load("new_volume"), expected, rtol=0, atol=255e-4)

    # A point within float32's rounding of two voxels may take the label of either.
    new_labels = job.load("new_labels")
    shifts = 1e-6 * torch.cartesian_prod(*[torch.tensor([-1.0, 1.0])] * 3)
    assert np.any([new_labels == sampled(labels, "nearest", shift) for shift in shifts], 0).all()
    assert new_labels.dtype == labels.dtype

    picture = job.picture("slice")
    np.testing.assert_array_equal(picture[..., 0] != picture[..., 2], new_labels[30] != 0)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["classify", "extra"], "the arguments are INPUT FOLDER"),
        (["detect", "begin"], "the arguments are finish|prepare INPUT FOLDER"),
        (["warp"], "flow.npy"),
        (["resample"], "photo.png"),
    ],
)
def test_a_mistake_gets_one_line(job, command, message):
    job.photo(data.microaneurysms())
    ended = job.start(*command)
    assert ended.returncode == 1
    assert message in ended.stderr
    assert ended.stderr.count("\n") == 1
