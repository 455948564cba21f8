"""Writes the benchmark networks as ONNX files, each with an input and its float64 output."""

import argparse
import copy
import shutil
import subprocess
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from bench.model_files import ModelFiles
from bench.networks.catalog import SETS, Network
from bench.networks.weights import fit_batch_norms, randomize

_OPSET = 17
_FITTING_BATCH = 4


def _instantiate(network: Network) -> tuple[nn.Module, Tensor]:
    """Gives the same weights and input whichever other networks are built."""
    module = network.build()
    torch.manual_seed(0)
    randomize(module)
    fit_batch_norms(module, torch.randn(_FITTING_BATCH, *network.input_shape[1:]))
    return module, torch.randn(network.input_shape)


def _export_onnx(module: nn.Module, sample: Tensor, files: ModelFiles) -> None:
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it wrote most of the ONNX files in use.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            (sample,),
            files.model,
            input_names=["input"],
            output_names=["output"],
            opset_version=_OPSET,
            dynamo=False,
        )
    np.save(files.input, sample.numpy())
    with torch.no_grad():
        np.save(files.truth, copy.deepcopy(module).double()(sample.double()).numpy())


def _export_ncnn(module: nn.Module, sample: Tensor, files: ModelFiles) -> None:
    import pnnx  # Only some networks need it.

    traced = files.model.with_suffix(".pt")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.jit.trace(module, sample).save(traced)
    shape = ",".join(map(str, sample.shape))
    converter = subprocess.run(
        [pnnx.EXEC_PATH, traced.name, f"inputshape=[{shape}]", "fp16=0"],
        cwd=traced.parent,
        capture_output=True,
        text=True,
        check=False,
    )
    if converter.returncode != 0:
        raise SystemExit(f"pnnx could not convert {files.name}:\n{converter.stderr}")


def _products(network: Network, files: ModelFiles) -> list[Path]:
    ncnn = [files.ncnn_weights, files.ncnn_graph] if network.convert_to_ncnn else []
    return [files.input, files.truth, *ncnn, files.model]


def _build(network: Network, files: ModelFiles) -> None:
    """Writes all of a network's files together, so that they come from the same weights."""
    module, sample = _instantiate(network)
    with tempfile.TemporaryDirectory(dir=files.model.parent) as scratch:
        staged = ModelFiles(Path(scratch) / files.model.name)
        _export_onnx(module, sample, staged)
        if network.convert_to_ncnn:
            _export_ncnn(module, sample, staged)
        for path in _products(network, staged):
            shutil.move(path, files.model.with_name(path.name))


def _operator_counts(path: Path) -> str:
    counts = Counter(node.op_type for node in onnx.load(path).graph.node)
    return f"{path.stem}: " + ", ".join(f"{op} {n}" for op, n in counts.most_common())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.build_suite", description=__doc__)
    parser.add_argument("names", nargs="*", help="networks to build (default: the whole set)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--set", choices=SETS, default="suite")
    arguments = parser.parse_args()
    networks = SETS[arguments.set]
    if unknown := [name for name in arguments.names if name not in networks]:
        parser.error(f"no {', '.join(unknown)} in {arguments.set}; it has {', '.join(networks)}")

    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or networks:
        files = ModelFiles(arguments.out / f"{name}.onnx")
        if not all(path.exists() for path in _products(networks[name], files)):
            print(f"building {files.model}", flush=True)
            _build(networks[name], files)
    counts = [_operator_counts(path) for path in sorted(arguments.out.glob("*.onnx"))]
    (arguments.out / "ops.txt").write_text("\n".join(counts) + "\n")


if __name__ == "__main__":
    main()
