"""Saves and loads variables inside the user's kernel, using only the standard library of 3.9.

`install.py` puts these modules into the kernel as a package of another name, so they import each
other relatively. `main.py` has the calls that the server makes.
"""
