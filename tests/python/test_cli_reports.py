"""The commands that report on a model: inspect, compare, bench and profile."""

import json
from pathlib import Path

import numpy as np
import pytest
from onnx import helper

import swath
from command import DEPARTURE, UNSUPPORTED, error_of, invoke, output_of, report_of
from tiny_models import convolutions, identity, noise, serialize, value

pytestmark = pytest.mark.usefixtures("empty_folder")


def classifier():
    """Only the layer "wide" rounds its results."""
    nodes = [
        helper.make_node("Relu", ["x"], ["positive"], "first"),
        helper.make_node(
            "MaxPool", ["positive"], ["pooled"], "pool", kernel_shape=[2, 2], strides=[2, 2]
        ),
        helper.make_node(
            "Conv",
            ["pooled", "w", "b"],
            ["sums"],
            "wide",
            dilations=[2, 1],
            strides=[1, 2],
            pads=[2, 0, 2, 1],
            group=2,
        ),
        helper.make_node("Relu", ["sums"], ["active"], "last"),
        helper.make_node("GlobalMaxPool", ["active"], ["y"], "all"),
    ]
    ports = [value("x", [1, 8, 20, 24])], [value("y", [1, 6, 1, 1])]
    return serialize(nodes, *ports, w=noise(6, 4, 3, 2), b=noise(6))


class TestInspect:
    def test_describes_each_layer_and_adds_up_the_costs(self):
        report = report_of(classifier(), "inspect net.onnx")
        assert report["inputs"] == [{"name": "x", "dtype": "float32", "shape": [1, 8, 20, 24]}]
        assert [layer["type"] for layer in report["layers"]] == [
            "Relu",
            "MaxPool",
            "Conv",
            "Relu",
            "GlobalMaxPool",
        ]
        assert report["layers"][2] == {
            "name": "wide",
            "type": "Conv",
            "dtype": "float32",
            "shape": [1, 6, 10, 6],
            "kernel": [3, 2],
            "strides": [1, 2],
            "dilations": [2, 1],
            "padding": [[2, 2], [0, 1]],
            "groups": 2,
            "parameters": 150,
            "multiply_adds": 360 * 24,
        }
        assert (report["parameters"], report["weight_bytes"]) == (150, 600)
        assert report["multiply_adds"] == 360 * 24
        assert report["working_bytes"] > 0
        assert report["receptive_fields"] == [
            {"axis": 2, "size": 10, "ends_early": True},
            {"axis": 3, "size": 4, "ends_early": True},
        ]
        assert not any(axis["streams"] for axis in report["streaming"])
        text = output_of(classifier(), "inspect net.onnx")
        assert "kernel 3x2, strides 1x2, dilations 2x1, padding 2x0+1, groups 2" in text
        assert "Multiply-adds: 8,640" in text

    def test_shows_what_optimisation_fused(self):
        layers = report_of(classifier(), "inspect net.onnx --optimized")["layers"]
        assert [layer["fused"] for layer in layers if layer["type"] == "conv"] == [["clamp"]]

    def test_sizes_that_vary_leave_only_the_costs_open(self):
        report = report_of(convolutions(layers=3), "inspect net.onnx")
        assert (report["parameters"], report["multiply_adds"]) == (8 * 8 * 9, None)
        assert [field["size"] for field in report["receptive_fields"]] == [7, 7]
        assert {"axis": 3, "streams": True, "delay": 3} in report["streaming"]
        assert "--shape" in output_of(convolutions(), "inspect net.onnx")
        report = report_of(convolutions(), "inspect net.onnx --shape 2x8x5x5")
        assert report["multiply_adds"] == 2 * 25 * 8 * 8 * 9

    def test_lists_all_unsupported_operators_at_once(self):
        nodes = [helper.make_node("Det", ["x"], ["d"]), helper.make_node("Bernoulli", ["d"], ["y"])]
        model = serialize(nodes, [value("x", [2, 2])], [value("y", [])])
        assert "Bernoulli, Det" in error_of(model, "inspect net.onnx", UNSUPPORTED)

    @pytest.mark.parametrize(("name", "field"), [("espcn_x3", 11), ("nafx_tcn", 13333)])
    def test_knows_the_receptive_fields_of_trained_models(self, shared, name, field):
        report = report_of((shared / "models" / f"{name}.onnx").read_bytes(), "inspect net.onnx")
        assert {(each["size"], each["ends_early"]) for each in report["receptive_fields"]} == {
            (field, False)
        }

    def test_a_model_with_control_flow_shows_the_branch_that_its_inputs_take(self, shared):
        model = (shared / "models" / "silero_vad.onnx").read_bytes()
        whole = report_of(model, "inspect net.onnx")
        taken = report_of(model, "inspect net.onnx sr=16000 --shape 1x576 --shape 2x1x128")
        counts = [
            sum(layer["type"] == "LSTM" for layer in each["layers"]) for each in (whole, taken)
        ]
        assert counts[0] > counts[1] == 1


