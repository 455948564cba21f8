"""ONNX's backend interface, through which its own test suite runs. It needs the onnx package."""

from collections.abc import Mapping, Sequence
from typing import Any

import onnx
from onnx.backend.base import Backend, BackendRep, namedtupledict

import swath


class SwathRep(BackendRep):
    """A loaded model."""

    def __init__(self, model: swath.Model) -> None:
        self.model = model

    def run(self, inputs: Any, **_kwargs: Any) -> tuple[Any, ...]:
        """Takes one array, a sequence in the model's order, or a mapping by name."""
        if isinstance(inputs, Sequence) and not isinstance(inputs, Mapping):
            names = [info.name for info in self.model.inputs]
            if len(inputs) != len(names):
                raise swath.Error(f"expected the inputs {names}, but got {len(inputs)}")
            inputs = dict(zip(names, inputs, strict=True))
        outputs = self.model.run(inputs)
        order = [info.name for info in self.model.outputs]
        return namedtupledict("Outputs", order)(*(outputs[name] for name in order))


class SwathBackend(Backend):
    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> SwathRep:
        """Takes the keywords of `swath.load`."""
        if not cls.supports_device(device):
            raise swath.Error(f"swath runs on the CPU, not on {device}")
        known = {name: kwargs[name] for name in ("threads", "precision") if name in kwargs}
        return SwathRep(swath.load(model.SerializeToString(), **known))

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"


is_compatible = SwathBackend.is_compatible
prepare = SwathBackend.prepare
run_model = SwathBackend.run_model
supports_device = SwathBackend.supports_device
