"""ONNX's own node tests, as the `onnx` package ships them."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests

from onnx_adapter import OPERATORS, run_node
from peers import to_numpy


def node_tests():
    for test in sorted(load_model_tests(kind="node"), key=lambda test: test.name):
        graph = onnx.load(Path(test.model_dir, "model.onnx")).graph
        # An "_expanded" test is another operator, written in terms of these.
        is_single = len(graph.node) == 1 and "_expanded" not in test.name
        if is_single and graph.node[0].op_type in OPERATORS:
            yield pytest.param(test, graph, id=test.name)


NODE_TESTS = list(node_tests())


def test_all_are_found():
    assert len(NODE_TESTS) == 122


@pytest.mark.parametrize(("test", "graph"), NODE_TESTS)
def test_node(test, graph):
    def load(name):
        path = Path(test.model_dir, "test_data_set_0", f"{name}.pb")
        return onnx.numpy_helper.to_array(onnx.load_tensor(path))

    inputs = {item.name: load(f"input_{i}") for i, item in enumerate(graph.input)}
    actual, expected = to_numpy(run_node(graph.node[0], inputs)), load("output_0")
    np.testing.assert_allclose(actual, expected, test.rtol, test.atol, strict=True)
