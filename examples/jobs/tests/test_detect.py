"""pten_detect, in place of transformers' image processor for DETR."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from skimage import data


def assert_same_detections(job, processor, outputs, photo):
    expected = processor.post_process_object_detection(outputs, 0.5, [photo.size[::-1]])[0]
    assert len(expected["labels"]) > 0
    np.testing.assert_array_equal(job.load("labels"), expected["labels"].numpy(), strict=True)
    np.testing.assert_allclose(job.load("scores"), expected["scores"], rtol=0, atol=1e-4)
    np.testing.assert_allclose(job.load("boxes"), expected["boxes"], rtol=0, atol=0.01)
    is_drawn = (job.picture("detections") != np.asarray(photo)).any(-1)
    assert 0 < is_drawn.mean() < 0.5


@pytest.mark.parametrize(
    "pixels",
    [
        data.astronaut,
        data.chelsea,
        data.text,
        lambda: data.rocket()[:, :201],
        lambda: data.retina()[:800, :1001],
    ],
    ids=["square", "wide", "too wide and grey", "too tall", "already fits"],
)
def test_prepares_the_same_input(job, pixels):
    expected = transformers.DetrImageProcessorPil()(job.photo(pixels()), return_tensors="np")
    job.run("detect", "prepare")
    actual = job.load("pixel_values")
    np.testing.assert_allclose(actual, expected.pixel_values, rtol=0, atol=1e-6, strict=True)


def test_finishes_random_outputs(job):
    torch.manual_seed(0)
    outputs = SimpleNamespace(logits=2 * torch.randn(1, 100, 92), pred_boxes=torch.rand(1, 100, 4))
    photo = job.photo(data.coffee())
    job.save(**vars(outputs))
    job.run("detect", "finish")
    assert_same_detections(job, transformers.DetrImageProcessorPil(), outputs, photo)


@pytest.mark.model
@pytest.mark.parametrize(
    ("pixels", "shown"),
    [
        (data.astronaut, "person"),
        (data.chelsea, "cat"),
        (data.coffee, "cup"),
        (lambda: data.stereo_motorcycle()[0], "motorcycle"),
    ],
)
def test_around_the_real_network(job, pixels, shown):
    script = runpy.run_path(str(Path(__file__).parents[1] / "run_detr.py"))
    photo = job.photo(pixels())
    job.run("detect", "prepare")
    script["run"](job.folder)
    job.run("detect", "finish")

    processor = transformers.DetrImageProcessorPil.from_pretrained(script["MODEL"])
    model = transformers.DetrForObjectDetection.from_pretrained(script["MODEL"])
    with torch.no_grad():
        outputs = model(**processor(photo, return_tensors="pt"))
    assert_same_detections(job, processor, outputs, photo)
    names = (job.folder / "names.txt").read_text().splitlines()
    assert shown in [names[label] for label in job.load("labels")]
