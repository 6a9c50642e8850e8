"""Inspects a command line before it runs: what it starts, and which real files it reaches."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.access import programs, shell
from paddock_jupyter.access.arguments import Invocation, understand
from paddock_jupyter.access.file_finder import FileFinder, TooManyFilesError, credentials_listed_by
from paddock_jupyter.access.paths import possible_paths
from paddock_jupyter.access.programs import Role
from paddock_jupyter.access.shell import NotUnderstoodError, SimpleCommand, Word

# The policy checks each path on the event loop, so their number is bounded too.
MOST_PATHS = 1000
_GIT_SUMMARIES = ("-s", "--stat", "--shortstat", "--numstat", "--name-only", "--name-status")
_DELETED_IN_HISTORY = [
    *("log", "--all", "--no-show-signature", "--no-renames"),
    *("--diff-filter=D", "--format=", "--name-only", "-z"),
]
_CHANGES_MEANING = ("cd", "pushd", "popd", "eval")


@dataclass(frozen=True)
class Reach:
    """A file or folder that a command uses. `is_named` is False if it was found in a folder."""

    path: Path
    role: Role
    is_named: bool = True


@dataclass(frozen=True)
class Command:
    """`meaning` lists what the text does not show: another working directory, the matches of its
    wildcards, the ends of its links, and the protected files in the folders that it names.

    `invocation` and `words` are set only for a single command with no redirection, which may
    follow a `cd`. `invocation` is set only if every argument is understood. If `is_too_large`, then
    `reaches` and `meaning` are incomplete.
    """

    cwd: Path
    reaches: tuple[Reach, ...]
    meaning: tuple[str, ...]
    words: tuple[str, ...]
    invocation: Invocation | None
    only_reads: bool
    is_too_large: bool
    is_in_nested_repository: bool


def inspect(script: str, cwd: Path, folder: Path, ripgrep: Path | None) -> Command | None:
    """Returns None if it cannot be known what the shell would make of the script. Blocks."""
    try:
        return _Inspection(cwd, folder, ripgrep).of(shell.parse(script))
    except (NotUnderstoodError, OSError, ValueError):
        return None


class _Inspection:
    def __init__(self, cwd: Path, folder: Path, ripgrep: Path | None) -> None:
        self._cwd = Path(os.path.realpath(cwd))
        self._folder = folder
        self._ripgrep = ripgrep
        self._finder = FileFinder()
        self._reaches: dict[Reach, None] = {}
        self._meaning: set[str] = set()

    def of(self, commands: list[SimpleCommand]) -> Command:
        if commands[0].words[0].text == "cd":
            self._change_directory(commands)
            commands = commands[1:]
        is_single = len(commands) == 1 and not commands[0].redirections
        if self._cwd != self._folder:
            self._meaning.add(f"in {self._cwd}")
        invocations = [self._understand(command) for command in commands]
        is_too_large = False
        try:
            for command, invocation in zip(commands, invocations, strict=True):
                self._add_command(command, invocation)
        except TooManyFilesError:
            is_too_large = True
        names = [invocation.name if invocation else "" for invocation in invocations]
        only_reads = bool(names) and all(name in programs.READERS for name in names)
        between = [
            place for place in (self._cwd, *self._cwd.parents) if self._folder in place.parents
        ]
        return Command(
            cwd=self._cwd,
            reaches=tuple(self._reaches),
            meaning=tuple(sorted(self._meaning)),
            words=tuple(word.text for word in commands[0].words) if is_single else (),
            invocation=invocations[0] if is_single else None,
            only_reads=only_reads and not any(command.redirections for command in commands),
            is_too_large=is_too_large,
            is_in_nested_repository=any((place / ".git").exists() for place in between),
        )

    def _change_directory(self, commands: list[SimpleCommand]) -> None:
        """A `cd` at the start is understood if all that follows surely runs in its folder."""
        change, *rest = commands
        if len(change.words) != 2 or change.redirections:
            raise NotUnderstoodError
        target = change.words[1]
        is_certain = all(command.operator in ("&&", "|") for command in rest)
        if not is_certain or (rest and rest[0].operator == "|"):
            raise NotUnderstoodError
        place = Path(os.path.realpath(self._cwd / target.text))
        is_ambiguous = place != Path(os.path.realpath(os.path.normpath(self._cwd / target.text)))
        if target.pattern or target.text.startswith("-") or is_ambiguous:
            raise NotUnderstoodError
        self._cwd = place

    def _understand(self, command: SimpleCommand) -> Invocation | None:
        texts = [word.text for word in command.words]
        starts_shell = any(Path(text).name in programs.SHELLS for text in texts)
        has_inner_script = starts_shell and any(re.fullmatch(r"-\w*c\w*", text) for text in texts)
        if texts[0] in _CHANGES_MEANING or has_inner_script:
            raise NotUnderstoodError
        try:
            invocation = understand(command)
        except NotUnderstoodError:
            return None
        if "/" in texts[0] and not self._is_what_it_says(texts[0]):
            return None
        files = [self._cwd / word.text for word, _ in invocation.files]
        if invocation.is_unknown and not all(map(os.path.lexists, files)):
            return None
        if invocation.runs_script and not os.path.lexists(files[0]):
            return None
        return invocation

    def _is_what_it_says(self, program: str) -> bool:
        """Whether a program's path means the same as it does from the top of the chat's folder.

        A link may only add a version to the name, as the one from `python` to `python3.12` does.
        """
        if self._cwd != self._folder and not program.startswith("/"):
            return False
        real_name = Path(os.path.realpath(self._cwd / program)).name
        return bool(re.fullmatch(re.escape(Path(program).name) + r"[\d.]*", real_name))

    def _add_command(self, command: SimpleCommand, invocation: Invocation | None) -> None:
        for word in command.redirections:
            self._add_all(self._expand(word), Role.WRITE)
        if invocation is None:
            self._add_unknown_arguments(command.words)
            return
        files = [(text, role) for word, role in invocation.files for text in self._expand(word)]
        texts = [text for text, _ in files]
        listed = self._listed_by_program(invocation, texts)
        if invocation.program in ("cp", "mv"):
            self._add_copy(invocation, texts)
        else:
            for text, role in files:
                # A wildcard may match `.git`, but a program that reads only files cannot open it.
                is_harmless = role is Role.READ and text == ".git" and (self._cwd / text).is_dir()
                if not is_harmless:
                    self._add(self._cwd / text, role, walk=listed is None)
        for path in listed or ():
            self._add(path, Role.READ, is_named=False)

    def _add_unknown_arguments(self, words: list[Word]) -> None:
        """Any argument may be a path, and so may the value in `--name=value` or `-nvalue`."""
        for word in words:
            texts = {word.text, *self._matches(word)}
            texts.add(word.text.partition("=")[2])
            if word.text.startswith("-"):
                texts.add(word.text[2:])
            self._add_all(sorted(texts - {""}), Role.READ_TREE)

    def _add_copy(self, invocation: Invocation, texts: list[str]) -> None:
        """Of a folder that receives files, only the names that it receives are changed."""
        if len(texts) < 2 or invocation.files[-1][0].pattern:
            self._add_all(texts, Role.WRITE_TREE)
            return
        *sources, last = texts
        self._add_all(sources, Role.WRITE_TREE)
        destination = self._cwd / last
        if not destination.is_dir():
            self._add(destination, Role.WRITE_TREE)
            return
        self._add(destination, Role.WRITE)
        for source in sources:
            name = source.rstrip("/").rpartition("/")[2]
            self._add(destination if name == ".." else destination / name, Role.WRITE_TREE)

    def _listed_by_program(self, invocation: Invocation, texts: list[str]) -> list[Path] | None:
        """The credentials that the program would print, if it chooses its files by its own rules.

        Only ripgrep knows for sure which hidden and ignored files it skips, and only git knows
        which files it tracks, so they are asked.
        """
        if invocation.program == "rg" and texts and not invocation.has("--files"):
            ripgrep = self._ripgrep or shutil.which("rg")
            if not ripgrep:
                return None
            listing = [str(ripgrep), "--files", "--null"]
            for name, value in invocation.options:
                if name in programs.PROGRAMS["rg"].options and name in programs.RIPGREP_FILTERS:
                    listing += [name, value]
                elif name in programs.RIPGREP_FILTERS:
                    listing.append(name)
            existing = [text for text in texts if os.path.lexists(self._cwd / text)]
            if not existing:
                return []
            return credentials_listed_by([*listing, "--", *existing], self._cwd)
        if _prints_tracked_files(invocation):
            tracked = self._credentials_in_git(invocation, texts)
            if tracked is None:
                # Outside a repository, `git diff` compares whole folders.
                self._add_all(texts, Role.READ_TREE)
            return tracked
        return None

    def _credentials_in_git(self, invocation: Invocation, texts: list[str]) -> list[Path] | None:
        """Git also prints files that it no longer tracks, from the commits that held them."""
        are_paths = all(os.path.lexists(self._cwd / text) for text in texts)
        paths = ["--", *texts] if texts and are_paths else ["--", ":/"]
        git = ["git", "-c", "core.fsmonitor=false"]
        found = credentials_listed_by([*git, "ls-files", "-z", *paths], self._cwd)
        if found is None:
            return None
        listings = [["ls-files", "-z", "--with-tree=HEAD"]]
        if invocation.program != "git diff" or not are_paths:
            listings.append(_DELETED_IN_HISTORY)
        for listing in listings:
            # These fail in a repository that has no commits, and so nothing to print.
            found += credentials_listed_by([*git, *listing, *paths], self._cwd) or []
        return found

    def _expand(self, word: Word) -> list[str]:
        """The shell passes a wildcard on unchanged if nothing matches, so that text counts too."""
        matches = self._matches(word)
        if any(match.startswith(("-", "@")) for match in matches):
            # The program would take this file's name as an option.
            raise NotUnderstoodError
        return [*matches, word.text]

    def _matches(self, word: Word) -> list[str]:
        matches = self._finder.matches(word, self._cwd)
        if word.pattern:
            self._meaning.add(f"{word.text} matches {matches}")
        return matches

    def _add_all(self, texts: list[str], role: Role) -> None:
        for text in texts:
            self._add(self._cwd / text, role)

    def _add(self, path: Path, role: Role, *, is_named: bool = True, walk: bool = True) -> None:
        for possible in dict.fromkeys(possible_paths([path], self._folder)):
            self._reaches[Reach(possible, role, is_named)] = None
            if not is_named or possible != Path(os.path.normpath(path)):
                self._meaning.add(f"{path} is {possible}")
        if len(self._reaches) > MOST_PATHS:
            raise TooManyFilesError
        if walk and role in (Role.READ_TREE, Role.WRITE_TREE):
            for found in self._finder.notable_below(path, writes=role is Role.WRITE_TREE):
                self._add(found, role, is_named=False, walk=False)


def _prints_tracked_files(invocation: Invocation) -> bool:
    if invocation.program not in ("git diff", "git show", "git log"):
        return False
    if invocation.has("-p", "--patch"):
        return True
    return invocation.program != "git log" and not invocation.has(*_GIT_SUMMARIES)
