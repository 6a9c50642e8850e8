"""Share as a report, through its routes."""

import nbformat
from bs4 import BeautifulSoup

from harness.analyst import analyst_at
from harness.notebooks import NAME, tool

SCRIPT = "<b>bold</b><script>window.ran = true</script>"


def path_of(agent, name=NAME):
    return f"{agent.folder.name}/{name}"


def report_of(agent, name=NAME):
    response = agent.server.http.get("notebooks/report", params={"path": path_of(agent, name)})
    assert response.status_code == 200, response.text
    assert response.headers["Content-Security-Policy"] == "sandbox allow-scripts"
    return BeautifulSoup(response.text, "html.parser")


def words(element):
    return " ".join(element.get_text().split())


def test_a_report_says_what_is_stale_and_counts_a_check_only_for_what_was_checked(agent):
    agent.write("late = 15", "print(late * 2)", "print('apart')")
    assert "whether any is edited or stale is not known" in words(report_of(agent).header)
    assert agent.server.jupyter("GET", "sessions") == []

    with analyst_at(agent.server, agent.file) as analyst:
        analyst.run("c0", "c1", "c2")
        assert analyst.states() == "fresh fresh fresh"
        agent.begin(tool("notebook_check"))
        agent.chat.request()
        agent.chat.answer("allow")
        agent.finish()
        header = words(report_of(agent).header)
        for part in ("Made on", "Checked from the top on", "no saved output differs", "no stale"):
            assert part in header

        analyst.edit("c0", "late = 60")
        analyst.run("c0")
        assert analyst.states() == "fresh stale fresh"
        report = report_of(agent)
        header = words(report.header)
        assert "Not checked from the top since" in header
        assert header.endswith("other results: cell 2.")
        (doubtful,) = report.select(".report-doubtful")
        assert "Cell 2 is stale: late changed in cell 1." in words(doubtful)

        analyst.run_stale()
        report = report_of(agent)
        assert report.select(".report-warning") == []
        assert [words(part) for part in report.select(".report-part")] == ["120", "apart"]


def test_a_report_warns_of_errors_and_of_an_agents_figure_that_a_rerun_left_behind(agent):
    def has_warnings():
        saved = agent.server.json("POST", "notebooks/report", {"path": path_of(agent)})
        return saved["has_warnings"]

    agent.write("late = 0.246", "print(f'{late:.1%}')")
    agent.succeeds(
        tool("cell_run", all=True),
        tool("cell_insert", cell_type="markdown", source="In all, 24.6% of flights are late."),
    )
    assert not has_warnings()
    agent.succeeds(
        tool("cell_edit", cell_id="c0", source="late = 0.093"),
        tool("cell_run", stale=True),
    )
    assert has_warnings()
    agent.does(tool("cell_insert", source="1 / 0", run=True))
    report = report_of(agent)
    assert words(report.header).endswith(
        "Ended in an error: cell 4. Figures in the text are in doubt: cell 3."
    )
    assert words(report.select_one("#cell-3 .report-warning")) == "Out of date: 24.6%."


def test_scripts_in_outputs_are_kept_only_if_the_notebook_is_trusted(agent):
    code = f"from IPython.display import HTML\nHTML({SCRIPT!r})"
    agent.write(code)
    agent.succeeds(
        tool("cell_run", all=True),
        tool("notebook_create", "own.ipynb"),
        tool("cell_insert", "own.ipynb", source=code, run=True),
    )
    untrusted = report_of(agent)
    assert untrusted.find("script") is None
    assert "bold" in words(untrusted.select_one(".report-part"))
    assert "the notebook is not trusted" in words(untrusted)
    assert words(report_of(agent, "own.ipynb").main.b) == "bold"
    assert report_of(agent, "own.ipynb").script.string == "window.ran = true"

    notebook = nbformat.read(agent.folder / "own.ipynb", 4)
    notebook.cells[-1].outputs[0].data["text/html"] += "<i>from elsewhere</i>"
    nbformat.write(notebook, agent.folder / "own.ipynb")
    assert report_of(agent, "own.ipynb").find("script") is None


def test_a_saved_report_replaces_only_an_earlier_report(agent):
    def save():
        return agent.server.json("POST", "notebooks/report", {"path": path_of(agent)})["path"]

    own_file = agent.folder / "work.report.html"
    own_file.write_text("mine")
    agent.write("first")
    assert save() == path_of(agent, "work.report-2.html")
    agent.write("second")
    assert save() == path_of(agent, "work.report-2.html")
    assert "second" in (agent.folder / "work.report-2.html").read_text()
    assert own_file.read_text() == "mine"
    assert list(agent.folder.glob(".paddock-*")) == []


def test_a_path_that_is_no_readable_notebook_gets_a_clear_error(agent):
    agent.file.write_text("{")
    codes = {"": 400, "notes.txt": 400, "../out.ipynb": 404, "no.ipynb": 404, path_of(agent): 409}
    for path, code in codes.items():
        response = agent.server.http.get("notebooks/report", params={"path": path})
        assert response.status_code == code
        assert response.json()["message"]
