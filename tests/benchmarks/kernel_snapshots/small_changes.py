"""What a small variable costs to save and to rewind, beside a large one that does not change."""

import time
from statistics import median

from kernel_snapshots.workloads import (
    SIZES,
    bytes_in,
    change_small_variable,
    new_session,
    table_of,
    wait_for_snapshots,
)

REWINDS = 9


def snapshot_disk(server, _context):
    """A turn takes two snapshots, and has a checkpoint of its files. All of that is counted."""
    store = server.data / "checkpoints"
    for name, size in SIZES.items():
        with new_session(server, table_of(size)) as session:
            empty = bytes_in(store)
            session.wait_until_saved(session.turn("pass"))
            first = bytes_in(store) - empty
            change_small_variable(session)
            added = bytes_in(store) - empty - first
        assert first > size
        print(
            f"changing a small variable beside {name}: {added / 1000:.0f} KB more disk, "
            f"{added / first:.3%} of the first {first / 1e6:.0f} MB (under 1%)"
        )


def rewind_ms(session):
    turn = change_small_variable(session)
    began = time.perf_counter()
    reply = session.try_rewind(turn)
    took = (time.perf_counter() - began) * 1000
    assert reply.is_success, reply.text
    assert session.show("small") == "0"
    wait_for_snapshots(session.server)
    return took


def rewind_variable(server, _context):
    for name, size in SIZES.items():
        with new_session(server) as alone, new_session(server, table_of(size)) as beside:
            pairs = [(rewind_ms(alone), rewind_ms(beside)) for _ in range(REWINDS)]
        floor, ours = map(median, zip(*pairs, strict=True))
        print(
            f"rewinding a small variable beside {name}: {ours:.0f} ms, "
            f"{ours / floor:.2f} x the {floor:.0f} ms with nothing beside it (at most 2)"
        )
