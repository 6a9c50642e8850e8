"""The pieces of a report that are plain text. `Markup.format` escapes what it is given."""

from markupsafe import Markup

from paddock_jupyter.notebooks.outputs.rendering import render


def preformatted(text: str) -> Markup:
    plain = render([{"output_type": "stream", "text": text}]).text
    # A progress bar redraws its line, and some programs save every frame.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in plain.split("\n"))
    return Markup("<pre>{}</pre>").format("\n".join(lines)) if plain.strip() else Markup()


def folded(label: str, text: str) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(label, preformatted(text))


def left_out(sentence: str) -> Markup:
    return Markup('<p class="report-left-out">{}</p>').format(sentence)
