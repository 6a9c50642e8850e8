import sys

import nbformat

from harness.environments import installed_kernel
from harness.notebooks import PLOT, Agent, end_sessions, tool
from harness.scripts import run, say


def test_a_chat_is_exported_as_markdown_and_as_a_valid_notebook(server, model):
    chat = server.chat(dont_ask=True)
    reply = "Use this:\n\n```python\nprint('é')\n```\n\n```sh\nls\n```\n\n```python\nunclosed = 1"
    chat.ask(
        "Sum <b>it</b>\n```\nx[0] < 2\n```\n" + model.script(run("echo `expr 6 + 7`"), say(reply))
    )
    chat.exchange("taken-back")
    chat.revert("asked-taken-back")
    chat.change(title='Sales / "Q1" é')

    markdown = server.http.get(f"{chat.path}/export")
    assert markdown.headers["Content-Disposition"].endswith("Sales%20%2F%20%22Q1%22%20%C3%A9.md")
    for part in (
        "> Sum \\<b\\>it\\</b\\>  \n> ```\n> x[0] < 2\n> ```",
        "`` echo `expr 6 + 7` `` (succeeded)\n\n```text\n13\n```",
        "unclosed = 1\n```\n",
    ):
        assert part in markdown.text
    assert "taken-back" not in markdown.text

    text = server.http.get(f"{chat.path}/export?format=ipynb").text
    notebook = nbformat.reads(text, as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert code == ["print('é')", "unclosed = 1"]
    assert server.http.get(f"{chat.path}/export?format=pdf").status_code == 400


def exported_notebook(chat):
    text = chat.server.http.get(f"{chat.path}/export?format=ipynb").text
    notebook = nbformat.reads(text, as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    return notebook


def test_the_code_that_ran_is_exported_as_cells_with_the_outputs_that_it_had(agent, model):
    agent.write("late = 15\nlate", PLOT)
    agent.succeeds(tool("cell_run", all=True))
    agent.does(
        tool("cell_edit", cell_id="c0", source="late = 60\nlate", run=True),
        tool("kernel_run", code="print(late)\n1 / 0"),
    )
    agent.chat.ask(model.script(say("You **could** try:\n\n```python\nnever_ran()\n```")))
    agent.chat.ask("taken-back " + model.script(tool("kernel_run", code="'gone'"), say("Gone.")))
    agent.chat.revert("taken-back")
    agent.file.unlink()

    notebook = exported_notebook(agent.chat)
    first, plot, second, failed = (cell for cell in notebook.cells if cell.cell_type == "code")
    assert (first.source, first.outputs[0].data["text/plain"]) == ("late = 15\nlate", "15")
    assert (second.source, second.outputs[0].data["text/plain"]) == ("late = 60\nlate", "60")
    assert [cell.execution_count for cell in (first, plot, second, failed)] == [1, 2, 3, 4]
    assert "image/png" in plot.outputs[0].data
    assert (failed.outputs[0].text, failed.outputs[1].ename) == ("60\n", "ZeroDivisionError")
    assert failed.metadata.tags == ["raises-exception"]
    assert notebook.cells[0].source.endswith("*In the kernel of work.ipynb:*")
    assert notebook.cells[-1].cell_type == "markdown"
    assert notebook.cells[-1].source.endswith("You **could** try:\n\n```python\nnever_ran()\n```")


def test_the_code_that_codex_ran_is_exported_too(server, model):
    agent = Agent(server.chat(engine="codex", dont_ask=True))
    agent.write("6 * 7")
    agent.chat.ask(model.script(tool("cell_run", all=True), say("Done.")))
    end_sessions(server)
    (cell,) = (cell for cell in exported_notebook(agent.chat).cells if cell.cell_type == "code")
    assert cell.outputs[0].data["text/plain"] == "42"


def test_an_export_has_the_first_notebooks_kernel_and_quotes_other_languages(agent):
    agent.write("echo one", kernel="bash")
    agent.write("print('two')", name="other.ipynb")
    with installed_kernel(agent.server, "bash", sys.executable, language="bash"):
        agent.succeeds(tool("cell_run", all=True), tool("cell_run", "other.ipynb", all=True))
    notebook = exported_notebook(agent.chat)
    assert notebook.metadata.kernelspec.name == "bash"
    assert [cell.source for cell in notebook.cells if cell.cell_type == "code"] == ["echo one"]
    assert "```text\nprint('two')\n```\n\n```text\ntwo\n```" in notebook.cells[-1].source
