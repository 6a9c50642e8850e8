"""Variants, with real kernels and engines."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from harness import echo_kernel, variants
from harness.analyst import analyst_at
from harness.chat import Chat, new_id, of_type, outcomes, statuses
from harness.notebooks import (
    NAME,
    Agent,
    saved_cells,
    saved_sources,
    tool,
    user_at,
    waits_for,
)
from harness.scripts import say
from harness.server import write_json
from harness.variants import Variant, files_in, session_paths, states_of
from harness.waiting import until
from paddock_jupyter.storage.layout import DataFolder

LOAD = "open('loads', 'a').write('.')\ndelays = [5, 20, 70, 10]"
RATE = "rate = sum(d > late for d in delays) / len(delays)"
STORY = (LOAD, "late = 15", RATE, "print(rate)")
RUN_ALL = tool("cell_run", all=True)
FRESH = "fresh fresh fresh fresh"


@pytest.fixture(autouse=True)
def _end_variants(server):
    yield
    variants.discard_all(server)


def value_in(notebook, code):
    with user_at(notebook.server, notebook.file) as user:
        return user.run(code, store_history=False)


def try_sixty(variant):
    variant.succeeds(
        variant.tool("cell_edit", cell_id="c1", source="late = 60"),
        variant.tool("cell_run", cell_ids=["c1", "c2", "c3"]),
    )


def rename(server, old, new):
    paths = [file.relative_to(server.root).as_posix() for file in (old, new)]
    server.jupyter("PATCH", f"contents/{paths[0]}", {"path": paths[1]})


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_variant_is_tried_compared_adopted_rewound_and_discarded(server, engine):
    agent, other_kernels = Agent(server.chat(engine=engine, dont_ask=True)), server.kernel_ids()
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    before = agent.file.read_bytes()

    variant = variants.start(agent)
    assert variant.file == agent.folder / "work-variant-1.ipynb"
    assert variant.reply["chat"]["parent_id"] == agent.chat.id
    assert variant.path in session_paths(server)
    assert states_of(server, variant.file) == FRESH
    assert variant.compare()["rows"] == []
    assert "Work in the notebook `work-variant-1.ipynb`" in variant.chat.next_request()
    refused, _ = variant.does(RUN_ALL, tool("cell_read", cell_id="c1"))
    assert statuses(variant.events) == ["failed", "succeeded"]
    assert "work-variant-1.ipynb" in refused.text

    # An output that has yet to follow the variant's change must not count as the same.
    variant.succeeds(variant.tool("cell_edit", cell_id="c1", source="late = 60", run=True))
    _, unchanged_output = (row["cells"] for row in variant.compare()["rows"])
    assert [cell["warning"] for cell in unchanged_output] == ["", "Stale"]
    variant.succeeds(variant.tool("cell_run", cell_ids=["c2", "c3"]))
    assert (agent.file.read_bytes(), value_in(agent, "late, rate")) == (before, "(15, 0.5)")
    comparison = variant.compare()
    setting, printing = (row["cells"] for row in comparison["rows"])
    assert [cell["source"] for cell in setting] == ["late = 15", "late = 60"]
    assert [cell["outputs"][0]["text"] for cell in printing] == ["0.5\n", "0.25\n"]
    assert comparison["same_cells"] == 2

    adopted = variant.adopt()
    assert (adopted["cells"], adopted["variables"]) == (3, ["late", "rate"])
    assert saved_cells(agent.file) == saved_cells(variant.file)
    assert (value_in(agent, "late, rate"), states_of(server, agent.file)) == ("(60, 0.25)", FRESH)
    assert "has adopted the variant `work-variant-1.ipynb`" in agent.chat.next_request()
    assert "Nothing was adopted" in variant.try_adopt().text

    agent.chat.do(f"turns/{adopted['id']}/rewind", variables=True)
    assert (agent.file.read_bytes(), value_in(agent, "late, rate")) == (before, "(15, 0.5)")
    assert states_of(server, agent.file) == FRESH
    (rewound,) = of_type(agent.chat.events(), "rewound")
    agent.chat.do(f"turns/{rewound['id']}/rewind", variables=True)
    assert (value_in(agent, "late, rate"), states_of(server, agent.file)) == ("(60, 0.25)", FRESH)

    assert variant.discard()["archived"]
    assert files_in(agent.folder) == ["loads", NAME]
    assert (variants.listed(server), len(server.kernel_ids() - other_kernels)) == ([], 1)
    assert (agent.folder / "loads").read_text() == "."


def test_a_variant_from_a_message_has_the_cells_and_variables_of_that_point(agent):
    server = agent.server
    agent.chat.exchange("early")
    agent.succeeds(
        tool("notebook_create"),
        tool("cell_insert", cells=[{"source": source} for source in STORY], run=True),
        tool("kernel_run", code="rows = (delay for delay in delays)"),
    )
    reply = agent.chat.message_id("Done.")
    cell_id = saved_cells(agent.file)[1].id
    agent.succeeds(tool("cell_edit", cell_id=cell_id, source="late = 60\nextra = 1", run=True))
    request = of_type(agent.events, "user_message")[0]["message_id"]
    rename(server, agent.file, agent.folder / "flights.ipynb")
    (agent.folder / "flights-variant-1.py").write_text("# Jupytext might pair with this.")

    too_early = variants.try_start(agent, "flights.ipynb", message_id=agent.chat.message_id("said"))
    assert "did not exist yet" in too_early.text
    for number, message_id in enumerate([reply, request], start=2):
        variant = variants.start(agent, "flights.ipynb", message_id=message_id)
        assert variant.file.name == f"flights-variant-{number}.ipynb"
        assert saved_sources(variant.file) == list(STORY)
        assert value_in(variant, "late, 'extra' in dir()") == "(15, False)"
        assert [one["name"] for one in variant.reply["variables_left_out"]] == ["rows"]
    assert "could not be copied: rows (" in variant.chat.next_request()
    assert len(variant.compare()["notebooks"]) == 3

    shutil.rmtree(server.data / "checkpoints/snapshots/steps" / agent.chat.id)
    expired = variants.try_start(agent, "flights.ipynb", message_id=reply).json()["message"]
    assert expired.endswith("because the variables from that point of the chat are not saved.")
    assert (agent.folder / "loads").read_text() == "."


def test_adopt_keeps_what_the_user_changed_unless_told_otherwise(agent):
    agent.write("a = 1", "b = 1", "c = 1", "d = 1")
    agent.succeeds(RUN_ALL)
    variant = variants.start(agent)
    variant.succeeds(
        variant.tool("cell_edit", cell_id="c0", source="a = 'variant'", run=True),
        variant.tool("cell_edit", cell_id="c1", source="b = 'variant'", run=True),
        variant.tool("cell_insert", source="e = 'variant'", after="c1", run=True),
        variant.tool("cell_delete", cell_id="c3"),
    )
    with analyst_at(agent.server, agent.file) as analyst:
        analyst.edit("c1", "b = 'user'")
        analyst.edit("c2", "c = 'user'")
        analyst.run("c1", "c2")

        analyst.user.begin(f"print('busy', flush=True)\n{waits_for('go')}", store_history=False)
        analyst.user.wait_for_print("busy")
        before = agent.file.read_bytes()
        assert "Nothing was adopted" in variant.try_adopt().text
        assert agent.file.read_bytes() == before
        (agent.folder / "go").touch()
        analyst.user.finish()

    plan = variant.plan()
    assert [cell["id"] for cell in plan["cells"] if cell["is_conflict"]] == ["c1"]
    assert [one["name"] for one in plan["variables"] if one["is_conflict"]] == ["b"]
    adopted = variant.adopt()
    assert (adopted["kept_cells"], adopted["kept_variables"]) == ([2], ["b"])
    assert saved_sources(agent.file) == [
        "a = 'variant'",
        "b = 'user'",
        "e = 'variant'",
        "c = 'user'",
    ]
    assert value_in(agent, "a, b, c, e") == "('variant', 'user', 'user', 'variant')"
    assert states_of(agent.server, agent.file) == FRESH

    variant.adopt(overwrite_cells=["c1"], overwrite_variables=["b"])
    assert (saved_sources(agent.file)[1], value_in(agent, "b")) == ("b = 'variant'", "'variant'")
    assert states_of(agent.server, agent.file) == FRESH
    # A revert takes back both adoptions, as it does turns.
    agent.chat.do("revert", message_id=agent.chat.message_id("Done."), rewind={"variables": True})
    assert (agent.file.read_bytes(), value_in(agent, "a, b")) == (before, "(1, 'user')")


def test_trust_follows_the_outputs_and_an_old_file_gains_no_ids(agent):
    server, html = agent.server, "from IPython.display import HTML\nHTML('<b>{}</b>')"

    def is_trusted(file):
        path = file.relative_to(server.root)
        return server.jupyter("GET", f"contents/{path}")["content"]["cells"][0]["metadata"][
            "trusted"
        ]

    def start_showing(words):
        variant = variants.start(agent)
        cell_id, source = saved_cells(variant.file)[0].id, html.format(words)
        variant.succeeds(variant.tool("cell_edit", cell_id=cell_id, source=source, run=True))
        return variant

    agent.write(html.format("old"), "x = 1")
    notebook = nbformat.read(agent.file, as_version=4)
    notebook.nbformat_minor = 4
    for cell in notebook.cells:
        del cell["id"]
    nbformat.write(notebook, agent.file)
    agent.succeeds(RUN_ALL)
    untrusted = start_showing("doubtful")
    server.http.post(f"{server.url}api/contents/{agent.file.relative_to(server.root)}/trust")
    trusted = start_showing("safe")
    flags = [one["is_trusted"] for one in trusted.compare()["notebooks"]]
    assert flags == [True, False, True]

    for variant, words in ((trusted, "safe"), (untrusted, "doubtful")):
        variant.adopt(overwrite_cells=[saved_cells(variant.file)[0].id])
        assert saved_sources(agent.file) == [html.format(words), "x = 1"]
        assert is_trusted(agent.file) == (variant is trusted)
    assert '"id"' not in agent.file.read_text()


def test_the_agent_starts_a_variant_only_after_asking(agent, model):
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    job = model.script(
        tool("kernel_run", "work-variant-1.ipynb", code="print(late * 2)"), say("ok")
    )
    agent.begin(tool("notebook_variant", text=job))
    assert "another kernel" in agent.chat.request()["reason"]
    assert variants.listed(agent.server) == []
    agent.chat.answer("allow")
    assert "work-variant-1.ipynb" in agent.finish()[0].text

    (found,) = variants.listed(agent.server)
    child = Chat(agent.server, found["id"])
    events = child.settle()
    assert (outcomes(events)[-1], child.get()["origin"]["kind"]) == ("completed", "spawned")
    assert "30" in of_type(events, "tool_result")[-1]["output"]

    # Rewinding the turn that made the copy deletes it, and so ends its kernel.
    (changed,) = of_type(agent.events, "files_changed")
    agent.chat.do(f"turns/{changed['turn_id']}/rewind", overwrite=changed["paths"])
    until(lambda: found["path"] not in session_paths(agent.server))


def test_a_variant_that_cannot_start_says_why_and_leaves_nothing(agent):
    server, kernels = agent.server, agent.server.data.with_name("kernels")
    echo = [sys.executable, echo_kernel.__file__, "-f", "{connection_file}"]
    write_json(
        kernels / "echo/kernel.json", {"argv": echo, "display_name": "E", "language": "echo"}
    )
    broken = {"argv": ["/no/python"], "display_name": "Broken", "language": "python"}
    write_json(kernels / "broken/kernel.json", broken)
    agent.write("1", name="echo.ipynb", kernel="echo")
    agent.write("1", name="broken.ipynb", kernel="broken")
    agent.write("1", name="../outside.ipynb")
    agent.write("1")
    agent.chat.exchange("one")

    def everything():
        stored = list((server.data / "variants").glob("*"))
        # The chats of earlier tests may still be changing.
        chat_ids = {chat["id"] for chat in server.json("GET", "chats")["chats"]}
        return files_in(agent.folder), stored, chat_ids, agent.chat.get()

    before, other_kernels = everything(), server.kernel_ids()
    for name, body, words in [
        ("echo.ipynb", {}, "only with Python"),
        ("broken.ipynb", {}, "did not start"),
        ("../outside.ipynb", {}, "not in this chat's folder"),
        ("missing.ipynb", {}, "no notebook"),
        (NAME, {"message_id": new_id()}, "no message"),
    ]:
        assert words in variants.try_start(agent, name, **body).json()["message"]
    (server.root / "outside.ipynb").unlink()
    for name in ("echo", "broken"):
        (kernels / name / "kernel.json").unlink()
    assert (everything(), server.kernel_ids() - other_kernels) == (before, set())


def test_variants_are_limited_and_outlive_a_restart_and_renames(start_server):
    server = start_server("--PaddockApp.max_variants=2")
    agent = Agent(server.chat(dont_ask=True))
    agent.write(*STORY)
    agent.succeeds(RUN_ALL)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: variants.try_start(agent), range(3)))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 429]
    first, second = (
        Variant(Chat(server, one["id"], agent.folder), one["path"])
        for one in variants.listed(server)
    )

    # A variant's kernel ends with its chat, which leaves the copy, and with its copy.
    server.json("DELETE", second.chat.path)
    assert (second.file.exists(), len(server.kernel_ids())) == (True, 2)
    server.jupyter("DELETE", f"contents/{variants.start(agent).path}")
    until(lambda: len(server.kernel_ids()) == 2)
    try_sixty(first)
    first.plan()

    agent.succeeds(tool("kernel_run", code="model = 'fitted since'"))
    # Planning a rewind waits for the turn's last snapshot.
    (turn,) = of_type(agent.events, "turn_started")
    server.json("GET", f"{agent.chat.path}/turns/{turn['turn_id']}/rewind")

    server.restart()
    until(lambda: variants.listed(server))
    for notebook, name in ((agent, "flights.ipynb"), (first, "sixty.ipynb")):
        rename(server, notebook.file, agent.folder / name)
        notebook.file = agent.folder / name
    until(lambda: variants.listed(server))
    assert "`sixty.ipynb`, which is a copy of `flights.ipynb`" in first.chat.next_request()
    # Opening the copy starts an empty kernel, which must not empty the original's.
    assert value_in(first, "'late' in dir()") == "False"
    assert first.compare()["rows"][-1]["cells"][0]["warning"] == "Not run in this kernel"
    plan = first.plan()
    assert "last saved" in plan["note"]
    # Nor does the original's empty kernel count as a change of the user's.
    assert value_in(agent, "'late' in dir()") == "False"
    assert first.plan() == plan
    first.adopt()
    assert value_in(agent, "model") == "'fitted since'"
    assert value_in(agent, "delays, late, rate") == "([5, 20, 70, 10], 60, 0.25)"
    assert states_of(server, agent.file) == FRESH
    assert (agent.folder / "loads").read_text() == "."

    # The variant's new kernel now has a variable, and lacks all those from before.
    value_in(first, "late = 90")
    assert "has been restarted" in first.plan()["note"]
    first.adopt(overwrite_variables=["late"])
    assert value_in(agent, "delays, late, rate") == "([5, 20, 70, 10], 90, 0.25)"
    assert states_of(server, agent.file).split()[2:] == ["stale", "stale"]

    # Losing the database ends the variant, and must not delete the work in its copy.
    server.stop()
    database = DataFolder(server.data).database
    for file in database.parent.glob(f"{database.name}*"):
        file.unlink()
    server = start_server("--PaddockApp.kernel_snapshots=False")
    until(lambda: variants.listed(server) == [])
    assert saved_sources(first.file)[1] == "late = 60"
    agent = Agent(server.chat())
    agent.chat.exchange("one")
    agent.write("1", name="flights.ipynb")
    assert "snapshots are turned off" in variants.try_start(agent, "flights.ipynb").text
