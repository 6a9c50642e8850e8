"""Takes exact copies of a folder's state, and restores them."""
