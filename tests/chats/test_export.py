import nbformat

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
