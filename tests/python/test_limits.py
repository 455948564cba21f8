"""Past each stated limit, and out of memory, the refusal names the cause and does no harm."""

import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
from onnx import helper

import swath
from command import ANY_PHOTO, PAST_LIMIT, error_of, invoke
from tflite_models import Item, like, operator_model, sample
from tiny_models import identity, serialize, value

pytestmark = pytest.mark.usefixtures("empty_folder")


def model_of(text):
    header = '<ir_version: 9, opset_import: ["": 18, "local": 1]>'
    return onnx.parser.parse_model(header + text).SerializeToString()


def cap_resources():
    """A refusal that came only after much work would end in a signal, or name the wrong cause."""
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def doubling_functions(levels):
    function = '<domain: "local", opset_import: ["": 18, "local": 1]> f{} (x) => (y) {{ {} }}'
    text = f"g (float[1] x) => (float[1] y) {{ y = local.f{levels}(x) }}"
    text += function.format(0, "y = Neg(x)")
    for level in range(levels):
        text += function.format(level + 1, f"t = local.f{level}(x) y = local.f{level}(t)")
    return model_of(text)


def loop(count, condition=""):
    return model_of(f"""g (float x) => (float y) <int64 count = {{{count}}}, bool yes = {{1}}> {{
        y = Loop(count, {condition or '""'}, x) <body = b (int64 i, bool c, float s) => (c, t) {{
            t = Neg(s)
        }}>
    }}""")


def vast_variable():
    state = Item(np.broadcast_to(np.float32(0), (50000, 50000)), is_variable=True)
    return operator_model("ADD", [sample(np.float32, 1), state], [like(state)])[0]


MODELS = {
    "8 axes": lambda: identity([1] * 9),
    "68719476736 elements": lambda: (
        model_of("""g (float[1] x) => (y) <int64[2] s = {1000000, 1000000}> {
        wide = Expand(x, s) y = ReduceSum(wide) }""")
    ),
    "1048576 taps": lambda: model_of("""g (float[1, 1, 9, 9] x) => (y) {
        y = MaxPool<kernel_shape = [3, 700000000], auto_pad = "SAME_UPPER">(x) }"""),
    "134217728 elements": vast_variable,
    "range may have 134217728": lambda: model_of("""g (float[1] x) => (y) <int64 n = {9000000000}> {
        window = HannWindow(n) y = Mul(x, window) }"""),
    "limit is 16777216": lambda: model_of("""g (float[1, 1, 90000] x) => (y, i) {
        y, i = MaxPool<kernel_shape = [30000]>(x) }"""),
    "1000000 nodes": lambda: doubling_functions(25),
    "32 deep": lambda: doubling_functions(33),
    "4000000 trips": lambda: loop(10**12),
}


@pytest.mark.parametrize("limit", MODELS)
def test_a_small_model_that_asks_too_much_is_refused(limit):
    arguments = "bench net.onnx --threads 1"
    assert limit in error_of(MODELS[limit](), arguments, PAST_LIMIT, preexec_fn=cap_resources)


@pytest.mark.parametrize(
    "node",
    [
        'Conv<dilations = [100000000, 1], auto_pad = "SAME_UPPER">(x, w)',
        "Conv<strides = [100000000, 1], pads = [300000000, 0, 0, 0]>(x, w)",
        "ConvTranspose<dilations = [100000000, 1], pads = [100000000, 0, 100000000, 0]>(x, w)",
        'MaxPool<kernel_shape = [3, 1], dilations = [100000000, 1], auto_pad = "SAME_UPPER">(x)',
    ],
)
def test_vast_padding_is_refused(node):
    model = model_of(f"""g (float[1, 1, 9, 9] x) => (y) <float[1, 1, 3, 1] w = {{1, 2, 3}}>
        {{ y = {node} }}""")
    error = error_of(model, "bench net.onnx --threads 1", PAST_LIMIT, preexec_fn=cap_resources)
    assert "padding may add 268435456 elements" in error


