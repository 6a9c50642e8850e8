"""The sources of all the figures in one chat. Each turn is read once, when it has ended."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.protocol.events import FromUser
from paddock_jupyter.results.evidence.figures import Figure
from paddock_jupyter.results.evidence.pool import Output
from paddock_jupyter.results.evidence.tracing import Seen, Trace, quoted_in, trace
from paddock_jupyter.results.evidence.turns import Reply, Turn, Writing


@dataclass
class Authorship:
    """What the agent wrote in one cell. The other fields are of the last turn in which it did."""

    file: Path
    turn: Turn
    seen: Seen
    quoted: set[tuple[float, bool]]
    texts: list[str]


class ChatTraces:
    """This blocks, and is for one thread at a time."""

    def __init__(self, chat_id: str) -> None:
        self.chat_id = chat_id
        # The number of the last event that has been read.
        self.seq = 0
        self.in_replies: list[tuple[str, Trace]] = []
        self.replies_since_clear: set[str] = set()
        self.authorship: dict[str, Authorship] = {}
        self.outputs: dict[str, Output] = {}
        # The notebooks that gave the outputs, as keys, in the order in which they first did.
        self.files: dict[Path, None] = {}
        self.turn_ids: list[str] = []
        # The outputs of each turn that came from a notebook.
        self.outputs_of_turn: dict[str, list[Output]] = {}
        self._earlier = Seen()
        self._quoted: set[tuple[float, bool]] = set()

    def add(self, turn: Turn) -> None:
        seen, outputs = Seen(), []
        if turn.follows_clear:
            self.replies_since_clear = set()
        for step in turn.steps:
            if isinstance(step, FromUser):
                self._quoted |= quoted_in(step.text)
            elif isinstance(step, Output):
                seen.add(step)
                outputs.append(step)
            elif isinstance(step, Reply):
                traces = trace("".join(step.pieces), seen, self._earlier, self._quoted)
                self.in_replies += [(step.message_id, one) for one in _knowable(traces, turn)]
                self.replies_since_clear.add(step.message_id)
            else:
                self._note_writing(step, turn, seen)
        for output in outputs:
            self._earlier.add(output)
            self.outputs[output.id] = output
            if output.file:
                self.files[output.file] = None
        self.turn_ids.append(turn.turn_id)
        self.outputs_of_turn[turn.turn_id] = [output for output in outputs if output.file]

    def in_markdown(self, cell_id: str, source: str) -> list[Trace]:
        """The agent's figures in a cell as it is now. Those that the user typed are left alone."""
        author = self.authorship[cell_id]
        traces = trace(source, author.seen, self._earlier, author.quoted)
        return [one for one in _knowable(traces, author.turn) if _is_in(one.figure, author.texts)]

    def in_open_turn(self, turn: Turn, source: str, written: str) -> list[Trace]:
        """The same for a cell into which the turn that is under way has just written."""
        seen = Seen(step for step in turn.steps if isinstance(step, Output))
        asked = [quoted_in(step.text) for step in turn.steps if isinstance(step, FromUser)]
        traces = trace(source, seen, self._earlier, self._quoted.union(*asked))
        return [one for one in traces if _is_in(one.figure, [written])]

    def _note_writing(self, writing: Writing, turn: Turn, seen: Seen) -> None:
        if any(map(str.isdigit, writing.text)):
            before = self.authorship.get(writing.cell_id)
            texts = [*(before.texts if before else []), writing.text]
            author = Authorship(writing.file, turn, seen, set(self._quoted), texts)
            self.authorship[writing.cell_id] = author


def _is_in(figure: Figure, texts: Sequence[str]) -> bool:
    """An edit may have replaced only a part of the figure."""
    number = figure.text.strip("+-$%\\ ")
    return any(number in text or text.strip() in figure.text for text in texts)


def _knowable(traces: Sequence[Trace], turn: Turn) -> Iterator[Trace]:
    """Without the turn's runs, nobody can say that a figure was in none of their outputs."""
    return (one for one in traces if one.match or not turn.lacks_record)
