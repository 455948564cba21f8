"""The pushes and the flush of a stream together equal one run on the whole signal."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper

import swath
from onnx_models import Fixed, graph_model, ints, node_model, normal, scalar, weights
from tflite_models import fixed, like, operator_model, sample

CHANNELS = 4
EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


def streamed(stream, x, axis, random, longest=40):
    parts, start = [], 0
    while start < x.shape[axis]:
        size = random.choice([0, 1, 2, random.integers(longest)])
        parts.append(stream.push(np.take(x, range(start, min(start + size, x.shape[axis])), axis)))
        start += size
    parts.append(stream.flush())
    return {
        name: np.concatenate([part[name] for part in parts], time)
        for name, time in stream.time_axes.items()
    }


def assert_streams(model, x, axis, random=None, whole=None, **options):
    stream = model.stream(axis)
    for _ in range(2):
        outputs = streamed(stream, x, axis, random or np.random.default_rng(0), **options)
        for name, expected in (whole or model).run(x).items():
            assert outputs[name].shape == expected.shape
            if expected.dtype.kind == "f":
                assert_allclose(
                    outputs[name], expected, rtol=0, atol=1e-5 * max(1, np.abs(expected).max())
                )
            else:
                assert_array_equal(outputs[name], expected)
        stream.reset()
    return stream


class RandomNetwork:
    """A chain of blocks on [batch, CHANNELS, time]."""

    def __init__(self, random):
        self.random, self.nodes, self.constants = random, [], {}

    def add(self, operator, *operands, **attributes):
        names = [
            x if isinstance(x, str) else f"c{len(self.nodes)}_{i}" for i, x in enumerate(operands)
        ]
        self.constants |= {
            name: x for name, x in zip(names, operands, strict=True) if name is not x
        }
        self.nodes.append(helper.make_node(operator, names, [f"v{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def number(self, low, high):
        return int(self.random.integers(low, high + 1))

    def weights(self, *shape):
        return Fixed(self.random.normal(0, 0.4, shape).astype(np.float32))

    def conv(self, x):
        groups = [1, 2, CHANNELS][self.number(0, 2)]
        return self.add(
            "Conv",
            x,
            self.weights(CHANNELS, CHANNELS // groups, self.number(1, 4)),
            group=groups,
            dilations=[self.number(1, 3)],
            strides=[self.number(1, 2)],
            pads=[self.number(0, 5), self.number(0, 5)],
        )

    def transposed(self, x):
        stride = self.number(2, 3)
        return self.add(
            "ConvTranspose",
            x,
            self.weights(CHANNELS, CHANNELS, self.number(1, 5)),
            strides=[stride],
            dilations=[self.number(1, 2)],
            pads=[self.number(0, 2), self.number(0, 4)],
            output_padding=[self.number(0, stride - 1)],
        )

    def pool(self, x):
        return self.add(
            ["MaxPool", "AveragePool"][self.number(0, 1)],
            x,
            kernel_shape=[3],
            strides=[self.number(1, 2)],
            pads=[self.number(0, 2), self.number(0, 2)],
            ceil_mode=self.number(0, 1),
        )

    def pad(self, x):
        mode = ["constant", "edge", "reflect"][self.number(0, 2)]
        return self.add("Pad", x, ints(0, 0, self.number(0, 3), 0, 0, self.number(0, 3)), mode=mode)

    def crop(self, x):
        return self.add(
            "Slice",
            x,
            ints(self.number(0, 3)),
            ints(-self.number(1, 3)),
            ints(2),
            ints(self.number(1, 2)),
        )

    def residual(self, x):
        def branch():
            begin = self.number(0, 4)
            return self.add(
                "Conv",
                x,
                self.weights(CHANNELS, CHANNELS, 3),
                dilations=[2],
                pads=[begin, 4 - begin],
            )

        return self.add("Add", self.add("Mul", self.add("Tanh", branch()), branch()), x)

    def rearrange(self, x):
        frames = self.add("Reshape", self.add("Transpose", x, perm=[0, 2, 1]), ints(0, 0, 2, 2))
        mixed = self.add(
            "Reshape",
            self.add("Softmax", self.add("Transpose", frames, perm=[0, 1, 3, 2])),
            ints(0, 0, -1),
        )
        joined = self.add("Concat", mixed, self.add("Sin", mixed), axis=2)
        return self.add(
            "Transpose",
            self.add("MatMul", joined, self.weights(2 * CHANNELS, CHANNELS)),
            perm=[0, 2, 1],
        )

    def recur(self, x):
        operator, gates = [("GRU", 3), ("LSTM", 4)][self.number(0, 1)]
        parameters = [self.weights(1, gates * CHANNELS, CHANNELS) for _ in range(2)]
        states = self.add(
            operator, self.add("Transpose", x, perm=[2, 0, 1]), *parameters, hidden_size=CHANNELS
        )
        return self.add("Transpose", self.add("Squeeze", states, ints(1)), perm=[1, 2, 0])

    def integer(self, x):
        scale, zero = scalar(0.05), scalar(120, np.uint8)
        kernel = Fixed(self.random.integers(-128, 128, (CHANNELS, CHANNELS, 3), np.int8))
        y = self.add(
            "QLinearConv",
            self.add("QuantizeLinear", x, scale, zero),
            scale,
            zero,
            kernel,
            scalar(0.004),
            scalar(0, np.int8),
            scale,
            zero,
            pads=[1, 2],
        )
        return self.add("DequantizeLinear", y, scale, zero)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32))
def test_a_random_network_streams(seed):
    random = np.random.default_rng(seed)
    net = RandomNetwork(random)
    # Rounding to integers comes first, where its input has the same bits either way.
    values = [net.integer("x") if random.random() < 0.3 else "x"]
    blocks = [
        net.conv,
        net.transposed,
        net.pool,
        net.pad,
        net.crop,
        net.residual,
        net.rearrange,
        net.recur,
    ]
    for _ in range(4):
        values.append(blocks[random.integers(len(blocks))](values[-1]))
    x = random.standard_normal((net.number(1, 2), CHANNELS, net.number(200, 700)), np.float32)
    shapes = {"x": ["batch", CHANNELS, "time"]} if random.random() < 0.7 else None
    model = graph_model(
        net.nodes, {"x": x}, [values[2], values[4]], constants=net.constants, shapes=shapes
    )
    assert_streams(
        swath.load(model.SerializeToString()), x, 2, random, longest=random.choice([9, 600])
    )


def load_node(*arguments, **options):
    return swath.load(node_model(*arguments, **options)[0].SerializeToString())


def test_a_file_of_fixed_length_streams_any_length():
    def model(x):
        nodes = [
            helper.make_node("Conv", ["x", "w"], ["c"], pads=[2, 0, 2, 0]),
            helper.make_node("Slice", ["c", "start", "end", "axis"], ["s"]),
            helper.make_node("Transpose", ["s"], ["t"], perm=[0, 2, 1, 3]),
            helper.make_node("Reshape", ["t", "shape"], ["y"]),
        ]
        constants = {
            "w": weights(3, 2, 3, 1),
            "start": ints(0),
            "end": ints(x.shape[2]),
            "axis": ints(2),
            "shape": ints(1, x.shape[2], 15),
        }
        return swath.load(graph_model(nodes, {"x": x}, constants=constants).SerializeToString())

    x = normal(1, 2, 333, 5)
    stream = assert_streams(model(normal(1, 2, 20, 5)), x, 2, whole=model(x))
    assert (stream.delay, stream.receptive_field, stream.time_axes) == (0, 3, {"y": 1})


def test_stft_streams():
    model = load_node("STFT", normal(2, 300, 1), scalar(5, np.int64), weights(16), varying=(1,))
    stream = assert_streams(model, normal(2, 517, 1), 1)
    assert (stream.delay, stream.receptive_field) == (15, 16)


@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_a_tflite_file_streams(dtype):
    x = sample(dtype, 1, 300, 6, 5, signature=[1, -1, 6, 5])
    kernel = sample(dtype, 1, 3, 3, 5, scale=0.01, zero_point=0, is_fixed=True)
    bias = fixed(range(5), np.float32) if dtype == np.float32 else fixed(range(5), scale=0.0005)
    content, _ = operator_model(
        "DEPTHWISE_CONV_2D", [x, kernel, bias], [like(x)], "DepthwiseConv2D", strideW=2, strideH=1
    )
    assert assert_streams(swath.load(content), x.array, 1).delay == 1


X = normal(9, 2, 3)


@pytest.mark.parametrize(
    ("operands", "attributes", "reason"),
    [
        (["ReduceMean", X], {"axes": [0]}, "combines all of time"),
        (
            ["LSTM", X, weights(1, 8, 3), weights(1, 8, 2)],
            {"direction": "reverse"},
            "runs backwards in time",
        ),
        (["Reshape", X, ints(-1, 3)], {}, "does not keep an axis of its own"),
        (["Slice", X, ints(-1), ints(99999), ints(0)], {}, "fixed number of frames"),
    ],
)
@pytest.mark.parametrize("varying", [(), (0,)])
def test_what_cannot_stream_is_refused_with_its_node(operands, attributes, reason, varying):
    with pytest.raises(swath.Error, match=f'node "tested" .{operands[0]}.*cannot stream.*{reason}'):
        load_node(*operands, varying=varying, **attributes).stream(0)


def test_a_wrong_call_is_named_and_loses_nothing():
    model = load_node("Conv", normal(1, 2, 9), weights(3, 2, 4), varying=(0, 2))
    stream, x = model.stream(2), normal(1, 2, 9)
    stream.push(x[..., :3])
    with pytest.raises(swath.Error, match="only the length of a chunk may change"):
        stream.push(normal(2, 2, 3))
    with pytest.raises(swath.Error, match="must be float32"):
        stream.push(x.astype(np.float64))
    assert_allclose(stream.push(x[..., 3:])["y0"], model.run(x)["y0"], atol=1e-5)
    assert stream.flush()["y0"].shape == (1, 3, 0)
    with pytest.raises(swath.Error, match="reset the stream"):
        stream.push(x)


def test_trained_models_stream(shared):
    effect = swath.load(shared / "models" / "nafx_tcn.onnx")
    stream = assert_streams(effect, normal(1, 1, 16000) / 9, 2, longest=900)
    assert (stream.delay, stream.receptive_field) == (13332, 13333)
    detector = swath.load(shared / "models" / "firered_vad_stream.onnx", outputs=["probs"])
    assert assert_streams(detector, normal(2, 200, 80), 1).delay == 0


@pytest.mark.parametrize(
    ("name", "feeds", "shapes"),
    [
        ("silero_vad", {"input": normal(1, 576), "sr": np.array(16000)}, [(2, 1, 128)]),
        (
            "gtcrn_stream",
            {"mix": normal(1, 257, 1, 2)},
            [(2, 1, 16, 16, 33), (2, 3, 1, 1, 16), (2, 1, 33, 16)],
        ),
        ("firered_vad_stream_cache", {"feat": normal(1, 2, 80)}, [(8, 1, 128, 19)]),
    ],
)
def test_state_is_carried_for_a_model_that_was_streamed_by_hand(shared, name, feeds, shapes):
    model = swath.load(shared / "models" / f"{name}.onnx")
    inputs = [port.name for port in model.inputs if port.name not in feeds]
    result, *outputs = [port.name for port in model.outputs]
    stream = model.stream(state=dict(zip(inputs, outputs, strict=True)))
    for _ in range(2):
        state = [np.zeros(shape, np.float32) for shape in shapes]
        for _ in range(3):
            expected, *state = model.run(feeds | dict(zip(inputs, state, strict=True))).values()
            assert_array_equal(stream.push(feeds)[result], expected)
        stream.reset()


def test_the_command_streams_files_and_pipes(shared, tmp_path):
    path = shared / "models" / "nafx_tcn.onnx"
    samples = normal(15000) / 9
    expected = swath.load(path).run(samples.reshape(1, 1, -1))
    piped = subprocess.run(
        ["swath", "stream", path, "-", "-o", "-"],
        input=samples.tobytes(),
        capture_output=True,
        check=True,
    )
    assert_allclose(
        np.frombuffer(piped.stdout, np.float32), next(iter(expected.values())).ravel(), atol=1e-5
    )
    assert b"Real-time factor" in piped.stderr
    assert b"slowest push" in piped.stderr

    subprocess.run(
        ["swath", "stream", path, "-", "-o", tmp_path / "out.wav"],
        input=samples.tobytes(),
        check=True,
    )
    assert (tmp_path / "out.wav").read_bytes().endswith(piped.stdout)
    refused = subprocess.run(
        ["swath", "stream", path, tmp_path / "out.wav", "-o", tmp_path / "next.wav"],
        capture_output=True,
    )
    assert b"1668 frames is too short" in refused.stderr
    assert not (tmp_path / "next.wav").exists()


def test_the_example_runs(shared):
    command = [
        sys.executable,
        EXAMPLES / "stream_sound.py",
        shared / "models" / "nafx_tcn.onnx",
        shared / "samples" / "hello_en.wav",
    ]
    assert (
        "equal to one run"
        in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    )
