"""Answers requests for edits and completions, within the operator's locks and the daily cap."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from functools import partial

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.assist import answers, prompts
from paddock_jupyter.assist.pool import ResponderKey, ResponderPool
from paddock_jupyter.assist.question import Question
from paddock_jupyter.assist.variables import VariableCache
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines.interface import OneShot, ResponderSpec
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol.assist import (
    AnswerEnd,
    AnswerText,
    AssistReady,
    AssistTarget,
    CellRequest,
    EditRequest,
    Purpose,
    Spent,
    WarmAssist,
)
from paddock_jupyter.protocol.base import ENGINE_NAMES, Failure
from paddock_jupyter.protocol.commands import Settings
from paddock_jupyter.protocol.errors import ForbiddenError, LimitError, TooLargeError
from paddock_jupyter.protocol.resources import ServerOptions

AnswerLines = AsyncGenerator[AnswerText | AnswerEnd]

_CELL_CHARACTERS = 30_000
_LONGEST_ANSWER: dict[Purpose, int] = {"edit": 2 * _CELL_CHARACTERS, "completion": 2000}
_EDITS_AT_ONCE = 3
_PAUSE_BETWEEN_LINES_SECONDS = 0.03
_WHERE_TO_PICK = "Do that in the Paddock panel, whose chat decides what is used in cells."
_TOO_LONG = Failure(
    cause="limit", message="The model's answer was too long.", remedy="Ask for less."
)


@dataclass(frozen=True)
class AssistSettings:
    edit_here: bool
    inline_completion: bool
    silence_seconds: float
    idle_seconds: float


class Assist:
    def __init__(
        self,
        engines: Engines,
        notebooks: Notebooks,
        budgets: Budgets,
        options: ServerOptions,
        settings: AssistSettings,
    ) -> None:
        self._budgets = budgets
        self._options = options
        self._settings = settings
        self._variables = VariableCache(notebooks)
        self._pools: dict[Purpose, ResponderPool] = {
            "edit": ResponderPool(engines, settings.idle_seconds),
            "completion": ResponderPool(engines, settings.idle_seconds),
        }
        self._unanswered: dict[Purpose, set[Question]] = {"edit": set(), "completion": set()}
        # A completion waits for the one that it has cancelled, and so finds the process warm.
        self._completing = asyncio.Lock()
        self._tasks = BackgroundTasks()

    async def warm(self, wanted: WarmAssist) -> AssistReady:
        """Start the process and read the kernel's variables. The model is sent nothing."""
        key = await self._allowed_key(wanted.purpose, wanted)
        await asyncio.gather(
            self._pools[wanted.purpose].warm(key), self._variables.refresh(wanted.path)
        )
        today = await self._spent_today(wanted.purpose)
        return AssistReady(engine_name=ENGINE_NAMES[key.engine], today=today)

    async def edit(self, edit: EditRequest) -> AnswerLines:
        """Closing the lines cancels the request."""
        size = len(edit.before) + len(edit.selected) + len(edit.after)
        if size > _CELL_CHARACTERS or len(edit.proposal or "") > _LONGEST_ANSWER["edit"]:
            raise TooLargeError(
                f"Edit here takes a cell of at most {_CELL_CHARACTERS:,} characters. "
                "Split the cell, or ask in a chat."
            )
        key = await self._allowed_key("edit", edit)
        prompt = prompts.edit_prompt(edit, await self._variables.known(edit.path))
        if len(self._unanswered["edit"]) >= _EDITS_AT_ONCE:
            raise LimitError(f"{_EDITS_AT_ONCE} edits are being written already. Wait for one.")
        question = Question(key, prompt, self._settings.silence_seconds)
        so_far, whole = partial(answers.partial_edit, edit), partial(answers.whole_edit, edit)
        return self._lines("edit", question, so_far, whole)

    async def complete(self, asked: CellRequest) -> AnswerLines:
        """Closing the lines cancels the request, and so does a newer completion."""
        key = await self._allowed_key("completion", asked)
        prompt = prompts.completion_prompt(asked, await self._variables.known(asked.path))
        for older in self._unanswered["completion"]:
            older.stop()
        question = Question(key, prompt, self._settings.silence_seconds)
        so_far = partial(answers.partial_completion, asked)
        return self._lines("completion", question, so_far, partial(answers.whole_completion, asked))

    async def close(self) -> None:
        stopping = Failure(cause="other", message="Jupyter is shutting down.", remedy="")
        for question in self._unanswered["edit"] | self._unanswered["completion"]:
            question.stop(stopping)
        await self._tasks.wait()
        await self._variables.close()
        await asyncio.gather(*(pool.close() for pool in self._pools.values()))

    async def _allowed_key(self, purpose: Purpose, target: AssistTarget) -> ResponderKey:
        """An edit uses the chat's model, and a completion the cheapest one that is allowed."""
        engine = target.engine or self._options.engines[0]
        if purpose == "edit":
            if not self._settings.edit_here:
                raise ForbiddenError("Edit here is turned off on this server (edit_here).")
            instructions, model = prompts.EDIT_INSTRUCTIONS, target.model
            if model in (None, "default"):
                model = self._options.default_models.get(engine, "default")
        else:
            if not self._settings.inline_completion:
                raise ForbiddenError("Completion is turned off on this server (inline_completion).")
            instructions, model = prompts.COMPLETION_INSTRUCTIONS, None
        try:
            allowed_settings.check(Settings(engine=engine, model=model), self._options, None)
        except ForbiddenError as error:
            raise ForbiddenError(f"{error} {_WHERE_TO_PICK}") from None
        await self._budgets.check_today()
        allowed = tuple(self._options.models.get(engine, ()))
        return ResponderKey(engine, ResponderSpec(instructions, model, allowed))

    async def _lines(
        self,
        purpose: Purpose,
        question: Question,
        so_far: Callable[[str], str],
        whole: Callable[[str], str],
    ) -> AnswerLines:
        self._unanswered[purpose].add(question)
        # The task outlives a cancelled request, so that what the request spent is still counted.
        asking = self._tasks.start("Asking about a cell", self._ask_and_count(purpose, question))
        asking.add_done_callback(lambda _: question.changed.set())
        sent = ""
        try:
            while await question.changed.wait() and not asking.done():
                question.changed.clear()
                if len(question.text) > _LONGEST_ANSWER[purpose]:
                    question.stop(_TOO_LONG)
                elif (text := so_far(question.text)) != sent:
                    yield AnswerText(
                        text=text.removeprefix(sent), restart=not text.startswith(sent)
                    )
                    sent = text
                    await asyncio.wait([asking], timeout=_PAUSE_BETWEEN_LINES_SECONDS)
        finally:
            question.stop()
        yield await self._ending(purpose, question, asking.result(), whole)

    async def _ask_and_count(self, purpose: Purpose, question: Question) -> OneShot:
        try:
            if purpose == "completion":
                async with self._completing:
                    answer = await question.ask(self._pools[purpose])
            else:
                answer = await question.ask(self._pools[purpose])
        finally:
            self._unanswered[purpose].discard(question)
        if answer.tokens:
            await self._budgets.count_outside_chats(purpose, answer)
        return answer

    async def _ending(
        self, purpose: Purpose, question: Question, answer: OneShot, whole: Callable[[str], str]
    ) -> AnswerEnd:
        failure = _TOO_LONG if len(answer.text) > _LONGEST_ANSWER[purpose] else answer.failure
        text, problem = "", None
        if failure:
            problem = _describe(failure)
        else:
            try:
                text = whole(answer.text)
            except answers.UnusableAnswerError as error:
                problem = str(error)
        return AnswerEnd(
            text=text,
            problem=problem,
            engine_name=ENGINE_NAMES[question.key.engine],
            spent=Spent(tokens=answer.tokens, cost_usd=answer.cost_usd),
            today=await self._spent_today(purpose),
        )

    async def _spent_today(self, purpose: Purpose) -> Spent:
        tokens, cost_usd = await self._budgets.spent_today_on(purpose)
        return Spent(tokens=tokens, cost_usd=cost_usd)


def _describe(failure: Failure) -> str:
    """The engines' remedies for these two causes are about a chat."""
    remedy = "Try again." if failure.cause in ("engine_exited", "too_long") else failure.remedy
    message = failure.message.rstrip()
    # A service's own message may have no full stop.
    if not message.endswith((".", "!", "?")):
        message += "."
    return f"{message} {remedy}".strip()
