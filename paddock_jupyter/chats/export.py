"""A conversation as Markdown, whole or in the blocks that a notebook is made from."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from paddock_jupyter.chats.opinions import opinions_in
from paddock_jupyter.protocol import events

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
_PYTHON = ("python", "python3", "py", "ipython")
_SUBJECT_CHARACTERS = 200


@dataclass(frozen=True)
class Block:
    """A piece of the document. For a fenced block of Python, `python` is the bare code."""

    markdown: str
    python: str | None = None
    # The tool call whose place it keeps. Such a block has no Markdown.
    call_id: str | None = None


def as_markdown(title: str, conversation: Sequence[events.Event]) -> str:
    return "\n\n".join(block.markdown for block in blocks(title, conversation)) + "\n"


def blocks(
    title: str, conversation: Sequence[events.Event], calls_to_leave: Collection[str] = ()
) -> Iterator[Block]:
    """Each call in `calls_to_leave` is left for the caller to show, even if a subagent made it."""
    prose: dict[str, list[str]] = {}
    results: dict[str, events.ToolResult] = {}
    for event in conversation:
        match event:
            case events.Text():
                prose.setdefault(event.message_id, []).append(event.text)
            case events.Withdrawn():
                prose.pop(event.message_id, None)
            case events.ToolResult():
                results[event.call_id] = event

    opinions: dict[str, list[str]] = {}
    for started, ended in opinions_in(conversation):
        if ended:
            opinions.setdefault(started.turn_id, []).extend(_opinion(started, ended))

    yield Block(f"# {escaped(title)}")
    for event in conversation:
        if isinstance(event, events.Text):
            yield from _split_at_fences("".join(prose.pop(event.message_id, [])))
        elif isinstance(event, events.ToolCall) and event.call_id in calls_to_leave:
            yield Block("", call_id=event.call_id)
        elif isinstance(event, events.ToolCall) and event.parent_call_id is None:
            yield from map(Block, _call(event, results.get(event.call_id)))
        elif markdown := _event_markdown(event):
            yield Block(markdown)
        if isinstance(event, events.TurnEnded):
            yield from map(Block, opinions.get(event.turn_id, []))


def _opinion(started: events.OpinionStarted, ended: events.OpinionEnded) -> Iterator[str]:
    yield f"### Second opinion from {escaped(started.reviewer.name)}"
    if ended.outcome != "completed":
        cause = f": {escaped(ended.failure.message)}" if ended.failure else ""
        yield f"*The review did not finish ({ended.outcome})*{cause}"
    elif not ended.findings:
        yield "It found no problems."
    if ended.summary:
        yield f"> {escaped(ended.summary)}"
    for finding in ended.findings:
        place = f" ({escaped(finding.place)})" if finding.place else ""
        yield f"- **{escaped(finding.title.strip())}**{place}: {escaped(finding.detail)}"


def _call(call: events.ToolCall, result: events.ToolResult | None) -> Iterator[str]:
    status = result.status if result else "stopped"
    yield f"- {escaped(call.title)} {_inline_code(call.subject)}({status})"
    is_cut = "\n" in call.subject or len(call.subject) > _SUBJECT_CHARACTERS
    if is_cut:
        yield fenced_block(call.subject)
    elif call.kind == "run" and call.input.get("code"):
        yield fenced_block(str(call.input["code"]))
    if result and result.diff:
        yield fenced_block("\n".join(result.diff), "diff")
    elif result and result.output and call.kind in ("command", "run"):
        yield fenced_block(result.output)


def fenced_block(text: str, language: str = "text") -> str:
    ticks = "`" * max(_longest_ticks(text) + 1, 3)
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"


def _as_typed(text: str) -> Iterator[str]:
    """Escape a user's message line by line so that it shows as typed. Fenced code is kept."""
    closing = None
    for line in text.splitlines():
        if closing:
            closing = None if re.fullmatch(closing, line) else closing
        elif opening := _FENCE.match(line):
            closing = _closing_pattern(opening[1])
        else:
            line = f"{escaped(line)}  "
        yield line


def _closing_pattern(fence: str) -> str:
    return rf" {{0,3}}{fence}{fence[0]}*\s*"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _quoted(message: events.FromUser) -> str:
    attached = [f"Attached: {file.name}" for file in message.attachments]
    lines = [*_as_typed(message.text), *(f"{escaped(line)}  " for line in attached)]
    return "\n".join(f"> {line}" for line in lines).rstrip()


def _event_markdown(event: events.Event) -> str | None:
    match event:
        case events.UserMessage():
            return f"## {escaped(event.sender) or 'You'}\n\n{_quoted(event)}"
        case events.SteeringMessage():
            return f"## You, during the turn\n\n{_quoted(event)}\n\n## Agent"
        case events.TurnStarted() if event.origin != "compaction":
            return "## Agent"
        case events.RequestClosed() if event.answers:
            return f"> You answered: {escaped('; '.join(event.answers))}"
        case events.TurnEnded() if event.outcome != "completed":
            cause = f": {escaped(event.failure.message)}" if event.failure else ""
            return f"*{event.outcome.capitalize()}*{cause}"
        case events.ContextCleared():
            return "*Context cleared*"
        case events.Marker(kind="compacted"):
            return "*Context compacted*"
    return None


def escaped(text: str) -> str:
    """Escape the text so that Markdown shows it literally, on one line."""
    return re.sub(r"[\\`*\[\]<>&$~|#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.splitlines()))


def _inline_code(text: str) -> str:
    line = " ".join(text.split())[:_SUBJECT_CHARACTERS]
    ticks = "`" * (_longest_ticks(line) + 1)
    space = " " if len(ticks) > 1 else ""
    return f"{ticks}{space}{line}{space}{ticks} " if line else ""


def _split_at_fences(text: str) -> Iterator[Block]:
    """Split the agent's text into blocks of Python and blocks of other Markdown.

    A fence that a stopped turn left open is closed, or it would swallow the rest of the document.
    """
    plain: list[str] = []
    lines = iter(text.strip().split("\n"))
    for line in lines:
        opening = _FENCE.match(line)
        if opening is None:
            plain.append(line)
            continue
        fence, language = opening.groups()
        code = []
        for inner in lines:
            if re.fullmatch(_closing_pattern(fence), inner):
                break
            code.append(inner)
        indented = line.partition(fence)[0]
        fenced = [line, *code, indented + fence]
        if indented or language.lower() not in _PYTHON:
            plain += fenced
            continue
        if before := "\n".join(plain).strip():
            yield Block(before)
        plain = []
        yield Block("\n".join(fenced), python="\n".join(code))
    if rest := "\n".join(plain).strip():
        yield Block(rest)
