"""Times the planning of new image sizes, and measures how much they grow the process."""

import argparse
import statistics
import time

import numpy as np

import swath
from bench.memory import peak_bytes, resident_bytes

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
    before = resident_bytes()
    images = (np.zeros((1, 3, 40 + i % 20, 100 + i // 20), np.float32) for i in range(_SHAPES))
    costs = [_milliseconds(model, image) - _milliseconds(model, image) for image in images]
    growth = (peak_bytes() - before) / 1e6
    print(f"A first run takes {statistics.median(costs):.2f} ms more than a second.")
    print(f"{_SHAPES} shapes add {growth:.0f} MB.")


if __name__ == "__main__":
    main()
