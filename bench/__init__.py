"""Benchmarks of swath beside its peers. Run each tool as ``python -m bench.<tool> --help``.

``build_suite`` writes the models, ``compare`` times them, ``startup`` measures loading and memory,
and ``chart`` draws the results. Only ``build_suite`` and ``networks`` need PyTorch.
"""
