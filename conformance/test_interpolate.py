"""uint8 under the image libraries' conventions is in test_opencv.py and test_pillow.py."""

import cv2
import numpy as np
import onnx
import onnx.reference
import onnxruntime
import paddle
import pytest
import torch
from PIL import Image

import onnx_resize
import pten
from cases import FLOATS, LARGE, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_torch, widened

LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
PADDLE_MODES = {1: ["linear"], 2: ["nearest", "bilinear", "bicubic"], 3: ["nearest", "trilinear"]}
FORMATS = {1: ["NCW", "NWC"], 2: ["NCHW", "NHWC"], 3: ["NCDHW", "NDHWC"]}


def draw(case, rank, dtype, *, least=1, by_size=False, special=False):
    """Channels-first data, and a size or scales that give outputs of at least `least`."""
    longest = {1: 300, 2: 40, 3: 12}[rank]
    sizes = [case.integer(1, case.choice([5, longest])) for _ in range(rank)]
    shape = [case.integer(1, 2), case.choice([1, 2, 3, 4, 7, 19]), *sizes]
    if case.chance(0.05):
        shape[1] = LARGE // np.prod(np.maximum(sizes, 6)).item() // 4
    x = case.array(shape, dtype, special=special)
    if by_size or case.chance():
        outputs = [n if case.chance(0.1) else case.integer(1, 2 * longest // rank) for n in sizes]
        return x, {"size": [max(n, least) for n in outputs]}
    factors = [case.choice([0.5, 2.0, 3.0, case.uniform(0.2, 3)]) for _ in sizes]
    scales = [max(f, (least + 0.5) / n) for f, n in zip(factors, sizes, strict=True)]
    return x, {"scale_factor": scales}


def draw_filter(case, rank):
    options = {"mode": "bicubic" if rank == 2 and case.chance() else LINEAR[rank]}
    return options | {
        "align_corners": case.chance(0.3),
        "antialias": rank == 2 and case.chance(0.3),
    }


def in_either_layout(case, x, **options):
    """pten's result, channels first."""
    if case.chance():
        return pten.interpolate(case.tensor(x), **options)
    last = case.tensor(np.moveaxis(x, 1, -1))
    y = pten.interpolate(last, data_format=FORMATS[x.ndim - 2][1], **options)
    return np.moveaxis(to_numpy(y), -1, 1)


def by_paddle(x, **options):
    return to_numpy(paddle.nn.functional.interpolate(to_paddle(x), **options))


def by_torch(x, **options):
    return to_numpy(torch.nn.functional.interpolate(to_torch(x), **options))


def test_nearest_against_paddle(case):
    dtype = case.choice([*FLOATS, "uint8", "int32", "int64"])
    x, options = draw(case, case.integer(2, 3), dtype, least=2, special=case.chance())
    assert_equal(in_either_layout(case, x, **options), by_paddle(x, **options))


@pytest.mark.cases(40)
def test_an_empty_batch_against_paddle(case):
    rank = case.integer(1, 3)
    x, options = draw(case, rank, case.choice(["float32", "float64"]))
    options["mode"] = case.choice(PADDLE_MODES[rank])
    # For scales, see test_paddle_can_size_an_empty_batch_unlike_a_full_one.
    expected = by_paddle(x[:0] if "size" in options else x, **options)[:0]
    assert_equal(in_either_layout(case, x[:0], **options), expected)


@pytest.mark.cases(400)
def test_filters_against_paddle(case):
    rank = case.choice([1, 2, 2, 3])
    x, options = draw(case, rank, case.choice(["float16", "bfloat16", "float32"]), least=2)
    options |= draw_filter(case, rank) | {"align_mode": case.integer(0, 1)}
    assert_close(in_either_layout(case, x, **options), by_paddle(widened(x), **options))


@pytest.mark.cases(60)
def test_area_against_paddle(case):
    x, options = draw(case, case.integer(1, 3), case.choice(FLOATS), by_size=True)
    options["align_corners"] = case.chance()
    expected = by_paddle(widened(x), mode="area", **options)
    assert_close(in_either_layout(case, x, mode="area", **options), expected)


@pytest.mark.cases(60)
def test_uint8_against_paddle(case):
    """With these factors, every weight and sum is exact in float32."""
    rank = case.integer(2, 3)
    x, _ = draw(case, rank, "uint8")
    options = {"scale_factor": [case.choice([2.0, 4.0]) for _ in range(rank)]}
    options |= {"mode": LINEAR[rank], "align_mode": case.integer(0, 1)}
    assert_equal(in_either_layout(case, x, **options), by_paddle(x, **options))


def op_attributes(mode, size=(), scale=(), layout="NCHW", align_corners=False, align_mode=1):
    """In the order of the arguments of Paddle's op."""
    return {
        "data_layout": layout,
        **dict(zip(["out_d", "out_h", "out_w"], [-1, -1, -1, *size][-3:], strict=True)),
        "scale": list(scale),
        "interp_method": mode,
        "align_corners": align_corners,
        "align_mode": align_mode,
    }


def converted(convert, inputs):
    return {
        name: [convert(item) for item in value] if isinstance(value, list) else convert(value)
        for name, value in inputs.items()
    }


def by_paddles_op(inputs, attributes):
    op = getattr(paddle._C_ops, f"{attributes['interp_method']}_interp")
    tensors = map(converted(to_paddle, inputs).get, ["X", "OutSize", "SizeTensor", "Scale"])
    return to_numpy(op(*tensors, *attributes.values()))


@pytest.mark.cases(300)
def test_paddles_ops_by_name(case):
    rank = case.integer(1, 3)
    mode = case.choice(PADDLE_MODES[rank])
    x, options = draw(case, rank, "float32", least=2, special=mode == "nearest")
    layout = case.choice(["NCHW", "NHWC"])
    inputs = {"X": x if layout == "NCHW" else np.moveaxis(x, 1, -1)}
    size, scale = options.get("size", []), options.get("scale_factor", [])

    # One source decides, and those of a lower priority often say something else.
    source = case.choice(["SizeTensor", "OutSize", "out_w"] if size else ["Scale", "scale"])
    if source == "SizeTensor":
        inputs[source] = [np.full(case.choice([[], [1]]), n, "int32") for n in size]
        if case.chance():
            inputs["OutSize"] = np.int32(size) + 1
        if case.chance():
            inputs["Scale"] = np.float32([2.5] * rank)
        scale = case.choice([[], [1.5] * rank])
    elif source == "OutSize":
        # With a scale too, see test_paddle_samples_by_a_scale_that_out_size_overrides.
        inputs[source] = np.int32(size)
    elif source == "Scale":
        inputs[source] = np.float32(scale if case.chance(0.7) else [max(scale)])
        scale = case.choice([[], [1.5] * rank])
    if source != "out_w":
        size = case.choice([[], [7] * rank])

    attributes = op_attributes(mode, size, scale, layout, case.chance(), case.integer(0, 1))
    op = f"{mode}_interp{case.choice(['', '_v2'])}"
    ours = pten.run_op(op, converted(case.tensor, inputs), attributes)["Out"]
    (assert_equal if mode == "nearest" else assert_close)(ours, by_paddles_op(inputs, attributes))


@pytest.mark.parametrize("source", ["Scale", "scale"])
@pytest.mark.parametrize("mode", PADDLE_MODES[2])
def test_paddle_samples_by_a_scale_that_out_size_overrides(mode, source):
    """In pten, OutSize decides the values as well as the shape."""
    inputs = {"X": np.arange(8, dtype="float32").reshape(1, 1, 2, 4), "OutSize": np.int32([3, 7])}
    expected = by_paddles_op(inputs, op_attributes(mode))
    if source == "Scale":
        inputs["Scale"] = np.float32([3, 3])
    attributes = op_attributes(mode, scale=[3.0, 3.0] if source == "scale" else [])
    ours = pten.run_op(f"{mode}_interp_v2", inputs, attributes)["Out"]
    (assert_equal if mode == "nearest" else assert_close)(ours, expected)

    by_scale = by_paddles_op({"X": inputs["X"]}, op_attributes(mode, scale=[3.0, 3.0]))
    assert_equal(by_paddles_op(inputs, attributes), by_scale[:, :, :3, :7])


def test_nearest_against_torch(case):
    # The sizes decide. For scales, see test_torch_ignores_the_scale_of_a_small_doubled_image.
    rank = case.integer(1, 3)
    dtype = case.choice([*FLOATS, "uint8"])
    x, options = draw(case, rank, dtype, by_size=rank == 2, special=case.chance())
    options["mode"] = case.choice(["nearest", "nearest-exact"])
    assert_equal(in_either_layout(case, x, convention="torch", **options), by_torch(x, **options))


@pytest.mark.cases(400)
def test_filters_against_torch(case):
    rank = case.choice([1, 2, 2, 3])
    how = {"mode": "area"} if case.chance(0.15) else draw_filter(case, rank)
    # See test_torch_misreads_rows_when_it_antialiases_to_one_column.
    x, options = draw(case, rank, case.choice(FLOATS), least=2 if how.get("antialias") else 1)
    options |= how
    if "scale_factor" in options:
        options["recompute_scale_factor"] = case.chance(0.2)
    if case.chance(0.03):
        x = x[:0]
    expected = by_torch(widened(x), **options)
    assert_close(in_either_layout(case, x, convention="torch", **options), expected)


@pytest.mark.parametrize(("convention", "peer"), [("paddle", by_paddle), ("torch", by_torch)])
@pytest.mark.parametrize(
    ("rank", "mode", "antialias"),
    [(rank, mode, False) for rank, mode in LINEAR.items()]
    + [(2, "bicubic", False), (2, "bilinear", True), (2, "bicubic", True)],
)
def test_coordinates_round_as_the_peers_do(convention, peer, rank, mode, antialias):
    """On a long row of stripes, the last bit of a coordinate moves the result by 1e-3."""
    x = np.resize(np.float32([0, 1]), [1, 1, *[2] * (rank - 1), 20_001])
    options = {"size": [2] * (rank - 1) + [27_777], "mode": mode, "antialias": antialias}
    assert_close(pten.interpolate(x, convention=convention, **options), peer(x, **options))


def draw_image(case, dtype, channels):
    height, width = (case.integer(1, case.choice([8, 120])) for _ in range(2))
    size = [case.integer(1, case.choice([8, 120])) for _ in range(2)]
    return case.array([height, width, channels], dtype), size


def resize_image(case, image, **options):
    return to_numpy(pten.interpolate(case.tensor(image[None]), data_format="NHWC", **options))[0]


OPENCV = {
    "nearest": cv2.INTER_NEAREST,
    "nearest-exact": cv2.INTER_NEAREST_EXACT,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
    "lanczos": cv2.INTER_LANCZOS4,
}


@pytest.mark.cases(300)
def test_floats_against_opencv(case):
    image, size = draw_image(case, "float32", case.integer(1, 4))
    mode = case.choice(list(OPENCV))
    image = case.with_non_finite(image) if "nearest" in mode else image
    if case.chance(0.7):
        options = {"size": size}
        expected = cv2.resize(image, size[::-1], interpolation=OPENCV[mode])
    else:
        fy, fx = (max(case.choice([0.5, case.uniform(0.1, 3)]), 1 / n) for n in image.shape[:2])
        options = {"scale_factor": [fy, fx]}
        expected = cv2.resize(image, None, fx=fx, fy=fy, interpolation=OPENCV[mode])
    ours = resize_image(case, image, mode=mode, convention="opencv", **options)
    (assert_equal if "nearest" in mode else assert_close)(ours, np.atleast_3d(expected))


@pytest.mark.cases(300)
def test_floats_against_pillow(case):
    image, size = draw_image(case, "float32", 1)
    mode = case.choice(["nearest", "box", "bilinear", "bicubic", "lanczos"])
    image = case.with_non_finite(image) if mode == "nearest" else image
    expected = Image.fromarray(image[..., 0]).resize(size[::-1], Image.Resampling[mode.upper()])
    ours = resize_image(case, image, size=size, mode=mode, convention="pillow")
    (assert_equal if mode == "nearest" else assert_close)(ours[..., 0], np.array(expected))


TRANSFORMS = [
    "asymmetric",
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "tf_crop_and_resize",
]


def resize_node(inputs, attributes):
    names = [name if name in inputs else "" for name in ["x", "roi", "scales", "sizes"]]
    return onnx.helper.make_node("Resize", names, ["y"], **attributes)


def by_onnx_reference(inputs, attributes):
    return onnx.reference.ReferenceEvaluator(resize_node(inputs, attributes)).run(None, inputs)[0]


def by_onnxruntime(inputs, attributes):
    constants = [onnx.numpy_helper.from_array(array, name) for name, array in inputs.items()]
    y = onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = onnx.helper.make_graph([resize_node(inputs, attributes)], "resize", [], [y], constants)
    opsets = [onnx.helper.make_opsetid("", 19)]
    model = onnx.helper.make_model(graph, ir_version=9, opset_imports=opsets)
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    return session.run(None, {})[0]


@pytest.mark.cases(300)
def test_options_against_the_onnx_reference(case):
    rank = case.integer(1, 3)
    transform = case.choice(TRANSFORMS)
    # From 4 pixels no output has length 1. The next two tests cover those that do.
    least = 4 if transform == "pytorch_half_pixel" else 2
    x = case.array([case.integer(least, 5) for _ in range(rank)], "float32")
    axes = case.permutation(rank)[: case.integer(1, rank)]
    mode = case.choice(["nearest", "linear", "cubic"])
    attributes = {
        "axes": axes,
        "mode": mode,
        "coordinate_transformation_mode": transform,
        "nearest_mode": case.choice(["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]),
        "cubic_coeff_a": case.choice([-0.75, -0.5]),
        "extrapolation_value": 3.0,
    }
    if mode != "nearest":
        attributes["antialias"] = case.integer(0, 1)
    # With two linear taps it changes nothing, and the reference fails on a whole coordinate.
    if mode == "cubic" or attributes.get("antialias"):
        attributes["exclude_outside"] = case.integer(0, 1)
    inputs = {"x": x, "roi": case.rng.uniform(-0.2, 1.2, 2 * len(axes))}
    if case.chance():
        inputs["scales"] = case.rng.uniform(0.55, 1.8, len(axes)).astype("float32")
    else:
        inputs["sizes"] = case.rng.integers(3, 6, len(axes))
        policies = ["stretch", "not_larger", "not_smaller"]
        attributes["keep_aspect_ratio_policy"] = case.choice(policies)
    assert_close(onnx_resize.resize(**inputs, **attributes), by_onnx_reference(inputs, attributes))


@pytest.mark.cases(60)
def test_pytorch_half_pixel_to_a_length_of_one_against_onnxruntime(case):
    x = case.array([1, 2, case.integer(2, 9), case.integer(2, 9)], "float32")
    sizes = np.int64([1, 2, case.integer(1, 12), case.integer(1, 12)])
    sizes[case.integer(2, 3)] = 1
    inputs = {"x": x, "sizes": sizes}
    if case.chance():
        scales = np.float32([1, 1, *((sizes[2:] + case.uniform(0.1, 0.9)) / x.shape[2:])])
        inputs = {"x": x, "scales": scales}
    mode = case.choice(["nearest", "linear", "cubic"])
    attributes = {"mode": mode, "coordinate_transformation_mode": "pytorch_half_pixel"}
    ours = onnx_resize.resize(**inputs, **attributes)
    (assert_equal if mode == "nearest" else assert_close)(ours, by_onnxruntime(inputs, attributes))


@pytest.mark.parametrize(
    ("mode", "target", "references"),
    [
        ("cubic", {"sizes": np.int64([1, 1, 1, 1])}, 0.90625),
        ("linear", {"scales": np.float32([1, 1, 1, 0.3])}, 2.5),
    ],
)
def test_the_onnx_reference_misplaces_one_pixel_of_pytorch_half_pixel(mode, target, references):
    """The specification says coordinate 0.

    The reference takes -0.5, or half_pixel's if the length is 1 only after rounding.
    """
    inputs = {"x": np.float32([[[[1, 2, 5, 10]]]]), **target}
    attributes = {"mode": mode, "coordinate_transformation_mode": "pytorch_half_pixel"}
    assert by_onnx_reference(inputs, attributes).item() == pytest.approx(references)
    assert by_onnxruntime(inputs, attributes).item() == 1
    assert to_numpy(onnx_resize.resize(**inputs, **attributes)).item() == 1


ROW = np.arange(4, dtype="float32").reshape(1, 1, 1, 4)


def test_paddle_takes_an_output_of_one_pixel_from_the_edge():
    options = {"size": [1, 1], "mode": "bilinear"}
    assert by_paddle(ROW, **options).item() == 0
    assert to_numpy(pten.interpolate(ROW, **options)).item() == 1.5


def test_paddle_spreads_an_infinity_to_the_clamped_edge():
    x = np.float32([[[[1, np.inf], [3, 4]]]])
    options = {"size": [4, 4], "mode": "bilinear"}
    assert_equal(by_paddle(x, **options)[0, 0, :, 0], np.float32([np.nan, np.nan, np.nan, 3]))
    assert_equal(to_numpy(pten.interpolate(x, **options))[0, 0, :, 0], np.float32([1, 1.5, 2.5, 3]))


def test_paddle_can_size_an_empty_batch_unlike_a_full_one():
    x = np.zeros([1, 1, 2, 4, 5], "float32")
    options = {"scale_factor": [0.5, 0.7850789342062918, 2.0], "mode": "trilinear"}
    assert by_paddle(x, **options).shape == (1, 1, 1, 3, 10)
    assert by_paddle(x[:0], **options).shape == (0, 1, 1, 2, 10)
    assert list(pten.interpolate(x[:0], **options).shape) == [0, 1, 1, 3, 10]


def test_paddle_ignores_the_layout_in_area_mode():
    x = np.zeros([1, 4, 6, 3], "float32")
    options = {"size": [2, 2], "mode": "area", "data_format": "NHWC"}
    assert by_paddle(x, **options).shape == (1, 4, 2, 2)
    assert list(pten.interpolate(x, **options).shape) == [1, 2, 2, 3]


@pytest.mark.cases(40)
def test_paddle_has_float32_coordinates_for_float64_data(case):
    rank = case.integer(1, 3)
    x, options = draw(case, rank, "float64", least=2)
    options |= draw_filter(case, rank)
    ours = to_numpy(pten.interpolate(x, **options))
    assert_close(ours.astype("float32"), by_paddle(x, **options).astype("float32"))

    ramp = np.arange(2001.0).reshape(1, 1, -1)
    options = {"size": [2777], "mode": "linear", "align_corners": True}
    exact = np.linspace(0, 2000, 2777).reshape(1, 1, -1)
    assert_close(pten.interpolate(ramp, **options), exact)
    assert np.abs(by_paddle(ramp, **options) - exact).max() > 1e-5


@pytest.mark.cases(40)
def test_paddle_truncates_its_own_rounding_error(case):
    options = {"size": [23, 31], "mode": "bilinear"}
    white = np.full([1, 1, 9, 9], 255, "uint8")
    assert by_paddle(white, **options).min() == 254
    assert to_numpy(pten.interpolate(white, **options)).min() == 255

    x, options = draw(case, 2, "uint8", least=2)
    ours = to_numpy(pten.interpolate(x, mode="bilinear", **options)).astype(int)
    assert np.abs(ours - by_paddle(x, mode="bilinear", **options)).max() <= 1


def test_paddle_does_not_blend_uint8_in_one_dimension():
    x = np.uint8([[[0, 40, 200]]])
    options = {"size": [6], "mode": "linear"}
    assert by_paddle(x, **options).ravel().tolist() == [0, 0, 0, 40, 40, 200]
    expected = by_paddle(x.astype("float32"), **options).astype("uint8")
    assert_equal(pten.interpolate(x, **options), expected)


def test_torch_misreads_rows_when_it_antialiases_to_one_column():
    x = np.arange(8, dtype="float32").reshape(1, 1, 4, 2)
    options = {"size": [3, 1], "mode": "bilinear", "antialias": True}
    assert_close(by_torch(x, **options).ravel(), np.float32([1.1, 1.1, 1.1]))
    assert_close(pten.interpolate(x, convention="torch", **options), by_paddle(x, **options))


def test_torch_ignores_the_scale_of_a_small_doubled_image():
    options = {"scale_factor": [1, 2.125]}
    tall = np.tile(ROW, [1, 1, 200, 1])
    assert by_torch(ROW, **options)[0, 0, 0].tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert_equal(
        pten.interpolate(ROW, convention="torch", **options), by_torch(tall, **options)[:, :, :1]
    )


def test_nearest_exact_breaks_ties_as_torch_does():
    for length in range(1, 5):
        x = np.arange(length, dtype="float32").reshape(1, 1, -1)
        for size in range(1, 300):
            ours = pten.interpolate(x, [size], mode="nearest-exact", convention="torch")
            assert_equal(
                ours, torch.nn.functional.interpolate(to_torch(x), size, mode="nearest-exact")
            )
