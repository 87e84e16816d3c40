"""box_iou, box_convert, box_coder, nms and multiclass_nms."""

import math

import numpy as np
import paddle
import pytest
from torchvision import ops
from torchvision.models.detection._utils import BoxCoder

import onnx_nodes
import pten
from cases import FLOATS, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, widened

UPRIGHT = ["xyxy", "xywh", "cxcywh"]
ROTATED = ["xywhr", "cxcywhr", "xyxyxyxy"]


def random_boxes(case, shape, dtype, *, degenerate=False):
    """Half of the time they are whole numbers, whose IoU often just meets a threshold."""
    corners = case.rng.uniform(0, case.choice([4, 20, 60]), [*shape, 2])
    sides = case.rng.uniform(-2 if degenerate else 1.5, 12, [*shape, 2])
    boxes = np.concatenate([corners, corners + sides], -1)
    return (np.round(boxes) if case.chance() else boxes).astype(dtype)


def random_scores(case, shape, dtype):
    """Often with ties. They are exact in float32, in which Paddle sorts those of multiclass_nms."""
    levels = case.choice([16, 2**20])
    return (case.rng.integers(0, levels, shape) / levels).astype(dtype)


@pytest.mark.cases(100)
def test_box_iou_has_the_bits_of_torchvision(case):
    dtype, fmt = case.choice([*FLOATS, "int32"]), case.choice(UPRIGHT)
    batch = [case.integer(1, 3) for _ in range(case.integer(0, 2))]
    counts = [case.choice([0, 1, 5, 40, 40, 600]), case.integer(1, 70)]
    first, second = (
        random_boxes(case, [*case.broadcasting_to(batch), counts[i]], dtype, degenerate=True)
        for i in case.permutation(2)
    )
    if dtype in FLOATS and case.chance(0.3):
        first.flat[:: case.integer(5, 30)] = np.nan
    actual = to_numpy(pten.box_iou(case.tensor(first), case.tensor(second), fmt))
    expected = ops.box_iou(to_torch(widened(first)), to_torch(widened(second)), fmt)
    np.testing.assert_array_equal(actual, expected.numpy(), strict=True)


@pytest.mark.cases(100)
def test_box_convert_against_torchvision(case):
    formats = case.choice([UPRIGHT, ROTATED])
    in_fmt, out_fmt = case.choice(formats), case.choice(formats)
    shape = case.shape(0, 2, large=0)
    boxes = random_boxes(case, shape, "float64")
    if formats is ROTATED:
        turned = np.concatenate([boxes + 1, case.rng.uniform(-170, 170, [*shape, 1])], -1)
        boxes = ops.box_convert(to_torch(turned), "xywhr", in_fmt).numpy()
    boxes = boxes.astype(case.choice(FLOATS))
    actual = pten.box_convert(case.tensor(boxes), in_fmt, out_fmt)
    expected = ops.box_convert(to_torch(widened(boxes)), in_fmt, out_fmt).numpy()
    if formats is ROTATED:
        assert_close(actual, expected)
    else:
        assert_equal(actual, expected.astype(boxes.dtype))


@pytest.mark.cases(120)
def test_box_coder_against_paddle(case):
    dtype = case.choice(FLOATS)
    priors, others, axis = case.integer(1, 90), case.integer(1, 20), case.integer(0, 1)
    prior_box = random_boxes(case, [priors], dtype)
    if case.chance():
        code_type, target_box = "encode_center_size", random_boxes(case, [others], dtype)
    else:
        shape = [priors, others, 4] if axis else [others, priors, 4]
        code_type, target_box = "decode_center_size", case.rng.normal(size=shape).astype(dtype)
    variances = (case.rng.integers(1, 16, [priors, 4]) / 16).astype(dtype)
    given = case.tensor(variances)
    if case.chance():
        variances[:] = variances[0] if case.chance(0.7) else 1
        given = None if np.all(variances == 1) else variances[0].astype(float).tolist()
    options = code_type, case.chance(), axis
    actual = pten.box_coder(case.tensor(prior_box), given, case.tensor(target_box), *options)
    inputs = [to_paddle(widened(x)) for x in (prior_box, variances, target_box)]
    assert_close(actual, paddle.vision.ops.box_coder(*inputs, *options))


@pytest.mark.cases(20)
def test_box_coder_decodes_as_torchvision(case):
    count, classes = case.integer(1, 300), case.choice([1, 2, 91])
    proposals = random_boxes(case, [count], "float32")
    deltas = case.rng.normal(0, 12, [count, classes, 4]).astype("float32")
    boxes = pten.box_coder(
        case.tensor(proposals),
        [0.1, 0.1, 0.2, 0.2],
        case.tensor(deltas),
        "decode_center_size",
        axis=1,
        max_log_scale=math.log(1000 / 16),
    )
    expected = BoxCoder((10, 10, 5, 5)).decode(to_torch(deltas), [to_torch(proposals)])
    assert_close(boxes, expected, bound=1e-6)


def test_box_coder_writes_into_out():
    boxes = pten.add(np.float32([[0, 0, 2, 4]]), 0)
    out = pten.multiply(boxes, 0)
    assert pten.box_coder(boxes, None, out, "decode_center_size", out=out) is out
    assert_equal(out, boxes)


