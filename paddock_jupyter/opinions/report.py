"""What a reviewer reports, and how its chat's log becomes the end of a second opinion."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel, Field, ValidationError

from paddock_jupyter.chats.digest import last_reply
from paddock_jupyter.chats.state import ChatState, one_line
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.opinions import Finding

REPORT_TOOL = "report_findings"

_MAX_FINDINGS = 20
_TITLE_CHARACTERS = 200
_TEXT_CHARACTERS = 3000

ALLOWANCE_USED = Failure(
    cause="limit",
    message="This chat has used up its allowance of input tokens (chat_input_tokens).",
    remedy="Send it a message and press Continue. Then ask again.",
)
_NO_REPORT = Failure(
    cause="other",
    message="The reviewer ended without a report that Paddock could read.",
    remedy="",
)
# The usual remedies for these causes go on with the same chat, which a review cannot do.
_REMEDIES = {
    "limit": "The limit is one of the server's settings.",
    "engine_exited": "",
    "too_long": "Pick another reviewer.",
}


class ReportedFinding(BaseModel):
    title: str = Field(pattern=r"\S", max_length=_TITLE_CHARACTERS, description="What is wrong.")
    detail: str = Field(
        max_length=_TEXT_CHARACTERS,
        description="Plain text: your evidence, and what it does to the result.",
    )
    path: str | None = Field(None, max_length=4096, description="The file or notebook.")
    cell_id: str | None = Field(None, max_length=200, description="In a notebook.")
    line: int | None = Field(None, description="In any other file, counting from 1.")


class Report(BaseModel):
    summary: str = Field(
        pattern=r"\S",
        max_length=_TEXT_CHARACTERS,
        description="One or two plain sentences: what you checked, and what you could not.",
    )
    findings: list[ReportedFinding] = Field(
        max_length=_MAX_FINDINGS,
        description="The most serious first. Empty if you found nothing wrong.",
    )


def ending_of(reviewer: ChatState, log: Sequence[events.Event]) -> events.OpinionEnded:
    """The findings' places are as the reviewer gave them, and have yet to be checked."""
    attempts = list(_reports(log))
    reports = [report for report in attempts if report]
    # A later report adds to an earlier one, so that no finding is lost.
    findings = {
        (found.title, found.path, found.cell_id, found.line): Finding(**found.model_dump())
        for report in reports
        for found in report.findings
    }
    outcome, failure = _outcome(log)
    summary = reports[-1].summary if reports else ""
    # A last report that cannot be read may hold the very findings that an earlier one lacks.
    if outcome == "completed" and (not attempts or attempts[-1] is None):
        outcome, failure = "failed", _NO_REPORT
        summary = one_line(last_reply(log), _TEXT_CHARACTERS)
    return events.OpinionEnded(
        opinion_id=reviewer.id,
        outcome=outcome,
        failure=failure,
        summary=summary,
        findings=list(findings.values())[:_MAX_FINDINGS],
        tokens=reviewer.total_tokens,
        cost_usd=reviewer.cost_usd,
    )


def _reports(log: Sequence[events.Event]) -> Iterator[Report | None]:
    """None stands for an invalid report. The tool has told the reviewer what is wrong with it."""
    for event in log:
        if isinstance(event, events.ToolCall) and event.name.endswith(f"__{REPORT_TOOL}"):
            try:
                yield Report.model_validate(event.input)
            except ValidationError:
                yield None


def _outcome(log: Sequence[events.Event]) -> tuple[Outcome, Failure | None]:
    if any(isinstance(event, events.RequestOpened) and event.kind == "budget" for event in log):
        return "failed", ALLOWANCE_USED
    ended = next(event for event in reversed(log) if isinstance(event, events.TurnEnded))
    if ended.failure is None:
        return ended.outcome, None
    # A turn that a limit stopped has a failure too.
    remedy = _REMEDIES.get(ended.failure.cause, ended.failure.remedy)
    return "failed", ended.failure.model_copy(update={"remedy": remedy})
