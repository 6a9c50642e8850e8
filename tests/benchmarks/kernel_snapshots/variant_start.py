"""Starting a variant, against starting a kernel by hand and reading its data from a file."""

import time
from statistics import median

from kernel_snapshots.workloads import (
    IMPORTS,
    SIZES,
    change_small_variable,
    new_session,
    table_of,
    wait_for_snapshots,
)

from harness import variants
from harness.chat import of_type
from harness.notebooks import Agent
from harness.snapshots import Session

ROUNDS = 3
# The kernel times it, so that the server's and the client's share is not counted twice.
READ = """
from time import perf_counter
began = perf_counter()
numbers = np.load({file!r})
took = perf_counter() - began
del numbers
took
"""


def by_hand(server, file):
    """Returns the seconds for a new kernel's start and imports, and for each reading."""
    agent = Agent(server.chat())
    agent.write("")
    began = time.perf_counter()
    with Session(agent) as session:
        session.run(IMPORTS)
        start = time.perf_counter() - began
        # The first reading fills memory that is new to the process, as a variant's start does.
        readings = [float(session.run(READ.format(file=str(file)))) for _ in range(3)]
        session.end_kernel()
    return start, readings


def variant_seconds(session, **body):
    began = time.perf_counter()
    variant = variants.start(session.agent, **body)
    took = time.perf_counter() - began
    with Session(variant) as copy:
        assert copy.show("data.iloc[-1].sum()") == session.show("data.iloc[-1].sum()")
    wait_for_snapshots(session.server)
    variant.discard()
    return took


def one_round(server, size):
    file = server.home / "numbers.npy"
    with new_session(server, table_of(size)) as session:
        # A variant needs a chat that has begun. This turn runs no code, and so saves nothing.
        session.chat.exchange("hello")
        session.run(f"np.save({str(file)!r}, data.to_numpy())")
        start, readings = by_hand(server, file)
        file.unlink()
        times = {"start": start, "first": readings[0], "fastest": min(readings)}
        times["the live kernel, with data that was never saved"] = variant_seconds(session)
        change_small_variable(session)
        times["the live kernel, with data that is saved"] = variant_seconds(session)
        message_id = of_type(session.chat.events(), "user_message")[-1]["message_id"]
        times["a message"] = variant_seconds(session, message_id=message_id)
    return times


def variant_start(server, _context):
    for name, size in SIZES.items():
        rounds = [one_round(server, size) for _ in range(ROUNDS)]
        times = {key: median(one[key] for one in rounds) for key in rounds[0]}
        start, first, fastest = times.pop("start"), times.pop("first"), times.pop("fastest")
        print(
            f"with {name}, a kernel's start and imports take {start:.2f} s, its first reading "
            f"{first:.2f} s and its fastest {fastest:.2f} s"
        )
        for source, took in times.items():
            print(
                f"  a variant from {source}: {took:.2f} s, "
                f"{took / (start + 2 * first):.2f} x the start and two first readings (at most 1), "
                f"or {took / (start + 2 * fastest):.2f} x with the fastest reading"
            )
