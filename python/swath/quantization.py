"""What makes a convolution an integer one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import DTypeLike


@dataclass(frozen=True, kw_only=True)
class Quantization:
    """A real value is `scale * (integer - zero_point)`.

    The weights are int8 or uint8. The input may be either, with an int32 bias, or float32 with a
    float32 bias. That is hybrid: each image is quantised as it comes, and the output is float32.

    Attributes:
        weight_scale: One, or one for each output channel. So are `weight_zero_point`, `multiplier`
            and `shift`.
        output_scale: Without this or a multiplier, the output is the int32 sums.
        output_dtype: "uint8", "int8" or "int32". The default for bytes is the input's type.
        output_min: With `output_max`, a clamp of the output's integers.
        rounding: "onnx", "tflite" (twice, as LiteRT's reference kernels do) or "tflite_single".
            The default is "onnx", or "tflite" with a multiplier.
        multiplier: `multiplier * 2 ** (shift - 31)` stands in for the three scales.
    """

    input_scale: float = 1.0
    input_zero_point: int = 0
    weight_scale: float | Sequence[float] = 1.0
    weight_zero_point: int | Sequence[int] = 0
    output_scale: float | None = None
    output_zero_point: int = 0
    output_dtype: DTypeLike | None = None
    output_min: int | None = None
    output_max: int | None = None
    rounding: Literal["onnx", "tflite", "tflite_single"] | None = None
    multiplier: int | Sequence[int] | None = None
    shift: int | Sequence[int] | None = None
