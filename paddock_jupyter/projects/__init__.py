"""Folders under the Jupyter root, and whether the user trusts them."""
