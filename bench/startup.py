"""Measures the time from file to first result, and peak memory, for swath and ONNX Runtime.

Each trial is a fresh process with the engine already imported and the file in the page cache.
"""

import argparse
import importlib
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bench.accuracy import TOLERANCES
from bench.engines import Contender
from bench.memory import peak_bytes, resident_bytes
from bench.report import markdown_table
from bench.results import cpu_name, thread_count
from bench.worker import Worker, WorkerError
from bench.workload import (
    Workload,
    WorkloadError,
    add_workload_arguments,
    make_workload,
    model_paths,
)

_ENGINES = ("swath", "onnxruntime")


class _Cost(NamedTuple):
    milliseconds: float
    peak: float
    growth: float


_HEADINGS = ("first result, ms", "peak, MiB", "growth after import, MiB")


def _trial(contender: Contender, workload: Workload, threads: int) -> Iterator[_Cost]:
    importlib.import_module(contender.engine)
    resident = resident_bytes() / 2**20
    start = time.perf_counter()
    run = contender.load(workload, threads)
    run()
    seconds = time.perf_counter() - start
    peak = peak_bytes() / 2**20
    yield _Cost(1000 * seconds, peak, peak - resident)


def _measure(workload: Workload, arguments: argparse.Namespace) -> dict[str, _Cost]:
    """The median of each figure, over trials that alternate between the engines."""
    workload.files.model.read_bytes()  # Warms the page cache.
    trials: dict[str, list[_Cost]] = {engine: [] for engine in arguments.engines}
    for _ in range(arguments.trials):
        for engine, costs in trials.items():
            contender = Contender(engine, arguments.precision)
            with Worker(partial(_trial, contender, workload, arguments.threads)) as worker:
                costs.append(worker.take_turn())
    return {
        engine: _Cost(*map(statistics.median, zip(*costs, strict=True)))
        for engine, costs in trials.items()
    }


def _rows(model: str, costs: dict[str, _Cost]) -> list[list[str]]:
    rows = [[model, engine, *(f"{value:.1f}" for value in cost)] for engine, cost in costs.items()]
    if len(costs) == len(_ENGINES):
        pairs = zip(costs["swath"], costs["onnxruntime"], strict=True)
        ratios = [f"{theirs / ours:.2f}x" if ours else "-" for ours, theirs in pairs]
        rows.append([model, "ratio", *ratios])
    return rows


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.startup", description=__doc__)
    add_workload_arguments(parser)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--precision", choices=TOLERANCES, default="highest")
    parser.add_argument("--engines", nargs="+", choices=_ENGINES, default=_ENGINES)
    parser.add_argument("--trials", type=int, default=5)
    arguments = parser.parse_args()
    if min(arguments.trials, arguments.threads) < 1:
        parser.error("--trials and --threads must be at least 1")
    return arguments


def main() -> int:
    arguments = _parse_arguments()
    rows = [["network", "engine", *_HEADINGS]]
    status = 0
    for path in model_paths(arguments):
        try:
            # Unused expected outputs would count towards the peak.
            workload = replace(make_workload(path, arguments), truth=None)
            rows += _rows(workload.files.name, _measure(workload, arguments))
        except (WorkloadError, WorkerError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            status = 1
    if len(rows) > 1:
        print(f"{cpu_name()}; {thread_count(arguments.threads)}.")
        print(f"Medians of {arguments.trials} trials. A ratio is ONNX Runtime's over swath's.\n")
        print(markdown_table(list(zip(*rows, strict=True))))
    return status


if __name__ == "__main__":
    sys.exit(main())
