"""Runs the swath command, as found on the PATH, in the working folder."""

import json
import subprocess
from pathlib import Path

import numpy as np

from tiny_models import identity

SYSTEM_FAILURE, BAD_USAGE, MALFORMED, UNSUPPORTED, PAST_LIMIT, DEPARTURE = range(1, 7)
ANY_PHOTO = [1, "height", "width", 3]
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 10, 3), np.uint8)


def invoke(model, arguments, **options):
    """Saves `model` as net.onnx first, for `arguments` to name."""
    Path("net.onnx").write_bytes(model)
    command = ["swath", *arguments.split()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def output_of(model, arguments):
    result = invoke(model, arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def report_of(model, arguments):
    return json.loads(output_of(model, f"{arguments} --json"))


def error_of(model, arguments, code=BAD_USAGE, **options):
    result = invoke(model, arguments, **options)
    assert result.returncode == code, result.stderr
    (line,) = result.stderr.splitlines()
    return line


def fed_to_model(shape, arguments, dtype=np.float32):
    """An identity model shows what the command feeds to a model."""
    output_of(identity(shape, dtype), f"run net.onnx {arguments} -o y.npy")
    return np.load("y.npy")
