"""Fixtures for all the Python tests."""

import hashlib
import os
from pathlib import Path

import pytest

import swath

LARGEST_SEED = 16_000


def pytest_addoption(parser):
    parser.addoption("--save-seeds", type=Path, help="keep small files there, for the fuzzers")


@pytest.fixture(autouse=True)
def _save_seeds(request, monkeypatch):
    """Keeps the models that a test loads, and the arrays that it leaves in its folder."""
    if not (corpus := request.config.getoption("--save-seeds")):
        yield
        return

    def save(kind, content):
        if len(content) <= LARGEST_SEED:
            (corpus / kind).mkdir(parents=True, exist_ok=True)
            (corpus / kind / hashlib.sha1(content).hexdigest()).write_bytes(content)

    def save_and_load(source, load=swath._core.load, **options):
        if isinstance(source, bytes):
            kind = {b"TFL3": "tflite", b"CIR0": "circle"}.get(source[4:8], "onnx")
            save(kind, source)
            if kind == "tflite":  # Most of these are Circle files too, but for their identifier.
                save("circle", source.replace(b"TFL3", b"CIR0", 1))
        return load(source, **options)

    monkeypatch.setattr(swath._core, "load", save_and_load)
    folder = request.getfixturevalue("tmp_path")
    yield
    for path in filter(Path.is_file, folder.glob("*.npy")):
        save("npy", path.read_bytes())


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of trained models and samples beside the checkout.

    Without it a test skips, or fails if SWATH_REQUIRE_SHARED is set.
    """
    folder = Path(__file__).resolve().parents[3] / "shared"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("SWATH_REQUIRE_SHARED") else pytest.skip
        give_up(f"needs {folder}")
    return folder


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Is the working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
