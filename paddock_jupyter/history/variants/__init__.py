"""Variants: a forked chat that works on a copy of a notebook, with a kernel of its own."""