class TestCompare:
    @pytest.fixture(autouse=True)
    def _input(self, empty_folder):
        np.save("x.npy", noise(1, 8, 20, 24))

    def test_a_faithful_plan_agrees_and_each_precision_shows_its_cost(self):
        report = report_of(convolutions(layers=2), "compare net.onnx x.npy")
        assert (report["agrees"], report["first_departure"]) == (True, None)
        assert 0 < report["outputs"][0]["error"] < 1e-6
        assert [each["precision"] for each in report["precisions"]] == ["highest", "high", "medium"]
        assert all(0 < each["error"] < 1e-2 and each["ms"] > 0 for each in report["precisions"])

    def test_names_the_first_layer_that_departs(self):
        error = error_of(classifier(), "compare net.onnx x.npy --tolerance 1e-12", DEPARTURE)
        assert '"wide" (Conv)' in error

    def test_names_the_first_saved_tensor_that_departs(self):
        names = ["y", "sums", "pooled"]
        saved = swath.load(classifier(), outputs=names).run(np.load("x.npy"))
        arguments = "compare net.onnx x.npy --expect y.npy"
        arguments += " --expect sums=sums.npy --expect pooled=pooled.npy"
        for name, array in saved.items():
            np.save(name, array)
        assert "agrees" in output_of(classifier(), arguments)
        np.save("y", saved["y"] * np.nan)
        np.save("sums", saved["sums"] * 2)
        result = invoke(classifier(), f"{arguments} --json")
        first = json.loads(result.stdout)["first_departure"]
        assert (result.returncode, first["name"]) == (DEPARTURE, 'node "wide" (Conv)')
        assert first["error"] == pytest.approx(0.5)

    def test_a_saved_tensor_of_another_shape_is_bad_usage(self):
        assert "[1, 8, 20, 24]" in error_of(classifier(), "compare net.onnx x.npy --expect x.npy")

    def test_follows_control_flow(self, shared):
        model = (shared / "models" / "silero_vad.onnx").read_bytes()
        arguments = "compare net.onnx sr=16000 --shape 1x576 --shape 2x1x128"
        assert report_of(model, arguments)["agrees"]
        assert "(Conv)" in error_of(model, f"{arguments} --tolerance 1e-12", DEPARTURE)


class TestTiming:
    def test_bench_reports_times_at_the_shape_asked_for(self):
        arguments = "bench net.onnx --shape x=2x8x9x10 --seconds 0.01 --threads 2"
        report = json.loads(output_of(convolutions(), f"{arguments} --json"))
        assert (report["inputs"], report["threads"]) == ({"x": [2, 8, 9, 10]}, 2)
        assert 0 < report["minimum_ms"] <= report["median_ms"]
        text = output_of(convolutions(), arguments)
        assert all(word in text for word in ("2x8x9x10", "load", "median", "minimum"))

    def test_bench_takes_a_batch_of_one_but_asks_for_other_open_sizes(self):
        assert "1x5" in output_of(identity(["batch", 5]), "bench net.onnx --seconds 0")
        assert "--shape x=" in error_of(convolutions(), "bench net.onnx")

    def test_profile_lists_each_stage_and_totals_them_by_algorithm(self):
        arguments = "profile net.onnx --shape 1x8x16x16 --runs 2"
        report = json.loads(output_of(convolutions(layers=2), f"{arguments} --json"))
        stages, totals = report["stages"], report["algorithms"]
        assert {"conv0", "conv1"} <= {stage["name"] for stage in stages}
        assert sum(total["stages"] for total in totals) == len(stages)
        assert sum(total["ms"] for total in totals) == pytest.approx(sum(s["ms"] for s in stages))
        text = output_of(convolutions(layers=2), arguments)
        assert all(stage["name"] in text and stage["algorithm"] in text for stage in stages)

    def test_profile_writes_a_chrome_trace(self):
        np.save("x.npy", noise(1, 8, 16, 16))
        output_of(convolutions(), "profile net.onnx x.npy --trace trace.json")
        events = json.loads(Path("trace.json").read_text())["traceEvents"]
        assert "conv0" in {event["name"] for event in events}
        assert all(e["ph"] == "X" and e["ts"] >= 0 and e["dur"] >= 0 for e in events)
