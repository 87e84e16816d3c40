"""ONNX's operators as calls to pten. Attributes arrive as keywords, with ONNX's defaults here."""

import numpy as np
import onnx

import onnx_nodes
import onnx_resize
import pten


def constant_of_shape(shape, value=None):
    value = np.zeros(1, "float32") if value is None else onnx.numpy_helper.to_array(value)
    return pten.full(shape, value.item(), value.dtype)


def expand(x, shape):
    return pten.expand(x, np.broadcast_shapes(tuple(x.shape), tuple(shape)))


def gather(x, indices, axis=0):
    axis %= x.ndim
    flat = pten.gather(x, pten.reshape(indices, [-1]), axis)
    return pten.reshape(flat, [*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]])


def grid_sample(x, grid, mode="linear", padding_mode="zeros", align_corners=0):
    mode = {"linear": "bilinear", "cubic": "bicubic", "nearest": "nearest"}[mode]
    return pten.grid_sample(x, grid, mode, padding_mode, bool(align_corners))


def group_normalization(x, scale, bias, *, num_groups, epsilon=1e-5):
    return pten.group_norm(x, num_groups, epsilon, scale, bias)


def reduce_sum(x, axes=(), keepdims=1, noop_with_empty_axes=0):
    if len(axes) == 0 and noop_with_empty_axes:
        return pten.assign(x)
    return pten.sum(x, axes, x.dtype, bool(keepdims))


def reshape(x, shape, allowzero=0):
    # To pten a zero is literal just when x is empty, which only a literal zero can fit.
    if x.size == 0 and not allowzero:
        shape = [size or x.shape[axis] for axis, size in enumerate(shape)]
    return pten.reshape(x, shape)


def roi_align(
    x,
    boxes,
    batch_indices,
    *,
    coordinate_transformation_mode="half_pixel",
    mode="avg",
    output_height=1,
    output_width=1,
    sampling_ratio=0,
    spatial_scale=1.0,
):
    # pten takes the boxes grouped by image.
    order = np.argsort(batch_indices, kind="stable")
    pooled = pten.roi_align(
        x,
        pten.gather(boxes, order),
        np.bincount(batch_indices, minlength=len(x)),
        [output_height, output_width],
        spatial_scale,
        sampling_ratio,
        aligned=coordinate_transformation_mode == "half_pixel",
        mode=mode,
    )
    return pten.gather(pooled, np.argsort(order))


def slice_(x, starts, ends, axes=None, steps=None):
    axes = list(range(len(starts))) if axes is None else axes
    return pten.strided_slice(x, axes, starts, ends, [1] * len(starts) if steps is None else steps)


OPERATORS = {
    "And": pten.logical_and,
    "ConstantOfShape": constant_of_shape,
    "Expand": expand,
    "Floor": pten.floor,
    "Gather": gather,
    "GridSample": grid_sample,
    "GroupNormalization": group_normalization,
    "Not": pten.logical_not,
    "ReduceSum": reduce_sum,
    "Reshape": reshape,
    "Resize": onnx_resize.resize,
    "RoiAlign": roi_align,
    "Slice": slice_,
    "Sum": lambda *inputs: pten.add_n(inputs),
    "Tile": pten.tile,
    "Upsample": onnx_resize.upsample,
    "Where": pten.where,
}


@onnx_nodes.each(OPERATORS, count=122)
def test_node(node):
    node.check()
