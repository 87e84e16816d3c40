import numpy as np
import paddle
import pytest
import torch

import onnx_nodes
import pten
from cases import FLOATS, assert_close
from peers import to_paddle, to_torch, widened

pytestmark = pytest.mark.filterwarnings("ignore:Since version 1.3.0, affine_grid")


def draw(case, least):
    axes = case.integer(2, 3)
    sizes = [case.integer(least, case.choice([4, 40])) for _ in range(axes)]
    theta = case.array([case.integer(1, 3), axes, axes + 1], case.choice(FLOATS))
    return theta, [len(theta), 2, *sizes], case.chance()


@pytest.mark.cases(80)
def test_against_paddle(case):
    theta, shape, align_corners = draw(case, least=2)
    expected = paddle.nn.functional.affine_grid(to_paddle(widened(theta)), shape, align_corners)
    assert_close(pten.affine_grid(case.tensor(theta), shape, align_corners), expected)
    inputs = {"Theta": case.tensor(theta), "OutputShape": np.int32(shape)}
    by_name = pten.run_op("affine_grid", inputs, {"align_corners": align_corners})
    assert_close(by_name["Output"], expected)


@pytest.mark.cases(80)
def test_against_torch(case):
    theta, shape, align_corners = draw(case, least=1)
    expected = torch.nn.functional.affine_grid(to_torch(widened(theta)), shape, align_corners)
    assert_close(pten.affine_grid(case.tensor(theta), shape, align_corners), expected)


def affine_grid(theta, size, align_corners=0):
    return pten.affine_grid(theta, size, bool(align_corners))


@onnx_nodes.each({"AffineGrid": affine_grid}, count=4)
def test_onnx(node):
    node.check()
