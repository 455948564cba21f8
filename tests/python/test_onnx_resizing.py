"""ONNX's Resize, Upsample and GridSample."""

import numpy as np
import pytest

from onnx_models import check, floats, ints, normal

X = normal(1, 2, 5, 8)
MAPPINGS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("rounding", ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
def test_nearest(mapping, rounding):
    options = {"coordinate_transformation_mode": mapping, "nearest_mode": rounding}
    check("Resize", X, None, floats(1, 1, 2, 0.5), **options)


@pytest.mark.parametrize("varying", [(), (2, 3)])
@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("sizes", [(7, 13), (1, 3)])
def test_linear(sizes, mapping, varying):
    options = {"coordinate_transformation_mode": mapping, "varying": varying}
    check("Resize", X, None, None, ints(1, 2, *sizes), mode="linear", **options)


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("width", [9, 37, 100])
def test_long_rows_of_one_channel_or_a_few(width, mode, isa, monkeypatch):
    monkeypatch.setenv("SWATH_ISA", isa)
    check("Resize", normal(1, 2, 3, 41), None, None, ints(1, 2, 5, width), mode=mode)
    check("Resize", normal(1, 3, 41, 3), None, None, ints(1, 5, width, 3), mode=mode)


def test_nearest_keeps_infinity_in_its_place():
    check("Resize", np.where(X > 1, np.float32("inf"), X), None, floats(1, 1, 2, 3))


@pytest.mark.parametrize("varying", [(), (2, 3)])
def test_a_scale_need_not_give_a_whole_size(varying):
    check(
        "Resize", X, None, floats(1.7, 0.6), opset=18, axes=[3, 2], mode="linear", varying=varying
    )


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_each_older_form(mode):
    check("Upsample", X, opset=7, mode=mode, scales=[1.0, 1.0, 2.0, 1.5])
    check("Upsample", X, floats(1, 1, 2, 3), opset=9, mode=mode)
    check("Resize", X, floats(1, 1, 0.6, 0.5), opset=10, mode=mode)
    check("Resize", X, floats(1, 1, 0.6, 1.7), opset=10, mode=mode)
    check("Resize", X, floats(), floats(), ints(1, 2, 10, 4), opset=11, mode=mode)


@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("attributes", [{}, {"exclude_outside": 1, "cubic_coeff_a": -0.5}])
def test_cubic(attributes, mapping):
    options = {"coordinate_transformation_mode": mapping, **attributes}
    check("Resize", X, None, None, ints(1, 2, 7, 3), mode="cubic", **options)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_antialias_widens_the_filter(mode):
    check("Resize", X, None, floats(1, 1, 0.6, 0.3), opset=19, mode=mode, antialias=1)


def test_the_symmetric_mapping_centers_a_rounded_size():
    options = {"coordinate_transformation_mode": "half_pixel_symmetric", "opset": 19}
    check("Resize", X, None, floats(1, 1, 1.7, 0.7), mode="linear", **options)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_a_crop_may_reach_outside(mode):
    region = floats(0, 0, 0.1, -0.2, 1, 1, 1.3, 0.7)
    options = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 9.0}
    check("Resize", X, region, None, ints(1, 2, 4, 6), mode=mode, **options)


@pytest.mark.parametrize("policy", ["not_larger", "not_smaller"])
def test_sizes_may_keep_the_aspect_ratio(policy):
    options = {"keep_aspect_ratio_policy": policy, "axes": [2, 3], "opset": 19}
    check("Resize", X, None, None, ints(7, 7), mode="linear", **options)


@pytest.mark.parametrize("align_corners", [0, 1])
@pytest.mark.parametrize("padding_mode", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
def test_grid_sample(mode, padding_mode, align_corners):
    options = {"mode": mode, "padding_mode": padding_mode, "align_corners": align_corners}
    check("GridSample", normal(2, 3, 5, 8), normal(2, 4, 6, 2), opset=20, **options)
