import subprocess
import sys

import pytest

from harness.chat import new_id
from paddock_jupyter import ChatPanel


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"chat_id": "seven"}, "UUID"), ({"height": 10}, "240"), ({"height": "50%"}, "pixels")],
)
def test_a_bad_argument_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ChatPanel(**arguments)


def test_the_options_reach_the_front_end():
    chat_id = new_id()
    options = ChatPanel(chat_id.upper(), height=300).get_state()["_options"]
    assert (options["chat_id"], options["height"]) == (chat_id, 300)


@pytest.mark.parametrize(
    ("export", "spared"),
    [
        ("ChatPanel", {"jupyter_server", "claude_agent_sdk"}),
        ("PaddockApp", {"anywidget", "claude_agent_sdk", "pydantic", "filelock"}),
    ],
)
def test_each_side_loads_only_what_it_needs(export, spared, tmp_path):
    code = f"import sys; from paddock_jupyter import {export}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env={"HOME": str(tmp_path)})
    assert spared.isdisjoint(loaded.decode().split())


def test_a_page_that_cannot_run_the_widget_says_what_to_do():
    data, _ = ChatPanel()._repr_mimebundle_()
    assert "run this cell in JupyterLab" in data["text/plain"]
