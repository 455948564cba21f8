"""Integer convolution is exact on every instruction set, against numpy in int64."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import swath

INSTRUCTION_SETS = ["baseline", "avx2", "avxvnni", "avx512bw", "avx512"]


def exact_sums(x, w, bias, zx, zw, **geometry):
    """float64 convolution holds these sums exactly, and shares no code with the integer one."""
    w = w.astype(np.float64)
    filters_axis = 1 if geometry.get("transposed") else 0
    w -= np.reshape(zw, [-1 if axis == filters_axis else 1 for axis in range(w.ndim)])
    return swath.conv(x.astype(np.float64) - zx, w, bias.astype(np.float64), **geometry).astype(
        np.int64
    )


def scaled(sums, multiplier, shift, rounding):
    """The formats' definitions, in Python's unbounded integers."""
    sums, multiplier, shift = (np.asarray(a).astype(object) for a in (sums, multiplier, shift))
    if rounding == "tflite_single":
        return (sums * multiplier + 2 ** (30 - shift)) >> (31 - shift)
    high = ((sums << np.maximum(shift, 0)) * multiplier + 2**30) >> 31
    down = np.maximum(-shift, 0)
    return np.sign(high) * ((abs(high) + 2**down // 2) >> down)


def on_each_instruction_set(compute):
    with pytest.MonkeyPatch.context() as patch:
        for name in INSTRUCTION_SETS:
            patch.setenv("SWATH_ISA", name)
            yield compute()


def random_bytes(random, dtype, shape):
    info = np.iinfo(dtype)
    if random.random() < 0.2:
        return random.choice([info.min, info.max], shape).astype(dtype)
    return random.integers(info.min, info.max, shape, dtype, endpoint=True)


@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32))
def test_every_form_is_exact(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def zero_points(dtype, count=None):
        return random.choice([0, 128, 255, random.integers(256)], count) + np.iinfo(dtype).min

    rank = pick(1, 2, 2, 3)
    groups, channels, filters = pick(
        (1, pick(1, 3, 4, 7, 32), pick(1, 10, 33, 80)),
        (3, pick(1, 2, 8), pick(2, 17)),
        (pick(3, 16, 40, 70), 1, 1),
    )
    transposed = random.random() < 0.25
    taps = random.integers(1, 6 if rank < 3 else 3, rank)
    geometry = {
        "strides": random.integers(1, 4, rank),
        "dilations": random.choice([1, 1, 2], rank),
        "groups": groups,
        "padding": pick("same", [tuple(random.integers(0, 2, 2)) for _ in range(rank)]),
        "transposed": transposed,
    }
    x_type, w_type, y_type = (pick(np.uint8, np.int8) for _ in range(3))
    x = random_bytes(
        random,
        x_type,
        (
            pick(1, 2),
            groups * channels,
            *(2 * taps + 1 + random.integers(0, 150 // 5 ** (rank - 1), rank)),
        ),
    )
    w = random_bytes(
        random,
        w_type,
        (groups * channels, filters, *taps) if transposed else (groups * filters, channels, *taps),
    )
    outputs = groups * filters
    bias = random.integers(-9000, 9000, outputs, np.int32)
    zx, zy = zero_points(x_type), zero_points(y_type)
    zw = pick(
        np.iinfo(w_type).min + 128,
        zero_points(w_type, None if transposed and groups > 1 else outputs),
    )
    sums = exact_sums(x, w, bias, zx, zw, **geometry)

    def check(expected, **fields):
        quantization = swath.Quantization(input_zero_point=zx, weight_zero_point=zw, **fields)
        for actual in on_each_instruction_set(
            lambda: swath.conv(x, w, bias, quantization=quantization, **geometry)
        ):
            assert_array_equal(actual, expected, strict=True)

    check(sums.astype(np.int32))
    low, high = np.iinfo(y_type).min, np.iinfo(y_type).max
    low, high = pick((low, high), (zy, high), (low + 9, high - 70))
    output = {
        "output_dtype": y_type,
        "output_zero_point": zy,
        "output_min": low,
        "output_max": high,
    }
    along_channels = (-1,) + (1,) * rank
    # A power of two makes many ties.
    factors = np.float32(
        2.0 ** random.integers(-12, -6, outputs) * pick(1, random.uniform(1, 2, outputs))
    )
    rounding = pick("onnx", "tflite", "tflite_single")
    if rounding == "onnx":
        steps = np.rint(sums.astype(np.float32) * factors.reshape(along_channels))
    else:
        fractions, shifts = np.frexp(factors.reshape(along_channels).astype(np.float64))
        steps = scaled(sums, (fractions * 2**31).astype(np.int64), shifts, rounding)
    check(
        np.clip(steps + zy, low, high).astype(y_type),
        weight_scale=factors,
        output_scale=1,
        rounding=rounding,
        **output,
    )


@pytest.mark.parametrize("rounding", ["tflite", "tflite_single"])
def test_ready_made_multipliers_are_exact_for_any_sum_and_shift(rounding):
    random = np.random.default_rng(0)
    count = 6000
    shifts = random.integers(-31, 31, count)
    multipliers = random.choice(
        [0, 1, 2**30, 2**31 - 1, *random.integers(2**31, size=6), 12345], count
    )
    magnitudes = np.minimum(2.0 ** (37 - shifts) / np.maximum(multipliers, 1), 2**31 - 300)
    bias = (
        magnitudes * random.choice([-1, 1, 0.5, -0.25, *random.uniform(-1, 1, 4)], count)
    ).astype(np.int32)
    x = np.arange(256, dtype=np.uint8).reshape(1, 1, 256)
    quantization = swath.Quantization(
        input_zero_point=128,
        multiplier=multipliers,
        shift=shifts,
        output_zero_point=128,
        rounding=rounding,
    )
    sums = bias[:, None].astype(np.int64) + np.arange(-128, 128)
    expected = np.clip(scaled(sums, multipliers[:, None], shifts[:, None], rounding) + 128, 0, 255)
    for actual in on_each_instruction_set(
        lambda: swath.conv(x, np.ones((count, 1, 1), np.int8), bias, quantization=quantization)
    ):
        assert_array_equal(actual[0], expected.astype(np.uint8))


@pytest.mark.parametrize(
    ("zx", "zw", "weight"), [(0, 0, -128), (255, 0, 127), (0, -128, 127), (255, 127, -128)]
)
def test_the_largest_sums_are_exact(zx, zw, weight):
    depth = (2**31 - 1) // (255 * abs(weight - zw))
    x, w = np.full((1, depth, 2), 255 - zx, np.uint8), np.full((3, depth, 1), weight, np.int8)
    quantization = swath.Quantization(input_zero_point=zx, weight_zero_point=zw)
    for actual in on_each_instruction_set(lambda: swath.conv(x, w, quantization=quantization)):
        assert_array_equal(actual, depth * (255 - 2 * zx) * (weight - zw))


def test_a_hybrid_convolution_quantises_each_image_by_itself():
    steps = np.array([[127, -64, 3], [0, 0, 0], [-127, 1, 90]])
    x = np.float32((steps + [0, 0.3, -0.3] * (steps != 0)) * [[0.5], [1], [1000]]).reshape(3, 1, 3)
    y = swath.conv(
        x, np.int8([[[4]]]), np.float32([1]), quantization=swath.Quantization(weight_scale=0.25)
    )
    assert_allclose(y[:, 0], steps * [[0.5], [1], [1000]] + 1, rtol=1e-6)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"input_zero_point": 256}, "256 is outside the range of uint8"),
        ({"weight_zero_point": [1, 2]}, "2 weight scales or zero points do not suit 3 filters"),
        ({"output_scale": 0.0}, "positive and finite"),
        ({"multiplier": 5, "shift": 40}, "not 5 and 40"),
        ({"multiplier": 5, "shift": 0, "rounding": "onnx"}, "TFLite's roundings"),
        ({"output_max": 6}, "8-bit output"),
        ({"input_zero_point": 0.5}, "input_zero_point cannot be 0.5"),
    ],
)
def test_a_wrong_quantization_is_named(fields, words):
    with pytest.raises(swath.Error, match=words):
        swath.conv(
            np.zeros((1, 2, 4), np.uint8),
            np.zeros((3, 2, 1), np.int8),
            quantization=swath.Quantization(**fields),
        )
