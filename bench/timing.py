"""Times engines on one workload: a process each, alternating rounds, the best median."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

from bench.accuracy import TOLERANCES, Checker
from bench.engines import Contender, Run
from bench.results import PEERS, Case, Measurement, saturating_engines
from bench.worker import Worker, WorkerError
from bench.workload import Array, Workload, WorkloadError

# The fewest runs whose median survives one outlier.
_MIN_RUNS = 3
# A peer this many times slower than the best one cannot set the ratio.
_HOPELESS = 2.0
# Engines round quantised networks differently. One is right if it is within this of a peer, or if
# its error against float64 is within this factor of the peer's.
_QUANTIZED_TOLERANCE = 0.2
_QUANTIZED_SLACK = 1.5


@dataclass(frozen=True)
class Schedule:
    rounds: int
    seconds: float  # For each engine in each round.


def microseconds(
    calls: dict[str, Callable[[], object]], rounds: int = 5, seconds: float = 0.2
) -> dict[str, float]:
    """For calls in this process: the best median of alternating rounds."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):
        for name, call in calls.items():
            times, deadline = [], time.perf_counter() + seconds
            while (start := time.perf_counter()) < deadline:
                call()
                times.append(time.perf_counter() - start)
            best[name] = min(best[name], 1e6 * statistics.median(times))
    return best


def _median_milliseconds(run: Run, checker: Checker, seconds: float) -> float:
    run()  # Refills the caches and wakes the threads after the other engines' turns.
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < _MIN_RUNS or time.perf_counter() < deadline:
        start = time.perf_counter()
        outputs = run()
        times.append(time.perf_counter() - start)
        checker.check(outputs)
        del outputs  # Lets the next run reuse their memory.
    return 1000 * statistics.median(times)


def _warm_up(run: Run, workload: Workload) -> list[Array]:
    for _ in range(workload.warm_up_runs - 1):
        run()
    return run()


def _rounds(
    contender: Contender, workload: Workload, threads: int, seconds: float
) -> Iterator[Measurement | None]:
    """Loads in the first turn; each later one times a round and gives the best so far."""
    assert workload.truth is not None
    checker = Checker(workload.truth, workload.tolerance or TOLERANCES[contender.precision])
    run = contender.load(workload, threads)
    _warm_up(run, workload)
    yield None
    medians = (_median_milliseconds(run, checker, seconds) for _ in itertools.count())
    for best in itertools.accumulate(medians, min):
        yield Measurement(best, checker.error, checker.correct)


def _reference_outputs(workload: Workload) -> Iterator[list[Array]]:
    engine = "ai-edge-litert" if workload.files.is_tflite else "onnxruntime exact"
    yield _warm_up(Contender(engine).load(workload, threads=1), workload)


def with_truth(workload: Workload) -> Workload:
    """Takes a peer's outputs as the truth where there are no float64 ones."""
    if workload.truth is not None and not workload.is_quantized:
        return workload
    with Worker(partial(_reference_outputs, workload)) as worker:
        try:
            outputs = worker.take_turn()
        except WorkerError as error:
            raise WorkloadError(f"no peer gives outputs to check with: {error}") from error
    if workload.truth is None:
        return replace(
            workload,
            truth=outputs,
            tolerance=_QUANTIZED_TOLERANCE if workload.is_quantized else None,
        )
    checker = Checker(workload.truth, 0)
    checker.check(outputs)
    return replace(workload, tolerance=_QUANTIZED_SLACK * checker.error)


def _is_hopeless(case: Case, label: str) -> bool:
    best = case.fastest(list(PEERS))
    if label not in PEERS or label not in case.measurements or best is None:
        return False
    return case.measurements[label].milliseconds > _HOPELESS * best


def _take_turn(case: Case, label: str, worker: Worker[Measurement | None]) -> None:
    try:
        if measurement := worker.take_turn():
            case.measurements[label] = measurement
    except WorkerError as error:
        case.measurements.pop(label, None)
        case.failures[label] = str(error)


def measure(
    contenders: list[Contender], workload: Workload, threads: int, schedule: Schedule
) -> Case:
    case = Case(
        workload.files.name,
        threads,
        saturating=saturating_engines() if workload.is_quantized else [],
    )
    with ExitStack() as stack:
        workers = {}
        # One at a time, because an engine may probe the machine as it loads.
        for contender in contenders:
            job = partial(_rounds, contender, workload, threads, schedule.seconds)
            workers[contender.label] = stack.enter_context(Worker(job))
            _take_turn(case, contender.label, workers[contender.label])
        for _ in range(schedule.rounds):
            for label, worker in workers.items():
                if label not in case.failures and not _is_hopeless(case, label):
                    _take_turn(case, label, worker)
    return case
