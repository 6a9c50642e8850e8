from paddock_jupyter.protocol import events
from paddock_jupyter.turns.handoff import recap


def turn(name, reply=None):
    opening = [
        events.UserMessage(message_id=name, text=f"question {name}"),
        events.TurnStarted(turn_id=name, origin="user"),
    ]
    return opening + ([events.Text(message_id=name, text=reply)] if reply else [])


def test_only_what_follows_the_last_remembered_turn_is_told():
    log = turn("a", "answer a") + turn("b", "answer b") + turn("c", "answer c") + turn("now")
    told = recap(log, "now", {"b"}, path_of=None)
    assert told.rebuilt
    assert "<history>\nUser: question c\nYou: answer c\n</history>" in told.text


def test_a_message_that_never_reached_the_engine_is_told_without_a_marker():
    told = recap(turn("a") + turn("now"), "now", set(), path_of=None)
    assert ("question a" in told.text, told.rebuilt) == (True, False)


def test_a_steering_message_is_told_only_if_the_engine_never_stored_it():
    steering = events.SteeringMessage(message_id="s", turn_id="a", text="by time")
    log = [*turn("a", "answer a"), steering, *turn("now")]
    assert recap(log, "now", {"a", "s"}, path_of=None).text == ""
    for remembered in ({"a"}, set()):
        assert recap(log, "now", remembered, path_of=None).text.count("by time") == 1
    later = [*turn("a", "answer a"), steering, *turn("b", "answer b"), *turn("now")]
    assert recap(later, "now", {"a"}, path_of=None).text.count("by time") == 1
    assert recap(later, "now", {"a", "b"}, path_of=None).text == ""


def test_a_history_too_long_keeps_its_end_and_says_so():
    log = [event for n in range(100) for event in turn(str(n), "x" * 10_000)] + turn("now")
    text = recap(log, "now", set(), path_of=None).text
    assert len(text) < 301_000
    assert "left out" in text
    assert "question 99\n" in text
    assert "question 0\n" not in text
