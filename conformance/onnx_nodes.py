"""ONNX's own node tests, as the `onnx` package ships them.

A family has a function for each ONNX operator, which takes the node's inputs as NumPy arrays and
its attributes as keywords, and returns its output or a sequence of them:

    @onnx_nodes.each({"Abs": pten.abs}, count=1)
    def test_onnx(node):
        node.check()
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.loader import load_model_tests

from peers import to_numpy


@dataclass
class NodeTest:
    test: TestCase
    graph: onnx.GraphProto
    function: Callable

    def load(self, name):
        path = Path(self.test.model_dir, "test_data_set_0", f"{name}.pb")
        return onnx.numpy_helper.to_array(onnx.load_tensor(path))

    def run(self):
        """An input that the node leaves out is None."""
        values = {item.name: self.load(f"input_{i}") for i, item in enumerate(self.graph.input)}
        node = self.graph.node[0]
        attributes = {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute}
        return self.function(
            *(values.get(name) for name in node.input),
            **{k: v.decode() if isinstance(v, bytes) else v for k, v in attributes.items()},
        )

    def check(self):
        results = self.run()
        results = results if isinstance(results, list | tuple) else [results]
        assert len(results) == len(self.graph.output)
        for i, result in enumerate(results):
            expected = self.load(f"output_{i}")
            tolerances = self.test.rtol, self.test.atol
            np.testing.assert_allclose(to_numpy(result), expected, *tolerances, strict=True)


@functools.cache
def _single_nodes():
    tests = sorted(load_model_tests(kind="node"), key=lambda test: test.name)
    # An "_expanded" test is another operator, written in terms of these.
    tests = [test for test in tests if "_expanded" not in test.name]
    graphs = [onnx.load(Path(test.model_dir, "model.onnx")).graph for test in tests]
    return [pair for pair in zip(tests, graphs, strict=True) if len(pair[1].node) == 1]


def each(functions, count):
    """Runs a test for each node test of these operators, of which there must be `count`."""
    nodes = [
        pytest.param(NodeTest(test, graph, functions[graph.node[0].op_type]), id=test.name)
        for test, graph in _single_nodes()
        if graph.node[0].op_type in functions
    ]
    assert len(nodes) == count
    return pytest.mark.parametrize("node", nodes)
