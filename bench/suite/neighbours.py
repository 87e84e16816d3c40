"""Other shapes for each family: odd sizes, other scales and batches, shrinking, tiny tensors."""

import torch
from torch import bfloat16, float16, uint8

from . import problems
from .inputs import affine, flow, neighbourhoods, scattered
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
        "x3_nchw": of(resize, [2, 67, 37, 41], [111, 123]),
        "x2_small_planes": of(resize, [4, 510, 13, 13], [26, 26]),
        "fraction_nhwc": of(resize, [3, 19, 61, 83], [150, 197], last=True),
        "down_nchw": of(resize, [2, 37, 203, 301], [77, 113]),
        "f16_odd_nchw": of(resize, [1, 321, 33, 47], [65, 95], dtype=float16),
        "u8_rgb": of(resize, [1, 3, 375, 500], [799, 1065], dtype=uint8, last=True),
        "3d_odd_ncdhw": of(resize, [2, 23, 11, 19, 27], [21, 39, 53]),
        "tiny": of(resize, [1, 3, 8, 8], [16, 16]),
    },
    "linear": {
        "odd_nchw": of(resize, [2, 37, 45, 61], [133, 179], "bilinear"),
        "small_planes": of(resize, [2, 1021, 7, 7], [14, 14], "bilinear"),
        "c19_nhwc": of(resize, [1, 19, 64, 127], [255, 509], "bilinear", last=True),
        "rgb_nhwc": of(resize, [2, 3, 301, 401], [599, 803], "bilinear", last=True),
        "f16_nchw": of(resize, [2, 96, 47, 63], [94, 126], "bilinear", float16),
        "bf16_c100_nhwc": of(resize, [2, 100, 29, 37], [87, 111], "bilinear", bfloat16, last=True),
        "down_nchw": of(resize, [2, 3, 721, 1279], [301, 533], "bilinear"),
        "down_nhwc": of(resize, [1, 67, 151, 203], [61, 83], "bilinear", last=True),
        "antialias_down": of(resize, [1, 3, 1080, 1920], [257, 455], "bilinear", antialias=True),
        "3d_odd_ncdhw": of(resize, [2, 7, 17, 25, 31], [33, 61, 77], "trilinear"),
        "3d_c5_ndhwc": of(resize, [1, 5, 21, 33, 35], [42, 99, 105], "trilinear", last=True),
        "3d_down_ncdhw": of(resize, [1, 2, 91, 109, 91], [48, 57, 49], "trilinear"),
        "1d_mono": of(resize, [1, 1, 160_000], [441_000], "linear"),
        "tiny": of(resize, [1, 3, 8, 8], [16, 16], "bilinear"),
    },
    "cubic": {
        "odd_nchw": of(resize, [3, 5, 97, 131], [291, 393], "bicubic"),
        "c381_nhwc": of(resize, [1, 381, 24, 24], [43, 57], "bicubic", last=True),
        "rgb_nhwc": of(resize, [1, 3, 255, 339], [510, 678], "bicubic", last=True),
        "down_nchw": of(resize, [4, 3, 517, 389], [224, 224], "bicubic"),
    },
    "resize_u8": {
        "rgb_down": of(resize, [1, 3, 719, 1281], [359, 641], "bilinear", uint8, last=True),
        "rgba_up": of(resize, [2, 4, 333, 251], [701, 529], "bilinear", uint8, last=True),
        "planar_up": of(resize, [1, 3, 427, 641], [801, 1199], "bilinear", uint8),
        "grey_antialias": of(
            resize, [3, 1, 999, 751], [299, 225], "bilinear", uint8, antialias=True
        ),
        "bicubic_antialias": of(
            resize, [1, 3, 375, 500], [224, 299], "bicubic", uint8, last=True, antialias=True
        ),
        "tiny": of(resize, [1, 3, 32, 32], [40, 40], "bilinear", uint8, last=True),
    },
    "grid_sample": {
        "raft_level_1": of(grid_sample, [3519, 1, 27, 63], neighbourhoods, True),
        "scattered_c23": of(grid_sample, [6, 23, 51, 67], scattered, False),
        "affine_c1": of(grid_sample, [5, 1, 301, 275], affine, True, padding_mode="border"),
        "affine_rgb_nhwc": of(grid_sample, [3, 3, 255, 341], affine, False, last=True),
        "affine_bicubic": of(grid_sample, [2, 3, 223, 225], affine, False, mode="bicubic"),
        "flow_c37_nchw": of(grid_sample, [2, 37, 91, 161], flow(6), True),
        "flow_c6_nchw": of(
            grid_sample, [1, 6, 271, 481], flow(9), False, padding_mode="reflection"
        ),
        "flow_c21_nhwc": of(grid_sample, [2, 21, 135, 241], flow(3), True, last=True),
        "5d_c3": of(grid_sample, [2, 3, 33, 47, 59], flow(3), False),
        "5d_c19_ndhwc": of(grid_sample, [1, 19, 15, 45, 51], flow(2), True, last=True),
    },
    "roi_align": {
        "c67_5x5": of(roi_align, 8, 301, [32, 256], bins=5, images=2, channels=67),
        "c99_9x9_nhwc": of(roi_align, 16, 333, [64, 448], 9, 0, last=True, channels=99),
        "c1_28x28": of(roi_align, 1, 100, [32, 448], bins=28, sampling_ratio=0, channels=1),
        "few_boxes": of(roi_align, 4, 12, [16, 112], bins=7),
    },
    "group_norm": {
        "odd_nchw": of(group_norm, [3, 90, 57, 75], groups=15),
        "odd_nhwc": of(group_norm, [3, 90, 57, 75], last=True, groups=15),
        "small_planes": of(group_norm, [8, 1024, 7, 7]),
        "large_groups": of(group_norm, [1, 128, 255, 257], groups=4),
        "f16_nhwc": of(group_norm, [2, 640, 31, 33], float16, last=True),
        "bf16_odd_nchw": of(group_norm, [2, 960, 19, 23], bfloat16),
    },
    "reduce_sum": {
        "all_odd": of(reduce_sum, [1021, 2039], [0, 1]),
        "inner_49": of(reduce_sum, [32, 2048, 49], [2]),
        "inner_5": of(reduce_sum, [300, 1001, 5], [2]),
        "outer_odd": of(reduce_sum, [3001, 1003], [0]),
        "outer_3": of(reduce_sum, [700_001, 3], [0]),
        "channels": of(reduce_sum, [16, 61, 57, 57], [0, 2, 3]),
        "bf16_inner": of(reduce_sum, [2048, 1501], [1], bfloat16),
        "count_mask": of(reduce_sum, [2000, 2001], [1], torch.bool),
    },
    "gather": {
        "rows_301": of(gather, [20_011, 301], axis=0, count=4099),
        "rows_4": of(gather, [200_003, 4], axis=0, count=300_001),
        "lookup": of(gather, [100_003], axis=0, count=1_000_003),
        "last_axis_odd": of(gather, [67, 2503], axis=1, count=10_007),
        "last_axis_f16": of(gather, [131, 1021], axis=1, count=8191, dtype=float16),
        "middle_axis": of(gather, [6, 197, 383], axis=1, count=151),
    },
    "elementwise": {
        "where_odd": of(problems.where, [1, 1, 197, 197], [4, 12, 197, 197], []),
        "where_full": of(problems.where, [1001, 1003], [1001, 1003], [1001, 1003]),
        "floor_f16": of(elementwise, "floor", [3, 255, 57, 57], dtype=float16),
        "square_odd": of(elementwise, "square", [3, 67, 57, 59]),
        "logical_and_odd": of(
            elementwise, "logical_and", [7, 1, 1, 577], [1, 1, 577, 577], dtype=torch.bool
        ),
        "add_short_rows": of(elementwise, "add", [300_001, 3], [3]),
        "square_tiny": of(elementwise, "square", [16, 64]),
    },
    "add_n": {"3_odd": of(add_n, [3, 67, 57, 59], 3), "17": of(add_n, [257, 1021], 17)},
    "repeat": {
        "tile_boxes": of(problems.tile, [20_001, 4], [1, 21]),
        "tile_odd": of(problems.tile, [5, 1, 333, 97], [1, 7, 1, 1]),
        "meshgrid_3d": of(problems.meshgrid, 61, 73, 59),
        "fill_odd": of(problems.fill, [3, 7, 1001, 63]),
    },
    "copy": {
        "slice_short_rows": of(problems.middle_third, [16, 3137, 99]),
        "slice_thirds": of(problems.subsample, [3, 5, 601, 799], 3),
        "flip_odd": of(problems.flip, [5, 7, 199, 251], 3),
        "flip_u8_rgb": of(problems.flip, [2, 719, 1281, 3], 2, uint8),
        "to_nhwc": of(problems.transpose, [2, 67, 97, 101], [0, 2, 3, 1]),
    },
}

NEIGHBOURS = by_name(_FAMILIES)
