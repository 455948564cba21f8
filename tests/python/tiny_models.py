"""The smallest models that exercise an interface, as the bytes of ONNX files."""

import numpy as np
from onnx import helper, numpy_helper


def value(name, shape, dtype=np.float32):
    element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element_type, shape)


def serialize(nodes, inputs, outputs, **constants):
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "tiny", inputs, outputs, initializers)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


def unary(operator, shape, dtype=np.float32, *, x="x", y="y"):
    node = helper.make_node(operator, [x], [y], name=y)
    return serialize([node], [value(x, shape, dtype)], [value(y, shape, dtype)])


def identity(shape, dtype=np.float32):
    return unary("Identity", shape, dtype)


def sum_and_difference(shape):
    """Takes a and b. Its outputs are not in alphabetical order."""
    nodes = [
        helper.make_node("Add", ["a", "b"], ["sum"]),
        helper.make_node("Sub", ["a", "b"], ["difference"]),
    ]
    inputs = [value("a", shape), value("b", shape)]
    return serialize(nodes, inputs, [value("sum", shape), value("difference", shape)])


def convolutions(layers=1, channels=8):
    """Takes x of any batch, height and width. The nodes are conv0, conv1 and so on."""
    shape = ["batch", channels, "height", "width"]
    names = ["x", *(f"hidden{i}" for i in range(1, layers)), "y"]
    nodes = [
        helper.make_node("Conv", [names[i], "w"], [names[i + 1]], f"conv{i}", pads=[1] * 4)
        for i in range(layers)
    ]
    weights = noise(channels, channels, 3, 3) / (3 * channels**0.5)
    return serialize(nodes, [value("x", shape)], [value("y", shape)], w=weights)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
