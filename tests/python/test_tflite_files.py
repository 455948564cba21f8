"""Whole TFLite and Circle files: trained ones, Circle's own features, and damage."""

import flatbuffers
import flatbuffers.flexbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as tflite
from ai_edge_litert.interpreter import OpResolverType
from circle_schema.v0_10 import circle
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import swath
from onnx_models import assert_matches
from tflite_models import Item, Peer, fixed, like, operator_model, sample

STRIDES = {"strideW": 1, "strideH": 1}


def feeds_for(shared, model, seed=0, batch=1):
    (port,) = model.inputs
    shape = [size if isinstance(size, int) else batch for size in port.shape]
    random = np.random.default_rng(seed)
    if shape[-1] == 3 and seed == 0:
        with Image.open(shared / "samples" / "grace_hopper.jpg") as photo:
            pixels = np.broadcast_to(np.asarray(photo.resize(shape[2:0:-1])), shape)
        return {port.name: (pixels if port.dtype == np.uint8 else pixels / 255).astype(port.dtype)}
    if port.dtype == np.float32:
        return {port.name: random.standard_normal(shape, np.float32)}
    return {port.name: random.integers(0, 256, shape).astype(port.dtype)}


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("name", ["mobilenetv2_int8", "deeplabv3_dm05_uint8", "kws_dscnn_int8"])
def test_a_quantised_file_equals_litert_up_to_a_closing_softmax(shared, name, isa, monkeypatch):
    monkeypatch.setenv("SWATH_ISA", isa)
    content = (shared / "models" / f"{name}.tflite").read_bytes()
    model = swath.load(content)
    feeds = feeds_for(shared, model, seed=int(isa == "avx2"), batch=3)
    peer = Peer(content, experimental_preserve_all_tensors=True)
    (expected,) = peer.run(feeds).values()
    (actual,) = model.run(feeds).values()
    if name.startswith("deeplab"):
        assert_matches(actual, expected)
        return
    assert_allclose(actual.astype(int), expected, atol=1, rtol=0)
    (softmax,) = [op for op in peer.interpreter._get_ops_details() if op["op_name"] == "SOFTMAX"]
    (logits,) = [
        t for t in peer.interpreter.get_tensor_details() if t["index"] == softmax["inputs"][0]
    ]
    (actual,) = swath.load(content, outputs=[logits["name"]]).run(feeds).values()
    assert_matches(actual, peer.interpreter.get_tensor(logits["index"]))


def test_variables_persist_until_a_reset(shared):
    content = (shared / "models" / "okay_nabu_int8.tflite").read_bytes()
    peer = Peer(content, experimental_preserve_all_tensors=True)
    (last,) = [
        op for op in peer.interpreter._get_ops_details() if op["op_name"] == "FULLY_CONNECTED"
    ]
    inner = [
        t
        for t in peer.interpreter.get_tensor_details()
        if t["index"] in (last["inputs"][0], last["outputs"][0])
    ]
    (output,) = peer.interpreter.get_output_details()
    model = swath.load(content, outputs=[t["name"] for t in [*inner, output]])
    history = []
    for step in range(60):
        feeds = feeds_for(shared, model, step)
        peer.run(feeds)
        history.append(list(model.run(feeds).values()))
        for actual, tensor in zip(history[-1], [*inner, output], strict=True):
            assert_matches(actual, peer.interpreter.get_tensor(tensor["index"]))
    first = feeds_for(shared, model)
    assert not np.array_equal(next(iter(model.run(first).values())), history[0][0])
    model.reset()
    assert_array_equal(next(iter(model.run(first).values())), history[0][0])


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("resnet8_f32", 1e-4), ("selfie_seg_f16", 1e-4), ("kws_dscnn_hybrid", 1e-3)],
)
def test_a_float_file_agrees_with_litert(shared, name, tolerance):
    content = (shared / "models" / f"{name}.tflite").read_bytes()
    # Only XNNPACK knows MediaPipe's operator.
    kernels = OpResolverType.AUTO if name.startswith("selfie") else OpResolverType.BUILTIN_REF
    model = swath.load(content)
    for seed, batch in enumerate([1, 4]):
        feeds = feeds_for(shared, model, seed, batch)
        (actual,), (expected,) = (
            model.run(feeds).values(),
            Peer(content, kernels).run(feeds).values(),
        )
        assert_allclose(actual, expected, atol=tolerance, rtol=0)


def test_a_circle_file_is_known_by_its_content(shared):
    content = (shared / "models" / "one_test_onnx.circle").read_bytes()
    model = swath.load(content)
    feeds = feeds_for(shared, model)
    as_tflite = tflite.ModelT.InitFromPackedBuf(content)
    as_tflite.version = 3
    builder = flatbuffers.Builder()
    builder.Finish(as_tflite.Pack(builder), b"TFL3")
    for actual, expected in zip(
        model.run(feeds).values(), Peer(bytes(builder.Output())).run(feeds).values(), strict=True
    ):
        assert_matches(actual, expected)


