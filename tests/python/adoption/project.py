"""Where `make test-adoption` has put things, and how these tests run programs."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"


def run(*command, **options):
    """Returns the standard output of a command that must succeed."""
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
