"""Lets a test's Jupyter exit while a browser is still using it.

Jupyter reads files on AnyIO's worker threads, and each thread ends with the task that started it.
Jupyter stops its loop without waiting for open requests, so their tasks never end, and Python then
waits for their threads for ever. This happens with or without Paddock.

A thread that one of Paddock's own tasks started is left alone: Paddock must end its tasks, and a
test should fail if it does not.
"""

import atexit
import gc
import threading

NAME = "stop-abandoned-workers"


def stop_abandoned_workers():
    threading.main_thread().join()
    for thread in threading.enumerate():
        if thread.name == "AnyIO worker thread" and not thread.stopping:
            started_in = thread.root_task.get_coro().cr_code.co_filename
            if "/paddock_jupyter/" not in started_in:
                thread.stop()


# Jupyter loads this file once for each of its applications.
if NAME not in [thread.name for thread in threading.enumerate()]:
    threading.Thread(target=stop_abandoned_workers, name=NAME, daemon=True).start()
    # Python's last collections of garbage take a second of processor time for each server.
    atexit.register(gc.freeze)
