import time
from contextlib import suppress

import psutil


def until(condition, timeout=60):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.02)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def process_in(pid_file):
    """The process whose id a command writes to the file."""
    return psutil.Process(int(until(lambda: pid_file.exists() and pid_file.read_text().strip())))


def process_with(server, word):
    """The server's descendant that has this argument. In a sandbox, its own id is another."""

    def find():
        for process in server.descendants():
            with suppress(psutil.Error):
                if word in process.cmdline():
                    return process
        return None

    return until(find)
