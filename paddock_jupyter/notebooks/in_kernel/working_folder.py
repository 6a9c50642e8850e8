"""Moves a kernel's working folder. The source of this module runs inside the user's Python kernel.

It imports nothing of Paddock's, which that kernel may lack, and it must run on Python 3.9.
"""

import os
from pathlib import Path


def follow_move(old: str, new: str, notebooks_folder: str) -> None:
    """A kernel whose code has changed to a folder outside `old` stays there."""
    try:
        current = Path.cwd()
    except FileNotFoundError:
        os.chdir(notebooks_folder)
        return
    if current.is_relative_to(old):
        os.chdir(new / current.relative_to(old))
