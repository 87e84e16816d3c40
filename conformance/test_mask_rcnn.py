"""The two operators that follow torchvision's Mask R-CNN."""

import numpy as np
import pytest
import torch
from torchvision.models.detection.roi_heads import paste_masks_in_image
from torchvision.ops import MultiScaleRoIAlign

import pten
from cases import FLOATS, HALVES, assert_close, assert_equal
from peers import to_numpy, to_pten, to_torch, widened


def draw_boxes(case, count, image, dtype):
    """Each reaches into the image, and their sides span several powers of two."""
    extent = np.array(image[::-1])
    centres = case.rng.uniform(0, 1, (count, 2)) * (extent - 1)
    reaches = (
        extent * 2 ** case.rng.uniform(-5, 0, (count, 1)) * case.rng.uniform(0.5, 1, (count, 2))
    )
    is_mixed = dtype in HALVES and case.chance()
    return np.hstack([centres - reaches, centres + reaches]).astype(
        "float32" if is_mixed else dtype
    )


def torchvision_pool(features, boxes, counts, image, *arguments, **options):
    levels = {str(i): to_torch(widened(x)) for i, x in enumerate(features)}
    pooler = MultiScaleRoIAlign(list(levels), *arguments, **options)
    return pooler(levels, list(to_torch(widened(boxes)).split(counts)), [image] * len(counts))


def test_multiscale_roi_align_matches_torchvision(case):
    dtype, channels = case.choice(FLOATS), case.choice([1, 3, case.integer(4, 40)])
    # In a smaller image, the scale that torchvision infers would not be that of the stride.
    image = (case.integer(68, 130), case.integer(64, 130))
    strides = case.choice([[4, 8, 16, 32], [2, 4, 8], [8, 16], [4], [4, 16]])
    counts = [case.integer(0, 12) for _ in range(case.integer(1, 3))]
    features = [
        case.array([len(counts), channels, *(-(-side // stride) for side in image)], dtype)
        for stride in strides
    ]
    boxes = draw_boxes(case, sum(counts), image, dtype)
    if case.chance(0.2):
        boxes[::3] = boxes[::3, [2, 1, 0, 3]]
    size, ratio = (case.integer(1, 7), case.integer(1, 7)), case.choice([-1, 1, 2, 2])
    canonical = {"canonical_scale": case.choice([56, 40]), "canonical_level": case.integer(3, 4)}
    expected = torchvision_pool(features, boxes, counts, image, size, ratio, **canonical)

    is_last = case.chance()
    actual = pten.multiscale_roi_align(
        [case.tensor(x.transpose(0, 2, 3, 1) if is_last else x) for x in features],
        case.tensor(boxes),
        counts,
        size,
        sampling_ratio=ratio,
        data_format="NHWC" if is_last else "NCHW",
        **canonical,
        **case.choice([{"image_size": image}, {"scales": [1 / stride for stride in strides]}]),
    )
    assert_close(actual.transpose([0, 3, 1, 2]) if is_last else actual, expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_levels_change_at_the_same_float_as_in_torchvision(dtype):
    steps = np.arange(-60, 5) * np.finfo(dtype).eps / 2
    edge = 1 if dtype == "float32" else 2**-1e-6 * (1 + 1e-15)
    widths = np.concatenate([side * edge**2 * (1 + steps) for side in (112, 224, 448)])
    boxes = np.zeros((len(widths), 4), dtype)
    boxes[:, 2], boxes[:, 3] = widths, np.repeat([112, 224, 448], len(steps))
    # PyTorch's square root can be a bit off.
    areas = boxes[:, 2] * boxes[:, 3]
    boxes = boxes[to_torch(areas).sqrt().numpy() == np.sqrt(areas)]
    features = [np.full((1, 1, 512 >> k, 512 >> k), k, dtype) for k in range(2, 6)]
    expected = torchvision_pool(features, boxes, [len(boxes)], (512, 512), 1, 1)
    actual = pten.multiscale_roi_align(
        [to_pten(x) for x in features], to_pten(boxes), [len(boxes)], 1, 512, sampling_ratio=1
    )
    assert torch.unique(expected.round()).tolist() == [2, 3, 4, 5]
    assert_close(actual, expected)


def test_paste_masks_matches_torchvision(case):
    dtype, count, side = case.choice(FLOATS), case.integer(0, 5), case.choice([1, 2, 7, 14, 28])
    image = [case.integer(1, case.choice([20, 90, 300])) for _ in range(2)]
    masks = case.rng.random((count, 1, side, side)).astype(dtype)
    boxes = draw_boxes(case, count, image, dtype)
    if dtype in HALVES:  # Rounding must not take a box out of the image, where torchvision fails.
        boxes[:, :2] = np.minimum(boxes[:, :2], np.array(image[::-1]) // 2)
    padding = case.choice([1, 1, 0, 2])
    expected = paste_masks_in_image(
        to_torch(widened(masks)), to_torch(widened(boxes)), image, padding
    ).numpy()
    arguments = (case.tensor(masks), case.tensor(boxes), image)
    assert_close(pten.paste_masks(*arguments, padding=padding), expected, bound=1e-5)

    threshold = case.choice([0.5, case.uniform(0.1, 0.9)])
    actual = to_numpy(pten.paste_masks(*arguments, threshold, padding))
    is_clear = np.abs(expected - threshold) > 1e-6
    assert_equal(actual[is_clear], (expected > threshold)[is_clear])
