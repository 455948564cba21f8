"""Times one push of a stream beside what other engines do for the same frames, on one thread."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import tract

import swath
from bench.timing import microseconds
from bench.workload import Array

Call = Callable[[], object]


def _noise(*shape: int) -> Array:
    return np.random.default_rng(0).normal(0, 0.1, shape).astype(np.float32)


def _session(model: bytes, *inputs: Array) -> Call:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options)
    feeds = {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feeds)


def _with_any_length(path: Path) -> bytes:
    model = onnx.load(path)
    model.graph.ClearField("value_info")
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_param = "S"
    model.graph.output[0].type.tensor_type.ClearField("shape")
    return bytes(model.SerializeToString())


def _pulsed(model: bytes, chunk: Array) -> Call:
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        Path(file.name).write_bytes(model)
        loaded = tract.onnx().load(file.name)
    loaded.set_input_fact(0, f"1,{chunk.shape[1]},S,f32")
    typed = loaded.into_model()
    typed.transform(tract.Pulse(str(chunk.shape[2]), symbol="S"))
    state = typed.into_runnable().spawn_state()
    return lambda: state.run([chunk])[0].to_numpy()


def _report(name: str, calls: dict[str, Call]) -> None:
    times = microseconds(calls)
    ours = times.pop("swath")
    peers = (f"{peer} {time:.1f} us ({time / ours:.1f}x)" for peer, time in times.items())
    print(f"{name}: swath {ours:.1f} us", *peers, sep=", ")


def _compare_convolutional(path: Path, channels: int, frames: int) -> None:
    stream = swath.load(path, threads=1).stream(2)
    assert stream.receptive_field is not None
    window = _noise(1, channels, stream.receptive_field - 1 + frames)
    stream.push(window)
    chunk, model = _noise(1, channels, frames), _with_any_length(path)
    calls: dict[str, Call] = {
        "swath": lambda: stream.push(chunk),
        "onnxruntime": _session(model, window),
    }
    try:
        calls["tract"] = _pulsed(model, chunk)
    except tract.TractError as error:
        print(f"tract cannot pulse {path.stem}: {' '.join(str(error).split())[:300]}")
    _report(path.stem, calls)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.streams", description=__doc__)
    parser.add_argument("trained", type=Path, help="the folder of trained models")
    parser.add_argument("suite", type=Path)
    arguments = parser.parse_args()
    _compare_convolutional(arguments.trained / "nafx_tcn.onnx", 1, 128)
    _compare_convolutional(arguments.suite / "tcn.onnx", 64, 4)

    frame = _noise(1, 1, 80)
    stream = swath.load(arguments.trained / "firered_vad_stream.onnx", outputs=["probs"]).stream(1)
    cached = (arguments.trained / "firered_vad_stream_cache.onnx").read_bytes()
    _report(
        "firered_vad_stream",
        {
            "swath": lambda: stream.push(frame),
            "onnxruntime": _session(cached, frame, _noise(8, 1, 128, 19)),
        },
    )


if __name__ == "__main__":
    main()
