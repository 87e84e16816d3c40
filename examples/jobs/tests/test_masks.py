"""pten_masks, in place of torchvision's code around the heads of a Mask R-CNN.

The network is small, and its weights are random.
"""

import numpy as np
import torch
from skimage import data
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.transforms.functional import to_tensor


def network():
    torch.manual_seed(0)
    backbone = resnet_fpn_backbone(backbone_name="resnet18", weights=None)
    model = MaskRCNN(backbone, 6, min_size=320, rpn_post_nms_top_n_test=60).eval()
    # Large enough to tell the classes apart, and to push boxes over the edge.
    torch.nn.init.normal_(model.roi_heads.box_predictor.cls_score.weight, std=0.05)
    torch.nn.init.normal_(model.roi_heads.box_predictor.bbox_pred.weight, std=0.05)
    return model


@torch.no_grad()
def run(model, photo):
    """The network's result, and the arguments and result of each of its parts."""
    seen = {}
    for name, part in model.roi_heads.named_children():
        part.register_forward_hook(lambda _, *call, name=name: seen.update({name: call}))
    return model([to_tensor(photo)])[0], seen


def assert_close(actual, expected):
    bound = 1e-4 * expected.abs().max().item() if expected.numel() else 0
    np.testing.assert_allclose(actual, expected.numpy(), rtol=0, atol=bound, strict=True)


def run_steps(job, seen):
    (features, [proposals], [input_size]), _ = seen["box_roi_pool"]
    levels = {f"p{level + 2}": features[str(level)] for level in range(4)}
    job.save(**levels, proposals=proposals, input_size=input_size)
    job.run("masks", "pool")
    class_logits, box_regression = seen["box_predictor"][1]
    job.save(class_logits=class_logits, box_regression=box_regression)
    job.run("masks", "select")
    job.save(mask_logits=seen["mask_predictor"][1])
    job.run("masks", "paste")


def test_equals_torchvision(job):
    photo = job.photo(data.chelsea())
    expected, seen = run(network(), photo)
    assert len(expected["labels"].unique()) > 1
    run_steps(job, seen)

    assert_close(job.load("box_features"), seen["box_roi_pool"][1])
    assert_close(job.load("mask_features"), seen["mask_roi_pool"][1])
    np.testing.assert_array_equal(job.load("labels"), expected["labels"].numpy(), strict=True)
    np.testing.assert_allclose(job.load("scores"), expected["scores"], rtol=1e-5)
    np.testing.assert_allclose(job.load("boxes"), expected["boxes"], rtol=0, atol=1e-3)

    masks, chances = job.load("masks"), expected["masks"].numpy()
    is_clear = np.abs(chances - 0.5) > 1e-4
    assert masks.any()
    np.testing.assert_array_equal(masks[is_clear], chances[is_clear] > 0.5, strict=True)
    assert (job.picture("instances") != np.asarray(photo)).any(-1)[masks.any((0, 1))].mean() > 0.99


def test_finds_nothing_in_the_background(job):
    photo = job.photo(data.chelsea()[:100, :100])
    model = network()
    torch.nn.init.constant_(model.roi_heads.box_predictor.cls_score.bias[0], 1000)
    expected, seen = run(model, photo)
    run_steps(job, seen)
    assert job.load("masks").shape == expected["masks"].shape == (0, 1, 100, 100)
    np.testing.assert_array_equal(job.picture("instances"), photo)