def draw_scene(case, dtypes):
    dtype = case.choice(dtypes)
    count = case.choice([case.integer(0, 9), case.integer(10, 200), case.integer(1001, 1300)])
    boxes = random_boxes(case, [count], dtype, degenerate=case.chance(0.3))
    return boxes, random_scores(case, [count], dtype), case.choice([0, 0.1, 0.3, 0.5, 0.7, 1])


@pytest.mark.cases(120)
def test_nms_against_torchvision(case):
    boxes, scores, threshold = draw_scene(case, FLOATS)
    if case.chance(0.3):
        boxes, scores = case.with_non_finite(boxes), case.with_non_finite(scores)
    expected = ops.nms(to_torch(widened(boxes)), to_torch(widened(scores)), threshold)
    assert_equal(pten.nms(case.tensor(boxes), threshold, case.tensor(scores)), expected)


@pytest.mark.cases(80)
def test_nms_against_batched_nms(case):
    boxes, scores, threshold = draw_scene(case, FLOATS)
    if len(boxes) <= 1000:
        # Up to here, torchvision moves the categories apart, which rounds other coordinates.
        boxes = np.abs(np.round(boxes))
    labels = case.rng.integers(0, case.choice([1, 3, 80]), len(boxes))
    inputs = map(to_torch, (widened(boxes), widened(scores), labels))
    actual = pten.nms(case.tensor(boxes), threshold, case.tensor(scores), case.tensor(labels))
    expected = ops.batched_nms(*inputs, threshold).numpy()
    if len(boxes) > 1000:
        # From here on, its last sort leaves equal scores in any order.
        expected = expected[np.lexsort([expected, -widened(scores)[expected]])]
    assert_equal(actual, expected)


@pytest.mark.cases(40)
def test_nms_against_paddle(case):
    count, threshold = case.integer(8, 150), case.choice([0.25, 0.5, 0.75])
    arguments = {"boxes": random_boxes(case, [count], case.choice(["float32", "float64"]))}
    options = {"iou_threshold": threshold}
    if case.chance(0.8):
        arguments["scores"] = np.float32(case.permutation(count))
        if case.chance(0.7):
            arguments["category_idxs"] = np.arange(count) % 4
            options["categories"] = case.permutation(5)[:3]
            options["top_k"] = case.choice([None, case.integer(1, count)])
    actual = pten.nms(**{k: case.tensor(v) for k, v in arguments.items()}, **options)
    expected = paddle.vision.ops.nms(**{k: to_paddle(v) for k, v in arguments.items()}, **options)
    assert_equal(actual, expected)


@pytest.mark.cases(150)
def test_multiclass_nms_against_paddle(case):
    dtype, classes = case.choice(FLOATS), case.integer(1, 6)
    sizes = [case.choice([case.integer(1, 60), 700]) for _ in range(case.integer(1, 3))]
    rois_num = np.int32([*sizes, 0]) if case.chance(0.4) else None
    shape = [len(sizes), classes, sizes[0]] if rois_num is None else [sum(sizes), classes]
    bboxes = random_boxes(case, [shape[0], shape[-1]], dtype, degenerate=case.chance(0.3))
    scores = random_scores(case, shape, dtype)
    if case.chance(0.2):
        bboxes, scores = case.with_non_finite(bboxes), case.with_non_finite(scores)
    attrs = {
        "score_threshold": case.choice([-1, 0, 0.05, 0.5, 0.9]),
        "nms_top_k": case.choice([-1, 10, 600]),
        "keep_top_k": case.choice([-1, 1, 20, 100]),
        "nms_threshold": case.choice([0, 0.3, 0.5, 0.9]),
        "normalized": case.chance(),
        "nms_eta": case.choice([1, 1, 0.9, 0.999]),
        "background_label": case.integer(-1, classes),
    }
    expected = paddle._C_ops.multiclass_nms3(
        to_paddle(widened(bboxes)),
        to_paddle(widened(scores)),
        None if rois_num is None else to_paddle(rois_num),
        *attrs.values(),
    )
    if dtype == "float64":
        inputs = {"BBoxes": case.tensor(bboxes), "Scores": case.tensor(scores), "RoisNum": rois_num}
        results = pten.run_op("multiclass_nms3", inputs, attrs)
        actual = [results[name] for name in ("Out", "Index", "NmsRoisNum")]
    else:
        actual = pten.multiclass_nms(
            case.tensor(bboxes), case.tensor(scores), *attrs.values(), rois_num
        )
    for ours, paddles in zip(actual, expected, strict=True):
        assert_equal(ours, paddles)


def non_max_suppression(boxes, scores, most, iou_threshold, score_threshold, center_point_box=0):
    """ONNX's corners may come in either order, and its result is (image, class, box)."""
    if center_point_box:
        boxes = to_numpy(pten.box_convert(boxes, "cxcywh", "xyxy"))
    boxes = np.sort(boxes.reshape(*boxes.shape[:2], 2, 2), axis=2).reshape(boxes.shape)
    selected = []
    for image, label in np.ndindex(scores.shape[:2]):
        own = scores[image, label]
        kept = pten.nms(boxes[image], iou_threshold.item(), own, top_k=most.item())
        selected += [(image, label, i) for i in kept.tolist() if own[i] > score_threshold]
    return np.int64(selected)


@onnx_nodes.each({"NonMaxSuppression": non_max_suppression}, count=10)
def test_onnx(node):
    node.check()
