"""Runs the examples in the README and the manual, and those in C and C++, on an installed swath."""

import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from onnx import helper
from PIL import Image

from project import BUILD, ROOT, run
from tflite_models import like, operator_model, sample
from tiny_models import noise, serialize, value

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ECHO = [0.25, 0.5, 1]


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    pages = [page for page in PAGES if blocks_of(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def save_model(path, shape, *nodes, **constants):
    ports = [value(nodes[0].input[0], shape)], [value(nodes[-1].output[0], None)]
    Path(path).write_bytes(serialize(nodes, *ports, **constants))


@pytest.fixture(autouse=True)
def _files_that_the_examples_name(empty_folder):
    node = helper.make_node
    save_model(
        "net.onnx",
        ["batch", 3, 224, 224],
        node("Conv", ["image", "w"], ["features"], strides=[4, 4]),
        node("GlobalAveragePool", ["features"], ["means"]),
        node("Flatten", ["means"], ["scores"]),
        w=noise(5, 3, 3, 3),
    )
    save_model(
        "upscaler.onnx",
        [1, 3, "h", "w"],
        node("Resize", ["x", "", "by"], ["y"]),
        by=np.float32([1, 1, 2, 2]),
    )
    save_model(
        "effect.onnx",
        [1, 1, "time"],
        node("Conv", ["x", "w"], ["y"], pads=[2, 0]),
        w=np.float32([[ECHO]]),
    )
    item = sample(np.int8, 1, 8, 8, 3)
    Path("net.tflite").write_bytes(operator_model("RELU", [item], [like(item)])[0])
    Path("classes.txt").write_text("\n".join("abcde"))
    Path("photos").mkdir()
    for path in ("photo.jpg", "photos/a.jpg", "photos/b.png"):
        Image.new("RGB", (40, 30), "teal").save(path)
    soundfile.write("in.wav", noise(4000) / 8, 16000)
    np.save("input.npy", noise(1, 3, 224, 224))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD / "release", "--prefix", folder)
    return folder


@pages_with("python")
def test_a_page_s_python_runs_from_top_to_bottom(page):
    run(sys.executable, "-W", "error", "-c", "\n".join(blocks_of(page, "python")))


@pages_with("sh")
def test_a_page_s_swath_commands_succeed(page):
    for block in blocks_of(page, "sh"):
        if block.startswith("swath "):
            run("bash", "-e", "-o", "pipefail", "-c", block)


@pytest.mark.parametrize("linking", [[], ["--static"]], ids=["shared", "static"])
@pytest.mark.parametrize(
    ("language", "compiler"), [("c", "cc -std=c23"), ("cpp", "c++ -std=c++23")]
)
def test_the_programs_in_the_manual_build_with_pkg_config(prefix, language, compiler, linking):
    environment = os.environ | {
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
    }
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", *linking, "swath", env=environment))
    programs = [block for page in PAGES for block in blocks_of(page, language)]
    assert programs
    for program in programs:
        Path(f"main.{language}").write_text(program)
        run(
            *compiler.split(), "-Wall", "-Werror", "-pedantic", *linking, f"main.{language}", *flags
        )
        run("./a.out", env=environment)


def test_the_examples_build_with_find_package(prefix):
    run(
        "cmake",
        "-S",
        ROOT / "examples",
        "-B",
        "out",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    run("cmake", "--build", "out")
    assert run("out/edge_detector").splitlines()[4] == ".##....##."
    assert [float(line) for line in run("out/stream_impulse").split()] == ECHO[::-1] + [0] * 9


def test_the_library_is_small_and_needs_and_exports_nothing_more(prefix):
    run("strip", "-o", "stripped.so", prefix / "lib" / "libswath.so")
    assert Path("stripped.so").stat().st_size < 6_000_000
    needed = re.findall(r"NEEDED +([\w+]+)", run("objdump", "-p", "stripped.so"))
    assert set(needed) <= {"libstdc++", "libm", "libgcc_s", "libc", "ld"}
    names = run("nm", "-DC", "--defined-only", "--format=just-symbols", "stripped.so").splitlines()
    assert [name for name in names if not re.match(r"(\w+ (name )?for )?swath(_|::)", name)] == []
    assert [name for name in names if re.match(r"swath::[a-z]\w*::", name)] == []
