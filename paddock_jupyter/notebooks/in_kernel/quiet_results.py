"""Lets throw-away code show its result. The source of this module runs inside the user's kernel.

It imports nothing of Paddock's, which that kernel may lack, and it must run on Python 3.9.
"""

import sys


def show_next_result() -> None:
    """IPython hides a result if the last cell in its history ends in a semicolon.

    Throw-away code never enters the history, so it would be judged by the cell before it.
    """
    shell = sys.modules["IPython"].get_ipython()

    def undo(*_: object) -> None:
        vars(shell.displayhook).pop("quiet", None)
        shell.events.unregister("post_run_cell", undo)

    if shell.displayhook.quiet():
        shell.displayhook.quiet = lambda: False
        shell.events.register("post_run_cell", undo)
