"""Enlarges a photo of any size in grey, by a model that takes float32[1, 1, height, width].

Usage: python enlarge_photo.py espcn.onnx photo.jpg large.png
"""

import sys

import numpy as np
from PIL import Image

import swath

model = swath.load(sys.argv[1], memory_limit=100_000_000)
with Image.open(sys.argv[2]) as photo:
    grey = np.asarray(photo.convert("L"), np.float32) / np.float32(255)

outputs = model.run(grey[None, None], progress=lambda share: print(f"\r{share:.0%}", end=""))
(large,) = outputs.values()
Image.fromarray(np.clip(large[0, 0] * 255 + 0.5, 0, 255).astype(np.uint8)).save(sys.argv[3])
print()
