"""What becomes of the model's words."""

import pytest

from paddock_jupyter.assist import answers
from paddock_jupyter.protocol.assist import CellRequest, EditRequest

PROMPT = 'prompt = """\n```sql\nSELECT 1\n```\n"""'
EXAMPLE = "```python\nx = 1\n```"


def edit_of(**fields):
    return EditRequest(instructions=["change it"], **fields)


@pytest.mark.parametrize(
    ("words", "fields", "text"),
    [
        ("x = 1\n", {}, "x = 1"),
        ("\n```python\nx = 1\n```\n", {}, "x = 1"),
        ("Here is the cell:\n\n```py\nx = 1\n```\nThen run:\n```\nx\n```", {}, "x = 1"),
        (PROMPT, {}, PROMPT),
        (f"```python\n{PROMPT}\n```", {}, PROMPT),
        ("    y = 2", {"before": "if x:\n", "selected": "    y = 1\n"}, "    y = 2\n"),
        ("    y = 2", {"before": "if x:\n    ", "selected": "y = 1"}, "y = 2"),
        ("b", {"before": "a", "selected": "\nc"}, "\nb"),
        (EXAMPLE, {"cell_type": "markdown"}, EXAMPLE),
        (f"```markdown\n# A\n{EXAMPLE}\n```", {"cell_type": "markdown"}, f"# A\n{EXAMPLE}"),
        ("I cannot explain this.", {"cell_type": "markdown"}, "I cannot explain this."),
    ],
)
def test_an_edit_is_only_the_cells_text(words, fields, text):
    assert answers.whole_edit(edit_of(**fields), words) == text


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("CANNOT: No.", "declined: No."),
        ("I'm sorry, but that is not possible.", "declined: I'm sorry"),
        ("```python\nx = [1,", "cut off"),
        (" \n", "empty"),
    ],
)
def test_an_unusable_edit_says_why(words, reason):
    with pytest.raises(answers.UnusableAnswerError, match=reason):
        answers.whole_edit(edit_of(selected="x = 0"), words)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("head()\n", "head()"),
        ("sales.head()", "head()"),
        ("```python\nsales.head()\n```", "head()"),
        ("CANNOT: nothing fits", ""),
    ],
)
def test_a_completion_shows_only_what_it_will_insert(words, text):
    question = CellRequest(before="if x:\n    sales.")
    assert answers.whole_completion(question, words) == text
    for end in range(len(words)):
        assert text.startswith(answers.partial_completion(question, words[:end]))
