"""Models with control flow, functions, or shapes that depend on their data."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx.parser
import pytest
from numpy.testing import assert_array_equal

import swath
from onnx_models import assert_matches, normal, run_peer

HEADER = '<ir_version: 9, opset_import: ["": 18, "local": 1]>'


def parse(text):
    return onnx.parser.parse_model(HEADER + text)


def load(text, **options):
    return swath.load(parse(text).SerializeToString(), **options)


def check_runs(text, *all_feeds):
    """One loaded model gives ONNX Runtime's answers to each of the feeds, twice over."""
    model = load(text)
    for feeds in all_feeds * 2:
        expected = run_peer(parse(text), feeds)
        for actual, wanted in zip(model.run(feeds).values(), expected, strict=True):
            assert_matches(actual, wanted)


POSITIVES = """
    g (float[n] x) => (float[m] y) <float zero = {0}, int64[1] first = {0}> {
        is_positive = Greater(x, zero)
        places = NonZero(is_positive)
        picked = Gather(x, places)
        squared = Mul(picked, picked)
        y = Squeeze(squared, first)
    }"""


def test_later_nodes_follow_a_size_that_the_data_decides():
    check_runs(POSITIVES, *({"x": normal(n)} for n in (5, 6, 70, 1)), {"x": -np.ones(3, "f")})


def test_callers_may_run_a_script_at_once():
    model = load(POSITIVES)
    inputs = [normal(n) for n in range(1, 60)]
    with ThreadPoolExecutor(4) as pool:
        for x, outputs in zip(inputs, pool.map(model.run, inputs), strict=True):
            assert_array_equal(outputs["y"], x[x > 0] ** 2)


def test_a_shape_given_as_an_input_may_change_in_place():
    model = load("g (float[6] x, int64[2] to) => (float[a, b] y) { y = Reshape(x, to) }")
    shape = np.array([2, 3])
    assert model.run({"x": normal(6), "to": shape})["y"].shape == (2, 3)
    shape[:] = 6, 1
    assert model.run({"x": normal(6), "to": shape})["y"].shape == (6, 1)
    with pytest.raises(swath.Error, match="Reshape"):
        model.run({"x": normal(6), "to": np.array([4, 4])})


def test_branches_read_what_is_around_them_and_may_differ_in_shape():
    text = """
        g (bool c, float[n] x) => (float[m] y) {
            r = Relu(x)
            y = If(c) <then_branch = a () => (float[m] t) { t = Concat<axis = 0>(r, x) },
                       else_branch = b () => (float[m] e) { e = Neg(r) }>
        }"""
    check_runs(text, *({"c": np.array(c), "x": normal(n)} for c in (True, False) for n in (2, 5)))


def test_a_loop_stops_by_count_or_condition_and_its_state_may_grow():
    text = """
        g (int64 count, float[2] x) => (float[m] y, float[k] sums)
          <bool yes = {1}, float top = {9}> {
            y, sums = Loop(count, yes, x) <
                body = b (int64 i, bool c, float[m] s) => (bool go, float[m] longer, float sum) {
                    longer = Concat<axis = 0>(s, x)
                    sum = ReduceSum<keepdims = 0>(longer)
                    go = Less(sum, top)
                }>
        }"""
    check_runs(text, *({"count": np.array(n), "x": np.ones(2, "f")} for n in (0, 2, 50)))


def test_an_output_never_shares_memory_with_the_model():
    model = load("""
        g (bool c) => (float[2] y) <float[2] k = {1, 2}> {
            y = If(c) <then_branch = a () => (float[2] t) { t = Identity(k) },
                       else_branch = b () => (float[2] e) { e = Neg(k) }>
        }""")
    model.run(np.array(True))["y"][:] = 0
    assert_array_equal(model.run(np.array(True))["y"], [1, 2])


def test_an_unsupported_operator_in_a_branch_is_reported_at_load():
    with pytest.raises(swath.Error, match="unsupported operator: Det"):
        load("""
            g (bool c, float[2, 2] x) => (float y) {
                y = If(c) <then_branch = a () => (float t) { t = Det(x) },
                           else_branch = b () => (float e) { e = ReduceSum<keepdims = 0>(x) }>
            }""")


def test_functions_take_attributes_and_call_each_other():
    text = """
        g (float[4] x) => (float[4] y) {
            t = local.Twice<slope = 0.5>(x)
            y = local.Leaky(t)
        }
        <domain: "local", opset_import: ["": 18, "local": 1]>
        Twice <slope> (x) => (y) {
            t = local.Leaky<slope: float = @slope>(x)
            y = local.Leaky<slope: float = @slope>(t)
        }
        <domain: "local", opset_import: ["": 18]>
        Leaky <slope: float = 0.25> (x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) }"""
    assert_array_equal(load(text).run(np.float32([-16, 0, 1, -32]))["y"], [-1, 0, 1, -2])


def test_a_function_that_calls_itself_is_refused():
    with pytest.raises(swath.Error, match="nest"):
        load("""
            g (float[1] x) => (float[1] y) { y = local.F(x) }
            <domain: "local", opset_import: ["local": 1]> F (x) => (y) { y = local.F(x) }""")


TWO_LAYERS = """
    g (float[n, c, t] x, float[1] gain) => (float[n, 1, t] y) <float[1, 2, 1] w = {1, -1}> {
        positive = Relu(x)
        mixed = Conv(positive, w)
        y = Mul(mixed, gain)
    }"""


def test_the_first_weights_fix_an_input_s_channels():
    model = load(TWO_LAYERS)
    assert model.inputs[0].shape == ("n", 2, "t")
    with pytest.raises(swath.Error, match=r'input "x" must be float32\[n, 2, t\]'):
        model.run({"x": normal(1, 3, 4), "gain": normal(1)})


def test_outputs_chooses_inner_tensors_and_drops_the_rest():
    model = load(TWO_LAYERS, outputs=["mixed", "positive"])
    assert [info.name for info in model.inputs + model.outputs] == ["x", "mixed", "positive"]
    x = np.float32([[[3, -1], [1, 2]]])
    assert_array_equal(model.run(x)["mixed"], [[[2, -2]]])
    assert list(model.run({"x": x, "gain": normal(1)})) == ["mixed", "positive"]
    with pytest.raises(swath.Error, match='no tensor "mixd"'):
        load(TWO_LAYERS, outputs=["mixd"])
