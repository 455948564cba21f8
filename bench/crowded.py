"""Times swath on one thread and on two, while an endless loop competes for the cores."""

import argparse
import multiprocessing
import time

from bench.engines import Contender, Run
from bench.workload import add_workload_arguments, make_workload, model_paths

_SECONDS = 2


def _spin() -> None:
    while True:
        pass


def _mean_milliseconds(run: Run) -> float:
    run()
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < _SECONDS:
        run()
        count += 1
    return 1000 * elapsed / count


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.crowded", description=__doc__)
    add_workload_arguments(parser)
    arguments = parser.parse_args()
    multiprocessing.Process(target=_spin, daemon=True).start()
    for path in model_paths(arguments):
        workload = make_workload(path, arguments)
        times = [_mean_milliseconds(Contender("swath").load(workload, n)) for n in (1, 2)]
        print(f"{path.stem}: {times[0]:.3f} ms on one thread, {times[1]:.3f} on two")


if __name__ == "__main__":
    main()
