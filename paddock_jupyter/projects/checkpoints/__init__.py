"""Exact copies of a folder's state, and going back to one."""
