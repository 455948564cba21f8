"""Small ONNX models, and their comparison with ONNX Runtime."""

from dataclasses import dataclass

import numpy as np
import onnxruntime
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper, numpy_helper

import swath


@dataclass
class Fixed:
    """Marks an operand as an initializer. Any other array is an input of the graph."""

    array: np.ndarray


def ints(*values):
    return Fixed(np.array(values, np.int64))


def floats(*values):
    return Fixed(np.array(values, np.float32))


def scalar(value, dtype=np.float32):
    return Fixed(np.array(value, dtype))


def normal(*shape):
    """Seeded by the shape, so that a test's data does not depend on the other tests."""
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def weights(*shape):
    return Fixed(np.random.default_rng((1, *shape)).standard_normal(shape, np.float32))


def graph_model(nodes, feeds, outputs=("y",), *, constants=None, shapes=None, opset=17):
    """A model whose inputs are like `feeds`, except where `shapes` declares other sizes."""
    inputs = [
        helper.make_tensor_value_info(
            name, helper.np_dtype_to_tensor_dtype(x.dtype), (shapes or {}).get(name, x.shape)
        )
        for name, x in feeds.items()
    ]
    graph = helper.make_graph(
        nodes,
        "test",
        inputs,
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(fixed.array, name) for name, fixed in (constants or {}).items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)


def node_model(operator, *operands, opset=17, outputs=1, varying=(), **attributes):
    """A model of one node, and its feeds. An operand of None is left out.

    The axes of the first operand that `varying` lists are declared without a size.
    """
    named = [("" if x is None else f"x{index}", x) for index, x in enumerate(operands)]
    feeds = {name: x for name, x in named if isinstance(x, np.ndarray)}
    constants = {name: x for name, x in named if isinstance(x, Fixed)}
    shapes = {}
    if varying:
        shapes["x0"] = [None if i in varying else n for i, n in enumerate(operands[0].shape)]
    results = [f"y{index}" for index in range(outputs)]
    node = helper.make_node(operator, [name for name, _ in named], results, "tested", **attributes)
    model = graph_model([node], feeds, results, constants=constants, shapes=shapes, opset=opset)
    return model, feeds


def run(model, feeds):
    return list(swath.load(model.SerializeToString()).run(feeds).values())


def run_node(operator, *operands, **options):
    """The node's first output."""
    return run(*node_model(operator, *operands, **options))[0]


def run_peer(model, feeds):
    options = onnxruntime.SessionOptions()
    # Some of its rewrites change results.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def assert_matches(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind == "f":
        assert_allclose(actual, expected, rtol=1e-4, atol=1e-4)
    else:
        assert_array_equal(actual, expected)


def check_model(model, feeds):
    for actual, expected in zip(run(model, feeds), run_peer(model, feeds), strict=True):
        assert_matches(actual, expected)


def check(operator, *operands, **options):
    """Asserts that one node computes what it does in ONNX Runtime."""
    check_model(*node_model(operator, *operands, **options))
