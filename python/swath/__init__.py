"""Runs convolutional networks on the CPU.

Example:
    model = swath.load("net.onnx", threads=2)
    outputs = model.run({"image": image})
"""

from swath._core import Error, Model, TensorInfo, __version__, load

__all__ = ["Error", "Model", "TensorInfo", "__version__", "load"]
