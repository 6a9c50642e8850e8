"""Saves the variables of a notebook's kernel, and brings them back."""
