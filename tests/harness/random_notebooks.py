"""Random cells and edits, and a kernel that really runs them in this process."""

import ast
import os
import random

import numpy as np
import pandas as pd

SEEDS = int(os.environ.get("PADDOCK_STALE_SEEDS", "150"))
FIRST = """import random, numpy as np, pandas as pd
random.seed(1)
n, m = 1, 2
a, b = [1], [2]
u = np.arange(4)
v = np.arange(4)
d = {'x': [0], 'y': [1]}
t = pd.DataFrame({'x': [1, 2], 'y': [3, 4]})
s = t.copy()
def f(): return 0"""
FAMILIES = {"N": "nm", "L": "ab", "A": "uv", "T": "ts", "C": "xyz", "K": "xy", "I": "12345"}
STATEMENTS = [
    *("{N} = {I}", "{N} = {N} + {I}", "{N} += len({L})", "{N} = f()", "{N}, {N} = {N}, {I}"),
    *("{L} = [{N}]", "{L} = {L}", "{L} = list({L})", "{L}.append({N})", "{L} += [{I}]"),
    *("{L}[0] = {N}", "{L}.reverse()", "for part in (a, b):\n    part.append({I})"),
    *("d['{K}'] = {L}", "d['{K}'].append({I})", "{L} = d['{K}']", "d = dict(d)"),
    *("{A} = {A}[:]", "{A} = {A} * {I}", "{A}[0] = {N}", "{A} += {I}", "{A} = {A}.copy()"),
    *("{T}['{C}'] = {T}['{K}'] + {N}", "{T}['{C}'] = {I}", "{T} = {T}", "{T} = {T}.copy()"),
    *("{T}.loc[0, '{K}'] = {I}", "{T}.sort_values('{K}', ascending=False, inplace=True)"),
    *("{N} = int({T}.{K}.sum())", "if {N} > 2:\n    {T}['{K}'] = {I}"),
    *(
        "def f(): return {N}",
        "def f(): return len({L})",
        "def f():\n    {L}.append(0)\n    return 1",
    ),
    *("def f():\n    global n\n    n += 1\n    return n", "if {N} > 2:\n    {N} = {I}"),
    *("{N} = random.randint(0, 99)", "random.seed({I})"),
]
SHOWN = ["{N}", "{L}", "{A}", "d", "d['{K}']", "{T}", "{T}['{K}']", "f()", "random.random()", "0"]


class Choices(dict):
    def __init__(self, chance):
        self.chance = chance

    def __missing__(self, family):
        return self.chance.choice(FAMILIES[family])


def a_cell(chance):
    lines = [*chance.sample(STATEMENTS, chance.randint(0, 2)), chance.choice(SHOWN)]
    return "\n".join(lines).format_map(Choices(chance))


def plain(value):
    if isinstance(value, pd.DataFrame | pd.Series):
        return repr(value.to_dict())
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


class Kernel:
    def __init__(self):
        self.names, self.generator = {}, random.getstate()

    def __call__(self, code):
        random.setstate(self.generator)
        *statements, last = ast.parse(code).body
        shown = last.value if isinstance(last, ast.Expr) else ast.Constant(None)
        statements += [] if isinstance(last, ast.Expr) else [last]
        exec(ast.unparse(ast.Module(statements, [])), self.names)
        output = plain(eval(ast.unparse(shown), self.names))
        self.generator = random.getstate()
        return output

    @property
    def variables(self):
        return {name: plain(self.names[name]) for name in "nmabuvdts"}


def act(notebook, chance):
    number, other = (chance.randint(2, len(notebook.cells)) for _ in range(2))
    match chance.choice(["edit", "edit and run", "run", "insert", "delete", "move", "throw away"]):
        case "edit":
            notebook.edit(number, a_cell(chance))
        case "edit and run":
            notebook.edit_and_run(number, a_cell(chance))
        case "run":
            notebook.run(chance.randint(1, len(notebook.cells)))
        case "insert":
            notebook.insert(number, a_cell(chance))
            notebook.run(number)
        case "delete" if len(notebook.cells) > 3:
            notebook.delete(number)
        case "move":
            notebook.move(number, other)
        case "throw away":
            notebook.throw_away(a_cell(chance))


def check_against_clean_run(notebook, kernel, seed):
    """Fresh cells must equal a clean run, and after Run stale cells everything must."""
    clean = Kernel()
    expected = {cell.id: clean(cell.source) for cell in notebook.cells}
    for state in notebook.assess().states:
        if state.state == "fresh":
            assert notebook.outputs[state.id] == expected[state.id], (seed, state)
    notebook.run_stale()
    assert {one: notebook.outputs[one] for one in expected} == expected, seed
    assert kernel.variables == clean.variables, seed
