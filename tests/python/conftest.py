"""Fixtures for all the Python tests."""

import os
from pathlib import Path

import pytest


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
