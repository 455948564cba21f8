"""ONNX's convolutions and pools."""

import numpy as np
import pytest

from onnx_models import assert_matches, check, node_model, normal, run_node, run_peer, weights

X = normal(2, 4, 9, 8)
SIZES = pytest.mark.parametrize("varying", [(), (0, 2, 3)], ids=["fixed", "varying"])
WINDOWS = [
    {},
    {"strides": [2, 3], "pads": [0, 1, 2, 1]},
    {"dilations": [2, 1], "pads": [1, 1, 1, 1]},
    {"auto_pad": "VALID", "strides": [2, 2]},
    {"auto_pad": "SAME_UPPER", "strides": [2, 1]},
    {"auto_pad": "SAME_LOWER", "strides": [1, 2]},
]


@SIZES
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("group", [1, 2, 4])
def test_conv(group, window, varying):
    check(
        "Conv", X, weights(8, 4 // group, 3, 2), weights(8), group=group, varying=varying, **window
    )


@pytest.mark.parametrize("rank", [1, 3])
def test_conv_has_any_number_of_axes_and_needs_no_bias(rank):
    check("Conv", normal(1, 2, *[5] * rank), weights(3, 2, *[2] * rank))


@SIZES
@pytest.mark.parametrize("window", [*WINDOWS, {"strides": [2, 2], "output_padding": [1, 0]}])
@pytest.mark.parametrize("group", [1, 2])
def test_conv_transpose(group, window, varying):
    kernel = weights(4, 3, 3, 2)
    check("ConvTranspose", X, kernel, weights(3 * group), group=group, varying=varying, **window)


def test_conv_transpose_crops_to_its_output_shape():
    check("ConvTranspose", X, weights(4, 3, 3, 3), strides=[2, 2], output_shape=[18, 15])


@SIZES
@pytest.mark.parametrize("window", [*WINDOWS, {"strides": [2, 3], "ceil_mode": 1}])
@pytest.mark.parametrize(
    ("operator", "attributes"),
    [("MaxPool", {}), ("AveragePool", {}), ("AveragePool", {"count_include_pad": 1})],
)
def test_pool(operator, attributes, window, varying):
    check(operator, X, kernel_shape=[3, 2], opset=19, varying=varying, **attributes, **window)


@pytest.mark.parametrize("storage_order", [0, 1])
@pytest.mark.parametrize("window", WINDOWS)
def test_max_pool_finds_the_first_of_equal_maxima(window, storage_order):
    check(
        "MaxPool", X.round(), kernel_shape=[3, 2], outputs=2, storage_order=storage_order, **window
    )


def test_same_padding_covers_a_dilated_pool():
    # ONNX Runtime pads for the undilated kernel, so it is given the pads themselves.
    window = {"kernel_shape": [3, 3], "dilations": [2, 2]}
    (expected,) = run_peer(*node_model("MaxPool", X, pads=[2] * 4, **window))
    assert_matches(run_node("MaxPool", X, auto_pad="SAME_UPPER", **window), expected)


def test_lp_pool():
    check("LpPool", X, kernel_shape=[2, 3], pads=[1, 0, 0, 1], p=3)


@SIZES
@pytest.mark.parametrize("operator", ["GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"])
def test_global_pool(operator, varying):
    check(operator, X, varying=varying)


def test_global_lp_pool_takes_absolute_values():
    assert_matches(run_node("GlobalLpPool", X, p=1), np.abs(X).sum((2, 3), keepdims=True))
