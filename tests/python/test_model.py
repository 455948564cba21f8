"""The Python interface: loading, describing and running a model."""

import gc
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import swath
from tiny_models import convolutions, identity, noise, sum_and_difference, unary

DTYPES = [
    *(f"float{bits}" for bits in (16, 32, 64)),
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    "bool",
]


@pytest.fixture(scope="module")
def negate():
    return swath.load(unary("Neg", ["rows", "columns"]))


@pytest.mark.parametrize("spell", [str, Path])
def test_loads_a_path_and_needs_the_file_no_longer(tmp_path, spell):
    path = tmp_path / "réseau.onnx"
    path.write_bytes(convolutions())
    model = swath.load(spell(path))
    path.write_bytes(b"")
    x = noise(1, 8, 5, 5)
    assert_array_equal(model.run(x)["y"], swath.load(convolutions()).run(x)["y"])


@pytest.mark.parametrize("container", [bytes, bytearray, memoryview])
def test_loads_the_bytes_of_a_file(container):
    assert swath.load(container(identity([2]))).inputs[0].name == "x"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(swath.Error, match=r"absent\.onnx"):
        swath.load(tmp_path / "absent.onnx")


def test_takes_the_threads_asked_for():
    assert swath.load(identity([2]), threads=2).threads == 2
    assert swath.load(identity([2])).threads >= 1


@pytest.mark.parametrize("precision", ["highest", "high", "medium"])
def test_runs_at_each_precision(precision):
    model = swath.load(convolutions(), precision=precision)
    assert model.run(noise(1, 8, 6, 7))["y"].shape == (1, 8, 6, 7)


@pytest.mark.parametrize(("option", "value"), [("precision", "low"), ("threads", -1)])
def test_a_bad_option_is_named(option, value):
    with pytest.raises(swath.Error, match=option):
        swath.load(identity([2]), **{option: value})


def test_describes_inputs_and_outputs():
    model = swath.load(sum_and_difference(["batch", 3]))
    described = [(info.name, info.dtype, info.shape) for info in model.inputs + model.outputs]
    names = ["a", "b", "sum", "difference"]
    assert described == [(name, np.float32, ("batch", 3)) for name in names]
    assert isinstance(model.inputs[0].dtype, np.dtype)
    assert "TensorInfo(name='a', dtype=float32, shape=('batch', 3))" in repr(model)


def test_takes_inputs_in_any_order_and_gives_outputs_in_the_model_s():
    a, b = noise(2, 3), noise(2, 3, seed=1)
    outputs = swath.load(sum_and_difference([2, 3])).run({"b": b, "a": a})
    assert list(outputs) == ["sum", "difference"]
    assert_array_equal(outputs["sum"], a + b)
    assert_array_equal(outputs["difference"], a - b)


def test_takes_any_mapping(negate, tmp_path):
    np.savez(tmp_path / "inputs.npz", x=noise(2, 3))
    with np.load(tmp_path / "inputs.npz") as inputs:
        assert_array_equal(negate.run(inputs)["y"], -noise(2, 3))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_element_type_passes_through(dtype):
    x = np.array([0, 1, 100]).astype(dtype)
    model = swath.load(identity([3], dtype))
    assert model.inputs[0].dtype == dtype
    assert_array_equal(model.run(x)["y"], x, strict=True)


@pytest.mark.parametrize("x", [np.float32(2), np.array(2, np.float32), noise(0, 3)], ids=repr)
def test_scalars_and_empty_arrays_pass_through(x):
    model = swath.load(unary("Neg", [f"size{axis}" for axis in range(x.ndim)]))
    assert_array_equal(model.run(x)["y"], -x, strict=True)


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


