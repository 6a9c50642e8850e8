"""Stands in front of an optional part of jsonschema, which takes a third of Jupyter's start."""

raise ImportError
