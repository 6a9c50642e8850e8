"""Check from the top: runs a copy of a notebook in a fresh kernel, and compares the outputs."""
