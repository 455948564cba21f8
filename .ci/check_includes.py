"""Checks that includes point one way, from each layer to those below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC = "include/swath"

# What each folder builds on. It may also include whatever those may.
BUILDS_ON = {
    PUBLIC: [],
    "src/base": [PUBLIC],
    "src/platform": ["src/base"],
    "src/ir": ["src/base"],
    "src/reference": ["src/ir"],
    "src/import": ["src/reference"],
    "src/passes": ["src/reference"],
    "src/kernels": ["src/platform"],
    "src/runtime": ["src/platform"],
    "src/lower": ["src/reference", "src/kernels", "src/runtime"],
    "src/schedule": ["src/lower"],
    "src/stream": ["src/passes", "src/schedule"],
    "src/api": ["src/import", "src/stream"],
    "cli": [PUBLIC],
    "python": [PUBLIC],
}

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
STANDARD_HEADER = re.compile(r"[a-z_]+|std[a-z]+\.h")


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*map(visible_from, BUILDS_ON[layer]))


def layer_of(path: Path) -> str | None:
    return next((layer for layer in BUILDS_ON if path.is_relative_to(ROOT / layer)), None)


def find_header(name: str, includer: Path) -> Path | None:
    """Returns None for a header from outside the project."""
    folders = (includer.parent, ROOT / "include", ROOT / "src", ROOT / "tests")
    return next(((f / name).resolve() for f in folders if (f / name).is_file()), None)


def is_allowed(name: str, includer: Path, layer: str) -> bool:
    if header := find_header(name, includer):
        return layer_of(header) in visible_from(layer)
    return layer != PUBLIC or STANDARD_HEADER.fullmatch(name) is not None


def faults(path: Path) -> Iterator[str]:
    where = path.relative_to(ROOT)
    layer = layer_of(path)
    if layer is None:
        yield f"{where}: its folder has no place among the layers in {Path(__file__).name}"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if (include := INCLUDE.match(line)) and not is_allowed(include[1], path, layer):
            yield f"{where}:{number}: {layer} may not include {include[1]}"


def main() -> None:
    folders = {layer.split("/")[0] for layer in BUILDS_ON}
    paths = [p for f in folders for p in (ROOT / f).rglob("*") if p.suffix in {".h", ".cpp"}]
    if found := [fault for path in sorted(paths) for fault in faults(path)]:
        sys.exit("\n".join(found))
    print(f"Includes point one way in {len(paths)} files.")


if __name__ == "__main__":
    main()
