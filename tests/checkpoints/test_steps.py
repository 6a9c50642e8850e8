import os

import pytest

from paddock_jupyter.checkpoints.steps import Step, Steps


@pytest.mark.parametrize(
    "listing",
    [
        lambda steps: [step for _, step in steps.newest_first()],
        lambda steps: list(steps.overlapping(Step("folder", "hash", began=1, ended=3, id="own"))),
    ],
)
def test_steps_are_listed_while_another_chat_is_deleted(tmp_path, monkeypatch, listing):
    steps, scandir = Steps(tmp_path), os.scandir
    for chat_id in ("kept", "deleted"):
        steps.save(chat_id, Step(chat_id, "hash", began=2))

    def delete_just_before_reading(path):
        if str(path) == str(tmp_path / "deleted"):
            steps.delete("deleted")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", delete_just_before_reading)
    assert [step.folder for step in listing(steps)] == ["kept"]
