"""Copies the trained models into a folder, each with inputs that `bench.compare` can time."""

import argparse
from pathlib import Path

import numpy as np

import swath
from bench.model_files import SUFFIXES, ModelFiles
from bench.workload import noise

# For the models whose sizes vary: the shape of each input, or the value of an integer one.
_INPUTS: dict[str, list[tuple[int, ...] | int]] = {
    "PP-OCRv6_det_small": [(1, 3, 640, 480)],
    "PP-OCRv6_rec_small": [(1, 3, 48, 320)],
    "espcn_x3": [(1, 1, 224, 224)],
    "firered_vad_stream": [(1, 100, 80)],
    "firered_vad_stream_cache": [(1, 1, 80), (8, 1, 128, 19)],
    "minilm": [(1, 64)] * 3,
    "nafx_tcn": [(1, 1, 15380)],
    "ppocr_cls": [(1, 3, 48, 192)],
    "ppocr_det_v1.1": [(1, 3, 640, 640)],
    "silero_vad": [(1, 576), (2, 1, 128), 16000],
    "yunet_n_dynamic": [(1, 3, 320, 320)],
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.gather_trained", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    for path in (
        p for folder in arguments.folders for p in folder.iterdir() if p.suffix in SUFFIXES
    ):
        files = ModelFiles(arguments.out / path.name)
        files.model.unlink(missing_ok=True)
        files.model.symlink_to(path.resolve())
        if path.stem in _INPUTS:
            feeds = [
                np.array(given) if isinstance(given, int) else noise(random, given, port.dtype)
                for port, given in zip(swath.load(path).inputs, _INPUTS[path.stem], strict=True)
            ]
            np.savez(files.inputs, *feeds)


if __name__ == "__main__":
    main()
