"""Small random edits to a cell, of the kinds that an analyst makes."""

import ast
from dataclasses import dataclass

SWAPPED_METHODS = {
    "mean": "median",
    "sum": "max",
    "max": "min",
    "min": "max",
    "count": "nunique",
    "head": "tail",
    "isna": "notna",
    "notna": "isna",
    "arange": "ones",
    "zeros": "ones",
    "standard_normal": "random",
    "dropna": "ffill",
}
SWAPPED_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
SWAPPED_COMPARISONS = {ast.Gt: ast.Lt, ast.Lt: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}


def kind_of_edit(node):
    match node:
        case ast.Constant(bool()):
            return "flag"
        case ast.Constant(int() | float()):
            return "number"
        case ast.Constant(str()):
            return "text"
        case ast.Attribute(attr=name) if name in SWAPPED_METHODS:
            return "method"
        case ast.BinOp(op=operator) if type(operator) in SWAPPED_OPERATORS:
            return "operator"
        case ast.Compare(ops=[operator]) if type(operator) in SWAPPED_COMPARISONS:
            return "comparison"
        case ast.Module():
            return "deleted statement"
    return None


def edit(source, chance):
    """Returns the new source. Each kind of edit that the cell allows is equally likely."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return source
    places = {}
    for node in ast.walk(tree):
        if kind := kind_of_edit(node):
            places.setdefault(kind, []).append(node)
    kind = chance.choice(sorted(places))
    node = chance.choice(places[kind])
    match kind:
        case "flag":
            node.value = not node.value
        case "number":
            node.value += chance.randint(1, 3)
        case "text":
            node.value += "x"
        case "method":
            node.attr = SWAPPED_METHODS[node.attr]
        case "operator":
            node.op = SWAPPED_OPERATORS[type(node.op)]()
        case "comparison":
            node.ops = [SWAPPED_COMPARISONS[type(node.ops[0])]()]
        case "deleted statement" if node.body:
            node.body[chance.randrange(len(node.body))] = ast.Pass()
    return ast.unparse(tree)


# It is pickled, so it cannot be in the main module, which an IPython shell replaces.
@dataclass
class Trial:
    """An edit to the cell at `index`, and the outputs that a clean run then gives."""

    index: int
    source: str
    expected: list[str]
