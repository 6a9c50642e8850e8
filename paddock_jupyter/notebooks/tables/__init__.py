"""Profiles of tables, and how they are put to a model."""
