"""Runs convolutional networks on the CPU.

Example:
    model = swath.load("net.onnx", threads=2)
    outputs = model.run({"image": image})
"""

import importlib
from types import ModuleType

from swath._core import Error, Metadata, Model, Stream, TensorInfo, __version__
from swath.convolution import Conv, conv, conv_transpose
from swath.loading import load
from swath.quantization import Quantization

__all__ = [
    "Conv",
    "Error",
    "Metadata",
    "Model",
    "Quantization",
    "Stream",
    "TensorInfo",
    "__version__",
    "conv",
    "conv_transpose",
    "load",
]


def __getattr__(name: str) -> ModuleType:
    # Most programs need neither, and the backend needs the onnx package.
    if name in ("backend", "ort"):
        return importlib.import_module(f"swath.{name}")
    raise AttributeError(f"module 'swath' has no attribute {name!r}")
