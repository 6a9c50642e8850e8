"""Paddock's own agent tools, which are the same for every engine.

To add one, put a subclass of its family's base class in a module of that family's folder. The
registry finds it there.
"""
