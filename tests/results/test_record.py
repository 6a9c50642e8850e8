"""How the record pieces runs together from messages, counts and the kernel's history."""

from paddock_jupyter.notebooks.kernels.listener import History, Input
from paddock_jupyter.results.model import Run
from paddock_jupyter.results.record import Entry, RunRecord


def hear(record, code, count, *, is_from_paddock=False):
    record.hear_input(Input(f"request for {code}", code, count, is_from_paddock))


def runs_of(record):
    return [(entry.run.count, entry.run.code) for entry in record.entries]


def test_a_gap_in_the_counts_is_unknown_code_until_the_history_fills_it():
    record = RunRecord()
    hear(record, "a", 1)
    hear(record, "d", 4)
    assert record.has_new_gap
    assert runs_of(record) == [(1, "a"), (2, None), (3, None), (4, "d")]
    record.recover(History(5, {1: "a", 2: "b", 4: "d", 5: "e"}))
    assert runs_of(record) == [(1, "a"), (2, "b"), (3, None), (4, "d"), (5, "e")]


def test_a_run_that_is_heard_after_the_history_told_of_it_counts_once():
    record = RunRecord()
    record.recover(History(2, {1: "a", 2: "b"}))
    hear(record, "b\n", 2)
    record.hear_error("request for b\n")
    assert runs_of(record) == [(1, "a"), (2, "b\n")]
    assert [entry.run.has_failed for entry in record.entries] == [False, True]


def test_code_that_did_not_use_up_its_count_loses_it():
    record = RunRecord()
    for code, count in [("a", 1), ("throw-away", 2), (" \n", 2), ("b", 2)]:
        hear(record, code, count)
    assert runs_of(record) == [(1, "a"), (None, "throw-away"), (2, "b")]
    hear(record, "after a reset", 1)
    assert [count for count, _ in runs_of(record)] == [None, None, None, 1]


def test_paddocks_runs_count_once_whether_or_not_they_are_heard_and_its_probes_never():
    record = RunRecord()
    hear(record, "probe", 1, is_from_paddock=True)
    for code in ("heard early", "heard late", "never begun"):
        record.expect(Entry(Run(code=code), f"request for {code}", chat_id="chat"))
    hear(record, "heard early", 1, is_from_paddock=True)
    record.finish("request for heard early", 1, has_failed=False)
    record.finish("request for heard late", 1, has_failed=True)
    hear(record, "heard late", 1, is_from_paddock=True)
    record.finish("request for never begun", None, has_failed=True)
    assert runs_of(record) == [(None, "heard early"), (None, "heard late")]
    assert [entry.run.has_failed for entry in record.entries] == [False, True]


def test_past_its_limit_the_oldest_runs_become_one_whose_code_is_unknown():
    record = RunRecord()
    for count in range(1, 20_002):
        hear(record, f"x = {count}", count)
    runs = runs_of(record)
    assert (len(runs), runs[0], runs[-1]) == (10_001, (None, None), (20_001, "x = 20001"))
