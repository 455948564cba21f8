"""Each way to install swath, into a clean environment outside the checkout."""

import os
import platform
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from command import ANY_PHOTO, PIXELS
from project import BUILD, ROOT, run
from tiny_models import convolutions, unary

PROGRAM = """
import numpy, swath
print(swath.__file__)
assert not swath.load("conv.onnx").run(numpy.zeros((1, 8, 9, 9), "f4"))["y"].any()
"""


def built(pattern):
    (path,) = (BUILD / "dist").glob(pattern)
    return path


def install(source, folder):
    """Returns the environment of a user who has just that."""
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{folder}/venv/bin:{os.defpath}"
    run(sys.executable, "-m", "venv", folder / "venv")
    # With these, ccache knows the objects of the checkout's own build.
    building = environment | {
        "PATH": f"{folder}/venv/bin:{os.environ['PATH']}",
        "CXX": "c++",
        "TMPDIR": str(folder),
        "CCACHE_BASEDIR": str(folder),
        "SKBUILD_BUILD_DIR": "build/release",
        "SKBUILD_CMAKE_DEFINE": f"SWATH_WARNINGS_AS_ERRORS={os.environ.get('CI', '')}",
    }
    run("pip", "install", source, env=building)
    Path("conv.onnx").write_bytes(convolutions())
    return environment


@pytest.mark.parametrize("kind", ["*.whl", "*.tar.gz", "git"])
def test_runs_a_model_from_python_and_from_the_command(empty_folder, kind):
    environment = install(f"git+{ROOT.as_uri()}" if kind == "git" else built(kind), empty_folder)
    assert run("python", "-c", PROGRAM, env=environment).startswith(str(empty_folder))
    Path("net.onnx").write_bytes(unary("Identity", ANY_PHOTO, np.uint8))
    Image.fromarray(PIXELS).save("x.png")
    run("swath", "run", "net.onnx", "x.png", "-o", "y.npy", env=environment)
    assert_array_equal(np.load("y.npy")[0], PIXELS)


def test_the_wheel_needs_only_the_cpp_runtime_and_a_baseline_cpu(empty_folder):
    environment = install(built("*.whl"), empty_folder)
    (packages,) = empty_folder.glob("venv/lib/*/site-packages")
    command = packages / "swath.scripts" / "swath"
    for binary in (command, *packages.glob("swath/*.so")):
        found = re.findall(r"([\w+]+)\S* => (\S+)", run("ldd", binary))
        outside = {name for name, path in found if not path.startswith(str(empty_folder))}
        assert outside <= {"libstdc++", "libm", "libgcc_s", "libc"}
    if platform.machine() == "x86_64":
        old_cpu = "qemu-x86_64", "-cpu", "Nehalem"
        environment["OPENBLAS_CORETYPE"] = "Nehalem"  # Or numpy's own library misjudges it.
        run(*old_cpu, "venv/bin/python", "-c", PROGRAM, env=environment)
        assert "(baseline)" in run(*old_cpu, command, "profile", "conv.onnx", "--shape=1x8x9x9")
