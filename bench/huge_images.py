"""Times one run on each size of image, and measures the memory that it takes beyond its tensors."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import onnx

from bench.engines import ENGINES, Contender
from bench.memory import peak_bytes, resident_bytes
from bench.model_files import ModelFiles
from bench.worker import Worker
from bench.workload import Workload

_SECONDS = 3


def _measure(engine: str, path: Path, name: str, shape: list[int], threads: int) -> Iterator[str]:
    image = np.random.default_rng(0).random(shape, np.float32)
    before = resident_bytes()
    run = Contender(engine).load(Workload(ModelFiles(path), {name: image}, None), threads)
    output_bytes = sum(output.nbytes for output in run())
    extra = (peak_bytes() - before - output_bytes) / 1e6
    times, deadline = [], time.perf_counter() + _SECONDS
    while (start := time.perf_counter()) < deadline:
        run()
        times.append(time.perf_counter() - start)
    best = min(times)
    yield f"{best:.3f} s, {1e9 * best / shape[2] / shape[3]:.0f} ns a pixel, {extra:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.huge_images", description=__doc__)
    parser.add_argument("model", type=Path, help="a fully convolutional ONNX file")
    parser.add_argument("sizes", nargs="+", metavar="WIDTHxHEIGHT")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=["swath"])
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()

    model = onnx.load(arguments.model)
    model.graph.ClearField("value_info")
    model.graph.output[0].type.tensor_type.ClearField("shape")
    port = model.graph.input[0]
    _, channels, height, width = port.type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "model.onnx"))
        for size in arguments.sizes:
            shape = [1, channels.dim_value, *map(int, reversed(size.split("x")))]
            for engine in arguments.engines:
                job = partial(_measure, engine, path, port.name, shape, arguments.threads)
                with Worker(job) as worker:
                    print(f"{size}, {engine}: {worker.take_turn()}", flush=True)


if __name__ == "__main__":
    main()
