"""What a comparison measured, the ratios that follow from it, and its JSON form."""

import json
import math
import platform
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.engines import Contender

# The engines that read the same file as swath, and so set the ratio. ncnn is reported apart.
PEERS = ("onnxruntime", "onnxruntime exact", "ai-edge-litert", "openvino", "tract")


@dataclass(frozen=True)
class Measurement:
    milliseconds: float
    error: float
    correct: bool


@dataclass
class Case:
    """One model on one thread count. Both tables are keyed by `Contender.label`."""

    model: str
    threads: int
    measurements: dict[str, Measurement] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    # These are timed, but their integer sums saturate on this CPU, so they set no ratio.
    saturating: list[str] = field(default_factory=list)

    def fastest(self, labels: list[str]) -> float | None:
        labels = [label for label in labels if label not in self.saturating]
        times = (m.milliseconds for label, m in self.measurements.items() if label in labels)
        return min(times, default=None)

    def ratio(self, precision: str, engines: tuple[str, ...] = PEERS) -> float | None:
        """The best time among `engines` over swath's. A wrong answer earns no ratio."""
        ours = self.measurements.get(Contender("swath", precision).label)
        theirs = self.fastest([*engines, *(Contender(name, precision).label for name in engines)])
        if ours is None or not ours.correct or theirs is None:
            return None
        return theirs / ours.milliseconds


@dataclass
class Results:
    cpu: str
    versions: dict[str, str]
    precisions: list[str]
    cases: list[Case] = field(default_factory=list)

    def by_threads(self) -> dict[int, list[Case]]:
        counts = sorted({case.threads for case in self.cases})
        return {n: [case for case in self.cases if case.threads == n] for n in counts}

    def save(self, path: Path) -> None:
        document = asdict(self)
        for case in document["cases"]:
            for measurement in case["measurements"].values():
                if math.isinf(measurement["error"]):
                    measurement["error"] = "inf"  # JSON has no such number.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(document, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        document = json.loads(path.read_text())
        for case in document["cases"]:
            case["measurements"] = {
                label: Measurement(m["milliseconds"], float(m["error"]), m["correct"])
                for label, m in case["measurements"].items()
            }
        return Results(**document | {"cases": [Case(**case) for case in document["cases"]]})


def saturating_engines() -> list[str]:
    """Without VNNI, these multiply bytes by an x86 instruction that saturates."""
    is_exact = platform.machine() != "x86_64" or "vnni" in Path("/proc/cpuinfo").read_text()
    return [] if is_exact else ["onnxruntime", "openvino"]


def cpu_name() -> str:
    """With family and model numbers, since virtual machines often give only the brand."""
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    name = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        return f"{name} (family {facts['cpu family']}, model {facts['model']})"
    return name


def thread_count(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"
