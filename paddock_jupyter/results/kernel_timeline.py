"""Follows the runs as they happened, also across restores and other lives of the kernel."""

from collections.abc import Iterator, Sequence
from functools import partial

from paddock_jupyter.results.analysis.interpreter import interpret
from paddock_jupyter.results.analysis.namespace import Effects, Key, Namespace, Writer
from paddock_jupyter.results.analysis.restoring import Restoring
from paddock_jupyter.results.ancestry import NEW_KERNEL, Links, links_of
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.timelines import ChangedAt, Timeline


def _never_found(_path: str) -> None:
    return None


class KernelTimeline(Timeline):
    """`namespace` is the state after the last run. Steps are numbered across all lives."""

    def __init__(self) -> None:
        super().__init__()
        self._links: list[Links] = []
        # For each run that seeded a generator, whether it had failed by the time it was read.
        self._seeders: dict[int, bool] = {}
        # By step, the states that a run other than the next one builds on. They are never changed.
        self._kept: dict[int, Namespace] = {NEW_KERNEL: Namespace()}

    def continued_to_runs(
        self, runs: Sequence[Run], changed_at: ChangedAt = _never_found
    ) -> "KernelTimeline":
        """The timeline of these runs. If they begin with this one's, it is extended in place.

        A restore that goes back to a state which was not kept has all the runs read again.
        """
        timeline = self if self._can_continue_to(runs) else KernelTimeline()
        for _ in timeline.follow(runs, changed_at):
            pass
        return timeline

    def follow(self, runs: Sequence[Run], changed_at: ChangedAt = _never_found) -> Iterator[int]:
        """Read the runs that are new to it, and yield the step of each once it has been applied."""
        links = links_of(runs)
        wanted = _wanted_states(links)
        for step in range(len(self.codes), len(runs)):
            if step - 1 in wanted and step - 1 not in self._kept:
                self._kept[step - 1] = self.namespace.copy()
            if links[step].parent != step - 1:
                self.namespace = self._kept[links[step].parent].copy()
            self._links.append(links[step])
            self.effects.append(self._apply(runs, step, changed_at))
            self.codes.append(runs[step].code)
            yield step

    def _can_continue_to(self, runs: Sequence[Run]) -> bool:
        links, done = links_of(runs), len(self.codes)
        if links[:done] != self._links or [run.code for run in runs[:done]] != self.codes:
            return False
        if any(runs[step].has_failed != has_failed for step, has_failed in self._seeders.items()):
            return False
        return all(step in self._kept or step >= done - 1 for step in _wanted_states(links))

    def _apply(self, runs: Sequence[Run], step: int, changed_at: ChangedAt) -> Effects:
        restore, (_, source_step, until_step) = runs[step].restore, self._links[step]
        if restore is None or source_step is None or until_step is None:
            effects = interpret(runs[step].code, self.namespace, step)
            self._check_seeds(step, has_failed=runs[step].has_failed)
            return effects
        source = self._kept[source_step]
        restoring = Restoring(restore, step, self.namespace, source, self._kept[until_step])
        restoring.apply()
        is_intact = partial(self._is_file_intact, runs, source, restore.source_at, changed_at)
        restoring.take_over_files(is_intact)
        return Effects()

    def _check_seeds(self, step: int, *, has_failed: bool) -> None:
        """A run that failed may have stopped before it seeded a generator."""
        bindings = self.namespace.bindings
        for key, binding in bindings.items():
            writer = binding.writer
            if key.kind == "generator" and writer and writer.step == step and writer.constant:
                self._seeders[step] = has_failed
                if has_failed:
                    bindings[key] = binding._replace(writer=Writer(step))

    def _is_file_intact(
        self, runs: Sequence[Run], source: Namespace, at: float, changed_at: ChangedAt, key: Key
    ) -> bool:
        """Whether the file still holds what a run behind the snapshot wrote to it."""
        path = source.paths_written.get(key)
        changed = changed_at(path) if path else None
        if changed is None or changed > at:
            return False
        written = max(runs[writer.step].at for writer in source.writers_of(key))
        return all(runs[writer.step].at < written for writer in self.namespace.writers_of(key))


def _wanted_states(links: Sequence[Links]) -> set[int]:
    wanted = set()
    for step, (parent, source, until) in enumerate(links):
        if parent != step - 1:
            wanted.add(parent)
        wanted.update(one for one in (source, until) if one is not None)
    return wanted
