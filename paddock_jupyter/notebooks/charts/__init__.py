"""Turns charts into pictures or summaries, with no browser."""
