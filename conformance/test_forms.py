"""The methods and the forms that work in place, against Paddle's."""

import paddle
import pytest

import pten
from cases import assert_close, assert_equal
from peers import to_paddle, to_pten

pytestmark = pytest.mark.cases(10)


def test_in_place_forms_write_through_a_view(case):
    x, y = (case.array([4, 6], "float32") for _ in range(2))
    ours, theirs = to_pten(x), to_paddle(x)
    view = ours[1:, ::2]
    assert pten.multiply_(view, y[1:, ::2]).add_(y[0, :3]).clip_(max=0.5) is view
    part = theirs[1:, ::2].contiguous()
    theirs[1:, ::2] = part.multiply_(to_paddle(y[1:, ::2])).add_(to_paddle(y[0, :3])).clip_(max=0.5)
    assert_close(ours, theirs)


def test_a_chain_of_methods(case):
    x = case.array([2, case.integer(3, 40), 3], "float32", repeats=False)

    def chain(tensor):
        values, indices = tensor.flip(1).unbind(2)[1].topk(3)
        return values.unsqueeze(0), indices.flatten(), (values > 0).nonzero()

    for ours, theirs in zip(chain(case.tensor(x)), chain(paddle.to_tensor(x)), strict=True):
        assert_equal(ours, theirs)
