"""Chooses what a model is fed and what it should answer."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.model_files import SUFFIXES, ModelFiles

Array = NDArray[Any]
Feeds = dict[str, Array]
Shape = tuple[int, ...]


class WorkloadError(Exception):
    """A model cannot be given inputs, or has no expected outputs."""


@dataclass(frozen=True)
class Workload:
    files: ModelFiles
    feeds: Feeds
    # The builder's float64 outputs, where they belong to these feeds.
    truth: list[Array] | None
    is_quantized: bool = False
    # Where rounding to integers matters more than any precision.
    tolerance: float | None = None
    # Variables change a model's answer until they have filled with the one input.
    warm_up_runs: int = 1


@dataclass(frozen=True)
class _Input:
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]


def _parse_shape(text: str) -> tuple[str, Shape]:
    name, _, sizes = text.rpartition("=")
    if not all(size.isdecimal() for size in sizes.split("x")):
        raise argparse.ArgumentTypeError(f"expected a shape like input=1x3x224x224, got {text}")
    return name, tuple(int(size) for size in sizes.split("x"))


def _parse_input(text: str) -> tuple[str, Array]:
    name, _, path = text.rpartition("=")
    try:
        return name, np.load(path)
    except (OSError, ValueError, EOFError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error}") from error


def _parse_models(text: str) -> list[Path]:
    path = Path(text)
    if path.is_file():
        return [path]
    if found := sorted(p for p in path.glob("*") if p.suffix in SUFFIXES):
        return found
    raise argparse.ArgumentTypeError(f"{text} is neither a file nor a folder with models")


def add_workload_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("models", nargs="+", type=_parse_models, metavar="MODEL_OR_DIR")
    parser.add_argument(
        "--shape",
        type=_parse_shape,
        action="append",
        default=[],
        metavar="[NAME=]1x3x224x224",
        help="shape of a dynamic input; a dynamic first axis is otherwise 1",
    )
    parser.add_argument(
        "--input",
        type=_parse_input,
        action="append",
        default=[],
        metavar="[NAME=]FILE.npy",
        help="values of an input (default: MODEL.input.npy, or else seeded noise)",
    )


def model_paths(arguments: argparse.Namespace) -> list[Path]:
    return [path for paths in arguments.models for path in paths]


def _declared_inputs(path: Path) -> list[_Input]:
    # Imported here to keep it out of the peers' processes, whose memory is measured.
    import swath

    try:
        ports = swath.load(path, threads=1).inputs
    except swath.Error as error:
        raise WorkloadError(str(error)) from error
    if not ports:
        raise WorkloadError("the model has no inputs")
    return [
        _Input(port.name, port.dtype, tuple(n if isinstance(n, int) else None for n in port.shape))
        for port in ports
    ]


def _tflite_types(files: ModelFiles) -> set[type]:
    """A variable's handle is an object."""
    from ai_edge_litert.interpreter import Interpreter

    return {tensor["dtype"] for tensor in Interpreter(str(files.model)).get_tensor_details()}


def _is_quantized(files: ModelFiles) -> bool:
    if not files.is_tflite:
        return b"QuantizeLinear" in files.model.read_bytes()
    return bool(_tflite_types(files) & {np.int8, np.uint8})


def _default_shape(declared: _Input) -> Shape:
    if None in declared.shape[1:]:
        pattern = "x".join(str(size or "?") for size in declared.shape)
        raise WorkloadError(f"an input is dynamic: pass --shape {declared.name}={pattern}")
    return tuple(size or 1 for size in declared.shape)


def noise(random: np.random.Generator, shape: Shape, dtype: np.dtype[Any]) -> Array:
    if np.issubdtype(dtype, np.floating):
        return random.standard_normal(shape).astype(dtype)
    return random.integers(0, 256 if dtype.itemsize == 1 else 2, shape).astype(dtype)


def make_workload(path: Path, arguments: argparse.Namespace) -> Workload:
    files = ModelFiles(path)
    inputs = _declared_inputs(path)
    names = [declared.name for declared in inputs]
    shapes = {name or names[0]: shape for name, shape in arguments.shape}
    given = {name or names[0]: values for name, values in arguments.input}
    if unknown := sorted({*shapes, *given} - {*names}):
        raise WorkloadError(f"no input is named {unknown[0]}; the model has {', '.join(names)}")

    if len(inputs) == 1 and not shapes and not given and files.input.exists():
        truth = [np.load(files.truth)] if files.truth.exists() else None
        return Workload(files, {names[0]: np.load(files.input)}, truth, _is_quantized(files))
    if not shapes and not given and files.inputs.exists():
        given = dict(zip(names, np.load(files.inputs).values(), strict=True))

    random = np.random.default_rng(0)
    feeds = {}
    for declared in inputs:
        if declared.name in given:
            feeds[declared.name] = np.asarray(given[declared.name], declared.dtype, order="C")
        else:
            shape = shapes.get(declared.name) or _default_shape(declared)
            feeds[declared.name] = noise(random, shape, declared.dtype)
    has_variables = files.is_tflite and np.object_ in _tflite_types(files)
    warm_up_runs = 1000 if has_variables else 1
    return Workload(files, feeds, None, _is_quantized(files), warm_up_runs=warm_up_runs)
