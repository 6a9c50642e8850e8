"""Chooses who may review a turn: the other engine first, then other models of the same engine."""

import asyncio
from collections.abc import Sequence
from typing import get_args

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.opinions.turns import FinishedTurn
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.base import ENGINE_NAMES, EngineName
from paddock_jupyter.protocol.opinions import Reviewer, ReviewerList
from paddock_jupyter.protocol.resources import ModelChoice, ServerOptions

_TIER_ORDER = ("Powerful", "Balanced", None, "Quick")
_NO_READ_ONLY = "A reviewer works in Plan, which this server does not allow (allowed_access)."


async def reviewers_of(
    turn: FinishedTurn, engines: Engines, options: ServerOptions
) -> ReviewerList:
    """This asks each allowed engine whether it is ready, and sends none of them the chat."""
    if "plan" not in options.access:
        return ReviewerList(reviewers=[], notes=[_NO_READ_ONLY])
    author = fold(ChatState(id=""), *turn.earlier)
    found = await asyncio.gather(*(engines[name].status() for name in options.engines))
    statuses = dict(zip(options.engines, found, strict=True))
    others = [name for name in get_args(EngineName) if name != author.engine]
    reviewers: list[Reviewer] = []
    notes = []
    for engine in [*others, author.engine]:
        name, status = ENGINE_NAMES[engine], statuses.get(engine)
        if status is None:
            notes.append(f"This server does not allow {name}.")
        elif status.problem:
            notes.append(f"{status.problem.message} {status.problem.remedy}")
        elif engine != author.engine:
            reviewers.append(Reviewer(engine=engine, model="default", name=name))
        elif models := _other_models(turn, author, status.models, options):
            reviewers += [
                Reviewer(engine=engine, model=model.id, name=f"{name} ({model.name})")
                for model in models
            ]
        elif not reviewers:
            notes.append(f"{name} has no other model here than the one that did the work.")
    return ReviewerList(reviewers=reviewers, notes=notes)


def _other_models(
    turn: FinishedTurn, author: ChatState, listed: Sequence[ModelChoice], options: ServerOptions
) -> list[ModelChoice]:
    choices = {model.id: model for model in listed}
    if allowed := options.models.get(author.engine):
        choices = {
            name: choices.get(name) or ModelChoice(id=name, name=name, tier=None, description="")
            for name in allowed
        }
    used = {allowed_settings.model_of(author, options) or "default"}
    for event in turn.events:
        if isinstance(event, events.ContextMeasured | events.TurnEnded) and event.model:
            used.add(event.model)
    others = [
        model
        for model in choices.values()
        # "default" is only another name for one of the listed models.
        if model.id != "default" and not any(_is_same_model(model.id, name) for name in used)
    ]
    return sorted(others, key=lambda model: _TIER_ORDER.index(model.tier))


def _is_same_model(first: str, second: str) -> bool:
    """An alias is one word of the model's full name. A suffix such as "[1m]" sets its window."""
    first, second = first.partition("[")[0], second.partition("[")[0]
    return first == second or first in second.split("-") or second in first.split("-")
