"""One adapter per engine: each loads a model and returns the call to time.

Every peer gets the fastest settings that keep the requested precision. Engines are imported only
when used, so that a process holds one engine and a missing one costs only its own column.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from bench.workload import Array, Workload

# Returns the outputs in the file's order. They need stay valid only until the next call.
Run = Callable[[], list[Array]]


@dataclass(frozen=True)
class Contender:
    """An engine, named as its Python package is, at one of swath's three precisions."""

    engine: str
    precision: str = "highest"

    @property
    def label(self) -> str:
        if self.engine == "swath":
            return f"swath {self.precision}"
        return f"{self.engine} bf16" if self.precision == "medium" else self.engine

    def load(self, workload: Workload, threads: int) -> Run:
        return ENGINES[self.engine](workload, threads, self.precision)


def _load_swath(workload: Workload, threads: int, precision: str) -> Run:
    import swath

    model = swath.load(str(workload.files.model), threads=threads, precision=cast(Any, precision))
    return lambda: list(model.run(workload.feeds).values())


def _load_onnxruntime(
    workload: Workload, threads: int, _precision: str, *, exact: bool = False
) -> Run:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    if exact:
        options.add_session_config_entry("session.x64quantprecision", "1")
    options.log_severity_level = 3  # Errors only.
    session = onnxruntime.InferenceSession(
        str(workload.files.model), options, providers=["CPUExecutionProvider"]
    )
    return lambda: list(session.run(None, workload.feeds))


def _load_litert(workload: Workload, threads: int, _precision: str) -> Run:
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(workload.files.model), num_threads=threads)
    feeds = {
        port["index"]: workload.feeds[port["name"]] for port in interpreter.get_input_details()
    }
    for index, feed in feeds.items():
        interpreter.resize_tensor_input(index, feed.shape)
    interpreter.allocate_tensors()
    outputs = [port["index"] for port in interpreter.get_output_details()]

    def run() -> list[Array]:
        for index, feed in feeds.items():
            interpreter.set_tensor(index, feed)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in outputs]

    return run


def _load_openvino(workload: Workload, threads: int, precision: str) -> Run:
    # Importing openvino sends a usage event over the network, unless this package is missing.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    core = openvino.Core()
    capabilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    if precision == "medium" and "BF16" not in capabilities:
        raise RuntimeError("this CPU has no bf16 instructions")
    model = core.read_model(workload.files.model)
    model.reshape(
        {name: openvino.PartialShape(list(feed.shape)) for name, feed in workload.feeds.items()}
    )
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        # Left alone, it picks bf16 wherever the CPU has it.
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "medium" else "f32",
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda: list(
        request.infer(workload.feeds, share_inputs=True, share_outputs=True).values()
    )


def _without_shape_hints(source: Path, folder: Path) -> Path:
    """tract refuses fixed inputs while any other tensor's declared shape names a symbol."""
    import onnx

    model = onnx.load(source, format="protobuf")
    model.graph.ClearField("value_info")
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"


def _load_tract(workload: Workload, threads: int, _precision: str) -> Run:
    # Its Python interface has no thread count; this sizes the pool of the operators that use one.
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    import tract

    with tempfile.TemporaryDirectory() as scratch:
        model = tract.onnx().load(_without_shape_hints(workload.files.model, Path(scratch)))
    feeds = [workload.feeds[model.input_name(i)] for i in range(model.input_count())]
    for index, feed in enumerate(feeds):
        element = "bool" if feed.dtype.kind == "b" else f"{feed.dtype.kind}{8 * feed.itemsize}"
        model.set_input_fact(index, ",".join([*map(str, feed.shape), element]))
    state = model.into_model().into_runnable().spawn_state()
    return lambda: [output.to_numpy() for output in state.run(feeds)]


def _load_ncnn(workload: Workload, threads: int, _precision: str) -> Run:
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads = threads
    net.opt.use_vulkan_compute = False
    for option in dir(net.opt):
        if option.startswith(("use_fp16", "use_bf16")):
            setattr(net.opt, option, False)
    files = workload.files
    if net.load_param(str(files.ncnn_graph)) or net.load_model(str(files.ncnn_weights)):
        raise RuntimeError(f"cannot load {files.ncnn_graph}")
    # ncnn has no batch axis.
    ((image,),) = workload.feeds.values()

    def run() -> list[Array]:
        extractor = net.create_extractor()
        extractor.input("in0", ncnn.Mat(image))
        status, output = extractor.extract("out0")
        if status != 0:
            raise RuntimeError(f"extract returned {status}")
        return [np.asarray(output)[np.newaxis]]

    return run


ENGINES: dict[str, Callable[[Workload, int, str], Run]] = {
    "swath": _load_swath,
    "onnxruntime": _load_onnxruntime,
    "onnxruntime exact": partial(_load_onnxruntime, exact=True),
    "ai-edge-litert": _load_litert,
    "openvino": _load_openvino,
    "tract": _load_tract,
    "ncnn": _load_ncnn,
}
