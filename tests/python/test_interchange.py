"""Models and arrays that come from, or go to, somewhere else: DLPack, given outputs and pickles."""

import copy
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import onnx
import pytest
from numpy.testing import assert_array_equal

import swath
from tiny_models import convolutions, noise, sum_and_difference, unary

X = noise(1, 8, 5, 6)
# With this many channels, a file is held open rather than copied.
WIDE = 400


class Foreign:
    """A tensor that speaks only DLPack."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)


@pytest.mark.parametrize("array", [noise(3, 4), noise(4, 3).T, noise(6, 4)[::2]])
def test_dlpack_tensors_are_read_whatever_their_strides(array):
    assert_array_equal(swath.load(unary("Neg", [3, 4])).run(Foreign(array))["y"], -array)


class TestGivenOutputs:
    def test_are_filled_and_returned(self):
        a, b = noise(2, 3), noise(2, 3, seed=1)
        out = {"difference": np.empty_like(a), "sum": np.empty_like(a)}
        result = swath.load(sum_and_difference([2, 3])).run({"a": a, "b": b}, out=out)
        assert list(result) == ["sum", "difference"]
        assert all(result[name] is out[name] for name in out)
        assert_array_equal([out["sum"], out["difference"]], [a + b, a - b])

    def test_one_needs_no_name_and_may_be_part_of_a_larger_array(self):
        batch = np.zeros((2, 3), np.float32)
        swath.load(unary("Neg", [3])).run(noise(3), out=batch[1])
        assert_array_equal(batch, [np.zeros(3), -noise(3)])

    @pytest.mark.parametrize(
        ("make", "cause"),
        [
            (lambda x: np.empty(4, np.float32), r"float32\[3\]"),
            (lambda x: np.empty(3), "float64"),
            (lambda x: np.empty(6, np.float32)[::2], "contiguous"),
            (lambda x: np.frombuffer(bytes(12), np.float32), "writable"),
            (lambda x: [0, 0, 0], "writable"),
            (lambda x: x, "overlaps"),
            (lambda x: {"z": x.copy()}, '"y"'),
            (lambda x: {}, "each"),
        ],
    )
    def test_a_wrong_one_is_refused(self, make, cause):
        x = noise(3)
        with pytest.raises(swath.Error, match=cause):
            swath.load(unary("Neg", [3])).run(x, out=make(x))


def run_on_x(model):
    return model.run(X)


class TestPickles:
    def test_keep_the_options_and_work_in_another_process(self):
        model = swath.load(convolutions(layers=2), threads=3, outputs=["hidden1"])
        assert copy.deepcopy(model).threads == 3
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            result = pool.submit(run_on_x, model).result()
        assert_array_equal(result["hidden1"], model.run(X)["hidden1"])

    def test_are_of_the_bytes_as_they_were_loaded(self):
        content = bytearray(convolutions())
        model = swath.load(content)
        content[:] = bytes(len(content))
        assert_array_equal(copy.copy(model).run(X)["y"], model.run(X)["y"])

    @pytest.mark.parametrize("channels", [8, WIDE])
    @pytest.mark.parametrize("is_external", [False, True])
    def test_need_none_of_the_files(self, tmp_path, channels, is_external):
        proto = onnx.load_from_string(convolutions(channels=channels))
        onnx.save(proto, tmp_path / "net.onnx", save_as_external_data=is_external, location="w.bin")
        model = swath.load(tmp_path / "net.onnx")
        for path in tmp_path.iterdir():
            path.unlink()
        twice_over = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model))))
        x = noise(1, channels, 2, 2)
        assert_array_equal(twice_over.run(x)["y"], model.run(x)["y"])

    def test_a_large_file_that_was_overwritten_is_named(self, tmp_path):
        (tmp_path / "net.onnx").write_bytes(convolutions(channels=WIDE))
        model = swath.load(tmp_path / "net.onnx")
        (tmp_path / "net.onnx").write_bytes(convolutions())
        with pytest.raises(swath.Error, match=r"net\.onnx was overwritten"):
            pickle.dumps(model)