def test_ports_show_their_scales(shared):
    path = shared / "models" / "kws_dscnn_int8.tflite"
    model, peer = swath.load(path), Peer(path.read_bytes()).interpreter
    for port, details in zip(
        [*model.inputs, *model.outputs],
        [*peer.get_input_details(), *peer.get_output_details()],
        strict=True,
    ):
        assert (port.scale, port.zero_point) == details["quantization"]
    assert swath.load(shared / "models" / "resnet8_f32.tflite").inputs[0].scale is None


def run(*arguments, **options):
    content, feeds = operator_model(*arguments, **options)
    return next(iter(swath.load(content).run(feeds).values()))


def test_circle_s_instance_norm_is_not_taken_for_an_add():
    x, gain, shift = (
        sample(np.float32, 2, 5, 6, 3),
        fixed([1, 2, -1], np.float32),
        fixed([0, 1, 2], np.float32),
    )
    actual = run(
        "INSTANCE_NORM",
        [x, gain, shift],
        [like(x)],
        "InstanceNorm",
        schema=circle,
        epsilon=0.01,
        fusedActivationFunction=1,
    )
    centred = x.array - x.array.mean((1, 2), keepdims=True)
    assert_matches(
        actual,
        np.maximum(
            centred / np.sqrt(x.array.var((1, 2), keepdims=True) + 0.01) * gain.array + shift.array,
            0,
        ),
    )


def test_circle_s_uint8_weights_have_a_scale_and_zero_point_for_each_channel():
    x, y = sample(np.uint8, 1, 6, 7, 5), sample(np.uint8, 1, scale=0.9)
    scales, zero_points = np.float32([0.5, 0.25, 1]) / 64, np.array([0, 128, 255])
    weights = sample(np.uint8, 3, 3, 3, 5).array

    def operands(channels):
        return [
            x,
            fixed(
                weights[channels],
                np.uint8,
                scale=scales[channels],
                zero_point=zero_points[channels],
            ),
            fixed(np.array([7, -900, 40])[channels], scale=scales[channels] * np.float32(0.05)),
        ]

    actual = run("CONV_2D", operands([0, 1, 2]), [y], "Conv2D", schema=circle, **STRIDES)
    for channel in range(3):
        content, feeds = operator_model("CONV_2D", operands([channel]), [y], "Conv2D", **STRIDES)
        assert_array_equal(actual[..., [channel]], *Peer(content).run(feeds).values())


def test_circle_s_hybrid_convolution_is_always_asymmetric():
    x = Item(np.float32([0, 0.1, 0.502, 2.55]).reshape(1, 1, 4, 1))
    operands = [x, fixed([[[[2]]]], np.int8, scale=0.5), fixed([0], np.float32)]
    actual = run("CONV_2D", operands, [like(x)], "Conv2D", schema=circle, **STRIDES)
    assert_allclose(actual.ravel(), [0, 0.1, 0.5, 2.55], atol=1e-6)


def test_an_unknown_custom_operator_is_named():
    x = sample(np.float32, 2)
    with pytest.raises(swath.Error, match=r"unsupported operator: edgetpu-custom-op \(custom\)"):
        run("edgetpu-custom-op", [x], [like(x)], custom=b"")


def test_a_damaged_file_is_refused_or_runs(shared):
    content = (shared / "models" / "kws_dscnn_int8.tflite").read_bytes()
    with pytest.raises(swath.Error, match="damaged or cut off"):
        swath.load(content[: len(content) // 2])
    feeds = feeds_for(shared, swath.load(content))
    random = np.random.default_rng(0)
    refusals = 0
    for _ in range(300):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(len(content), size=4)] = random.integers(256, size=4)
        try:
            swath.load(damaged.tobytes(), threads=1).run(feeds)
        except swath.Error:
            refusals += 1
    assert refusals > 30


def test_packing_tensors_of_different_ranks_is_refused():
    parts = [sample(np.float32, 2, 3), sample(np.float32)]
    model, _ = operator_model("PACK", parts, [like(parts[0])], "Pack", axis=2)
    with pytest.raises(swath.Error, match="new axis 2"):
        swath.load(model)


@pytest.mark.parametrize("count", [0, 2**62, 1e30, float("nan")])
def test_a_detector_s_count_out_of_range_is_refused(count):
    x = sample(np.float32, 1, 6, 4)
    options = flatbuffers.flexbuffers.Dumps({"num_classes": count})
    with pytest.raises(swath.Error, match="num_classes must be a positive 32-bit integer"):
        run("TFLite_Detection_PostProcess", [x] * 3, [like(x)] * 4, custom=options)
