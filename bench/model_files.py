"""The names of the files that lie beside a model: the contract between builder and harness."""

from dataclasses import dataclass
from pathlib import Path

SUFFIXES = (".onnx", ".tflite")


@dataclass(frozen=True)
class ModelFiles:
    """A model file and its companions, any of which may be absent."""

    model: Path

    @property
    def name(self) -> str:
        return self.model.name.removesuffix(".onnx")

    @property
    def input(self) -> Path:
        return self.model.with_suffix(".input.npy")

    @property
    def inputs(self) -> Path:
        """For a model with several, in their order."""
        return self.model.with_suffix(".inputs.npz")

    @property
    def is_tflite(self) -> bool:
        return self.model.suffix == ".tflite"

    @property
    def truth(self) -> Path:
        """The output for `input`, computed in float64."""
        return self.model.with_suffix(".truth.npy")

    @property
    def ncnn_graph(self) -> Path:
        return self.model.with_suffix(".ncnn.param")

    @property
    def ncnn_weights(self) -> Path:
        return self.model.with_suffix(".ncnn.bin")
