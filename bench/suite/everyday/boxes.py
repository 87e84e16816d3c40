"""A detector's boxes, from its deltas to the few that are kept."""

import math

import torch

from ..inputs import Inputs, Shape, boxes
from ..problems import Problem, Workload, calls, of

_IMAGE = [800, 1216]


def _anywhere(make: Inputs, count: int) -> torch.Tensor:
    return boxes(make, count, _IMAGE, [16, 400])


def _around_objects(make: Inputs, count: int, objects: int) -> torch.Tensor:
    """As a detector gives them: each object is found many times, a little differently."""
    found = _anywhere(make, objects)[make.integers([count], objects)]
    return found + make.uniform([count, 4], 0.2) * (found[:, 2:] - found[:, :2]).repeat(1, 2)


def _distinct_scores(make: Inputs, count: int) -> torch.Tensor:
    """The peers do not all break ties alike."""
    return (torch.randperm(count, device=make.device) + 1) / count


def _scene(make: Inputs, count: int, objects: int) -> dict[str, torch.Tensor]:
    """`rects` is `x` as OpenCV takes it."""
    x = _around_objects(make, make.size(count), make.size(objects))
    rects = torch.cat([x[:, :2], x[:, 2:] - x[:, :2]], 1).double()
    return {"x": x, "rects": rects, "scores": _distinct_scores(make, len(x))}


def box_iou(make: Inputs, rows: int, cols: int) -> Problem:
    return calls(
        {"a": _anywhere(make, make.size(rows)), "b": _anywhere(make, make.size(cols))},
        torch="torchvision.ops.box_iou(a, b)",
        pten="pten.box_iou(a, b)",
    )


def box_convert(make: Inputs, shape: Shape) -> Problem:
    to_corners = torch.tensor([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -0.5, 0, 0.5]])
    return calls(
        {"x": make.unit(*make.batched(shape), 4), "to_corners": to_corners.to(make.device)},
        is_exact=False,
        torch=["torchvision.ops.box_convert(x, 'cxcywh', 'xyxy')", "x @ to_corners"],
        pten="pten.box_convert(x, 'cxcywh', 'xyxy')",
        numpy="x @ to_corners",
        onnxruntime="node('MatMul', x, to_corners)",
    )


def decode(make: Inputs, count: int, classes: int) -> Problem:
    """No delta reaches the clamp, which Paddle does not have."""
    count, classes = make.size(count), make.size(classes)
    arguments = "priors, [0.1, 0.1, 0.2, 0.2], deltas, 'decode_center_size', axis=1"
    coder = "torchvision.models.detection._utils.BoxCoder((10, 10, 5, 5))"
    return calls(
        {"priors": _anywhere(make, count), "deltas": make.uniform([count, classes, 4], 4)},
        is_exact=False,
        torch=f"{coder}.decode(deltas, [priors])",
        pten=f"pten.box_coder({arguments}, max_log_scale={math.log(1000 / 16)})",
        paddle=f"paddle.vision.ops.box_coder({arguments})",
    )


def nms(make: Inputs, count: int, objects: int, threshold: float) -> Problem:
    selected = (
        "node('NonMaxSuppression', node('Unsqueeze', x, [0]), node('Unsqueeze', scores, [0, 1]), "
        f"[{count}], np.float32([{threshold}]))"
    )
    return calls(
        _scene(make, count, objects),
        torch=f"torchvision.ops.nms(x, scores, {threshold})",
        pten=f"pten.nms(x, {threshold}, scores)",
        opencv=f"cv2.dnn.NMSBoxes(rects, scores, 0, {threshold}).astype('int64')",
        onnxruntime=f"node('Gather', {selected}, 2, axis=1)",
        paddle=f"paddle.vision.ops.nms(x, {threshold}, scores)",
    )


def batched_nms(make: Inputs, count: int, classes: int) -> Problem:
    labels = make.integers([make.size(count)], classes, torch.int32)
    return calls(
        _scene(make, count, 30) | {"labels": labels},
        torch="torchvision.ops.batched_nms(x, scores, labels, 0.5)",
        pten="pten.nms(x, 0.5, scores, labels)",
        opencv="cv2.dnn.NMSBoxesBatched(rects, scores, labels, 0, 0.5).astype('int64')",
        paddle=f"paddle.vision.ops.nms(x, 0.5, scores, labels, range({classes}))",
    )


def multiclass_nms(make: Inputs, threshold: float, most: int) -> Problem:
    """YOLO's 8400 boxes and 80 classes, where a score is rarely high. It gives the indices."""
    classes, count = make.size(80), make.size(8400)
    scores = _distinct_scores(make, classes * count).view(1, classes, count) ** 200
    options = f"{threshold}, -1, {most}, 0.5, True, 1.0, -1"
    limits = f"[{count}], np.float32([0.5]), np.float32([{threshold}])"
    selected = f"node('NonMaxSuppression', x, scores, {limits})"
    return calls(
        {"x": _around_objects(make, count, make.size(30))[None], "scores": scores},
        torch=f"multiclass_nms(x[0], scores[0], {threshold}, {most})",
        pten=f"pten.multiclass_nms(x, scores, {options})[1]",
        paddle=f"paddle._C_ops.multiclass_nms3(x, scores, None, {options})[1]",
        onnxruntime=[f"node('Cast', node('Gather', {selected}, [2], axis=1), to=6)"] * (most < 0),
    )


FAMILIES: dict[str, dict[str, Workload]] = {
    "boxes": {
        "iou_tracks": of(box_iou, 300, 300),
        "iou_anchors": of(box_iou, 200_000, 8),
        "convert_yolo": of(box_convert, [8, 8400]),
        "decode_rcnn": of(decode, 1000, 91),
        "decode_rpn": of(decode, 200_000, 1),
    },
    "nms": {
        "few": of(nms, 200, 10, 0.45),
        "proposals": of(nms, 6000, 300, 0.7),
        "batched": of(batched_nms, 5000, 20),
        "multiclass_deploy": of(multiclass_nms, 0.6, -1),
        "multiclass_evaluate": of(multiclass_nms, 0.01, 100),
    },
}
