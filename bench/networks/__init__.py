"""The benchmark networks as PyTorch modules, each with one input and one output.

They let mypy subclass `Any`, which is what `nn.Module` is where PyTorch is not installed.
"""
