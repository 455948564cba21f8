"""ONNX's own node tests, through `swath.backend`: each passes or is refused by name."""

import re
import warnings
from collections import defaultdict

import numpy as np
import onnx
import pytest
from onnx.backend.test.loader import load_model_tests

import swath
import swath.backend
from onnx_models import check_model

# The answers that these expect are not those of the operators' definitions. The inverse DFT's holds
# its generator's rounding noise where the result is 0, the LogSoftmax that is expanded for older
# opsets cannot reach its own, and the pool's counts an overhang as padding.
DISPUTED = re.compile(
    "test_(dft_inverse.*|logsoftmax_small_log_probability_.*_expanded.*"
    "|averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True)"
)


def as_array(value):
    return onnx.numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def is_plain(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype.char in "?efdbhilqBHILQ"


def outcome_of(case):
    """Whether it passes, is refused or is wrong, and why. None if its data is not plain tensors."""
    data_sets = [[list(map(as_array, part)) for part in data] for data in case.data_sets]
    ports = [*case.model.graph.input, *case.model.graph.output]
    if not all(port.type.HasField("tensor_type") for port in ports):
        return None
    if not all(is_plain(value) for data in data_sets for part in data for value in part):
        return None
    try:
        model = swath.backend.prepare(case.model, threads=1)
        for inputs, outputs in data_sets:
            for actual, expected in zip(model.run(inputs), outputs, strict=True):
                assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
                if expected.dtype.kind == "f":
                    np.testing.assert_allclose(actual, expected, case.rtol, case.atol)
                else:
                    np.testing.assert_array_equal(actual, expected)
    except swath.Error as error:
        return "refused", str(error)
    except AssertionError as error:
        return "wrong", str(error)
    return "passes", ""


@pytest.fixture(scope="module")
def cases():
    with warnings.catch_warnings(action="ignore"):  # Some cases overflow on purpose.
        return load_model_tests(kind="node")


@pytest.fixture(scope="module")
def outcomes(cases):
    by_kind = defaultdict(dict)
    for case in cases:
        if outcome := outcome_of(case):
            by_kind[outcome[0]][case.name] = outcome[1]
    return by_kind


def test_most_pass(outcomes):
    assert len(outcomes["passes"]) >= 1400  # Of 1,970 in onnx 1.24.


def test_none_is_wrong(outcomes):
    assert [name for name in outcomes["wrong"] if not DISPUTED.fullmatch(name)] == []


def test_onnxruntime_agrees_on_the_disputed_ones(cases, outcomes):
    for case in filter(lambda case: case.name in outcomes["wrong"], cases):
        case.model.ir_version = 10  # It refuses the newest.
        names = [port.name for port in case.model.graph.input]
        check_model(case.model, dict(zip(names, case.data_sets[0][0], strict=True)))


def test_each_refusal_names_what_is_not_supported(outcomes):
    assert {name: why for name, why in outcomes["refused"].items() if "support" not in why} == {}
