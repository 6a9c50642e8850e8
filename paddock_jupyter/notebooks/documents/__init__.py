"""Reading and changing notebooks, whether they are open in a browser tab or closed."""
