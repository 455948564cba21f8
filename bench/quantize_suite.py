"""Writes the int8 suite: the f32 one through ONNX Runtime's quantiser, calibrated on its inputs."""

import argparse
import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

from bench.model_files import ModelFiles


def _quantize(source: ModelFiles, target: ModelFiles) -> None:
    batches = iter([{"input": np.load(source.input)}, None])
    shutil.copy(source.input, target.input)
    shutil.copy(source.truth, target.truth)
    quantize_static(
        source.model,
        target.model,
        SimpleNamespace(get_next=lambda: next(batches)),
        quant_format=QuantFormat.QDQ,
        per_channel=True,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.quantize_suite", description=__doc__)
    parser.add_argument("suite", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)  # It advises on each tensor that it leaves alone.
    arguments.out.mkdir(parents=True, exist_ok=True)
    for path in sorted(arguments.suite.glob("*.onnx")):
        if not (arguments.out / path.name).exists():
            _quantize(ModelFiles(path), ModelFiles(arguments.out / path.name))


if __name__ == "__main__":
    main()
