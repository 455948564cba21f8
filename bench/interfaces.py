"""Times the same run through C++, C, Python and the command, on one thread."""

import argparse
import ctypes
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import swath
from bench.report import markdown_table
from bench.timing import microseconds
from bench.workload import Array, Workload, add_workload_arguments, make_workload, model_paths

# As swath.h numbers them.
_C_TYPES = ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?")


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("dtype", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 8),
        ("data", ctypes.c_void_p),
    )


def _c_call(library: ctypes.CDLL, path: Path, *lists: list[Array]) -> Callable[[], object]:
    """`lists` are the inputs and the outputs, which must outlive the call."""

    def create(function: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        if library[function](*arguments, ctypes.byref(handle)) != 0:
            raise RuntimeError(f"{function} failed")
        return handle

    def tensors(arrays: list[Array]) -> ctypes.c_void_p:
        types = [*map(np.dtype, _C_TYPES)]
        views = [_Tensor(types.index(a.dtype), a.ndim, a.shape, a.ctypes.data) for a in arrays]
        count = ctypes.c_size_t(len(views))
        return create("swath_tensors_create", (_Tensor * len(views))(*views), count)

    options = create("swath_options_create")
    library.swath_options_set_threads(options, 1)
    model = create("swath_load", bytes(path), options)
    call = partial(library.swath_model_run_into, model, *map(tensors, lists))
    if call() != 0:
        raise RuntimeError("swath_model_run_into failed")
    return call


def _row(command: Path, workload: Workload, folder: Path) -> list[str]:
    path, feeds = workload.files.model, workload.feeds
    job = [str(path), "--threads", "1"]
    for index, array in enumerate(feeds.values()):
        np.save(file := folder / f"input{index}.npy", array)
        job.insert(1 + index, str(file))
    model = swath.load(path, threads=1)
    outputs = [*model.run(feeds).values()]
    library = ctypes.CDLL(str(command.parent.parent / "src" / "libswath.so"))
    whole = [str(command), "run", *job, "-o", str(folder / "output.npy")]
    times = microseconds(
        {
            "C": _c_call(library, path, [*feeds.values()], outputs),
            "Python": lambda: model.run(feeds),
            "command": lambda: subprocess.run(whole, check=True, stdout=subprocess.DEVNULL),
        }
    )
    report = json.loads(subprocess.check_output([command, "bench", *job, "--json"]))
    figures = [1000 * report["median_ms"], *times.values()]
    return [path.stem, *(f"{figure:,.1f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.interfaces", description=__doc__)
    add_workload_arguments(parser)
    arguments = parser.parse_args()
    command = shutil.which("swath") or parser.error("put the build folder's bin on the PATH")
    rows = [["microseconds", "C++", "C, from ctypes", "Python", "`swath run`, start to end"]]
    with tempfile.TemporaryDirectory() as folder:
        for path in model_paths(arguments):
            rows.append(_row(Path(command), make_workload(path, arguments), Path(folder)))
    print(markdown_table(list(zip(*rows, strict=True))))


if __name__ == "__main__":
    main()
