"""Loading a model, and pickling it as its files and options."""

import copyreg
import os
import weakref
from collections.abc import Sequence
from typing import Any, Literal

from swath import _core
from swath._core import Error, Model

# Copying a larger file would slow loading, and double the memory of a model.
_LARGEST_COPIED_FILE = 4 << 20


class _HeldFile:
    """A file's bytes as they were loaded. Being open, it outlasts a deletion or a replacement."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor = os.open(path, os.O_RDONLY)
        close = weakref.finalize(self, os.close, self._descriptor)
        self._stamp = self._current_stamp()
        self._copy = None
        if self._stamp[0] <= _LARGEST_COPIED_FILE:
            self._copy = bytes(self)
            close()

    def _current_stamp(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def __bytes__(self) -> bytes:
        if self._copy is not None:
            return self._copy
        # Forked processes share the descriptor's position, so reads must not use it.
        step = 1 << 30
        starts = range(0, self._stamp[0], step)
        parts = [os.pread(self._descriptor, min(step, starts.stop - at), at) for at in starts]
        if self._current_stamp() != self._stamp:
            raise Error(f"cannot pickle the model: {self._path} was overwritten after loading")
        return b"".join(parts)


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview,
    *,
    threads: int = 0,
    precision: Literal["highest", "high", "medium"] = "highest",
    provider: Literal["swath", "onednn"] = "swath",
    outputs: Sequence[str] | None = None,
    memory_limit: int | None = None,
) -> Model:
    """Loads an ONNX, TFLite or Circle model, with the GIL released.

    Args:
        source: The path of a file, or its bytes. Runs need neither.
        threads: How many threads share one run, the caller included. 0 means one for each core.
        precision: The accuracy that each layer keeps: that of float32 arithmetic ("highest"), a
            relative error of 1e-5 ("high") or that of bfloat16 ("medium").
        provider: What computes float32 convolutions: "swath", or "onednn" in a build that has it.
        outputs: Names of any of the file's tensors, to return in place of its outputs. What they
            do not need is dropped.
        memory_limit: The most bytes that one run may use beside its inputs, outputs and weights.

    Raises:
        Error: The file is missing or malformed, or uses something that swath does not run.
    """
    options = {
        "threads": threads,
        "precision": precision,
        "provider": provider,
        "outputs": outputs,
        "memory_limit": memory_limit,
    }
    model = _core.load(source, **options)
    options["outputs"] = outputs and list(outputs)
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        folder = path[: path.rfind("/") + 1]
        external = {name: _HeldFile(folder + name) for name in model.metadata.external_files}
        vars(model)["_source"] = _HeldFile(path), external, options
    else:
        vars(model)["_source"] = bytes(source), {}, options
    return model


def _reduce(model: Model) -> tuple[Any, ...]:
    file, external, options = vars(model)["_source"]
    return _restore, (bytes(file), {name: bytes(each) for name, each in external.items()}, options)


# Pickles name this function, so its place and its arguments must stay as they are.
def _restore(content: bytes, external: dict[str, bytes], options: dict[str, Any]) -> Model:
    if not external:
        return load(content, **options)
    import tempfile  # These two would double the time of `import swath`.
    from pathlib import Path

    with tempfile.TemporaryDirectory() as folder:
        for name, data in external.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        with tempfile.NamedTemporaryFile(dir=folder) as file:
            file.write(content)
            file.flush()
            return load(file.name, **options)


copyreg.pickle(Model, _reduce)
