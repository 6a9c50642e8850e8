"""Finding a notebook's kernel and running code in it."""
