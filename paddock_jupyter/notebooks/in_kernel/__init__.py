"""The only code that runs in the user's kernel: standard library only, Python 3.9 or later."""
