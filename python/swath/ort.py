"""Stands in for ONNX Runtime's inference API.

Example:
    import swath.ort as onnxruntime

    session = onnxruntime.InferenceSession("net.onnx")
    (scores,) = session.run(None, {"image": image})

For a library that imports onnxruntime itself, call `install()` first.
"""

import dataclasses
import enum
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import swath

# Callers compare this with the release of ONNX Runtime whose interface they need.
__version__ = "1.22.0"

_CPU = "CPUExecutionProvider"
_TYPE_NAMES = {"float32": "float", "float64": "double"}

Providers = Sequence[str | tuple[str, dict[str, Any]]]


def install() -> None:
    """Makes each later `import onnxruntime` in this process give this module."""
    sys.modules["onnxruntime"] = sys.modules[__name__]


def get_available_providers() -> list[str]:
    """There is only the CPU's."""
    return [_CPU]


get_all_providers = get_available_providers


def get_device() -> str:
    """Always "CPU"."""
    return "CPU"


def set_default_logger_severity(level: int) -> None:
    """Has no effect, since swath logs nothing."""


set_default_logger_verbosity = set_default_logger_severity


def disable_telemetry_events() -> None:
    """Has no effect, since swath sends nothing."""


class GraphOptimizationLevel(enum.IntEnum):
    """swath always optimises in full."""

    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    """swath always shares its threads within each layer."""

    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class ExecutionOrder(enum.IntEnum):
    """swath chooses its own order."""

    DEFAULT = 0
    PRIORITY_BASED = 1
    MEMORY_EFFICIENT = 2


@dataclasses.dataclass
class SessionOptions:
    """Only `intra_op_num_threads` has an effect. The rest tune what swath does not have."""

    intra_op_num_threads: int = 0
    inter_op_num_threads: int = 0
    graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_ENABLE_ALL
    execution_mode: ExecutionMode = ExecutionMode.ORT_SEQUENTIAL
    execution_order: ExecutionOrder = ExecutionOrder.DEFAULT
    enable_cpu_mem_arena: bool = True
    enable_mem_pattern: bool = True
    enable_mem_reuse: bool = True
    enable_profiling: bool = False
    use_deterministic_compute: bool = False
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""
    optimized_model_filepath: str = ""
    _entries: dict[str, str] = dataclasses.field(default_factory=dict, repr=False)

    def add_session_config_entry(self, key: str, value: str) -> None:
        """Keeps the entry for `get_session_config_entry`."""
        self._entries[key] = value

    def get_session_config_entry(self, key: str) -> str:
        """Gives what `add_session_config_entry` was given."""
        return self._entries[key]


@dataclasses.dataclass
class RunOptions:
    """Setting `terminate`, from any thread, cancels the runs that have these options."""

    terminate: bool = False
    log_severity_level: int = -1
    log_verbosity_level: int = 0
    logid: str = ""

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Has no effect."""


@dataclasses.dataclass
class NodeArg:
    """An input or an output. A size that varies is its name, or None if it has none."""

    name: str
    type: str
    shape: list[int | str | None]


def _describe(info: swath.TensorInfo, nameless: set[str]) -> NodeArg:
    shape = [None if size in nameless else size for size in info.shape]
    return NodeArg(info.name, f"tensor({_TYPE_NAMES.get(info.dtype.name, info.dtype.name)})", shape)


@dataclasses.dataclass
class ModelMetadata:
    """What the file says about itself."""

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


class InferenceSession:
    """A loaded model. Errors are `swath.Error`."""

    def __init__(
        self,
        path_or_bytes: str | os.PathLike[str] | bytes,
        sess_options: SessionOptions | None = None,
        providers: Providers | None = None,
        provider_options: Sequence[dict[str, Any]] | None = None,
        **_: Any,
    ) -> None:
        self._options = sess_options or SessionOptions()
        self.set_providers(providers, provider_options)
        if self._options.optimized_model_filepath or self._options.enable_profiling:
            warnings.warn("swath writes no optimised model, and no profile", stacklevel=2)
        self._model = swath.load(path_or_bytes, threads=max(self._options.intra_op_num_threads, 0))
        self._dtypes = {info.name: info.dtype for info in self._model.inputs}
        # swath names a nameless size after its place.
        nameless = {"?"} | {
            f"{info.name}_{axis}" for info in self._model.inputs for axis in range(len(info.shape))
        }
        self._inputs = [_describe(info, nameless) for info in self._model.inputs]
        self._outputs = [_describe(info, nameless) for info in self._model.outputs]

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, ArrayLike],
        run_options: RunOptions | None = None,
    ) -> list[NDArray[Any]]:
        """Gives the outputs so named, or with no names all of them."""
        # A list has no type of its own, and so takes its input's.
        feed = {
            name: np.asarray(value, self._dtypes.get(name)) if isinstance(value, list) else value
            for name, value in input_feed.items()
        }
        if run_options is None:
            outputs = self._model.run(feed)
        elif run_options.terminate:
            raise swath.Error("the run was cancelled")
        else:
            outputs = self._model.run(feed, lambda _: not run_options.terminate)
        try:
            return [outputs[name] for name in output_names or outputs]
        except KeyError as error:
            raise swath.Error(f"there is no output {error}: the model has {[*outputs]}") from None

    def get_inputs(self) -> list[NodeArg]:
        """Those that a run needs."""
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        """In the order in which `run` gives them."""
        return list(self._outputs)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """There are none: an input that has an initializer is a constant."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        """What the file says about itself."""
        said = self._model.metadata
        return ModelMetadata(
            said.producer,
            said.graph_name,
            said.domain,
            said.description,
            said.graph_description,
            said.version,
            said.properties,
        )

    def get_session_options(self) -> SessionOptions:
        """Those that the session was made with."""
        return self._options

    def get_providers(self) -> list[str]:
        """There is only the CPU's."""
        return [_CPU]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        """There are none."""
        return {_CPU: {}}

    def set_providers(
        self,
        providers: Providers | None = None,
        provider_options: Sequence[dict[str, Any]] | None = None,
    ) -> None:
        """Warns of any but the CPU's, as ONNX Runtime does of those that it lacks."""
        for provider in providers or ():
            if (name := provider if isinstance(provider, str) else provider[0]) != _CPU:
                warnings.warn(f"swath has no {name}, and runs on the CPU", stacklevel=2)

    def enable_fallback(self) -> None:
        """Has no effect, since there is only one provider."""

    disable_fallback = enable_fallback
