"""Runs cells in an IPython shell in this process, which can be forked for each trial."""

import hashlib
import os
import pickle
import re
import shutil
import tempfile
import traceback

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot
from traitlets.config import Config

COUNT_OR_ADDRESS = re.compile(r"Out\[\d+\]|0x[0-9a-f]{6,}")
TIMING = re.compile(r".*(per loop|CPU times|Wall time|slowest run|Date:|Time:).*")


class CellFailedError(Exception):
    pass


class Shell:
    def __init__(self, kind=InteractiveShell):
        config = Config({"HistoryManager": {"hist_file": ":memory:"}})
        config.InteractiveShell.xmode = "Minimal"
        self.ipython = kind.instance(config=config)
        self.ipython.display_formatter.active_types = ["text/plain"]
        self.ipython.enable_matplotlib = lambda gui=None: (gui, "agg")
        self.ipython.showtraceback = lambda *arguments, **keywords: None
        pyplot.switch_backend("agg")
        # A new kernel would not inherit the random state of this process.
        np.random.seed()

    def run(self, code, cell_id=None):
        """Returns what it prints, shows and draws, without warnings, timings and addresses."""
        with capture_output() as captured:
            result = self.ipython.run_cell(code, store_history=True, cell_id=cell_id)
            shown = [output.data.get("text/plain", "") for output in captured.outputs]
        pictures = [pixels(pyplot.figure(number)) for number in pyplot.get_fignums()]
        pyplot.close("all")
        if not result.success:
            raise CellFailedError(repr(result.error_before_exec or result.error_in_exec))
        text = "\n".join([captured.stdout, *shown, *pictures])
        return TIMING.sub("", COUNT_OR_ADDRESS.sub("", text))

    def output_of(self, code, cell_id=None):
        """As `run`, but an error is returned."""
        try:
            return self.run(code, cell_id)
        except CellFailedError as error:
            return error


def pixels(figure):
    figure.canvas.draw()
    return hashlib.sha256(figure.canvas.buffer_rgba()).hexdigest()


def forked(function, *arguments):
    """Calls it in a copy of this process and of the working folder, and returns its result."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as result:
        shutil.copytree(".", folder, dirs_exist_ok=True)
        child = os.fork()
        if child == 0:
            try:
                os.chdir(folder)
                pickle.dump(function(*arguments), result)
                result.flush()
            except BaseException:
                traceback.print_exc()
            os._exit(0)
        os.waitpid(child, 0)
        result.seek(0)
        return pickle.load(result)
