"""ONNX's Resize and Upsample."""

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
    check("Resize", X, floats(), floats(), ints(1, 2, 10, 4), opset=11, mode=mode)
