"""swath.ort beside the module that it stands in for."""

import pickle

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_array_equal

import swath
from swath import ort
from tiny_models import identity, noise, sum_and_difference


def both(model):
    return ort.InferenceSession(model), onnxruntime.InferenceSession(model)


@pytest.mark.parametrize("names", [None, [], ["difference"], ["difference", "sum"]])
def test_runs_give_the_same_list(names):
    feed = {"a": noise(1, 2), "b": [[1, 2]]}
    ours, theirs = both(sum_and_difference([1, 2]))
    assert_array_equal(ours.run(names, feed), theirs.run(names, feed), strict=True)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int64", "uint8", "bool"])
def test_inputs_and_outputs_are_described_alike(dtype):
    ours, theirs = (
        [
            (port.name, port.type, port.shape)
            for port in session.get_inputs() + session.get_outputs()
        ]
        for session in both(identity(["batch", None, 3], dtype))
    )
    assert ours == theirs


def test_metadata_is_the_same_down_to_its_control_characters():
    proto = onnx.load_from_string(identity([1]))
    proto.producer_name, proto.domain, proto.model_version = "writer", "org.example", 7
    proto.doc_string, proto.graph.doc_string = "About\nit", "Its graph"
    onnx.helper.set_model_props(proto, {"character": "a\n\t\n字\x1b\\x", "empty": ""})
    ours, theirs = (session.get_modelmeta() for session in both(proto.SerializeToString()))
    assert vars(ours) == {name: getattr(theirs, name) for name in vars(ours)}


@pytest.mark.parametrize("name", ["GraphOptimizationLevel", "ExecutionMode", "ExecutionOrder"])
def test_enumerations_have_the_same_members(name):
    theirs = getattr(onnxruntime, name).__members__
    assert {each.name: int(each) for each in getattr(ort, name)} == {
        key: int(each) for key, each in theirs.items()
    }


def test_another_provider_gets_a_warning_and_the_cpu():
    with pytest.warns(UserWarning, match="CUDA"):
        session = ort.InferenceSession(identity([1]), providers=[("CUDAExecutionProvider", {})])
    assert session.get_providers() == ort.get_available_providers() == ["CPUExecutionProvider"]


def test_a_wrong_or_terminated_run_raises():
    session = pickle.loads(pickle.dumps(ort.InferenceSession(identity([1]))))
    feed = {"x": np.ones(1, np.float32)}
    with pytest.raises(swath.Error, match="no output 'z'"):
        session.run(["z"], feed)
    with pytest.raises(swath.Error, match="cancelled"):
        session.run(None, feed, ort.RunOptions(terminate=True))
    assert session.run(None, feed, ort.RunOptions()) == [1]
