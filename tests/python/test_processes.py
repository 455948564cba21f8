"""A model in a process that forks, is confined, idles, or runs for a long time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import swath
from tiny_models import convolutions, noise

pytestmark = pytest.mark.usefixtures("empty_folder")

PRELUDE = """
import ctypes, os, signal, threading, time, numpy, swath
signal.alarm(120)
x = numpy.random.default_rng(0).random((1, 32, 64, 64), "f4")
threads = lambda: len(os.listdir("/proc/self/task"))
"""


def output_of(program):
    """In a fresh interpreter, whose threads and memory are the program's alone."""
    Path("net.onnx").write_bytes(convolutions(layers=2, channels=32))
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + program]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.check_output(command, text=True, env=environment).split()


def test_a_child_runs_a_model_on_workers_of_its_own_and_frees_it():
    assert output_of("""
model, unused = swath.load("net.onnx", threads=3), swath.load("net.onnx", threads=2)
expected = model.run(x)["y"]
for _ in range(2):
    if os.fork():
        os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
    signal.alarm(120)
    while threads() < 3:
        assert (model.run(x)["y"] == expected).all()
del model, unused
print("done")
""") == ["done"]


def test_the_default_threads_are_the_cores_allowed():
    assert output_of("""
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(swath.load("net.onnx").threads)
""") == ["1"]


def test_an_idle_model_s_workers_sleep():
    assert output_of("""
model = swath.load("net.onnx", threads=3)
model.run(x)
states = lambda: [open(f"/proc/self/task/{id}/stat").read().split()[2]
                  for id in os.listdir("/proc/self/task") if int(id) != os.getpid()]
while states() != ["S", "S"]:
    time.sleep(0.01)
time.sleep(0.05)
print(*states())
""") == ["S", "S"]


def test_many_runs_and_loads_leak_no_memory_thread_or_file():
    growth = output_of("""
def held():
    pages = int(open("/proc/self/statm").read().split()[1])
    return numpy.array([pages * 4096, threads(), len(os.listdir("/proc/self/fd"))])
def work(loads):
    for _ in range(loads):
        model = swath.load("net.onnx", threads=2)
        stream = model.stream(axis=3)
        stream.push(x[..., :1, :4])
        for _ in range(100):
            model.run(x[..., :1, :1])
    del model, stream
    time.sleep(0.05)
    return held()
before = work(50)
print(*work(1000) - before)
""")
    assert int(growth[0]) < 1_000_000
    assert growth[1:] == ["0", "0"]


@pytest.mark.parametrize("content", [b"", convolutions(channels=64)[::-1]], ids=["cut", "other"])
def test_a_file_that_changes_after_loading_does_no_harm(content):
    Path("net.onnx").write_bytes(convolutions(channels=64))
    model = swath.load("net.onnx")
    Path("net.onnx").write_bytes(content)
    x = noise(1, 64, 9, 20)
    intact = swath.load(convolutions(channels=64))
    assert_array_equal(model.run(x)["y"], intact.run(x)["y"])
    assert_array_equal(model.stream(axis=3).push(x)["y"], intact.stream(axis=3).push(x)["y"])
