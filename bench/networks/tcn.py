"""A causal temporal convolutional network with gated residual layers, as in WaveNet."""

# mypy: allow-subclassing-any

import torch
from torch import Tensor, nn

_TAPS = 3
# Four cycles of these see 121 frames, so most taps of a 200-frame input read data, not padding.
_DILATIONS = (1, 2, 4, 8)


class _GatedLayer(nn.Module):
    def __init__(self, channels: int, dilation: int) -> None:
        super().__init__()
        self.history = (_TAPS - 1) * dilation
        self.conv = nn.Conv1d(channels, 2 * channels, _TAPS, dilation=dilation)
        self.mix = nn.Conv1d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        signal, gate = self.conv(nn.functional.pad(x, (self.history, 0))).chunk(2, dim=1)
        return x + self.mix(torch.tanh(signal) * torch.sigmoid(gate))


def gated_tcn(channels: int = 64, layers: int = 16) -> nn.Module:
    return nn.Sequential(
        *(_GatedLayer(channels, _DILATIONS[i % len(_DILATIONS)]) for i in range(layers))
    )
