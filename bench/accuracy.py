"""Judges a model's outputs against the expected ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.workload import Array

# Whole-network relative L2 errors beyond which a result is wrong rather than rounded.
TOLERANCES = {"highest": 1e-4, "high": 1e-3, "medium": 0.2}
# An output this close in every element passes too: ONNX Runtime's Sigmoid is no better near 0.
_ABSOLUTE_TOLERANCE = 1e-6


@dataclass
class Checker:
    """Keeps the worst error of all the runs that it is shown."""

    truth: Sequence[Array]
    tolerance: float
    error: float = 0.0
    correct: bool = True
    _previous: Sequence[Array] = ()

    def check(self, outputs: Sequence[Array]) -> None:
        # A repeated answer costs only a comparison. Arithmetic in float64 between runs would
        # flush the caches and give the engine's threads time to fall asleep.
        if len(outputs) == len(self._previous) > 0 and all(
            map(np.array_equal, outputs, self._previous)
        ):
            return
        self._previous = [output.copy() for output in outputs]
        if [output.shape for output in outputs] != [exact.shape for exact in self.truth]:
            self.error, self.correct = math.inf, False
            return
        for output, exact in zip(outputs, self.truth, strict=True):
            self._check_tensor(output, exact.astype(np.float64))

    def _check_tensor(self, output: Array, exact: Array) -> None:
        difference = np.abs(output - exact)
        error = _norm(difference) / (_norm(exact) or 1.0)
        self.error = max(self.error, math.inf if math.isnan(error) else error)
        self.correct &= error <= self.tolerance or bool(np.all(difference <= _ABSOLUTE_TOLERANCE))


def _norm(values: Array) -> float:
    # np.linalg.norm would wake BLAS threads.
    return math.sqrt(np.square(values).sum())
