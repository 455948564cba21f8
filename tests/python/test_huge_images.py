"""Large runs: bounded memory, progress and cancelling."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import helper

import swath
from onnx_models import Fixed, floats, graph_model, normal, weights

EXAMPLES = Path(__file__).parents[2] / "examples" / "python"


def network(output):
    """A small U-Net, and the global average of its result."""
    node, same = helper.make_node, {"pads": [1, 1, 1, 1]}
    nodes = [
        node("Conv", ["x", "w0"], ["skip"], **same),
        node("MaxPool", ["skip"], ["low"], kernel_shape=[2, 2], strides=[2, 2]),
        *(
            node("Conv", [f"deep{i}" if i else "low", "w1"], [f"deep{i + 1}"], **same)
            for i in range(8)
        ),
        node("Resize", ["deep8", "", "twice"], ["up"]),
        node("Concat", ["skip", "up"], ["both"], axis=1),
        node("Conv", ["both", "w2"], ["wide"], **same),
        node("Conv", ["wide", "w3"], ["image"]),
        node("GlobalAveragePool", ["wide"], ["mean"]),
    ]
    shapes = [(16, 1, 3, 3), (16, 16, 3, 3), (16, 32, 3, 3), (1, 16, 1, 1)]
    constants = {f"w{i}": Fixed(weights(*shape).array / 12) for i, shape in enumerate(shapes)}
    model = graph_model(
        nodes,
        {"x": normal(1, 1, 2, 2)},
        [output],
        constants=constants | {"twice": floats(1, 1, 2, 2)},
        shapes={"x": [1, 1, "h", "w"]},
    )
    return model.SerializeToString()


@pytest.mark.parametrize("output", ["image", "mean"])
def test_a_limit_is_kept_through_skip_connections_and_global_pools(output):
    x = normal(1, 1, 2000, 200)  # The skip connection alone takes 25 MB.
    expected = swath.load(network(output)).run(x)[output]
    actual = swath.load(network(output), memory_limit=4_000_000).run(x)[output]
    assert_allclose(actual, expected, rtol=0, atol=0 if output == "image" else 1e-5)


def test_a_run_that_cannot_fit_says_what_it_needs():
    x = normal(1, 1, 200, 200)
    with pytest.raises(swath.Error, match="bytes of working memory") as refusal:
        swath.load(network("image"), memory_limit=1000).run(x, progress=pytest.fail)
    needed = int(re.search(r"need (\d+)", str(refusal.value))[1])
    swath.load(network("image"), memory_limit=needed).run(x)
    with pytest.raises(swath.Error, match=f"need {needed}"):
        swath.load(network("image"), memory_limit=needed - 1).run(x)


def test_a_wide_image_has_no_seams_and_needs_little_memory(shared):
    model = swath.load(shared / "models" / "espcn_x3.onnx", memory_limit=8_000_000)
    x = normal(1, 1, 64, 3840)
    (wide,) = model.run(x).values()
    margin = 6
    for start in (0, 1000, 3640):
        (part,) = model.run(x[..., start : start + 200]).values()
        inside = slice(3 * (start + margin), 3 * (start + 200 - margin))
        assert_allclose(wide[..., inside], part[..., 3 * margin : -3 * margin], atol=1e-4)


@pytest.fixture(scope="module")
def long_run():
    return swath.load(network("image"), threads=2), normal(1, 1, 3000, 2000)


def test_progress_rises_to_one(long_run):
    model, x = long_run
    shares = []
    model.run(x, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] == 1


def test_a_run_can_be_cancelled_and_the_model_lives_on(long_run):
    model, x = long_run
    before = model.run(x[..., :50, :50])
    with pytest.raises(swath.Error, match="cancelled"):
        model.run(x, progress=lambda _share: False)
    with pytest.raises(ZeroDivisionError):
        model.run(x, progress=lambda _share: 1 / 0)
    assert_array_equal(model.run(x[..., :50, :50])["image"], before["image"])


def test_ctrl_c_stops_a_run(long_run):
    model, x = long_run
    shares = []
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        with pytest.raises(KeyboardInterrupt):
            model.run(x, progress=shares.append)
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert 1 not in shares


def test_the_example_runs(shared, tmp_path):
    command = [
        sys.executable,
        EXAMPLES / "enlarge_photo.py",
        shared / "models" / "espcn_x3.onnx",
        shared / "samples" / "bird.bmp",
        tmp_path / "large.png",
    ]
    subprocess.run(command, capture_output=True, check=True)
    assert (tmp_path / "large.png").read_bytes().startswith(b"\x89PNG")
