from typing import get_args

import pytest

from paddock_jupyter.chats.event_rules import EventRule, rule_for
from paddock_jupyter.protocol import events

EVENT_TYPES = get_args(get_args(events.Event)[0])


def test_every_type_of_event_says_how_forks_and_reverts_treat_it():
    for event_type in EVENT_TYPES:
        assert isinstance(rule_for(event_type.model_construct()), EventRule)


def test_a_type_without_a_rule_is_an_error():
    class Undecided(events.Stamped):
        pass

    with pytest.raises(AssertionError):
        rule_for(Undecided())
