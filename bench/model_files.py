"""The names of the files that lie beside a model: the contract between builder and harness."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ModelFiles:
    """An ONNX file and its companions, any of which may be absent."""

    onnx: Path

    @property
    def name(self) -> str:
        return self.onnx.stem

    @property
    def input(self) -> Path:
        return self.onnx.with_suffix(".input.npy")

    @property
    def truth(self) -> Path:
        """The output for `input`, computed in float64."""
        return self.onnx.with_suffix(".truth.npy")

    @property
    def ncnn_graph(self) -> Path:
        return self.onnx.with_suffix(".ncnn.param")

    @property
    def ncnn_weights(self) -> Path:
        return self.onnx.with_suffix(".ncnn.bin")
