"""ONNX's operators that rearrange elements, and its computations on shapes."""

import numpy as np
import pytest
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node

import swath
from onnx_models import (
    Fixed,
    check,
    check_model,
    graph_model,
    ints,
    normal,
    run_node,
    scalar,
    weights,
)

X = normal(2, 8, 4, 6)
END = np.iinfo(np.int64).max
SIZES = pytest.mark.parametrize("varying", [(), (0, 2, 3)], ids=["fixed", "varying"])


@SIZES
@pytest.mark.parametrize(
    ("operator", "operands", "attributes"),
    [
        ("Concat", [weights(2, 3, 4, 6), -X], {"axis": -3}),
        ("DepthToSpace", [], {"blocksize": 2}),
        ("DepthToSpace", [], {"blocksize": 2, "mode": "CRD"}),
        ("Expand", [ints(3, 1, 1, 1, 6)], {}),
        ("Flatten", [], {}),
        ("Flatten", [], {"axis": 4}),
        ("Gather", [scalar(-1, np.int64)], {"axis": 2}),
        ("Gather", [np.array([[0, -2], [7, 0]])], {"axis": 1}),
        ("Reshape", [ints(0, -1, 3)], {}),
        ("Shape", [], {"start": 1, "end": -1}),
        ("Size", [], {}),
        ("Slice", [ints(1, -3), ints(END, -1), ints(1, -1)], {}),
        ("Slice", [ints(-1), ints(-END), ints(3), ints(-2)], {}),
        ("Slice", [ints(3), ints(1), ints(2)], {}),
        ("Slice", [], {"opset": 9, "starts": [1], "ends": [100], "axes": [2]}),
        ("SpaceToDepth", [], {"blocksize": 2}),
        ("Split", [], {"axis": 3, "outputs": 2}),
        ("Split", [ints(1, 7)], {"axis": 1, "outputs": 2}),
        ("Split", [], {"opset": 11, "axis": 1, "outputs": 2, "split": [5, 3]}),
        ("Split", [], {"opset": 18, "axis": 1, "outputs": 3, "num_outputs": 3}),
        ("Tile", [ints(2, 1, 3, 1)], {}),
        ("Transpose", [], {}),
        ("Transpose", [], {"perm": [0, 2, 3, 1]}),
        ("Unsqueeze", [ints(-1, 0)], {}),
        ("Unsqueeze", [], {"opset": 11, "axes": [2]}),
    ],
)
def test_rearranging(operator, operands, attributes, varying):
    check(operator, X, *operands, varying=varying, **attributes)


@pytest.mark.parametrize("axes", [(), (ints(-2),)])
def test_squeeze(axes):
    check("Squeeze", normal(1, 3, 1, 2), *axes)


@SIZES
@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_pad(mode, varying):
    check("Pad", X, ints(1, 2, 3, 0), scalar(7), ints(2, -1), opset=19, mode=mode, varying=varying)


def test_a_negative_pad_crops():
    check("Pad", X, opset=10, pads=[0, -2, 1, 0, 0, 1, -1, 0], value=3.0)


def test_a_crop_past_the_axis_shortens_the_other_border():
    assert run_node("Pad", normal(3), ints(-4, 2), scalar(7)).tolist() == [7]


def test_scatter_with_constant_indices():
    check("ScatterND", X, Fixed(np.array([[1, -1], [0, 2]])), normal(2, 4, 6))
    check("ScatterElements", normal(3, 4), Fixed(np.array([[0, -1], [2, 1]])), normal(2, 2), axis=1)


def test_gather_elements_may_have_fewer_indices_than_data():
    check("GatherElements", normal(3, 4), np.array([[0, -1, 2], [3, 3, -4]]), axis=1)


@pytest.mark.parametrize("batch_dims", [0, 1])
def test_gather_nd(batch_dims):
    check("GatherND", X, np.array([[[0, -1], [1, 2]], [[-2, 3], [1, 0]]]), batch_dims=batch_dims)


def test_an_index_past_its_axis_does_not_reach_the_next_row():
    with pytest.raises(swath.Error, match="index 4"):
        run_node("GatherElements", normal(3, 4), np.array([[4]]), axis=1)


@pytest.mark.parametrize(
    ("operator", "operands", "attributes"),
    [
        ("Constant", [], {"value_floats": [1.0, 2.0]}),
        ("Constant", [], {"value_int": 3}),
        ("ConstantOfShape", [ints(2, 3)], {}),
        ("ConstantOfShape", [ints(2)], {"value": numpy_helper.from_array(np.array([7]))}),
        ("Range", [scalar(1), scalar(-2), scalar(-0.75)], {}),
    ],
)
def test_constants(operator, operands, attributes):
    check(operator, *operands, **attributes)


@pytest.mark.parametrize("length", [4, 7])
def test_a_size_may_be_computed_in_floating_point(length):
    nodes = [
        make_node("Shape", ["x"], ["shape"]),
        make_node("Cast", ["shape"], ["real"], to=TensorProto.FLOAT),
        make_node("Mul", ["real", "half"], ["scaled"]),
        make_node("Floor", ["scaled"], ["whole"]),
        make_node("Cast", ["whole"], ["end"], to=TensorProto.INT64),
        make_node("Slice", ["x", "start", "end"], ["y"]),
    ]
    feeds = {"x": normal(length)}
    constants = {"half": scalar(0.5), "start": Fixed(np.zeros(1, np.int64))}
    check_model(graph_model(nodes, feeds, constants=constants, shapes={"x": ["n"]}), feeds)


@pytest.mark.parametrize("shape", [(3, 5), (8, 8), (19, 37)])
def test_float16_is_transposed(shape):
    check("Transpose", normal(*shape).astype(np.float16))


@pytest.mark.parametrize("mode", ["reflect", "edge"])
def test_long_rows_are_padded_with_their_own_elements(mode):
    check("Pad", normal(2, 70), ints(1, 40, 0, 19), mode=mode)
    check("Pad", normal(1, 70, 3), ints(0, 21, 0, 0, 2, 0), mode=mode)
