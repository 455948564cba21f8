"""Streams a 16-bit mono WAV file through a model that takes float32[1, 1, time].

Usage: python stream_sound.py effect.onnx in.wav
"""

import sys
import wave

import numpy as np

import swath

CHUNK = 128

model = swath.load(sys.argv[1])
with wave.open(sys.argv[2]) as sound:
    samples = np.frombuffer(sound.readframes(sound.getnframes()), "<i2")
signal = (samples / 32768).astype(np.float32).reshape(1, 1, -1)

name = model.outputs[0].name
stream = model.stream(axis=2)
print(f"The delay is {stream.delay} samples, and the receptive field {stream.receptive_field}.")
parts = [stream.push(signal[..., i : i + CHUNK])[name] for i in range(0, signal.size, CHUNK)]
result = np.concatenate([*parts, stream.flush()[name]], axis=2)

np.testing.assert_allclose(result, model.run(signal)[name], atol=1e-5)
print(f"{result.size} samples came out, equal to one run on the whole signal.")
