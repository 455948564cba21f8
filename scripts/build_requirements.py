"""Prints what building and importing swath need, which pip cannot install without swath itself."""

import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
print(*project["build-system"]["requires"], *project["project"]["dependencies"], sep="\n")
