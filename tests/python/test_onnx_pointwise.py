"""ONNX's activations, arithmetic and logic."""

import numpy as np
import pytest
from onnx import TensorProto

from onnx_models import assert_matches, check, normal, run_node, scalar, weights

X = normal(2, 3, 5) * 3
SPECIAL = np.array([-np.inf, -2.5, -0.5, 0, 0.5, 1.5, np.inf, np.nan], np.float32)

UNARY = """Abs Ceil Celu Elu Erf Exp Floor Gelu HardSigmoid HardSwish Identity LeakyRelu Mish Neg
Reciprocal Relu Round Selu Shrink Sigmoid Sign Softplus Softsign Tanh ThresholdedRelu"""


@pytest.mark.parametrize("operator", UNARY.split())
def test_a_function_has_the_standard_defaults(operator):
    check(operator, X, opset=20)


@pytest.mark.parametrize("operator", ["Log", "Sqrt"])
def test_a_function_of_positive_numbers(operator):
    check(operator, np.abs(X))


@pytest.mark.parametrize(
    ("operator", "attributes"),
    [
        ("Celu", {"alpha": 2.0}),
        ("Elu", {"alpha": 0.3}),
        ("Gelu", {"approximate": "tanh"}),
        ("HardSigmoid", {"alpha": 0.4, "beta": 0.1}),
        ("LeakyRelu", {"alpha": 1.5}),
        ("Selu", {"alpha": 2.0, "gamma": 3.0}),
        ("Shrink", {"lambd": 1.5, "bias": 0.5}),
        ("ThresholdedRelu", {"alpha": -1.0}),
    ],
)
def test_an_activation_follows_its_attributes(operator, attributes):
    check(operator, X, opset=20, **attributes)


@pytest.mark.parametrize(
    ("operator", "function"),
    [("ScaledTanh", np.tanh), ("ParametricSoftplus", lambda x: np.logaddexp(x, 0))],
)
def test_a_retired_activation_runs_at_any_opset(operator, function):
    assert_matches(run_node(operator, X, alpha=2.0, beta=0.5), 2 * function(X / 2))


def test_clip_takes_attributes_before_opset_11():
    check("Clip", X, opset=7, min=-1.0)


@pytest.mark.parametrize(
    "bounds",
    [(), (scalar(-1),), (None, scalar(1)), (scalar(2), scalar(1)), (scalar(0).array, scalar(2))],
)
def test_clip_takes_optional_inputs(bounds):
    check("Clip", X, *bounds)


@pytest.mark.parametrize("opset", [11, 13])
@pytest.mark.parametrize("attributes", [{}, {"axis": 0}, {"axis": -2}])
@pytest.mark.parametrize("operator", ["Softmax", "LogSoftmax", "Hardmax"])
def test_softmax_flattens_only_before_opset_13(operator, attributes, opset):
    check(operator, X.round(), opset=opset, **attributes)


@pytest.mark.parametrize(
    "operator",
    ["Add", "Sub", "Mul", "Div", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"],
)
@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_two_operands_broadcast(operator, dtype):
    check(operator, X[:, :1].astype(dtype), np.array([[-2], [1], [3]], dtype))


@pytest.mark.parametrize("operator", ["Sum", "Min", "Max", "Mean"])
@pytest.mark.parametrize("count", [1, 3])
def test_any_number_of_operands(operator, count):
    check(operator, *[X, weights(2, 3, 5), -X / 2][:count])


@pytest.mark.parametrize("slope", [(5,), (3, 1), (1,)])
def test_prelu_aligns_its_slope_with_the_last_axes(slope):
    check("PRelu", X, weights(*slope))


@pytest.mark.parametrize("exponent", [scalar(0.5), scalar(-3, np.int64)])
def test_an_exponent_has_a_type_of_its_own(exponent):
    check("Pow", np.abs(X) + 1, exponent)


@pytest.mark.parametrize("fmod", [0, 1])
def test_mod_takes_the_sign_of_either_operand(fmod):
    check("Mod", np.arange(-7, 8), np.array([[3], [-3]]), fmod=fmod)


@pytest.mark.parametrize("operator", ["And", "Or", "Xor"])
def test_logic(operator):
    check(operator, np.array([False, True]), np.array([[False], [True]]))


def test_where_broadcasts_all_three_operands():
    check("Where", X[0] > 0, X, scalar(7))


@pytest.mark.parametrize(
    ("operator", "attributes"), [("IsNaN", {}), ("IsInf", {}), ("IsInf", {"detect_negative": 0})]
)
def test_special_values_are_detected(operator, attributes):
    check(operator, SPECIAL, **attributes)


@pytest.mark.parametrize("to", ["BOOL", "INT8", "INT64", "FLOAT16", "DOUBLE"])
def test_cast(to):
    check("Cast", X, to=getattr(TensorProto, to))


@pytest.mark.parametrize(("opset", "operands"), [(10, ()), (13, (scalar(0.5),))])
def test_dropout_passes_its_input_on(opset, operands):
    assert_matches(run_node("Dropout", X, *operands, opset=opset), X)


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("other", [(3, 37), (3, 1), (37,), ()])
def test_comparing_and_selecting_long_rows(other, isa, monkeypatch):
    monkeypatch.setenv("SWATH_ISA", isa)
    x, y = np.round(normal(3, 37)), np.array(np.round(normal(1, *other)[0]))
    x[0, :3] = np.nan, np.inf, -0.0
    for operator in ("Equal", "Less", "GreaterOrEqual"):
        check(operator, x, y)
    check("Where", x > 0, y, x)
    check("Where", np.array(y > 0), x, y)
