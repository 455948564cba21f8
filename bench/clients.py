"""Runs a library that was written for ONNX Runtime, unmodified, on that and on swath.ort.

Prints as JSON each engine's result and its best median time from end to end, and their ratio.
"""

import argparse
import json
import statistics
import sys
import time
import wave
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np

import swath.ort

_ENGINES = ("onnxruntime", "swath")


def _read_page(path: str) -> Callable[[], object]:
    from rapidocr import RapidOCR

    reader = RapidOCR(params={"Global.log_level": "error"})

    def run() -> object:
        page: Any = reader(path)
        return {"text": page.txts, "boxes": page.boxes.tolist(), "scores": page.scores}

    return run


def _find_speech(path: str) -> Callable[[], object]:
    import silero_vad
    import torch

    with wave.open(path) as sound:
        rate = sound.getframerate()
        samples = np.frombuffer(sound.readframes(sound.getnframes()), "<i2")
    signal = torch.from_numpy(samples / np.float32(32768))
    model = silero_vad.load_silero_vad(onnx=True)
    return lambda: {
        "speech": silero_vad.get_speech_timestamps(signal, model, sampling_rate=rate),
        "scores": model.audio_forward(signal, rate)[0].tolist(),
    }


_CLIENTS = {"rapidocr": _read_page, "silero-vad": _find_speech}


def _measure(engine: str, client: str, path: str, seconds: float) -> dict[str, Any]:
    if engine == "swath":
        swath.ort.install()
    run = _CLIENTS[client](path)
    result = run()
    times: list[float] = []
    while not times or sum(times) < seconds:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    module = sys.modules["onnxruntime"].__name__
    return {"module": module, "ms": 1000 * statistics.median(times), "result": result}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.clients", description=__doc__)
    parser.add_argument("client", choices=_CLIENTS)
    parser.add_argument("file", help="a photo of text, or a 16-bit mono WAV file")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()

    turns: dict[str, list[dict[str, Any]]] = {engine: [] for engine in _ENGINES}
    for engine in _ENGINES * arguments.rounds:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            job = engine, arguments.client, arguments.file, arguments.seconds
            turns[engine].append(process.submit(_measure, *job).result())
    best = {engine: min(turns[engine], key=lambda turn: turn["ms"]) for engine in _ENGINES}
    print(json.dumps({"ratio": best["onnxruntime"]["ms"] / best["swath"]["ms"], **best}))


if __name__ == "__main__":
    main()