LAYOUTS = {
    "transposed": lambda x: x.T,
    "stepped": lambda x: x[::2, ::3],
    "reversed": lambda x: x[::-1, ::-1],
    "broadcast": lambda x: np.broadcast_to(x[0], x.shape),
    "byte-swapped": lambda x: x.astype(">f4"),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reads_any_memory_layout(negate, layout):
    x = LAYOUTS[layout](noise(6, 9))
    assert_array_equal(negate.run(x)["y"], -x)


def numpy_bytes_allocated_by(call):
    """tracemalloc sees numpy's allocations but not the engine's, so it sees just the copies."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("writeable", [True, False])
def test_copies_neither_a_contiguous_input_nor_an_output(negate, writeable):
    x = noise(512, 512)
    x.flags.writeable = writeable
    assert numpy_bytes_allocated_by(lambda: negate.run(x)) < x.nbytes / 10
    assert numpy_bytes_allocated_by(lambda: negate.run(x.T)) >= x.nbytes


def test_lets_go_of_its_inputs(negate):
    x = noise(2, 3)
    references = sys.getrefcount(x)
    outputs = [negate.run(x), negate.run({"x": x})]
    assert sys.getrefcount(x) == references
    assert len(outputs) == 2


def test_an_output_is_the_caller_s_own():
    model = swath.load(identity([4]))
    x = np.ones(4, np.float32)
    first = model.run(x)["y"]
    first += 1
    model.run(x * 5)
    del model
    gc.collect()
    assert_array_equal(first, 2)
    assert_array_equal(x, 1)


def releases_the_gil(call):
    """With timed switches off, another thread can run only while `call` has released the GIL."""
    may_run, has_run = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and has_run.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        return any(call() and has_run.is_set() for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_load_releases_the_gil():
    file = convolutions(layers=8, channels=32)
    assert releases_the_gil(lambda: swath.load(file, threads=1))


def test_run_releases_the_gil():
    model, x = swath.load(convolutions(layers=8), threads=1), noise(1, 8, 64, 64)
    assert releases_the_gil(lambda: model.run(x))


@pytest.mark.parametrize("threads", [1, 2])
def test_several_threads_run_one_model_at_different_sizes(threads):
    file = convolutions(layers=3, channels=16)
    inputs = [noise(1, 16, 20 + i, 40 - i, seed=i) for i in range(8)]
    alone, shared_model = swath.load(file, threads=1), swath.load(file, threads=threads)
    expected = [alone.run(x)["y"] for x in inputs]
    with ThreadPoolExecutor(4) as pool:
        for outputs, y in zip(pool.map(shared_model.run, inputs * 10), expected * 10, strict=True):
            assert_array_equal(outputs["y"], y)


GOOD = noise(2, 3)
REFUSED = {
    "unknown name": ({"a": GOOD, "b": GOOD, "c": GOOD}, '"c"'),
    "missing input": ({"a": GOOD}, '"b"'),
    "name that is no string": ({0: GOOD}, "string"),
    "one array for two inputs": (GOOD, "input"),
    "wider float": ({"a": GOOD.astype(np.float64), "b": GOOD}, "float64"),
    "strided wider float": ({"a": GOOD.astype(np.float64)[::-1], "b": GOOD}, "float64"),
    "integer": ({"a": GOOD.astype(np.int32), "b": GOOD}, "int32"),
    "complex": ({"a": GOOD.astype(np.complex64), "b": GOOD}, '"a".*complex64'),
    "list of floats": ({"a": GOOD.tolist(), "b": GOOD}, "float64"),
    "none": ({"a": GOOD, "b": None}, '"b".*NoneType'),
    "text": ({"a": "photo.jpg", "b": GOOD}, '"a".*str'),
    "wrong rank": ({"a": GOOD[None], "b": GOOD}, r"\[1, 2, 3\]"),
    "wrong size": ({"a": GOOD, "b": noise(2, 4)}, r"\[2, 4\]"),
}


@pytest.mark.parametrize(("inputs", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refused_call_names_its_cause_and_leaves_the_model_usable(inputs, cause):
    model = swath.load(sum_and_difference([2, 3]))
    with pytest.raises(swath.Error, match=cause):
        model.run(inputs)
    assert_array_equal(model.run({"a": GOOD, "b": GOOD})["sum"], 2 * GOOD)


def test_a_name_that_is_not_utf8_still_serves_as_a_key():
    model = swath.load(unary("Neg", [2, 3], x="cafe").replace(b"cafe", b"caf\xe9"))
    assert_array_equal(model.run({model.inputs[0].name: GOOD})["y"], -GOOD)
    with pytest.raises(swath.Error, match="caf"):
        model.run({})
