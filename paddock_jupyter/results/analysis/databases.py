"""Which tables and files a call's SQL reads and writes. Databases are not told apart."""

import ast
import re

from paddock_jupyter.results.analysis.call import Call
from paddock_jupyter.results.analysis.texts import GAP
from paddock_jupyter.results.analysis.tracker import Tracker
from paddock_jupyter.results.analysis.values import NOTHING, Trait

_RUNS_SQL = re.compile(r"sql|query|table|execute(many|script)?|read_sql\w*|read_database\w*")
_STORES_TABLE = ("to_sql", "write_database", "register")
_TEXT_KEYWORDS = ("sql", "query", "name", "table_name")
_NAME = rf"""(?:["`]?[\w{GAP}]+["`]?\.)*["`]?([\w{GAP}]+)"""
_MAKES_TABLE = re.compile(
    rf"\b(?:create|drop)\s+(?:\w+\s+){{0,3}}?(?:table|view)\s+(?:if\s+(?:not\s+)?exists\s+)?{_NAME}"
)
_CHANGES_TABLE = re.compile(rf"\b(?:into|update|delete\s+from|alter\s+table|truncate)\s+{_NAME}")
_IS_QUERY = re.compile(r"\s*(select|with|from|describe|show|summarize|explain)\b[^;]*;?\s*")
_FILE = re.compile(r"""(\bto\s+)?['"]([^'"\s]+\.(?:csv|tsv|json|parquet|xlsx|gz))['"]""", re.I)


def touch_tables(call: Call, tracker: Tracker) -> None:
    text = _text_of(call)
    if call.name in _STORES_TABLE and (text != GAP or call.name != "register"):
        if any(value.text == "append" for value in call.keywords.values()):
            tracker.read_tables(None if GAP in text else [text.lower()])
        _write_table(text.lower(), call, tracker)
    elif _runs_sql(call, tracker):
        if GAP in text:
            tracker.read_tables(None)
        _touch_what_is_named(text, call, tracker)


def _text_of(call: Call) -> str:
    """Its SQL, or the name of its table."""
    named = [value for name, value in call.keywords.items() if name in _TEXT_KEYWORDS]
    return [*call.arguments, *named, NOTHING][0].known_text or GAP


def _write_table(name: str, call: Call, tracker: Tracker) -> None:
    tracker.write_table(None if GAP in name else name, ast.unparse(call.node))


def only_queries(call: Call) -> bool:
    """Whether it leaves its connection as it is. A cursor keeps a result that is not used."""
    if not _RUNS_SQL.fullmatch(call.name):
        return False
    sql = _text_of(call).lower()
    is_kept = call.is_statement and call.name.startswith("execute")
    return bool(_IS_QUERY.fullmatch(sql)) and not is_kept and not _CHANGES_TABLE.search(sql)


def _runs_sql(call: Call, tracker: Tracker) -> bool:
    is_of_table = call.receiver is not None and tracker.heap.surely_is(Trait.TABLE, call.receiver)
    return bool(_RUNS_SQL.fullmatch(call.name)) and not is_of_table


def _touch_what_is_named(text: str, call: Call, tracker: Tracker) -> None:
    sql = text.lower()
    tracker.read_tables(re.findall(r"\w+", _MAKES_TABLE.sub(" ", sql)))
    for table in [*_MAKES_TABLE.findall(sql), *_CHANGES_TABLE.findall(sql)]:
        _write_table(table, call, tracker)
    for is_target, spelt in _FILE.findall(text):
        path = None if GAP in spelt.rpartition("/")[2] else spelt
        if is_target:
            tracker.write_file(path, text)
        else:
            tracker.read_file(path)
