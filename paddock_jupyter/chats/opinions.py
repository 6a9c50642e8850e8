"""Finds the second opinions in a conversation. Their events may come many turns after their own."""

from collections.abc import Iterable
from typing import NamedTuple

from paddock_jupyter.protocol.events import Event, OpinionEnded, OpinionStarted


class Opinion(NamedTuple):
    """`ended` is None while the review runs."""

    started: OpinionStarted
    ended: OpinionEnded | None


def opinions_in(conversation: Iterable[Event]) -> list[Opinion]:
    """The oldest comes first. An ending whose start was reverted is passed over."""
    opinions: dict[str, Opinion] = {}
    for event in conversation:
        if isinstance(event, OpinionStarted):
            opinions[event.opinion_id] = Opinion(event, None)
        elif isinstance(event, OpinionEnded) and event.opinion_id in opinions:
            opinions[event.opinion_id] = Opinion(opinions[event.opinion_id].started, event)
    return list(opinions.values())
