"""Runs clang-tidy on each of the project's source files, once however often it is compiled."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GCC_ONLY = re.compile(r" -fsched[a-z-]+")


def is_ours(path: Path) -> bool:
    return path.is_relative_to(ROOT) and not path.is_relative_to(ROOT / "build")


def split_unit(command: dict[str, str]) -> list[dict[str, str]]:
    """A command for each of the files that CMake has joined into one unit."""
    unit = command["file"]
    if "/Unity/" not in unit:
        return [command]
    return [
        command | {"file": file, "command": command["command"].replace(unit, file)}
        for file in re.findall(r'#include "(.+)"', Path(unit).read_text())
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("patterns", nargs="*", help="check only the paths that match one")
    arguments = parser.parse_args()

    units = json.loads((arguments.build / "compile_commands.json").read_bytes())
    commands = [command for unit in units for command in split_unit(unit)]
    # A kernel has a command for each instruction set. The last is for the widest.
    by_file = {Path(command["file"]).resolve(): command for command in commands}
    with tempfile.TemporaryDirectory() as folder:
        ours = [command for path, command in by_file.items() if is_ours(path)]
        Path(folder, "compile_commands.json").write_text(GCC_ONLY.sub("", json.dumps(ours)))
        return subprocess.call(["run-clang-tidy-22", "-quiet", "-p", folder, *arguments.patterns])


if __name__ == "__main__":
    sys.exit(main())
