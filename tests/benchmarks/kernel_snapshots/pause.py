"""How long saving its variables keeps a kernel busy, with Paddock, with Kishu and with dill."""

import shutil
from collections import defaultdict
from statistics import median

from kernel_snapshots.extras import KERNEL, kernel_with_extras
from kernel_snapshots.workloads import (
    SIZES,
    STRINGS,
    bytes_in,
    change_small_variable,
    new_session,
    table_of,
)

ROUNDS = 3
WORKLOADS = {name: table_of(size) for name, size in SIZES.items()} | {"a million strings": STRINGS}
# Each workload is larger than this, so a peer that wrote less has not saved it.
LEAST_BYTES = 20_000_000
# This mode only keeps Kishu from asking a browser to save and reload the notebook.
ATTACH_KISHU = """
import os
os.environ['ENV_KISHU_TEST_MODE'] = '1'
from kishu import init_kishu
init_kishu()
"""


def busy_ms(messages):
    """The time from each `busy` to its `idle`, in all, by the kernel's own clock."""
    began, total = {}, 0
    for message in messages:
        request = message["parent_header"].get("msg_id")
        state = message["content"].get("execution_state")
        if state == "busy":
            began[request] = message["header"]["date"]
        elif state == "idle" and request in began:
            total += (message["header"]["date"] - began[request]).total_seconds() * 1000
    return total


def busy_before_agents_code(session):
    """This counts all that Paddock asks of the kernel before a turn's first run."""
    change_small_variable(session)
    messages = []
    while (message := session.user.client.get_iopub_msg(timeout=60))["msg_type"] != "execute_input":
        messages.append(message)
    assert message["content"]["code"] == "small += 1"
    return busy_ms(messages)


def with_paddock(server, workload):
    with new_session(server, workload, kernel=KERNEL) as session:
        first = busy_before_agents_code(session)
        session.run(workload)
        return {"Paddock, first": first, "Paddock, later": busy_before_agents_code(session)}


def without_fork(server, workload):
    with new_session(server, workload, "import os; del os.fork", kernel=KERNEL) as session:
        return {"Paddock, first, with no fork": busy_before_agents_code(session)}


def with_dill(server, workload):
    with new_session(server, workload, "import dill", kernel=KERNEL) as session:
        session.run("dill.dump_module('session.pkl')")
        took = busy_ms(session.user.messages)
    check_and_remove_files(session)
    return {"dill": took}


def with_kishu(server, workload):
    """Kishu saves as part of each cell, so the cell's own time is taken off."""
    with new_session(server, kernel=KERNEL) as session:
        # Kishu's own command also attaches with a silent request, which its hooks do not see.
        session.user.run(ATTACH_KISHU, silent=True)
        session.run("from time import perf_counter")
        printed = session.run(f"began = perf_counter()\n{workload}\nprint(perf_counter() - began)")
        took = busy_ms(session.user.messages) - float(printed) * 1000
    check_and_remove_files(session)
    return {"Kishu": took}


def check_and_remove_files(session):
    assert bytes_in(session.agent.folder) > LEAST_BYTES
    shutil.rmtree(session.agent.folder)


def snapshot_pause(server, _context):
    with kernel_with_extras(server):
        for name, workload in WORKLOADS.items():
            times = defaultdict(list)
            for measure in [with_paddock, with_dill, with_kishu, without_fork] * ROUNDS:
                for contestant, took in measure(server, workload).items():
                    times[contestant].append(took)
            faster_peer = min(median(times["dill"]), median(times["Kishu"]))
            print(f"saving {name} keeps the kernel busy for (at 1 GB, at most 0.1 x):")
            for contestant, all_times in times.items():
                took, least, most = median(all_times), min(all_times), max(all_times)
                print(
                    f"  {contestant}: {took:.0f} ms ({least:.0f} to {most:.0f}), "
                    f"{took / faster_peer:.3f} x the faster peer"
                )
