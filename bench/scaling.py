"""Grows each size of a residual network tenfold, and shows how time and memory follow."""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import swath
from bench.memory import peak_bytes, resident_bytes
from bench.report import markdown_table
from bench.worker import Worker

_GROWTH = 10
_REPEATS = 5
_PUSHED_COLUMNS = 4


@dataclass(frozen=True)
class _Sizes:
    blocks: int = 30
    channels: int = 48
    batch: int = 1
    width: int = 100


def _model(sizes: _Sizes) -> bytes:
    random = np.random.default_rng(0)
    nodes, weights = [], []
    for block in range(sizes.blocks):
        x, w, c, r, y = f"x{block}", f"w{block}", f"c{block}", f"r{block}", f"x{block + 1}"
        values = random.normal(0, 0.001, (sizes.channels, sizes.channels, 3, 3))
        weights.append(numpy_helper.from_array(values.astype(np.float32), w))
        nodes += [
            helper.make_node("Conv", [x, w], [c], pads=[1] * 4),
            helper.make_node("Relu", [c], [r]),
            helper.make_node("Add", [x, r], [y]),
        ]
    shape: list[str | int] = ["batch", sizes.channels, "height", "width"]
    first = helper.make_tensor_value_info("x0", TensorProto.FLOAT, shape)
    graph = helper.make_graph(
        nodes, "g", [first], [helper.make_empty_tensor_value_info(y)], weights
    )
    return bytes(helper.make_model(graph).SerializeToString())


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def _measure(content: bytes, sizes: _Sizes) -> Iterator[list[float]]:
    image = np.ones((sizes.batch, sizes.channels, 32, sizes.width), np.float32)
    load = partial(swath.load, content, threads=1)
    before = resident_bytes()
    loading = min(_milliseconds(load) for _ in range(_REPEATS))
    model = load()
    first, *later = (_milliseconds(partial(model.run, image)) for _ in range(1 + _REPEATS))
    growth = (peak_bytes() - before) / 1e6
    chunks = np.split(image, sizes.width // _PUSHED_COLUMNS, axis=3)

    def push_all() -> None:
        stream = model.stream(axis=3)
        for chunk in chunks:
            stream.push(chunk)
        stream.flush()

    streaming = min(_milliseconds(push_all) for _ in range(_REPEATS))
    yield [loading, first, min(later), streaming, growth]


def main() -> None:
    argparse.ArgumentParser(prog="python -m bench.scaling", description=__doc__).parse_args()
    usual = _Sizes()
    cases = {"usual": usual} | {
        f"{_GROWTH}x {name}": replace(usual, **{name: _GROWTH * size})
        for name, size in asdict(usual).items()
    }
    rows = [["size", "load, ms", "first run, ms", "warm run, ms", "stream, ms", "memory, MB"]]
    for name, sizes in cases.items():
        with Worker(partial(_measure, _model(sizes), sizes)) as worker:
            rows.append([name, *(f"{figure:.1f}" for figure in worker.take_turn())])
    print(markdown_table(list(zip(*rows, strict=True))))


if __name__ == "__main__":
    main()
