"""How forks and reverts treat each type of event.

`rule_for` matches every type, so a new event fails the type check until it is added here.
"""

from dataclasses import dataclass
from typing import assert_never

from paddock_jupyter.protocol import events


@dataclass(frozen=True)
class EventRule:
    # It is part of what the agent and the user said or did, so a cut can fall before or after it.
    is_conversation: bool
    copied_to_fork: bool
    # It stays in the chat when a revert removes the events around it.
    survives_revert: bool


_CONVERSATION = EventRule(is_conversation=True, copied_to_fork=True, survives_revert=False)
# Facts about a turn that the agent never sees. They come and go with that turn.
_ABOUT_A_TURN = EventRule(is_conversation=False, copied_to_fork=True, survives_revert=False)
# A second opinion comes and goes with the turn that it reviews, which may lie far before it. So a
# cut does not decide: see `cuts.spared` and `cuts.opinions_to_fork`.
_SECOND_OPINION = EventRule(is_conversation=False, copied_to_fork=False, survives_revert=False)
# Changes that a revert does not take back, so the transcript must go on showing them.
_STILL_IN_EFFECT = EventRule(is_conversation=False, copied_to_fork=True, survives_revert=True)
# Points after which the agent works from another memory or in another folder.
_TURNING_POINT = EventRule(is_conversation=True, copied_to_fork=True, survives_revert=True)
# A fork copies only what the revert left, so it has no use for the revert itself.
_REVERT = EventRule(is_conversation=True, copied_to_fork=False, survives_revert=True)
# About the chat as a whole. The chat's summary keeps these, and the transcript never shows them.
_ABOUT_THE_CHAT = EventRule(is_conversation=False, copied_to_fork=False, survives_revert=False)


def rule_for(event: events.Event) -> EventRule:
    match event:
        case (
            events.Text()
            | events.Thinking()
            | events.ToolCall()
            | events.ToolResult()
            | events.ToolBackgrounded()
            | events.UserMessage()
            | events.SteeringMessage()
            | events.TurnStarted()
            | events.TurnEnded()
            | events.Withdrawn()
            | events.SubagentNote()
            | events.RequestOpened()
            | events.RequestClosed()
            | events.Retrying()
            | events.Marker()
            | events.ContextCleared()
            | events.ChatCreated()
        ):
            return _CONVERSATION
        case (
            events.ContextMeasured()
            | events.Usage()
            | events.SilenceBegan()
            | events.SilenceEnded()
            | events.LimitNear()
            | events.CellsMentioned()
            | events.Unprotected()
            | events.FilesChanged()
            | events.VariablesChanged()
            | events.VariablesNotSaved()
        ):
            return _ABOUT_A_TURN
        case (
            events.Rewound()
            | events.Adopted()
            | events.EngineChanged()
            | events.AccessChanged()
            | events.ModelChanged()
            | events.EffortChanged()
            | events.DontAskChanged()
        ):
            return _STILL_IN_EFFECT
        case events.Promoted() | events.Forked():
            return _TURNING_POINT
        case events.OpinionStarted() | events.OpinionEnded():
            return _SECOND_OPINION
        case events.Reverted():
            return _REVERT
        case (
            events.MessageQueued()
            | events.MessageUnqueued()
            | events.Titled()
            | events.Starred()
            | events.Archived()
            | events.Retired()
        ):
            return _ABOUT_THE_CHAT
        case _:
            assert_never(event)
