"""Shapes from real models, channels first, under the names that bench/workloads gives them."""

import torch
from torch import bfloat16, float16, uint8

from . import inputs, problems
from .problems import (
    Workload,
    add_n,
    by_name,
    elementwise,
    gather,
    grid_sample,
    group_norm,
    of,
    reduce_sum,
    resize,
    roi_align,
)

_FAMILIES: dict[str, dict[str, Workload]] = {
    "nearest": {
        "2d_yolo_nchw": of(resize, [1, 256, 40, 40], [80, 80]),
        "2d_yolo_nhwc": of(resize, [1, 256, 40, 40], [80, 80], last=True),
        "2d_fpn_odd_nchw": of(resize, [1, 256, 38, 57], [75, 113]),
        "2d_fpn_odd_nhwc": of(resize, [1, 256, 38, 57], [75, 113], last=True),
        "2d_1x4_nchw": of(resize, [4, 1, 80, 1600], [80, 6400]),
        "2d_sd_f16_nchw": of(resize, [2, 640, 32, 32], [64, 64], dtype=float16),
        "3d_unet_ncdhw": of(resize, [1, 128, 16, 32, 32], [32, 64, 64]),
        "3d_unet_ndhwc": of(resize, [1, 128, 16, 32, 32], [32, 64, 64], last=True),
        "3d_1x2x2_ncdhw": of(resize, [1, 128, 8, 20, 20], [8, 40, 40]),
    },
    "linear": {
        "deeplab_nchw": of(resize, [1, 21, 65, 65], [520, 520], "bilinear"),
        "unet_nchw": of(resize, [1, 128, 64, 64], [128, 128], "bilinear", align_corners=True),
        "decoder_nhwc": of(
            resize, [1, 256, 33, 33], [129, 129], "bilinear", last=True, align_corners=True
        ),
        "segformer_bf16_nhwc": of(
            resize, [1, 256, 32, 32], [128, 128], "bilinear", bfloat16, last=True
        ),
        "3d_ncdhw": of(resize, [1, 32, 16, 32, 32], [32, 64, 64], "trilinear"),
        "3d_ndhwc": of(resize, [1, 32, 16, 32, 32], [32, 64, 64], "trilinear", last=True),
    },
    "cubic": {
        "posembed_nhwc": of(resize, [1, 768, 37, 37], [64, 64], "bicubic", last=True),
        "sr_nchw": of(resize, [1, 3, 180, 320], [720, 1280], "bicubic"),
    },
    "resize_u8": {
        "bilinear_up": of(resize, [1, 3, 480, 640], [800, 1067], "bilinear", uint8, last=True),
        "antialias_down": of(
            resize, [1, 3, 1080, 1920], [256, 455], "bilinear", uint8, last=True, antialias=True
        ),
    },
    "grid_sample": {
        "raft": of(grid_sample, [2852, 1, 46, 62], inputs.neighbourhoods, True, share_read=0.078),
        "deform_attn": of(grid_sample, [8, 32, 80, 80], inputs.scattered, False),
        "stn": of(grid_sample, [8, 3, 224, 224], inputs.affine, False),
        "flow_nhwc": of(grid_sample, [1, 64, 180, 320], inputs.flow(4), True, last=True),
        "5d_voxelmorph": of(grid_sample, [1, 1, 80, 96, 112], inputs.flow(3), True),
        "5d_portrait": of(grid_sample, [1, 32, 16, 64, 64], inputs.flow(2), False),
    },
    "roi_align": {
        "7x7_p2_nchw": of(roi_align, stride=4, count=1000, sides=[16, 112], bins=7),
        "14x14_p4_nchw": of(roi_align, stride=16, count=512, sides=[224, 448], bins=14),
        "7x7_p3_adaptive_nhwc": of(
            roi_align, stride=8, count=512, sides=[112, 224], bins=7, sampling_ratio=0, last=True
        ),
    },
    "group_norm": {
        "unet_nchw": of(group_norm, [2, 320, 64, 64]),
        "unet_nhwc": of(group_norm, [2, 320, 64, 64], last=True),
        "unet_bf16_nchw": of(group_norm, [2, 1280, 16, 16], bfloat16),
    },
    "reduce_sum": {
        "all": of(reduce_sum, [4096, 1024], [0, 1]),
        "inner": of(reduce_sum, [12, 512, 512], [2]),
        "outer": of(reduce_sum, [4096, 768], [0]),
        "middle": of(reduce_sum, [16, 197, 768], [1]),
        "tiny_inner": of(reduce_sum, [512, 1024, 3], [2]),
    },
    "gather": {
        "embedding": of(gather, [30_522, 768], axis=0, count=2048),
        "last_axis": of(gather, [128, 4096], axis=1, count=16_384),
    },
    "elementwise": {
        "where_mask": of(problems.where, [1, 1, 512, 512], [1, 12, 512, 512], []),
        "floor": of(elementwise, "floor", [1, 256, 56, 56]),
        "square": of(elementwise, "square", [512, 4096]),
        "logical_and": of(
            elementwise, "logical_and", [4, 1, 1, 1024], [1, 1, 1024, 1024], dtype=torch.bool
        ),
        "logical_not": of(elementwise, "logical_not", [4, 1, 1024, 1024], dtype=torch.bool),
    },
    "add_n": {"4": of(add_n, [4, 48, 96, 72], 4), "8": of(add_n, [3072, 768], 8)},
    "repeat": {
        "tile_gqa": of(problems.tile, [8, 1, 512, 128], [1, 4, 1, 1]),
        "meshgrid": of(problems.meshgrid, 436, 1024),
        "fill": of(problems.fill, [1, 8, 2048, 128]),
    },
    "copy": {
        "slice_qkv": of(problems.middle_third, [2, 512, 2304]),
        "slice_focus": of(problems.subsample, [4, 3, 640, 640], 2),
        "slice_flip": of(problems.flip, [8, 3, 224, 224], 3),
    },
}

WORKLOADS = by_name(_FAMILIES)


def is_memory_bound(name: str) -> bool:
    """The others are bound by their arithmetic, or by scattered reads."""
    return name.split("/")[0] not in {"cubic", "resize_u8", "grid_sample", "roi_align"}
