"""Finds the cells that a reply mentions, so that the panel can link to them."""
