"""Classifies a folder of photos with Ray Data, by a model that takes float32[n, 3, height, width].

Usage: python classify_with_ray.py net.onnx photos/

This starts Ray on the loopback interface. On a cluster, call `ray.init()` with no arguments. The
model travels to each actor as a pickle, so only the driver needs its file.
"""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
# Despite its name, this is what keeps every one of Ray's servers on loopback under Linux too.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import ray

import swath

ACTORS = 2
SIZE = (224, 224)


class Classifier:
    """Each actor of the pool has one."""

    def __init__(self, model: swath.Model) -> None:
        self._model = model

    def __call__(self, batch: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        photos = batch["image"].transpose(0, 3, 1, 2) / np.float32(255)
        (scores,) = self._model.run(photos).values()
        return {"path": batch["path"], "class": scores.reshape(len(photos), -1).argmax(axis=1)}


def main(model_path: str, folder: str) -> None:
    # One more than the actors leaves room for the tasks that read.
    ray.init("local", num_cpus=ACTORS + 1, include_dashboard=False, _node_ip_address="127.0.0.1")
    photos = ray.data.read_images(folder, size=SIZE, mode="RGB", include_paths=True)
    classes = photos.map_batches(
        Classifier,
        fn_constructor_args=[swath.load(model_path, threads=1)],
        compute=ray.data.ActorPoolStrategy(size=ACTORS),
        batch_size=8,
        num_cpus=1,
    )
    for row in classes.iter_rows():
        print(f"{row['path']}\t{row['class']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
