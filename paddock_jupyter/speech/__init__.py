"""Dictation: the only code that touches the speech model."""
