"""The fused operators at the two ends of a vision model."""

import torch

from ..inputs import Inputs, Shape, boxes
from ..problems import Problem, Workload, calls, of

_IMAGENET = "[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]"
_YOLO = "[0], [1]"


def normalize(
    make: Inputs,
    shape: Shape,
    constants: str = _IMAGENET,
    crop: int | None = None,
    swap: bool = False,
    dtype: str = "float32",
) -> Problem:
    """Of [N, H, W, C] images: at most three channels, and a centred square of side `crop`."""
    x = make.batch(shape, torch.uint8)
    view, share_read = "x" if shape[3] <= 3 else "x[..., :3]", 1.0
    if crop:
        side = make.size(crop)
        top, left = ((length - side) // 2 for length in x.shape[1:3])
        view += f"[:, {top}:{top + side}, {left}:{left + side}]"
        share_read = crop**2 / shape[1] / shape[2]
    arguments = f"{view}, {constants}, {swap}, '{dtype}'"
    return calls(
        {"x": x},
        is_exact=False,
        share_read=share_read,
        torch=[f"to_tensor_and_normalize({arguments})", f"scale_planes({arguments})"],
        pten=f"pten.normalize({view}, {constants}, swap_rb={swap}, dtype='{dtype}')",
        numpy=f"scale_planes({arguments})",
        opencv=[f"{way}({arguments})" for way in ("blob", "split_and_scale")],
    )


def letterbox(make: Inputs, shape: Shape, side: int, stride: int = 0) -> Problem:
    """From BGR, as YOLO has it. PyTorch is slow here, since it has to imitate OpenCV's bytes."""
    side = make.size(side)
    padded = f"letterboxed(x, {side}, {stride})"
    arguments = f"{padded}, {_YOLO}, True, 'float32'"
    return calls(
        {"x": make.batch(shape, torch.uint8)},
        is_exact=False,
        share_read=min(2 * side / max(make.sizes(shape[1:3])), 1),
        torch=f"scale_planes({arguments})",
        pten=f"pten.letterbox(x, {side}, swap_rb=True, stride={stride})[0]",
        opencv=[f"{way}({arguments})" for way in ("blob", "split_and_scale", "scale_planes")],
    )


def multiscale_roi_align(make: Inputs, count: int, bins: int, last: bool = False) -> Problem:
    """Mask R-CNN's pyramid for an image of 800 by 1216. With `last`, its memory is NHWC."""
    image, channels = make.sizes([800, 1216]), make.size(256)
    inputs = {}
    for k in range(2, 6):
        x = make.uniform([1, channels, *(-(-side >> k) for side in image)])
        inputs[f"p{k}"] = x.movedim(1, -1).contiguous() if last else x
    levels = f"[{', '.join(inputs)}]"
    inputs["rois"] = boxes(make, make.size(count) * make.batches, image, make.sizes([24, 560]))
    layout = "NHWC" if last else "NCHW"
    return calls(
        inputs,
        is_exact=False,
        torch=f"pool_pyramid({levels}, rois, {bins}, {image}, {last})",
        pten=f"pten.multiscale_roi_align({levels}, rois, [len(rois)], {bins}, {image}, "
        f"sampling_ratio=2, data_format='{layout}')",
    )


def paste_masks(make: Inputs, count: int, image: Shape, threshold: float | None = None) -> Problem:
    """Each mask is a blob with a ragged edge."""
    count, image = make.size(count) * make.batches, make.sizes(image)
    offsets = (make.arange(28) - 13.5) ** 2
    radii = (offsets + offsets.view(-1, 1)).sqrt()
    masks = torch.sigmoid(3 * (11 - radii) + make.uniform([count, 1, 28, 28], 4))
    pasted = f"torchvision.models.detection.roi_heads.paste_masks_in_image(masks, rois, {image})"
    return calls(
        {"masks": masks, "rois": boxes(make, count, image, [image[0] // 25, image[0] * 7 // 10])},
        is_exact=threshold is not None,
        torch=pasted if threshold is None else f"{pasted} > {threshold}",
        pten=f"pten.paste_masks(masks, rois, {image}, {threshold})",
    )


FAMILIES: dict[str, dict[str, Workload]] = {
    "normalize": {
        "crop_224": of(normalize, [1, 256, 341, 3], crop=224),
        "batch_224": of(normalize, [64, 224, 224, 3]),
        "bgra_720p": of(normalize, [1, 720, 1280, 4], swap=True),
        "half_640": of(normalize, [1, 640, 640, 3], _YOLO, swap=True, dtype="float16"),
        "gray_28": of(normalize, [256, 28, 28, 1], "[0.1307], [0.3081]"),
    },
    "letterbox": {
        "1080p_640": of(letterbox, [1, 1080, 1920, 3], 640),
        "720p_640_stride": of(letterbox, [1, 720, 1280, 3], 640, stride=32),
        "portrait_640": of(letterbox, [1, 500, 375, 3], 640),
        "batch_416": of(letterbox, [16, 480, 640, 3], 416),
    },
    "multiscale_roi_align": {
        "boxes_7x7": of(multiscale_roi_align, 1000, 7),
        "boxes_7x7_nhwc": of(multiscale_roi_align, 1000, 7, last=True),
        "masks_14x14": of(multiscale_roi_align, 100, 14),
    },
    "paste_masks": {
        "floats_480p": of(paste_masks, 100, [480, 640]),
        "floats_800p": of(paste_masks, 10, [800, 1216]),
        "bools_480p": of(paste_masks, 100, [480, 640], 0.5),
        "bools_800p": of(paste_masks, 10, [800, 1216], 0.5),
    },
}
