"""What runs in a notebook's kernel."""
