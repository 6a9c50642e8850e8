"""Collecting a cell's outputs, and rendering them for a model."""
