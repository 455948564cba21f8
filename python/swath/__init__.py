"""Runs convolutional networks on the CPU.

Example:
    model = swath.load("net.onnx", threads=2)
    outputs = model.run({"image": image})
"""

import importlib
from types import ModuleType

from swath._core import Error, Model, Stream, TensorInfo, __version__, load
from swath.convolution import Conv, conv, conv_transpose
from swath.quantization import Quantization

__all__ = [
    "Conv",
    "Error",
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
    # It needs the onnx package, so it is imported only when asked for.
    if name == "backend":
        return importlib.import_module("swath.backend")
    raise AttributeError(f"module 'swath' has no attribute {name!r}")
