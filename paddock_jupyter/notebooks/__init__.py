"""Notebooks and their kernels: the only code that touches either."""
