"""Reading ONNX files: where tensors are kept, and what is refused with which message."""

import contextlib

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx.helper import make_node

import swath
from onnx_models import assert_matches, graph_model, ints, node_model, normal, run, weights

X = normal(1, 4, 5, 5)
KERNEL = weights(32, 4, 3, 3)


def convolution():
    return node_model("Conv", X, KERNEL, pads=[1] * 4)[0]


def refusal(source):
    if isinstance(source, onnx.ModelProto):
        source = source.SerializeToString()
    with pytest.raises(swath.Error) as raised:
        swath.load(source)
    return str(raised.value)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint64", "bool"])
def test_elements_may_be_in_typed_fields(dtype):
    values = np.array([0, 1, 100], dtype)
    tensor = helper.make_tensor("t", helper.np_dtype_to_tensor_dtype(values.dtype), [3], values)
    assert_matches(run(*node_model("Constant", value=tensor))[0], values)


def test_an_input_with_an_initializer_is_a_constant():
    model = convolution()
    model.graph.input.append(helper.make_tensor_value_info("x1", TensorProto.FLOAT, [32, 4, 3, 3]))
    assert [port.name for port in swath.load(model.SerializeToString()).inputs] == ["x0"]


def test_a_declared_output_shape_is_only_a_hint():
    model = convolution()
    model.graph.output[0].CopyFrom(helper.make_tensor_value_info("y0", TensorProto.FLOAT, [7]))
    assert run(model, {"x0": X})[0].shape == (1, 32, 5, 5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello\n", "text"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (b"PK\x03\x04\x00", "zip"),
        (b"<!DOCTYPE html>", "HTML"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (convolution().SerializeToString()[:1000], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_model_is_named_and_described(tmp_path, content, cause):
    path = tmp_path / "net.onnx"
    path.write_bytes(content)
    assert cause in refusal(path).partition("net.onnx")[2]


def test_a_file_cut_anywhere_is_refused():
    content = node_model("Conv", X, weights(1, 4, 1, 1))[0].SerializeToString()
    for length in range(len(content)):
        refusal(content[:length])


def test_a_damaged_byte_raises_nothing_but_an_error():
    content = node_model("Conv", X, weights(1, 4, 1, 1), pads=[1] * 4)[0].SerializeToString()
    for index in range(len(content)):
        for byte in (b"\x00", b"\x7f", b"\xff"):
            with contextlib.suppress(swath.Error):
                swath.load(content[:index] + byte + content[index + 1 :], threads=1)


def test_all_unsupported_operators_are_named_at_once():
    nodes = [
        make_node("Det", ["x"], ["a"]),
        make_node("Relu", ["a"], ["b"]),
        make_node("Relu", ["b"], ["y"], domain="com.example"),
    ]
    assert "Det, com.example.Relu" in refusal(graph_model(nodes, {"x": X}))


def test_operators_are_named_in_a_model_without_the_standard_domain():
    model = graph_model([make_node("Scaler", ["x"], ["y"], domain="ai.onnx.ml")], {"x": X})
    model.opset_import[0].domain = "ai.onnx.ml"
    assert "ai.onnx.ml.Scaler" in refusal(model)


@pytest.mark.parametrize(
    ("operator", "operands", "attributes", "cause"),
    [
        ("Relu", [], {"slope": 1.0}, "attribute slope"),
        ("Relu", [X], {}, "one input too many"),
        ("Add", [], {}, "input 1 is missing"),
        ("Elu", [], {"alpha": "one"}, "alpha has the wrong type"),
        ("Softmax", [], {"axis": 4}, "no axis 4"),
        ("Conv", [KERNEL], {"auto_pad": "FULL"}, 'auto_pad "FULL"'),
        ("Conv", [KERNEL], {"auto_pad": "VALID", "pads": [1] * 4}, "auto_pad"),
        ("Conv", [KERNEL], {"kernel_shape": [5, 5]}, "kernel_shape is [5, 5]"),
        ("Conv", [KERNEL], {"strides": [0, 1]}, "strides [0, 1]"),
        ("Conv", [weights(2, 3, 1, 1)], {}, "expect 3 input channels"),
        ("Reshape", [ints(7, 7)], {}, "cannot reshape"),
        ("BatchNormalization", [weights(4)] * 4, {"training_mode": 1}, "training mode"),
        ("Einsum", [], {"equation": "ab->a"}, 'the term "ab"'),
    ],
)
def test_a_refused_node_is_named_with_the_cause(operator, operands, attributes, cause):
    message = refusal(node_model(operator, X, *operands, **attributes)[0])
    assert f'node "tested" ({operator})' in message
    assert cause in message


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        ([("nowhere", "y")], 'nothing defines "nowhere"'),
        ([("y", "a"), ("a", "y")], "cycle"),
        ([("x", "y"), ("x", "y")], "defined twice"),
    ],
)
def test_broken_wiring_is_refused(links, cause):
    nodes = [make_node("Relu", [source], [target]) for source, target in links]
    assert cause in refusal(graph_model(nodes, {"x": X}))


def test_an_opset_from_the_future_is_refused():
    assert "opset 1000" in refusal(node_model("Relu", X, opset=1000)[0])


def save_with_external_kernel(folder, location, **entries):
    model = convolution()
    tensor = model.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    folder.mkdir(exist_ok=True)
    path = folder / "net.onnx"
    path.write_bytes(model.SerializeToString())
    return path


def test_external_data_need_not_be_aligned(tmp_path):
    (tmp_path / "kernel").write_bytes(b"abc" + KERNEL.array.tobytes())
    model = swath.load(save_with_external_kernel(tmp_path, "kernel", offset=3))
    assert_matches(model.run(X)["y0"], run(convolution(), {"x0": X})[0])


@pytest.mark.parametrize("route", ["parent", "absolute", "link"])
def test_external_data_stays_inside_the_folder(tmp_path, route):
    outside = tmp_path / "kernel"
    outside.write_bytes(KERNEL.array.tobytes())
    location = {"parent": "../kernel", "absolute": outside, "link": "link"}[route]
    path = save_with_external_kernel(tmp_path / "model", location)
    (path.parent / "link").symlink_to(outside)
    assert "inside the model's folder" in refusal(path)


def test_external_data_that_is_absent_or_short_is_named(tmp_path):
    path = save_with_external_kernel(tmp_path, "kernel", length=KERNEL.array.nbytes)
    assert 'external data "kernel": cannot read' in refusal(path)
    (tmp_path / "kernel").write_bytes(b"abcd")
    assert 'external data "kernel": the file is cut off' in refusal(path)
    assert "from its path" in refusal(path.read_bytes())
