"""Quantised ONNX: single operators, and networks as ONNX Runtime's quantiser writes them."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper
from onnxruntime.quantization import QuantFormat, QuantType, quantize_dynamic, quantize_static

import swath
from onnx_models import Fixed, check, floats, graph_model, ints, normal, run_node, scalar, weights

IMAGE = normal(2, 3, 18, 20)


def integers(dtype, *shape):
    info = np.iinfo(dtype)
    return np.random.default_rng(shape).integers(info.min, info.max, shape, dtype, endpoint=True)


def run_exact_peer(path, feeds, level=onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(path, options).run(None, feeds)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16])
def test_quantizing_by_tensor_axis_and_block(dtype):
    x = 9 * normal(3, 8, 50)
    for shape, attributes in [((), {}), ((8,), {}), ((3, 2, 50), {"block_size": 4})]:
        scale, zero_point = (
            np.abs(normal(*shape, 1))[..., 0] + 0.01,
            integers(dtype, *shape, 1)[..., 0] // 4,
        )
        for parameters in ([scale, zero_point], [Fixed(scale), Fixed(zero_point)]):
            parameters = [p if isinstance(p, Fixed) else np.asarray(p) for p in parameters]
            check("QuantizeLinear", x, *parameters, opset=21, **attributes)
            check(
                "DequantizeLinear", integers(dtype, *x.shape), *parameters, opset=21, **attributes
            )


@pytest.mark.parametrize("x", [normal(4, 70), np.abs(normal(9)), np.zeros(5, np.float32)])
def test_dynamic_quantization(x):
    check("DynamicQuantizeLinear", x, outputs=3)


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((5, 9), (9, 20)),
        ((2, 3, 5, 9), (9, 20)),
        ((2, 1, 5, 9), (3, 9, 20)),
        ((9,), (9, 4)),
        ((5, 9), (9,)),
    ],
)
def test_integer_products_broadcast(left, right, is_fixed):
    a, b = integers(np.uint8, *left), integers(np.int8, *right)
    given = Fixed if is_fixed else np.asarray
    sums = (a.astype(np.int32) - 7) @ (b.astype(np.int32) + 128)
    assert_array_equal(
        run_node("MatMulInteger", a, given(b), given(np.uint8(7)), given(np.int8(-128))),
        sums,
        strict=True,
    )
    scales = np.float32([0.02, 0.03, 1.1])
    parameters = [
        given(x)
        for x in (scales[0], np.uint8(7), b, scales[1], np.int8(-128), scales[2], np.int8(-3))
    ]
    expected = np.rint(sums.astype(np.float32) * (scales[0] * scales[1] / scales[2])) - 3
    assert_array_equal(
        run_node("QLinearMatMul", a, *parameters),
        np.clip(expected, -128, 127).astype(np.int8),
        strict=True,
    )


def test_zero_points_may_go_by_row_and_column():
    a, b = integers(np.uint8, 5, 9), integers(np.uint8, 9, 4)
    rows, columns = integers(np.uint8, 5), integers(np.uint8, 4)
    expected = (a.astype(np.int32) - rows[:, None]) @ (b.astype(np.int32) - columns)
    assert_array_equal(run_node("MatMulInteger", a, Fixed(b), rows, Fixed(columns)), expected)


def network(*, with_transposed):
    """Every kind of layer that has an integer form."""
    node = helper.make_node
    pads = {"pads": [1, 1, 1, 1]}
    window = {"kernel_shape": [3, 3], **pads}
    nodes = [
        node("Conv", ["x", "w0", "b0"], ["a0"], strides=[2, 2], **pads),
        node("Relu", ["a0"], ["a"]),
        node("Pad", ["a", "border"], ["p"]),
        node("Conv", ["p", "w1"], ["d0"], group=20),
        node("Sigmoid", ["d0"], ["d1"]),
        node("Mul", ["d0", "d1"], ["d"]),
        node("GlobalAveragePool", ["d"], ["g0"]),
        node("Conv", ["g0", "w2", "b2"], ["g"]),
        node("Mul", ["d", "g"], ["e"]),
        node("Add", ["e", "a"], ["s"]),
        node("MaxPool", ["s"], ["m"], **window),
        node("AveragePool", ["s"], ["v0"], **window),
        node("LeakyRelu", ["v0"], ["v"]),
        node("Concat", ["m", "v"], ["c"], axis=1),
        node("Resize", ["c", "", "twice"], ["r"]),
        node("ConvTranspose", ["r", "w3"], ["t"], strides=[2, 2])
        if with_transposed
        else node("Identity", ["r"], ["t"]),
        node("GlobalAveragePool", ["t"], ["h"]),
        node("Flatten", ["h"], ["f"]),
        node("Gemm", ["f", "w4", "b4"], ["k"], transB=1),
        node("MatMul", ["k", "w5"], ["y"]),
    ]
    shapes = {
        "w0": (20, 3, 3, 3),
        "b0": (20,),
        "b2": (20,),
        "w1": (20, 1, 3, 3),
        "w2": (20, 20, 1, 1),
        "w3": (40, 40, 2, 2),
        "w4": (30, 40),
        "b4": (30,),
        "w5": (30, 50),
    }
    constants = {name: Fixed(weights(*shape).array / 4) for name, shape in shapes.items()}
    constants |= {"border": ints(0, 0, 1, 1, 0, 0, 1, 1), "twice": floats(1, 1, 2, 2)}
    model = graph_model(nodes, {"x": IMAGE}, ["s", "r", "y"], constants=constants)
    for output in model.graph.output:
        output.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    return model


def quantized(path, form, activations, per_channel):
    batches = iter([{"x": IMAGE}, None])
    reader = SimpleNamespace(get_next=lambda: next(batches))
    model = network(with_transposed=form == QuantFormat.QDQ)
    quantize_static(
        model, path, reader, quant_format=form, per_channel=per_channel, activation_type=activations
    )
    return path


def algorithms(path):
    report = subprocess.run(
        ["swath", "profile", path, "--json", "--runs", "1"], capture_output=True, check=True
    )
    return [stage["algorithm"] for stage in json.loads(report.stdout)["stages"]]


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize(
    ("form", "activations"),
    [
        (QuantFormat.QDQ, QuantType.QUInt8),
        (QuantFormat.QDQ, QuantType.QInt8),
        (QuantFormat.QOperator, QuantType.QUInt8),
    ],
)
def test_a_quantised_network_stays_in_integers(
    tmp_path, form, activations, per_channel, monkeypatch
):
    path = quantized(tmp_path / "net.onnx", form, activations, per_channel)
    outputs = list(swath.load(path).run(IMAGE).values())
    # Unoptimised, QDQ runs in floats. But it is an optimiser that keeps AVX2 from saturating.
    levels = onnxruntime.GraphOptimizationLevel
    level = levels.ORT_DISABLE_ALL if form == QuantFormat.QDQ else levels.ORT_ENABLE_ALL
    peer = run_exact_peer(path, {"x": IMAGE}, level)
    # Its floats put a few values on the other side of a tie, and later layers spread those.
    for actual, expected in zip(outputs[:2], peer, strict=False):
        assert np.mean(actual != expected) < 0.005
    assert_allclose(outputs[2], peer[2], atol=2 * np.ptp(peer[2]) / 255, rtol=0)

    floating = [
        name
        for name in algorithms(path)
        if not name.removeprefix("transposed, ").startswith("integer")
    ]
    assert set(floating) <= {"quantize", "dequantize", "lookup", "copy", "resize"}
    assert (floating.count("quantize"), floating.count("dequantize")) == (1, 3)
    for isa in ("baseline", "avx2"):
        monkeypatch.setenv("SWATH_ISA", isa)
        for actual, expected in zip(
            swath.load(path, threads=3).run(IMAGE).values(), outputs, strict=True
        ):
            assert_array_equal(actual, expected)


def test_a_dynamically_quantised_network_agrees_with_onnxruntime(tmp_path):
    quantize_dynamic(
        network(with_transposed=False), tmp_path / "net.onnx", weight_type=QuantType.QUInt8
    )
    actual = swath.load(tmp_path / "net.onnx").run(IMAGE)["y"]
    assert_allclose(
        actual,
        run_exact_peer(tmp_path / "net.onnx", {"x": IMAGE})[2],
        atol=0.02 * np.abs(actual).max(),
    )
    assert "reference" not in algorithms(tmp_path / "net.onnx")


def test_the_trained_network_equals_onnxruntime(shared):
    path = shared / "models" / "mobilenetv2_int8.onnx"
    feeds = {"input": normal(1, 3, 224, 224)}
    assert_array_equal(*swath.load(path).run(feeds).values(), *run_exact_peer(path, feeds))


def test_ports_show_their_scales():
    nodes = [
        helper.make_node("DequantizeLinear", ["x", "s", "z"], ["f"]),
        helper.make_node("QuantizeLinear", ["f", "t"], ["y"]),
    ]
    constants = {"s": scalar(0.5), "z": scalar(-3, np.int8), "t": scalar(2)}
    model = swath.load(
        graph_model(nodes, {"x": integers(np.int8, 4)}, constants=constants).SerializeToString()
    )
    assert [(port.scale, port.zero_point) for port in [*model.inputs, *model.outputs]] == [
        (0.5, -3),
        (2, 0),
    ]
