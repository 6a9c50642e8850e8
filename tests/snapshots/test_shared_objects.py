"""Random namespaces with shared objects are the same after a rewind, its undo and a restore."""

import os
import random

from harness.snapshots import Session

SEEDS = int(os.environ.get("PADDOCK_SNAPSHOT_SEEDS", "12"))
NAMES = [f"v{number}" for number in range(8)]

# It is a module of its own, so that the check does not itself pass through a snapshot.
OBSERVER = '''
import types
import numpy as np

def picture(namespace, names):
    """The values, with a number for each object and for each cell of an array's memory."""
    numbers = {}

    def walk(value):
        if isinstance(value, (int, str)):
            return value
        if isinstance(value, tuple):
            return tuple(map(walk, value))
        if id(value) in numbers:
            return numbers[id(value)]
        number = numbers[id(value)] = f"#{len(numbers)}"
        if isinstance(value, np.ndarray):
            start, step = value.__array_interface__["data"][0], value.strides[0]
            cells = [("memory", start + step * index) for index in range(len(value))]
            inside = value.tolist(), [numbers.setdefault(cell, len(numbers)) for cell in cells]
        elif isinstance(value, list):
            inside = list(map(walk, value))
        elif isinstance(value, dict):
            inside = {key: walk(item) for key, item in value.items()}
        elif isinstance(value, types.FunctionType):
            inside = value.__globals__ is namespace, walk(value())
        elif isinstance(value, type):
            inside = walk(value.shared)
        else:
            inside = walk(type(value)), walk(value.item)
        return number, inside

    return [(name, walk(namespace[name])) for name in ["Box", *names] if name in namespace]

def change(value, item):
    if isinstance(value, np.ndarray):
        value[:1] += 1
    elif isinstance(value, list):
        value.append(item)
    elif isinstance(value, dict):
        value["item"] = item
    elif hasattr(value, "item"):
        value.item = item

def part_of(value):
    if isinstance(value, np.ndarray):
        return value[::-1][1:] if len(value) > 1 else value.copy()
    if isinstance(value, (list, tuple)) and value:
        return value[-1]
    return getattr(value, "item", value)
'''
BOX = "class Box:\n    shared = 0\n    def __init__(self, item): self.item = item"
STATEMENTS = [
    "{a} = {b}",
    "{a} = [{b}, {c}]",
    "{a} = ({b}, [])",
    "{a} = {{'item': {b}}}",
    "{a} = Box({b})",
    "{a} = (lambda item: lambda: item)({b})",
    "{a} = np.arange(6)",
    "{a} = []",
    "{a} = copy.copy({b})",
    "{a} = observer.part_of({b})",
    "{a} = observer.part_of({b})",
    "observer.change({a}, {b})",
    "observer.change({a}, 1)",
    "{a}, {b} = {b}, {a}",
    "Box.shared = {b}",
    BOX,
]


def random_code(chance, statements):
    return "\n".join(
        chance.choice(STATEMENTS).format(**dict(zip("abc", chance.sample(NAMES, 3), strict=True)))
        for _ in range(statements)
    )


def test_random_namespaces(agent):
    (agent.folder / "observer.py").write_text(OBSERVER)
    agent.write("")
    with Session(agent) as session:

        def picture():
            return session.show(f"observer.picture(globals(), {NAMES})")

        session.run("import copy, observer, numpy as np")
        for seed in range(SEEDS):
            chance = random.Random(seed)
            session.run("\n".join([BOX, *(f"{name} = np.arange(4)" for name in NAMES)]))
            session.run(random_code(chance, 12))
            before = picture()
            turn = session.turn(f"{random_code(chance, 3)}\ndel {chance.choice(NAMES)}")
            after = picture()
            assert session.doubts(turn) == {}, seed
            rewind = session.rewind(turn)
            assert picture() == before, seed
            assert session.doubts(rewind) == {}, seed
            session.rewind(rewind)
            assert picture() == after, seed
            if seed % 6 == 5:
                assert session.move_to_new_kernel() == {}, seed
                assert picture() == after, seed