def test_a_vast_constant_is_never_written_out():
    model = model_of("""g (float[1] x) => (y) <int64[2] s = {30000, 30000}, int64[2] one = {1, 1}> {
        vast = ConstantOfShape(s) corner = Slice(vast, one, s, "", s) y = Add(x, corner) }""")
    assert (
        invoke(model, "bench net.onnx --seconds 0 --threads 1", preexec_fn=cap_resources).returncode
        == 0
    )


def test_a_vast_last_axis_costs_nothing_to_load():
    Path("net.onnx").write_bytes(
        model_of("""g (float[1, 9000000000] x) => (y)
        <int64[1] one = {1}, int64[1] end = {-1}>
        { part = Slice(x, one, end, one) y = Neg(part) }""")
    )
    program = "import swath; swath.load('net.onnx', threads=1)"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each takes addresses of its own.
    subprocess.run(
        [sys.executable, "-c", program], env=environment, preexec_fn=cap_resources, check=True
    )


@pytest.mark.parametrize(
    "node",
    [
        "Transpose<perm = [0, 2, 1]>(x) y = ReduceSum(t)",
        'Neg(x) y = Conv<auto_pad = "SAME_UPPER", strides = [10000000]>(x, t)',
    ],
)
def test_the_vast_axes_of_an_empty_tensor_cost_nothing(node):
    model = model_of(f"g (float[100, 0, 1000000000] x) => (y) {{ t = {node} }}")
    arguments = "bench net.onnx --seconds 0 --threads 1"
    assert invoke(model, arguments, preexec_fn=cap_resources).returncode == 0


def test_a_loop_with_no_end_can_be_cancelled():
    with pytest.raises(swath.Error, match="cancelled"):
        swath.load(loop(10**12, "yes")).run(np.float32(1), lambda _: False)


def test_a_photo_of_too_many_pixels_is_refused_by_its_header():
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0)
    Path("x.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT"))
    error = error_of(
        identity(ANY_PHOTO), "run net.onnx x.png", PAST_LIMIT, preexec_fn=cap_resources
    )
    assert "268435456 pixels" in error


@pytest.mark.parametrize(
    ("nodes", "second", "cause"),
    [
        ("y = Div(a, b)", 0, "zero"),
        ("y = Mod(a, b)", 0, "zero"),
        ("y = Gather(a, b)", 2, "index"),
        ("y = GatherElements(a, b)", -3, "index"),
        ("y = ScatterElements(a, b, a)", 2, "index"),
        ("y = Slice(a, first, first, first, b)", 0, "step"),
    ],
)
def test_bad_values_at_run_time_are_named(nodes, second, cause):
    size = 1 if "Slice" in nodes else 2
    model = swath.load(
        model_of(f"g (int64[2] a, int64[{size}] b) => (y) <int64[1] first = {{0}}> {{ {nodes} }}")
    )
    with pytest.raises(swath.Error, match=cause):
        model.run({"a": np.array([4, 6]), "b": np.full(size, second)})
    assert model.run({"a": np.array([4, 6]), "b": np.full(size, 1)})


OUT_OF_MEMORY = """
import numpy, resource, swath
model = swath.load("net.onnx", threads=2)
small, large = numpy.ones((1, 3), "f4"), numpy.ones((1, 30_000), "f4")
with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    model.run(large)
except swath.Error as error:
    print(error)
print(model.run(small)["y"].sum())
"""


def test_running_out_of_memory_leaves_the_model_usable():
    nodes = [
        helper.make_node("Transpose", ["x"], ["t"]),
        helper.make_node("Mul", ["x", "t"], ["y"]),
    ]
    Path("net.onnx").write_bytes(serialize(nodes, [value("x", [1, "n"])], [value("y", None)]))
    error, total = subprocess.check_output(
        [sys.executable, "-c", OUT_OF_MEMORY], text=True
    ).splitlines()
    assert ("out of memory" in error, total) == (True, "9.0")
