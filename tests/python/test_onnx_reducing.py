"""ONNX's reductions, normalizations and matrix products."""

import numpy as np
import pytest

from onnx_models import Fixed, assert_matches, check, ints, normal, run_node, weights

X = normal(2, 6, 3, 4)
KINDS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare"


@pytest.mark.parametrize("operator", [f"Reduce{kind}" for kind in KINDS.split()])
def test_axes_move_from_an_attribute_to_an_input(operator):
    x = np.abs(X) + 0.1
    check(operator, x, opset=11, axes=[-1, 1], keepdims=0)
    check(operator, x, ints(2), opset=18)
    check(operator, x[:1, :2], opset=18)


def test_no_axes_may_mean_no_reduction():
    check("ReduceSum", X, ints(), noop_with_empty_axes=1)


def test_log_sum_exp_does_not_overflow():
    expected = np.logaddexp.reduce(X * 500, axis=1, keepdims=True)
    assert_matches(run_node("ReduceLogSumExp", X * 500, axes=[1]), expected)


@pytest.mark.parametrize("operator", ["ArgMax", "ArgMin"])
@pytest.mark.parametrize(
    "attributes", [{}, {"axis": 1, "keepdims": 0}, {"axis": -1, "select_last_index": 1}]
)
def test_a_tie_goes_to_the_first_or_the_last(operator, attributes):
    check(operator, X.round(), **attributes)


def test_batch_norm():
    check("BatchNormalization", X, *[weights(6)] * 3, Fixed(np.abs(normal(6))), epsilon=0.1)


def test_batch_norm_may_have_parameters_per_element():
    variance = Fixed(np.abs(normal(6, 3, 4)))
    check("BatchNormalization", X, *[weights(6, 3, 4)] * 3, variance, opset=7, spatial=0)


def test_instance_norm():
    check("InstanceNormalization", X, weights(6), Fixed(normal(6)), varying=(2, 3))


@pytest.mark.parametrize(("opset", "length"), [(18, 2), (21, 6)])
def test_group_norm_has_parameters_per_channel_from_opset_21(opset, length):
    scale, shift = weights(length), Fixed(normal(length))
    groups = X.reshape(2, 2, -1)
    normalized = (groups - groups.mean(2)[..., None]) / np.sqrt(groups.var(2)[..., None] + 1e-5)
    expected = normalized.reshape(2, length, -1) * scale.array[:, None] + shift.array[:, None]
    actual = run_node("GroupNormalization", X, scale, shift, opset=opset, num_groups=2)
    assert_matches(actual, expected.reshape(X.shape))


def test_layer_norm_gives_its_statistics():
    check("LayerNormalization", X, weights(4))
    check("LayerNormalization", X, weights(3, 4), Fixed(normal(3, 4)), axis=2, outputs=3)


@pytest.mark.parametrize(
    ("operator", "attributes"),
    [
        ("LRN", {"size": 3}),
        ("LRN", {"size": 5, "alpha": 0.5, "beta": 0.6, "bias": 2.0}),
        ("LpNormalization", {"axis": 1}),
        ("LpNormalization", {"p": 1}),
        ("MeanVarianceNormalization", {}),
    ],
)
def test_norms_without_parameters(operator, attributes):
    check(operator, X, **attributes)


def test_lrn_does_not_overflow_in_float16():
    x = np.full((1, 3, 2, 2), 1000, np.float16)
    expected = run_node("LRN", x.astype(np.float32), size=3)
    np.testing.assert_allclose(run_node("LRN", x, size=3), expected, rtol=1e-3)


@pytest.mark.parametrize(
    ("left", "right"),
    [((3, 4), (4, 5)), ((4,), (2, 4, 5)), ((2, 1, 3, 4), (5, 4, 2)), ((4,), (4,))],
)
def test_matmul_follows_numpy(left, right):
    check("MatMul", normal(*left), weights(*right))


def test_gemm_transposes_and_scales():
    check("Gemm", normal(3, 4), weights(5, 4), weights(5), transB=1)
    check("Gemm", normal(4, 3), normal(4, 5), weights(3, 1), transA=1, alpha=0.5, beta=2.0)
    check("Gemm", normal(3, 4), weights(4, 5))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("ji", [(2, 3)]),
        ("ij->", [(2, 3)]),
        ("...ii ->...i", [(2, 3, 3)]),
        ("iji", [(3, 2, 3)]),
        ("i,j", [(2,), (3,)]),
        ("bhqd,bhkd->bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)]),
        ("...ij,...jk", [(2, 1, 3, 4), (5, 4, 2)]),
        ("ab,bc,cde->da", [(2, 3), (3, 4), (4, 5, 2)]),
    ],
)
def test_einsum_follows_numpy(equation, shapes):
    operands = [normal(*shape) for shape in shapes]
    expected = np.asarray(np.einsum(equation, *operands))
    assert_matches(run_node("Einsum", *operands, equation=equation), expected)
