"""swath.conv and swath.Conv, against the definition in numpy."""

import re

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import swath

TOLERANCES = {np.float16: 2e-3, np.float32: 1e-5, np.float64: 1e-13}


def by_definition(x, w, strides, dilations, groups, pads):
    x = np.pad(x.astype(float), [(0, 0), (0, 0), *pads])
    spans = [(k - 1) * d + 1 for k, d in zip(w.shape[2:], dilations, strict=True)]
    sizes = [(n - span) // s + 1 for n, span, s in zip(x.shape[2:], spans, strides, strict=True)]
    y = np.zeros((len(x), groups, len(w) // groups, *sizes))
    for tap in np.ndindex(w.shape[2:]):
        window = x[(..., *tap_slices(tap, strides, dilations, sizes))]
        window = window.reshape(len(x), groups, -1, *sizes)
        y += np.einsum("ngc...,goc->ngo...", window, w[(..., *tap)].reshape(groups, -1, w.shape[1]))
    return y.reshape(len(x), len(w), *sizes)


def transposed_by_definition(x, w, strides, dilations, groups, pads, added):
    axes = zip(x.shape[2:], w.shape[2:], strides, dilations, strict=True)
    sizes = [(n - 1) * s + (k - 1) * d + 1 + added for n, k, s, d in axes]
    y = np.zeros((len(x), groups, w.shape[1], *sizes))
    grouped = x.astype(float).reshape(len(x), groups, -1, *x.shape[2:])
    for tap in np.ndindex(w.shape[2:]):
        y[(..., *tap_slices(tap, strides, dilations, x.shape[2:]))] += np.einsum(
            "ngc...,gco->ngo...", grouped, w[(..., *tap)].reshape(groups, -1, w.shape[1])
        )
    crop = [slice(begin, max(n - end, 0)) for n, (begin, end) in zip(sizes, pads, strict=True)]
    return y.reshape(len(x), -1, *sizes)[(..., *crop)]


def tap_slices(tap, strides, dilations, counts):
    axes = zip(tap, strides, dilations, counts, strict=True)
    return [slice(t * d, t * d + (n - 1) * s + 1, s) for t, s, d, n in axes]


def in_data_format(x, name):
    x = np.moveaxis(x, 1, -1) if name.endswith("C") else x
    return x if name.startswith("N") else x[0]


def in_kernel_format(w, name):
    if name == "HWIO":
        return np.moveaxis(w, (0, 1), (-1, -2))
    return np.moveaxis(w, 1, -1) if name == "OHWI" else w


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.data())
def test_every_form_equals_the_definition(data):
    rank = data.draw(st.integers(1, 4))

    def per_axis(values):
        return data.draw(st.lists(values, min_size=rank, max_size=rank))

    taps, strides, dilations = (per_axis(st.integers(1, 3)) for _ in range(3))
    pads = per_axis(st.tuples(st.integers(0, 2), st.integers(0, 2)))
    groups, channels, filters = (data.draw(st.sampled_from([1, 2, 4, 5])) for _ in range(3))
    dtype = data.draw(st.sampled_from(list(TOLERANCES)))
    transposed, has_bias = data.draw(st.booleans()), data.draw(st.booleans())
    data_format = data.draw(st.sampled_from(["NCHW", "NHWC", "CHW", "HWC"]))
    kernel_format = data.draw(st.sampled_from(["OIHW", "HWIO", "OHWI"]))
    extra = per_axis(st.integers(0, 12 // rank))
    sizes = [(k - 1) * d + 1 + more for k, d, more in zip(taps, dilations, extra, strict=True)]

    random = np.random.default_rng(sizes)
    x = random.standard_normal((2, groups * channels, *sizes)).astype(dtype)
    shape = (groups * channels, filters) if transposed else (groups * filters, channels)
    w = random.standard_normal((*shape, *taps)).astype(dtype)
    bias = random.standard_normal(groups * filters).astype(dtype) if has_bias else None
    form = (strides, dilations, groups, pads)
    added = data.draw(st.integers(0, 1)) if transposed else 0
    y = transposed_by_definition(x, w, *form, added) if transposed else by_definition(x, w, *form)
    assume(y.size > 0)
    if has_bias:
        y += bias.reshape(-1, *[1] * rank)

    x, y = in_data_format(x, data_format), in_data_format(y, data_format)
    arguments = (in_kernel_format(w, kernel_format), bias, *form, data_format, kernel_format)
    conv = swath.Conv(*arguments, transposed=transposed, output_padding=added)
    actual = conv.run(x)
    assert (actual.dtype, actual.shape, conv.output_shape(x.shape)) == (dtype, y.shape, y.shape)
    assert np.linalg.norm(actual - y) <= TOLERANCES[dtype] * np.linalg.norm(y)


@pytest.mark.parametrize(
    ("padding", "pads"),
    [("valid", (0, 0)), ("same", (1, 2)), ("same_lower", (2, 1)), (3, (3, 3)), ([2], (2, 2))],
)
def test_named_paddings(padding, pads):
    x, w = np.arange(7.0).reshape(1, 1, 7), np.float64([[[1, 10, 100, 1000]]])
    expected = by_definition(x, w, [2], [1], 1, [pads])
    assert_allclose(swath.conv(x, w, strides=2, padding=padding), expected)


def test_same_padding_multiplies_a_transposed_size_by_the_stride():
    y = swath.conv_transpose(
        np.ones((1, 2, 5, 4)), np.ones((2, 3, 3, 3)), strides=2, padding="same"
    )
    assert y.shape == (1, 3, 10, 8)


def test_weights_may_change_between_calls_and_a_conv_keeps_its_own():
    x, w = np.ones((1, 2, 4), np.float32), np.ones((1, 2, 1), np.float32)
    kept = swath.Conv(w)
    for scale in (2, 3):
        w[:] = scale
        assert_allclose(swath.conv(x, w), 2 * scale)
        assert_allclose(kept(x), 2)


def test_shape_and_cost_need_no_run():
    conv = swath.Conv(np.zeros((8, 2, 5), np.float32), np.zeros(8, np.float32), groups=2)
    assert conv.output_shape(["batch", 4, "time"]) == ("batch", 8, "time - 4")
    assert conv.cost([3, 4, 14]) == (3 * 8 * 10 * 2 * 5, 8 * 2 * 5 + 8)


@pytest.mark.parametrize(
    ("x_shape", "options", "values"),
    [
        ((1, 4, 9), {}, "[1, 4, 9]"),
        ((1, 5, 9, 9), {}, "[1, 5, 9, 9]"),
        ((1, 16, 9, 9), {"groups": 4}, "6 output channels do not divide into 4"),
        ((1, 4, 9, 9), {"groups": 0}, "not 0"),
        ((1, 4, 9, 9), {"bias": np.zeros(5)}, "[6], but got [5]"),
        ((1, 4, 9, 9), {"kernel_shape": (3, 2)}, "[3, 2]"),
        ((1, 4, 9, 9), {"strides": (1, 1, 1)}, "[1, 1, 1]"),
        ((1, 4, 9, 9), {"strides": 0}, "stride"),
        ((1, 4, 9, 9), {"strides": 1.5}, "1.5"),
        ((1, 4, 9, 9), {"padding": "full"}, '"full"'),
        ((1, 4, 9, 9), {"padding": -1}, "negative"),
        ((1, 4, 9, 9), {"data_format": "NWHC"}, '"NWHC"'),
        ((1, 4, 2, 9), {}, "spans 3"),
    ],
)
def test_contradictions_are_refused_with_their_values(x_shape, options, values):
    with pytest.raises(swath.Error, match=re.escape(values)):
        swath.conv(np.zeros(x_shape), np.zeros((6, 4, 3, 3)), **options)


@pytest.mark.parametrize(("x_type", "w_type"), [("float32", "int32"), ("int32", "float32")])
def test_types_must_be_one_float_type(x_type, w_type):
    with pytest.raises(swath.Error, match="int32"):
        swath.conv(np.zeros((1, 1, 3), x_type), np.zeros((1, 1, 1), w_type))
