"""Convolution as a library call, on the same path as a model's convolutions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from swath._core import Error, PackedConv
from swath.quantization import Quantization

PerAxis = int | Sequence[int]
Padding = str | int | Sequence[int | tuple[int, int]]


class Cost(NamedTuple):
    multiply_adds: int
    parameters: int


def _integers(keyword: str, values: Any) -> list[int]:
    array = np.atleast_1d(values)
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise Error(f"{keyword} must be an integer or a list of them, not {values!r}")
    return [int(value) for value in array]


def _pads(padding: Padding) -> list[tuple[int, int]]:
    if isinstance(padding, str):
        return [(0, 0)]
    entries = padding if np.iterable(padding) else [padding]
    ends = [_integers("padding", entry) for entry in entries]
    if any(len(pair) > 2 for pair in ends):
        raise Error(f"padding takes a number or (begin, end) for each axis, not {padding!r}")
    return [(pair[0], pair[-1]) for pair in ends]


def _fields(given: Quantization, input_dtype: str) -> dict[str, Any]:
    """Each field as plain numbers, with its default filled in."""
    fields = {name: np.asarray(value).tolist() for name, value in vars(given).items()}
    for name in ("weight_scale", "weight_zero_point", "multiplier", "shift"):
        fields[name] = [] if fields[name] is None else np.atleast_1d(fields[name]).tolist()
    gives_bytes = given.output_scale is not None or given.multiplier is not None
    default_dtype = input_dtype if gives_bytes else "int32"
    return fields | {
        "input_dtype": input_dtype,
        "output_dtype": np.dtype(
            default_dtype if given.output_dtype is None else given.output_dtype
        ).name,
        "output_scale": 1.0 if given.output_scale is None else fields["output_scale"],
        "rounding": given.rounding or ("onnx" if given.multiplier is None else "tflite"),
    }


class Conv:
    """One convolution with its weights packed, to run many times on inputs of any size.

    In the names of formats, HW stands for any number of spatial axes.

    Args:
        w: The weights, in floats, or with `quantization` in int8 or uint8. They are copied.
        bias: One value for each output channel.
        strides: One number for each spatial axis, or one for all. So are `dilations` and
            `output_padding`, which lengthens a transposed output at its end.
        padding: "valid", "same", "same_lower", a number, or for each axis a number or (begin, end).
        data_format: "NCHW", "NHWC", "CHW" or "HWC".
        kernel_format: "OIHW", "HWIO" or "OHWI". I counts the input channels of one group.
            Transposed OIHW weights are [C, O / groups, ...].
        kernel_shape: If given, the weights are checked against it.
        quantization: Makes it an integer convolution.
        input_dtype: With `quantization`, the type of the input: "uint8", "int8" or "float32".
        threads: As for `load`. So are `precision` and `provider`.

    Raises:
        Error: The arguments contradict each other. The message names the values.
    """

    def __init__(
        self,
        w: ArrayLike,
        bias: ArrayLike | None = None,
        strides: PerAxis = 1,
        dilations: PerAxis = 1,
        groups: int = 1,
        padding: Padding = "valid",
        data_format: str = "NCHW",
        kernel_format: str = "OIHW",
        *,
        transposed: bool = False,
        output_padding: PerAxis = 0,
        kernel_shape: Sequence[int] | None = None,
        quantization: Quantization | None = None,
        input_dtype: DTypeLike = "uint8",
        threads: int = 0,
        precision: str = "highest",
        provider: str = "swath",
    ) -> None:
        self._packed = PackedConv(
            w,
            bias,
            _integers("strides", strides),
            _integers("dilations", dilations),
            groups,
            padding if isinstance(padding, str) else "valid",
            _pads(padding),
            data_format,
            kernel_format,
            transposed,
            _integers("output_padding", output_padding),
            None if kernel_shape is None else _integers("kernel_shape", kernel_shape),
            None if quantization is None else _fields(quantization, np.dtype(input_dtype).name),
            threads,
            precision,
            provider,
        )
        self._summary = (
            f"weights={np.shape(w)}, {strides=}, {dilations=}, {groups=}, {padding=}, "
            f"{data_format=}, {kernel_format=}, {transposed=}"
        )

    def run(self, x: ArrayLike) -> NDArray[Any]:
        """Convolves `x`, of the weights' type or `input_dtype`, with the GIL released."""
        return self._packed.run(x)

    __call__ = run

    def __repr__(self) -> str:
        return f"Conv({self._summary})"

    def output_shape(self, shape: Sequence[int | str]) -> tuple[int | str, ...]:
        """Without running. A size may be a name, and what depends on one comes as a formula."""
        return tuple(self._packed.output_shape(list(shape)))

    def cost(self, shape: Sequence[int]) -> Cost:
        """By the definition, for an input of this shape."""
        return Cost(*self._packed.cost(list(shape)))


def conv(x: ArrayLike, w: ArrayLike, *args: Any, **kwargs: Any) -> NDArray[Any]:
    """Convolves `x` once. Takes the arguments of `Conv`, which is quicker for repeated use."""
    x = np.asarray(x)
    return Conv(w, *args, input_dtype=x.dtype, **kwargs).run(x)


def conv_transpose(x: ArrayLike, w: ArrayLike, *args: Any, **kwargs: Any) -> NDArray[Any]:
    """The transposed form of `conv`."""
    return conv(x, w, *args, transposed=True, **kwargs)
