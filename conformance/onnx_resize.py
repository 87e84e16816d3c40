"""ONNX's Resize and Upsample, whose attributes are options of `interpolate` by the same names."""

import pten

FLAGS = ("antialias", "exclude_outside")


def resize(x, roi=None, scales=None, sizes=None, *, axes=None, **attributes):
    return pten.interpolate(
        x,
        sizes,
        scales if sizes is None else None,
        convention="onnx",
        axes=axes or list(range(x.ndim)),
        roi=roi,
        **{name: bool(value) if name in FLAGS else value for name, value in attributes.items()},
    )


def upsample(x, scales, mode="nearest"):
    return resize(
        x,
        None,
        scales,
        mode=mode,
        coordinate_transformation_mode="asymmetric",
        nearest_mode="floor",
    )
