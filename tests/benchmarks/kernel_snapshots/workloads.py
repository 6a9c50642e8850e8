"""The variables that the benchmarks of snapshots save, and the kernels that hold them."""

from contextlib import contextmanager

from harness.notebooks import Agent, saved_cells
from harness.snapshots import Session
from harness.waiting import until

IMPORTS = "import numpy as np, pandas as pd"
SIZES = {"100 MB": 10**8, "1 GB": 10**9}
STRINGS = "data = [f'{n} {x}' for n, x in enumerate(np.random.default_rng().random(1_000_000))]"


def table_of(size):
    """Its numbers are new each time, so that no store already has them."""
    numbers = f"np.random.default_rng().random((10, {size // 80})).T"
    return f"data = pd.DataFrame({numbers}, copy=False)"


@contextmanager
def new_session(server, *cells, kernel="python3"):
    """A notebook with a chat and a kernel of its own, in which the user has run the cells."""
    agent = Agent(server.chat(dont_ask=True))
    sources = [IMPORTS, "small = 0", *cells]
    agent.write(*sources, kernel=kernel)
    with Session(agent, kernel) as session:
        session.analyst.run(*(f"c{number}" for number in range(len(sources))))
        assert [cell.outputs for cell in saved_cells(agent.file) if cell.outputs] == []
        yield session
        session.end_kernel()


def change_small_variable(session):
    """Returns the turn's id, once both of its snapshots are written with every variable."""
    turn = session.turn("small += 1")
    session.wait_until_saved(turn)
    plan = session.plan(turn)
    assert [variable["name"] for variable in plan["variables"]] == ["small"], plan
    assert plan["variables_left_out"] == [], plan
    return turn


def bytes_in(folder):
    """The disk space that it takes, in whole blocks."""
    return sum(path.stat().st_blocks * 512 for path in folder.rglob("*"))


def wait_for_snapshots(server):
    """A rewind or a restore is followed by a snapshot, which would slow the next measurement."""
    until(lambda: not list(server.data.glob("checkpoints/snapshots/work/*")), timeout=90)
