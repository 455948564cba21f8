"""Random weights that keep every activation of ordinary size, so that errors mean something.

The libraries' own initial values do not: untrained batch norms let activations vanish or explode,
and constant scales and zero biases would hide an engine that dropped them.
"""

import math

import torch
from torch import Tensor, nn
from torchvision.models.convnext import CNBlock

_BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)
_WEIGHTED = (nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.ConvTranspose2d, nn.Linear)
_BIAS_DEVIATION = 0.1
# A deep random network amplifies rounding errors. Spreading the batch norms' shifts cuts that
# threefold in ResNet-50 and Inception-v3, and leaves the share of zeros after ReLU as it is.
_SHIFT_DEVIATION = 0.5


def randomize(network: nn.Module) -> None:
    """Redraws every parameter from PyTorch's global generator."""
    for layer in network.modules():
        if isinstance(layer, _WEIGHTED):
            nn.init.normal_(layer.weight, std=1 / math.sqrt(layer.weight[0].numel()))
        elif isinstance(layer, (*_BATCH_NORMS, nn.LayerNorm)):
            nn.init.uniform_(layer.weight, 0.8, 1.2)
        elif isinstance(layer, CNBlock):
            # At its initial 1e-6, no mistake inside a block would reach the output.
            nn.init.uniform_(layer.layer_scale, 0.3, 0.7)
        if getattr(layer, "bias", None) is not None:
            deviation = _SHIFT_DEVIATION if isinstance(layer, _BATCH_NORMS) else _BIAS_DEVIATION
            nn.init.normal_(layer.bias, std=deviation)


def fit_batch_norms(network: nn.Module, batch: Tensor) -> None:
    """Sets each batch norm's statistics to those of `batch`, and leaves eval mode on."""
    network.eval()
    norms = [layer for layer in network.modules() if isinstance(layer, _BATCH_NORMS)]
    if not norms:
        return
    for norm in norms:
        norm.momentum = 1.0
        norm.train()
    with torch.no_grad():
        network(batch)
    network.eval()
