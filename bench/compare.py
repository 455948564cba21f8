"""Times swath beside its peers and prints each time, error and ratio.

Exits with status 1 if a model could not be fed, or if swath failed or gave a wrong answer.
"""

import argparse
import importlib.metadata
import sys
from pathlib import Path

from bench.accuracy import TOLERANCES
from bench.engines import ENGINES, Contender
from bench.report import report
from bench.results import Case, Results, cpu_name, saturating_engines, thread_count
from bench.timing import Schedule, measure, with_truth
from bench.workload import (
    Workload,
    WorkloadError,
    add_workload_arguments,
    make_workload,
    model_paths,
)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.compare", description=__doc__)
    add_workload_arguments(parser)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], metavar="N")
    parser.add_argument("--precision", nargs="+", choices=TOLERANCES, default=["highest", "high"])
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--rounds", type=int, default=5, help="turns that each engine takes")
    parser.add_argument("--seconds", type=float, default=0.2, help="least length of a turn")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also save the results")
    arguments = parser.parse_args()
    if min(arguments.rounds, *arguments.threads) < 1:
        parser.error("--rounds and --threads must be at least 1")
    return arguments


def _suits(engine: str, workload: Workload) -> bool:
    if workload.files.is_tflite:
        return engine in ("swath", "ai-edge-litert", "openvino")
    if engine == "onnxruntime exact":
        return workload.is_quantized and bool(saturating_engines())
    return workload.files.ncnn_graph.exists() if engine == "ncnn" else engine != "ai-edge-litert"


def _contenders(engines: list[str], precisions: list[str], workload: Workload) -> list[Contender]:
    contenders = []
    for engine in (name for name in engines if _suits(name, workload)):
        if engine == "swath":
            contenders += [Contender(engine, precision) for precision in precisions]
        else:
            contenders.append(Contender(engine))
        if engine == "openvino" and "medium" in precisions:
            contenders.append(Contender(engine, "medium"))
    return list(dict.fromkeys(contenders))


def _version(engine: str) -> str:
    try:
        return importlib.metadata.version(engine.split()[0])
    except importlib.metadata.PackageNotFoundError:
        return "from the build folder" if engine == "swath" else "not installed"


def _swath_is_right(case: Case) -> bool:
    wrong = [label for label, measured in case.measurements.items() if not measured.correct]
    return not any(label.startswith("swath") for label in [*wrong, *case.failures])


def main() -> int:
    arguments = _parse_arguments()
    schedule = Schedule(arguments.rounds, arguments.seconds)
    versions = {engine: _version(engine) for engine in arguments.engines}
    results = Results(cpu_name(), versions, arguments.precision)
    skipped = False
    for path in model_paths(arguments):
        try:
            workload = with_truth(make_workload(path, arguments))
        except WorkloadError as error:
            print(f"{path}: {error}", file=sys.stderr)
            skipped = True
            continue
        contenders = _contenders(arguments.engines, arguments.precision, workload)
        for threads in arguments.threads:
            print(f"timing {workload.files.name} on {thread_count(threads)}", file=sys.stderr)
            results.cases.append(measure(contenders, workload, threads, schedule))
    if results.cases:
        print(report(results))
        if arguments.json:
            results.save(arguments.json)
    return 0 if not skipped and all(map(_swath_is_right, results.cases)) else 1


if __name__ == "__main__":
    sys.exit(main())
