# The types of the extension module. Its docstrings are in module.cpp.

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

__version__: str

class Error(Exception): ...

@final
class TensorInfo:
    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int | str, ...]: ...

@final
class Model:
    @property
    def inputs(self) -> list[TensorInfo]: ...
    @property
    def outputs(self) -> list[TensorInfo]: ...
    @property
    def threads(self) -> int: ...
    def run(self, inputs: Mapping[str, ArrayLike] | ArrayLike) -> dict[str, NDArray[Any]]: ...

@final
class PackedConv:
    def __init__(self, *arguments: Any) -> None: ...
    def run(self, x: ArrayLike) -> NDArray[Any]: ...
    def output_shape(self, shape: list[int | str], /) -> list[int | str]: ...
    def cost(self, shape: list[int], /) -> tuple[int, int]: ...

def load(
    source: str | PathLike[str] | bytes | bytearray | memoryview,
    *,
    threads: int = 0,
    precision: Literal["highest", "high", "medium"] = "highest",
    provider: Literal["swath", "onednn"] = "swath",
    outputs: Sequence[str] | None = None,
) -> Model: ...
