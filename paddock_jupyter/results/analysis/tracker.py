"""Records the reads and writes of one piece of code, and applies them to the namespace."""

import ast
import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from paddock_jupyter.results.analysis import libraries
from paddock_jupyter.results.analysis.namespace import Binding, Effects, Key, Namespace, Writer
from paddock_jupyter.results.analysis.syntax import names_used_by
from paddock_jupyter.results.analysis.texts import GAP
from paddock_jupyter.results.analysis.values import NOTHING, Function, Scope, Trait, Value, union

_FILES, _FILES_OF_UNKNOWN_NAME = "files", "files of unknown name"
_TABLES, _TABLES_OF_UNKNOWN_NAME = "tables", "tables of unknown name"
# IPython's names for earlier outputs.
_OUTPUT_NAME = re.compile(r"_{1,3}|_\d+|Out")
LAST_OUTPUT = "_"


class Tracker:
    """Variables are bound in `cell` as the code goes, and reach the namespace in `finish`."""

    def __init__(self, namespace: Namespace, step: int) -> None:
        self.effects = Effects()
        self.heap = namespace.heap
        self.cell = Scope()
        self._namespace = namespace
        self._writer = Writer(step)
        self._temporary: set[str] = set()
        self._functions_read: set[Function] = set()
        self.read_group(libraries.EVERYTHING)

    def load(
        self, name: str, *, is_required: bool = True, columns: Collection[str] | None = None
    ) -> Value:
        """Read a global variable, or only these columns of it."""
        value = self.cell.values.get(name)
        if value is None or name not in self.cell.certain:
            if value is None and _OUTPUT_NAME.fullmatch(name):
                name = LAST_OUTPUT
            key = Key("variable", name)
            candidates = [value] if value else []
            if value is None and is_required:
                self.effects.required.add(key)
            if key in self.effects.required or key in self._namespace.bindings:
                candidates.append(self._namespace.value_of(name))
            self.read(key, columns)
            value = union(candidates)
        reachable = self.heap.reachable(value)
        if self.heap.may_be(Trait.EXTERNAL, reachable):
            self.effects.is_repeatable = False
        # Showing or indexing an object can run its methods, although no call is written.
        for function in reachable.functions - self._functions_read:
            self._functions_read.add(function)
            self._mention(names_used_by(function.node))
        self.use_module(value.imported)
        if libraries.is_unknown(library := value.imported.partition(".")[0]):
            self.read_group(library)
        return value

    def peek(self, name: str) -> Value:
        """A global variable's value, without counting that as a read."""
        if name in self.cell.values:
            return self.cell.values[name] if name in self.cell.certain else NOTHING
        binding = self._namespace.bindings.get(Key("variable", name))
        return binding.value if binding else NOTHING

    def read(self, key: Key, columns: Collection[str] | None = None) -> None:
        writers = self._namespace.writers_of(key, columns)
        others = {writer for writer in writers if writer.step != self._writer.step}
        if others or key in self.effects.required:
            self.effects.inputs[key] = self.effects.inputs.get(key, frozenset()) | others

    def read_group(self, group: str) -> None:
        for key in sorted(self._namespace.groups.get(group, ())):
            self.read(key)

    def read_names_in(self, text: str) -> None:
        self._mention(dict.fromkeys(re.findall(r"[^\W\d]\w*", text)))

    def _mention(self, names: Iterable[str]) -> None:
        for name in names:
            self.load(name, is_required=False)
            self.effects.mentioned.add(Key("variable", name))

    def use_module(self, dotted_name: str, *, reloads: bool = False) -> None:
        module, step = dotted_name.partition(".")[0], self._writer.step
        if not module or module in libraries.CAREFUL_LIBRARIES:
            return
        if reloads or Key("setting", "%autoreload") in self._namespace.bindings:
            self._namespace.modules[module] = step
        self.effects.modules[dotted_name] = self._namespace.modules.setdefault(module, step)

    def mark_temporary(self, target: ast.expr) -> None:
        self._temporary.update(node.id for node in ast.walk(target) if isinstance(node, ast.Name))

    def change(self, value: Value) -> None:
        """The value is changed in place."""
        for number in value.objects:
            self._namespace.changers[number] = self._writer

    def set_column(self, table: Value, column: str) -> None:
        for number in table.objects:
            self._namespace.column_writers.setdefault(number, {})[column] = self._writer

    def change_deeply(self, value: Value) -> None:
        self.change(self.heap.reachable(value))

    def use_up(self, value: Value) -> None:
        """The value is used, which changes any iterator, generator or figure in it."""
        self.change(self.heap.having(Trait.STATEFUL, self.heap.reachable(value)))

    def read_everything(self) -> None:
        for key in list(self._namespace.bindings):
            if key != Key("variable", LAST_OUTPUT):
                self.read(key)

    def change_everything(self) -> None:
        """For code that cannot be read, such as the argument of `exec`."""
        self.read_everything()
        self.effects.is_repeatable = False
        self.bind_unknown_names()
        for key, binding in self._namespace.bindings.items():
            if key.kind == "variable" and not binding.value.imported:
                self._namespace.bindings[key] = binding._replace(writer=self._writer)

    def bind_unknown_names(self, constant: str = "") -> None:
        self._namespace.binds_unknown_names = self._writer._replace(constant=constant)

    def delete_everything(self) -> None:
        for key in self._namespace.bindings:
            if key.kind == "variable":
                self._namespace.bindings[key] = Binding(NOTHING, self._writer)

    def change_setting(self, library: str, name: str, constant: str, path: str) -> None:
        """`path` is the dotted name of what is called or assigned to, or the line of a magic."""
        self._namespace.setting_kinds[Key("setting", name)] = libraries.kind_of_setting(path)
        audience = libraries.AUDIENCES.get(library, library)
        writer = self._writer._replace(constant=constant)
        self._namespace.write(Key("setting", name), writer, audience)

    def seed(self, library: str, constant: str) -> None:
        self._namespace.write(Key("generator", library), self._writer._replace(constant=constant))

    def draw(self, library: str) -> None:
        """Without a seed no order of draws is the right one, so none depends on another."""
        key = Key("generator", library)
        if key in self._namespace.bindings:
            self.read(key)
            self._namespace.write(key, self._writer)
        else:
            self.effects.is_repeatable = False

    def read_tables(self, names: Iterable[str] | None) -> None:
        """None stands for any table."""
        if names is None:
            self.read_group(_TABLES)
        for name in names or ():
            self.read(Key("table", name))
        self.read_group(_TABLES_OF_UNKNOWN_NAME)

    def write_table(self, name: str | None, expression: str) -> None:
        """A table of unknown name is known by `expression`, the code that writes it."""
        self.effects.is_repeatable = False
        if name is None:
            self._namespace.write(Key("table", expression), self._writer, _TABLES_OF_UNKNOWN_NAME)
        else:
            self._namespace.write(Key("table", name), self._writer, _TABLES)

    def read_file(self, path: str | None, *, may_write: bool = False) -> None:
        """If the code may also write the file, its time says nothing about other programs."""
        if path is None or "*" in path or not PurePosixPath(path).suffix:
            self.effects.is_repeatable = False
            self.read_group(_FILES)
        elif file_key(path) in self._namespace.bindings:
            self.read(file_key(path))
            self.effects.passed_on.discard(file_key(path))
            written = self._namespace.paths_written.get(file_key(path), path)
            if not may_write and _are_in_different_folders(path, written):
                self.effects.paths_read.add(path)
        elif not may_write:
            self.effects.paths_read.add(path)
        self.read_group(_FILES_OF_UNKNOWN_NAME)

    def keep_file(self, path: str | None) -> None:
        """The code appends to the file, so what it held matters only to later readers."""
        if path is not None and file_key(path) not in self.effects.inputs:
            self.effects.passed_on.add(file_key(path))
            self.read(file_key(path))

    def write_file(self, path: str | None, expression: str) -> None:
        """`expression` is the code that gives the path."""
        if path is None:
            self._namespace.write(Key("file", expression), self._writer, _FILES_OF_UNKNOWN_NAME)
        else:
            self._namespace.write(file_key(path), self._writer, _FILES)
            self._namespace.paths_written[file_key(path)] = path

    def remove_file(self, path: str | None, expression: str) -> None:
        """The file is not watched, or code that makes it anew would be stale after every run."""
        self.read_file(path, may_write=True)
        self.effects.paths_read.discard(path or "")
        self.effects.is_repeatable = False
        self.write_file(path, expression)

    def finish(self) -> Effects:
        bindings = self._namespace.bindings
        for name, value in self.cell.values.items():
            key, writer = Key("variable", name), self._writer
            if name not in self.cell.certain and key in bindings:
                if key not in self.effects.inputs:
                    self.effects.passed_on.add(key)
                    self.read(key)
                value = union([value, bindings[key].value])
            elif value.imported and not value.objects and name != LAST_OUTPUT:
                writer = writer._replace(constant=value.imported)
            is_temporary = name in self._temporary or name == LAST_OUTPUT
            bindings[key] = Binding(value, writer, is_temporary)
            if not is_temporary:
                self.effects.defines.append(name)
        return self.effects


def file_key(path: str) -> Key:
    """Only the last part of a path is compared. NumPy adds its own endings when it saves."""
    name = PurePosixPath(path.replace("\\", "/")).name
    return Key("file", name.removesuffix(".npy").removesuffix(".npz"))


def _are_in_different_folders(path: str, other: str) -> bool:
    """As `raw/flights.csv` and `clean/flights.csv` are. False if that cannot be told."""
    folder, other_folder = PurePosixPath(path).parent, PurePosixPath(other).parent
    if GAP in path + other or folder.is_absolute() != other_folder.is_absolute():
        return False
    return folder != other_folder
