"""Shapes from real models, channels first, under the names that bench/workloads gives them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import bfloat16, float16, uint8

from . import inputs, problems
from .problems import add_n, gather, grid_sample, group_norm, reduce_sum, resize, roi_align

Workload = Callable[[inputs.Inputs], problems.Problem]


def _of(problem: Callable[..., problems.Problem], *args: Any, **options: Any) -> Workload:
    return lambda make: problem(make, *args, **options)


def _flow(amplitude: float) -> Callable[..., Any]:
    return partial(inputs.flow, amplitude=amplitude)


_FAMILIES: dict[str, dict[str, Workload]] = {
    "nearest": {
        "2d_yolo_nchw": _of(resize, [1, 256, 40, 40], [80, 80]),
        "2d_yolo_nhwc": _of(resize, [1, 256, 40, 40], [80, 80], last=True),
        "2d_fpn_odd_nchw": _of(resize, [1, 256, 38, 57], [75, 113]),
        "2d_fpn_odd_nhwc": _of(resize, [1, 256, 38, 57], [75, 113], last=True),
        "2d_1x4_nchw": _of(resize, [4, 1, 80, 1600], [80, 6400]),
        "2d_sd_f16_nchw": _of(resize, [2, 640, 32, 32], [64, 64], dtype=float16),
        "3d_unet_ncdhw": _of(resize, [1, 128, 16, 32, 32], [32, 64, 64]),
        "3d_unet_ndhwc": _of(resize, [1, 128, 16, 32, 32], [32, 64, 64], last=True),
        "3d_1x2x2_ncdhw": _of(resize, [1, 128, 8, 20, 20], [8, 40, 40]),
    },
    "linear": {
        "deeplab_nchw": _of(resize, [1, 21, 65, 65], [520, 520], "bilinear"),
        "unet_nchw": _of(resize, [1, 128, 64, 64], [128, 128], "bilinear", align_corners=True),
        "decoder_nhwc": _of(
            resize, [1, 256, 33, 33], [129, 129], "bilinear", last=True, align_corners=True
        ),
        "segformer_bf16_nhwc": _of(
            resize, [1, 256, 32, 32], [128, 128], "bilinear", bfloat16, last=True
        ),
        "3d_ncdhw": _of(resize, [1, 32, 16, 32, 32], [32, 64, 64], "trilinear"),
        "3d_ndhwc": _of(resize, [1, 32, 16, 32, 32], [32, 64, 64], "trilinear", last=True),
    },
    "cubic": {
        "posembed_nhwc": _of(resize, [1, 768, 37, 37], [64, 64], "bicubic", last=True),
        "sr_nchw": _of(resize, [1, 3, 180, 320], [720, 1280], "bicubic"),
    },
    "resize_u8": {
        "bilinear_up": _of(resize, [1, 3, 480, 640], [800, 1067], "bilinear", uint8, last=True),
        "antialias_down": _of(
            resize, [1, 3, 1080, 1920], [256, 455], "bilinear", uint8, last=True, antialias=True
        ),
    },
    "grid_sample": {
        "raft": _of(grid_sample, [2852, 1, 46, 62], inputs.neighbourhoods, True, share_read=0.078),
        "deform_attn": _of(grid_sample, [8, 32, 80, 80], inputs.scattered, False),
        "stn": _of(grid_sample, [8, 3, 224, 224], inputs.affine, False),
        "flow_nhwc": _of(grid_sample, [1, 64, 180, 320], _flow(4), True, last=True),
        "5d_voxelmorph": _of(grid_sample, [1, 1, 80, 96, 112], _flow(3), True),
        "5d_portrait": _of(grid_sample, [1, 32, 16, 64, 64], _flow(2), False),
    },
    "roi_align": {
        "7x7_p2_nchw": _of(roi_align, stride=4, count=1000, sides=[16, 112], bins=7),
        "14x14_p4_nchw": _of(roi_align, stride=16, count=512, sides=[224, 448], bins=14),
        "7x7_p3_adaptive_nhwc": _of(
            roi_align, stride=8, count=512, sides=[112, 224], bins=7, sampling_ratio=0, last=True
        ),
    },
    "group_norm": {
        "unet_nchw": _of(group_norm, [2, 320, 64, 64]),
        "unet_nhwc": _of(group_norm, [2, 320, 64, 64], last=True),
        "unet_bf16_nchw": _of(group_norm, [2, 1280, 16, 16], bfloat16),
    },
    "reduce_sum": {
        "all": _of(reduce_sum, [4096, 1024], [0, 1]),
        "inner": _of(reduce_sum, [12, 512, 512], [2]),
        "outer": _of(reduce_sum, [4096, 768], [0]),
        "middle": _of(reduce_sum, [16, 197, 768], [1]),
        "tiny_inner": _of(reduce_sum, [512, 1024, 3], [2]),
    },
    "gather": {
        "embedding": _of(gather, [30_522, 768], axis=0, count=2048),
        "last_axis": _of(gather, [128, 4096], axis=1, count=16_384),
    },
    "elementwise": {
        "where_mask": problems.where,
        "floor": problems.floor,
        "square": problems.square,
        "logical_and": problems.logical_and,
        "logical_not": problems.logical_not,
    },
    "add_n": {"4": _of(add_n, [4, 48, 96, 72], 4), "8": _of(add_n, [3072, 768], 8)},
    "repeat": {"tile_gqa": problems.tile, "meshgrid": problems.meshgrid, "fill": problems.fill},
    "copy": {
        "slice_qkv": problems.slice_qkv,
        "slice_focus": problems.slice_focus,
        "slice_flip": problems.slice_flip,
    },
}

WORKLOADS = {
    f"{family}/{name}": workload
    for family, members in _FAMILIES.items()
    for name, workload in members.items()
}


def is_memory_bound(name: str) -> bool:
    """The others are bound by their arithmetic, or by scattered reads."""
    return name.split("/")[0] not in {"cubic", "resize_u8", "grid_sample", "roi_align"}
