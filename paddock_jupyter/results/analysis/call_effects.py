"""What a call may change, and what its result may share with its arguments."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from paddock_jupyter.results.analysis import libraries, texts
from paddock_jupyter.results.analysis.call import Call
from paddock_jupyter.results.analysis.databases import only_queries, touch_tables
from paddock_jupyter.results.analysis.file_access import path_made_by, touch_files
from paddock_jupyter.results.analysis.tracker import Tracker
from paddock_jupyter.results.analysis.values import NOTHING, Function, Heap, Trait, Value, union

# Follows a call of one of the notebook's functions, with its arguments and keywords.
Invoke = Callable[[Function, list[Value], dict[str, Value]], Value]

# The methods that run when a class or one of its instances is called.
_RUN_BY_CALLING = ("__init__", "__post_init__", "__call__", "forward")
_RUNS_UNKNOWN_CODE = ("exec", "eval", "globals", "locals", "get_ipython")
_VARIABLE_IN_QUERY = re.compile(r"(?<![\w'\"])@([^\W\d]\w*)")


def apply_call(call: Call, tracker: Tracker, invoke: Invoke) -> Value:
    if own := _own_functions(call):
        return union([_call_own(function, call, tracker, invoke) for function in own])
    returned = _call_callbacks(call, tracker, invoke)
    touch_files(call, tracker)
    touch_tables(call, tracker)
    if call.name in libraries.READS_NAMES_IN_TEXT:
        for argument in [*call.arguments, *call.keywords.values()]:
            tracker.read_names_in(argument.known_text)
            for name in _VARIABLE_IN_QUERY.findall(argument.known_text):
                tracker.load(name)
    for keyword in libraries.CHANGED_KEYWORDS & call.keywords.keys():
        tracker.change(call.keywords[keyword])
    is_seeded = any(call.may_have(seed, other_than=None) for seed in libraries.SEED_KEYWORDS)
    is_own_generator = tracker.heap.may_be(Trait.STATEFUL, call.receiver or NOTHING)
    if libraries.DRAWS_AT_RANDOM.fullmatch(call.name) and not (is_seeded or is_own_generator):
        tracker.draw("numpy")
    if libraries.DEPENDS_ON_THE_WORLD.fullmatch(call.name):
        tracker.effects.is_repeatable = False
    if call.receiver is None:
        result = _call_function(call, tracker)
    else:
        result = _call_method(call, call.receiver, tracker)
    if call.name in libraries.MAKES_PATH:
        result = replace(result, text=path_made_by(call))
    elif call.callee.imported in ("os.getcwd", "pathlib.Path.cwd"):
        result = replace(result, text=".")
    elif call.name == "format" and call.receiver:
        result = texts.filled_in(call.receiver, result)
    return union([result, returned]) if returned.objects else result


def _own_functions(call: Call) -> list[Function]:
    functions = call.callee.functions
    if call.receiver is not None:
        found = [one for one in functions if one.name == call.name]
    else:
        found = [one for one in functions if not one.is_method or one.name in _RUN_BY_CALLING]
    return sorted(found, key=lambda one: (one.node.lineno, one.name))


def _call_own(function: Function, call: Call, tracker: Tracker, invoke: Invoke) -> Value:
    arguments = call.arguments
    if any(isinstance(argument, ast.Starred) for argument in call.node.args):
        arguments = [call.given] * len(function.node.args.args)
    if not function.is_method:
        # The callee may be a partial, or have a default value that it changes.
        held = tracker.heap.inside(call.callee)
        return invoke(function, arguments, call.keywords | {"**": union([held, call.given])})
    if function.name in ("__init__", "__post_init__"):
        instance = tracker.heap.new_instance(call.callee, call.given)
        invoke(function, [instance, *arguments], call.keywords)
        return instance
    if any(ast.unparse(one) == "staticmethod" for one in _decorators(function)):
        return invoke(function, arguments, call.keywords)
    return invoke(function, [call.receiver or call.callee, *arguments], call.keywords)


def _decorators(function: Function) -> list[ast.expr]:
    return [] if isinstance(function.node, ast.Lambda) else function.node.decorator_list


def _call_callbacks(call: Call, tracker: Tracker, invoke: Invoke) -> Value:
    """A function that is passed to a library may be called with any part of the other values."""
    callbacks = [one for one in tracker.heap.part_of(call.given).functions if not one.is_method]
    if not callbacks or call.name in ("partial", "append", "print"):
        return NOTHING
    data = tracker.heap.part_of(union([call.receiver or NOTHING, call.given]))
    results = [invoke(function, [], {"**": Value(data.objects)}) for function in callbacks]
    return union(results) if call.name == "pipe" else NOTHING


def _call_method(call: Call, receiver: Value, tracker: Tracker) -> Value:
    heap, name = tracker.heap, call.name
    is_stateful = heap.may_be(Trait.STATEFUL, receiver)
    if name in libraries.PLOTTING_METHODS:
        tracker.read_group(libraries.PLOTS)
    if name in libraries.METHODS_THAT_CHANGE_ARGUMENTS:
        tracker.change(call.given)
    if heap.surely_is(Trait.STYLER, receiver) and not name.startswith("to_"):
        tracker.change(receiver)
        return receiver
    result = _result_of_method(call, receiver, heap)
    if not _changes_receiver(call, receiver, heap):
        return result
    # A pipeline's `fit` changes the steps that it holds, and a list's `append` changes no item.
    if name in libraries.CHANGES_COLLECTION | libraries.CHANGES_SOME_TYPES:
        tracker.change(receiver)
        heap.put(heap.part_of(call.given), into=receiver)
    elif "inplace" in call.keywords or is_stateful:
        tracker.change(receiver)
    elif name.startswith("fit"):
        # A model may hold the tables that it was given, but fitting leaves them as they are.
        held = heap.reachable(receiver)
        tracker.change(Value(held.objects - heap.having(Trait.TABLE, held).objects))
    else:
        tracker.change_deeply(receiver)
    return result if is_stateful else union([result, heap.part_of(receiver)])


def _result_of_method(call: Call, receiver: Value, heap: Heap) -> Value:
    name, traits = call.name, heap.traits_of_result(receiver)
    if name in libraries.PLOTTING_METHODS and not heap.may_be(Trait.STATEFUL, receiver):
        return heap.new(traits=Trait.STATEFUL)
    if name in libraries.ITERATOR_METHODS:
        traits = (traits | Trait.STATEFUL) & ~Trait.TABLE
    elif name in libraries.GIVES_MASK:
        traits |= Trait.MASK
    result = heap.new(heap.inside(receiver), traits)
    if name in libraries.SHARING_METHODS or call.may_have("copy", other_than=True):
        return union([result, heap.part_of(receiver)])
    return result


def _changes_receiver(call: Call, receiver: Value, heap: Heap) -> bool:
    if call.may_have("inplace", other_than=False):
        return True
    is_table = heap.surely_is(Trait.TABLE, receiver)
    if call.name in libraries.CHANGES_SOME_TYPES:
        # A table's `add` takes `fill_value` or `axis`, and a set's `add` takes no keyword.
        is_arithmetic = call.name == "add" and bool(call.keywords)
        # Polars sorts by a column into a new table. A list or an array is given no column.
        names_column = bool(call.arguments and call.arguments[0].text) or "by" in call.keywords
        if is_arithmetic or (call.name == "sort" and names_column):
            return False
        return call.is_statement or not is_table or call.name == "append"
    if is_table:
        return bool(libraries.CHANGES_DATA.fullmatch(call.name))
    return not _only_reads(call.name) and not only_queries(call)


def _only_reads(name: str) -> bool:
    return name in libraries.READING_METHODS or bool(libraries.READING_NAME.fullmatch(name))


def _call_function(call: Call, tracker: Tracker) -> Value:
    heap, name, library, given = tracker.heap, call.name, call.library, call.given
    if call.callee.functions or heap.may_be(Trait.CLASS, call.callee):
        # It is one of the notebook's classes, with no `__init__` of its own.
        return heap.new_instance(call.callee, given)
    if library == "builtins" and (name in _RUNS_UNKNOWN_CODE or _is_all_variables(call)):
        tracker.change_everything()
    elif call.callee.imported == "importlib.reload":
        tracker.use_module(given.imported, reloads=True)
    elif not call.callee.is_whole:
        # It may be a method that was stored in a variable, as after `add = rows.append`.
        tracker.change(call.callee)
    tracker.read_group(library)
    if libraries.AUDIENCES.get(library) == libraries.PLOTS:
        tracker.read_group(libraries.PLOTS)
    _touch_library_state(call, tracker)
    if library not in libraries.REPEATABLE_LIBRARIES:
        tracker.effects.is_repeatable = False
    if library not in libraries.CAREFUL_LIBRARIES and not _is_class(name) and not _only_reads(name):
        tracker.change_deeply(given)
        return union([heap.new(traits=Trait.EXTERNAL), heap.part_of(given)])
    if call.arguments and _changes_first_argument(call):
        tracker.change(call.arguments[0])
    if library == "numpy" and name in libraries.POSITION_OF_OUT:
        for out in call.arguments[libraries.POSITION_OF_OUT[name] :]:
            tracker.change(out)
    return _result_of_function(call, heap)


def _is_all_variables(call: Call) -> bool:
    return call.name == "vars" and not call.arguments


def _changes_first_argument(call: Call) -> bool:
    return (
        call.name in libraries.CHANGES_FIRST_ARGUMENT
        or bool(libraries.CHANGES_FIRST_ARGUMENT_BY_PATH.fullmatch(call.callee.imported))
        or call.may_have("inplace", other_than=False)
        or (call.name == "nan_to_num" and call.may_have("copy", other_than=True))
    )


def _result_of_function(call: Call, heap: Heap) -> Value:
    name, given = call.name, call.given
    traits = Trait.NONE if call.library in libraries.REPEATABLE_LIBRARIES else Trait.EXTERNAL
    if name == "defaultdict":
        traits |= Trait.FILLS_IN
    if call.library == "seaborn" and libraries.SEABORN_FIGURE.fullmatch(name):
        result = heap.new(call.keywords.get("ax", NOTHING), Trait.STATEFUL)
    elif call.library == "plotly":
        # Its figures and traces copy the data that they are given.
        result = heap.new()
    elif call.library == "csv" and name in ("reader", "DictReader"):
        # Its rows hold nothing of the open file.
        result = heap.new(traits=traits | Trait.STATEFUL)
    elif name in libraries.STATEFUL_RESULTS or call.may_have("chunksize", other_than=None):
        result = heap.new(given, traits | Trait.STATEFUL)
    elif call.library in libraries.DATA_LIBRARIES and name not in ("read_pickle", "load"):
        result = heap.new(Value(functions=heap.reachable(given).functions), Trait.TABLE)
    else:
        holds_arguments = _is_class(name) or name in libraries.HOLDS_ARGUMENTS
        result = heap.new(given if holds_arguments else heap.inside(given), traits)
    if name in ("dict", "defaultdict"):
        heap.put(union(call.keywords.values()), into=result)
    if name in ("DataFrame", "Series"):
        if not call.arguments and "data" not in call.keywords:
            # An empty table takes its rows from the first column, so all others depend on that.
            return replace(result, is_whole=False)
        if any(isinstance(argument, ast.Name) for argument in call.node.args[:1]):
            return union([result, heap.having(Trait.TABLE, call.arguments[0])])
    if name in libraries.SHARING_FUNCTIONS or call.may_have("copy", other_than=True):
        return union([result, heap.part_of(given)])
    if name in ("next", "max", "min", "choice"):
        return union([result, heap.inside(heap.part_of(given))])
    return result


def _is_class(name: str) -> bool:
    return name[:1].isupper()


def _touch_library_state(call: Call, tracker: Tracker) -> None:
    """Its global random generator, and its settings."""
    *owners, name = call.callee.imported.split(".")
    if name in libraries.SEEDS and call.node.args + call.node.keywords:
        tracker.seed(call.library, call.constant)
    elif name in libraries.MAKES_GENERATOR:
        if not call.arguments and not call.keywords:
            tracker.effects.is_repeatable = False
    elif "random" in owners or call.library == "torch":
        tracker.draw(call.library)
    elif _changes_setting(call):
        first = call.arguments[0].text if call.arguments else ""
        setting = f"{call.callee.imported}({first or ', '.join(call.keywords)})"
        tracker.change_setting(call.library, setting, call.constant, call.callee.imported)


def _changes_setting(call: Call) -> bool:
    *owners, name = call.callee.imported.split(".")
    if not owners or call.library == "builtins":
        return False
    if owners[-1] in libraries.SETTING_COLLECTIONS:
        return name in libraries.CHANGES_COLLECTION
    if libraries.is_unknown(call.library) and name in libraries.CHANGES_COLLECTION:
        return True
    return bool(libraries.CHANGES_SETTING.fullmatch(name))
