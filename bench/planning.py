"""Times the planning of new image sizes, and measures how much they grow the process."""

import argparse
import resource
import statistics
import time

import numpy as np

import swath

_SHAPES = 2000


def _milliseconds(model: swath.Model, image: np.ndarray) -> float:
    start = time.perf_counter()
    model.run(image)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.planning", description=__doc__)
    parser.add_argument("model", help="takes float32[1, 3, height, width]")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    model = swath.load(arguments.model, threads=arguments.threads)
    model.run(np.zeros((1, 3, 48, 192), np.float32))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    images = (np.zeros((1, 3, 32 + i % 20, 100 + i // 20), np.float32) for i in range(_SHAPES))
    costs = [_milliseconds(model, image) - _milliseconds(model, image) for image in images]
    growth = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1000
    print(f"A first run takes {statistics.median(costs):.2f} ms more than a second.")
    print(f"{_SHAPES} shapes add {growth:.0f} MB.")


if __name__ == "__main__":
    main()
