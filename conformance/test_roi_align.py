import numpy as np
import onnx
import onnxruntime
import paddle
import pytest
import torchvision

import pten
from cases import FLOATS, HALVES, assert_close, assert_equal
from peers import to_numpy, to_paddle, to_pten, to_torch, widened


class Call:
    """The arguments of one roi_align, channels first."""

    def __init__(self, case, dtypes=FLOATS, *, empty=True):
        self.case = case
        large = case.chance(0.1)
        images = case.integer(1, 3)
        channels = case.choice([1, 3, case.integer(1, 20), case.integer(20, 70)])
        height, width = (case.integer(1, 60 if large else 20) for _ in range(2))
        self.counts = [case.integer(0, 40 if large else 4) for _ in range(images)]
        if not empty:
            self.counts[-1] += 1
        elif case.chance(0.03):
            channels = 0
        self.x = case.array([images, channels, height, width], case.choice(dtypes))
        self.size = (case.integer(1, 8), case.integer(1, 8))
        # Paddle's scale is float32 and torchvision's is not, so these are exact in both.
        self.scale = case.choice([1.0, 0.25, 0.0625, 2.0, float(np.float32(0.3))])
        self.ratio = case.choice([-1, -1, 0, 1, 2, 2, 3] + ([] if large or channels > 3 else [40]))
        self.aligned = case.chance()

        # The peers fail on a side that is inverted, but only where they have to count its samples.
        may_invert = self.ratio > 0 or not self.aligned
        shape, image = (sum(self.counts), 2), np.array([width, height])
        starts = case.rng.uniform(-0.3, 1, shape) * image
        lengths = case.rng.uniform(-0.2 if may_invert else 0.05, 1, shape) * image
        boxes = np.hstack([starts, starts + lengths]) / self.scale
        is_mixed = self.x.dtype.name in HALVES and case.chance()
        self.boxes = boxes.astype(np.float32 if is_mixed else self.x.dtype)

    def arguments(self):
        return self.x, self.boxes, self.counts, self.size, self.scale, self.ratio, self.aligned

    def pten(self, mode="avg"):
        case = self.case
        layout = case.choice(["NCHW", "NHWC"])
        x = self.x.transpose(0, 2, 3, 1) if layout == "NHWC" else self.x
        counts = np.array(self.counts, case.choice(["int32", "int64"]))
        tensors = [case.tensor(array) for array in (x, self.boxes, counts)]
        out = pten.roi_align(
            *tensors, self.size, self.scale, self.ratio, self.aligned, layout, mode
        )
        assert out.dtype == tensors[0].dtype
        return to_numpy(out).transpose(0, 3, 1, 2) if layout == "NHWC" else to_numpy(out)


def paddle_roi_align(x, boxes, counts, *attributes):
    tensors = (to_paddle(array) for array in (widened(x), widened(boxes), np.int32(counts)))
    return to_numpy(paddle.vision.ops.roi_align(*tensors, *attributes))


def test_matches_paddle(case):
    c = Call(case)
    assert_close(c.pten(), paddle_roi_align(*c.arguments()))


def torchvision_roi_align(x, boxes, counts, *attributes):
    of_each_image = list(to_torch(widened(boxes)).split(counts))
    return torchvision.ops.roi_align(to_torch(widened(x)), of_each_image, *attributes)


def test_matches_torchvision(case):
    c = Call(case)
    assert_close(c.pten(), torchvision_roi_align(*c.arguments()))


def test_max_matches_onnxruntime(case):
    c = Call(case, ["float32"], empty=False)
    inputs = {"x": c.x, "boxes": c.boxes, "images": np.repeat(np.arange(len(c.counts)), c.counts)}
    node = onnx.helper.make_node(
        "RoiAlign",
        list(inputs),
        ["y"],
        mode="max",
        coordinate_transformation_mode="half_pixel" if c.aligned else "output_half_pixel",
        output_height=c.size[0],
        output_width=c.size[1],
        sampling_ratio=max(c.ratio, 0),
        spatial_scale=c.scale,
    )

    def declare(name, array):
        dtype = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        return onnx.helper.make_tensor_value_info(name, dtype, None)

    graph = onnx.helper.make_graph(
        [node], "max", [declare(*item) for item in inputs.items()], [declare("y", c.x)]
    )
    model = onnx.helper.make_model_gen_version(
        graph, opset_imports=[onnx.helper.make_opsetid("", 16)]
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # It warns of its own max mode.
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    assert_close(c.pten("max"), session.run(None, inputs)[0])


@pytest.mark.cases(30)
def test_runs_by_paddles_name(case):
    c = Call(case, ["float32", "float64"])
    arrays = {"X": c.x, "ROIs": c.boxes, "RoisNum": np.int32(c.counts)}
    attrs = {
        "pooled_height": c.size[0],
        "pooled_width": c.size[1],
        "spatial_scale": case.uniform(0.1, 1),
        "sampling_ratio": case.integer(1, 3),
        "aligned": c.aligned,
    }
    attrs = {name: value for name, value in attrs.items() if case.chance(0.7) or "ratio" in name}
    flat = [part for item in attrs.items() for part in item]
    expected = paddle._legacy_C_ops.roi_align(*map(to_paddle, arrays.values()), *flat)
    inputs = {name: case.tensor(array) for name, array in arrays.items()}
    assert_close(pten.run_op("roi_align", inputs=inputs, attrs=attrs)["Out"], expected)


ONES = np.ones((1, 1, 5, 5), np.float32)
ZERO = np.zeros((1, 1, 1, 1), np.float32)


def pten_roi_align(x, boxes, counts, *attributes):
    return pten.roi_align(to_pten(x), to_pten(boxes), to_pten(np.int32(counts)), *attributes)


def test_an_empty_box_gives_zero_where_paddle_gives_nan():
    arguments = (ONES, np.float32([[2, 2, 2, 2]]), [1], 1)
    assert np.isnan(paddle_roi_align(*arguments)).all()
    assert_equal(pten_roi_align(*arguments), ZERO)


def test_an_inverted_side_gives_zero_where_torchvision_fails():
    arguments = (ONES, np.float32([[3, 1, 1, 3]]), [1], 1, 1.0, -1, True)
    with pytest.raises(ValueError, match="vector"):
        torchvision_roi_align(*arguments)
    assert_equal(pten_roi_align(*arguments), ZERO)


def test_a_nan_box_gives_zero_where_paddle_reads_the_edge():
    arguments = (ONES, np.float32([[1, 1, np.nan, 3]]), [1], 1, 1.0, 2)
    assert_equal(paddle_roi_align(*arguments), ZERO + 1)
    assert_equal(pten_roi_align(*arguments), ZERO)


def test_samples_outside_give_zero_where_paddle_spreads_the_first_pixel():
    x = ONES.copy()
    x[0, 0, 0, 0] = np.nan
    arguments = (x, np.float32([[10, 10, 12, 12]]), [1], 1)
    assert np.isnan(paddle_roi_align(*arguments)).all()
    assert_equal(pten_roi_align(*arguments), ZERO)


def test_boxes_num_must_add_up_even_without_boxes():
    arguments = (ONES, np.zeros((0, 4), np.float32), [3], 1)
    assert paddle_roi_align(*arguments).shape == (0, 1, 1, 1)
    with pytest.raises(ValueError, match="boxes_num must add up"):
        pten_roi_align(*arguments)
