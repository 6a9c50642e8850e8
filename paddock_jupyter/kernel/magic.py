"""The cell magic `%%paddock`."""

import argparse
from typing import NoReturn

from IPython.core.error import UsageError

from paddock_jupyter.kernel.chat import Chat
from paddock_jupyter.kernel.reply import Reply


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. Write the message below the first line.")


class Magic:
    def __init__(self) -> None:
        self._chat = Chat()
        self._parser = _Parser(prog="%%paddock", add_help=False, allow_abbrev=False)
        self._parser.add_argument("--new", action="store_true")

    def paddock(self, line: str, cell: str) -> Reply:
        """Sends the cell's text to the agent, as `Chat().ask` does.

        The cells of one kernel go on in one chat. `%%paddock --new` begins another.
        """
        if self._parser.parse_args(line.split()).new:
            self._chat = Chat()
        return self._chat.ask(cell.strip())
