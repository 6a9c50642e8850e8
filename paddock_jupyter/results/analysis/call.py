"""One call in the code, with what is known of its function and arguments."""

import ast
from dataclasses import dataclass

from paddock_jupyter.results.analysis import libraries
from paddock_jupyter.results.analysis.syntax import constant_text
from paddock_jupyter.results.analysis.values import Value, union


@dataclass(frozen=True, kw_only=True)
class Call:
    node: ast.Call
    callee: Value
    # The object whose method is called. It is None for a function, even one in a module.
    receiver: Value | None
    name: str
    arguments: list[Value]
    keywords: dict[str, Value]
    # Its result is thrown away or only shown.
    is_statement: bool

    @property
    def library(self) -> str:
        return self.callee.imported.partition(".")[0]

    @property
    def given(self) -> Value:
        return union([*self.arguments, *self.keywords.values()])

    @property
    def constant(self) -> str:
        """The call's code, if its arguments use no variable."""
        parts = [constant_text(part) for part in (*self.node.args, *self.node.keywords)]
        return f"{self.callee.imported}({', '.join(parts)})" if all(parts) else ""

    def may_have(self, keyword: str, *, other_than: object) -> bool:
        if keyword == "inplace" and "**" in self.keywords and self.name in libraries.TAKES_INPLACE:
            return True
        for one in self.node.keywords:
            if one.arg == keyword:
                return not isinstance(one.value, ast.Constant) or one.value.value != other_than
        return False
