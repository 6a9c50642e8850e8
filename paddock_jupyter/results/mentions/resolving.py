"""Ties the phrases of a reply to cells. A phrase that could mean two cells is tied to none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import PurePosixPath

from paddock_jupyter.protocol.events import CellMention
from paddock_jupyter.results.mentions.numbering import Numbering
from paddock_jupyter.results.mentions.phrases import IdPhrase, NumberPhrase, Phrase

_NOTEBOOK_SUFFIX = ".ipynb"
# What stands between the two halves of "cell 3 (id `5f2c9a1e`)".
_BEFORE_ITS_ID = re.compile(r"\W{1,5}(?:id\W{1,3})?", re.I)


@dataclass(frozen=True)
class KnownNotebook:
    """`path` is from the Jupyter root. A bare "cell 3" may mean one that `is_in_hand`.

    A notebook that cannot be read or opened has no `cell_ids`, but still makes a number unsure.
    """

    path: str
    cell_ids: Sequence[str]
    is_in_hand: bool

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


def resolve(
    text: str, phrases: Sequence[Phrase], notebooks: Sequence[KnownNotebook], numbering: Numbering
) -> list[CellMention]:
    mentions = []
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if isinstance(phrase, IdPhrase):
            mention = _by_id(phrase, phrase.text, notebooks)
        elif following and _is_its_id(text, phrase, following):
            mention = _by_id(phrase, following.text, notebooks)
        else:
            mention = _by_number(phrase, _notebook_meant(text, phrase, notebooks), numbering)
        if mention:
            mentions.append(mention)
    return mentions


def _is_its_id(text: str, number: NumberPhrase, following: Phrase) -> bool:
    between = text[number.start + len(number.text) : following.start]
    is_beside = "(" in between and _BEFORE_ITS_ID.fullmatch(between)
    return isinstance(following, IdPhrase) and bool(is_beside)


def _by_id(phrase: Phrase, cell_id: str, notebooks: Sequence[KnownNotebook]) -> CellMention | None:
    holders = [notebook for notebook in notebooks if cell_id in notebook.cell_ids]
    # A copy of a notebook has the same ids.
    if len(holders) > 1:
        holders = [notebook for notebook in holders if notebook.is_in_hand]
    return _mention(phrase, holders[0], cell_id) if len(holders) == 1 else None


def _by_number(
    phrase: NumberPhrase, notebook: KnownNotebook | None, numbering: Numbering
) -> CellMention | None:
    if notebook is None or phrase.number > len(notebook.cell_ids):
        return None
    cell_id = notebook.cell_ids[phrase.number - 1]
    # nbstripout gives cells the ids 0, 1, 2 and so on.
    is_another_cells_id = str(phrase.number) != cell_id and str(phrase.number) in notebook.cell_ids
    is_only_planned = phrase.may_be_planned and cell_id not in numbering.placed_in_turn
    if is_another_cells_id or is_only_planned:
        return None
    if not numbering.agrees(notebook.name, phrase.number, cell_id):
        return None
    return _mention(phrase, notebook, cell_id)


def _notebook_meant(
    text: str, phrase: NumberPhrase, notebooks: Sequence[KnownNotebook]
) -> KnownNotebook | None:
    """The one that the phrase's line names, or else the only one in hand."""
    line_start = text.rfind("\n", 0, phrase.start) + 1
    line = text[line_start:].partition("\n")[0]
    if _NOTEBOOK_SUFFIX in line:
        return next((one for one in notebooks if _names_only(line, one, notebooks)), None)
    in_hand = [notebook for notebook in notebooks if notebook.is_in_hand]
    return in_hand[0] if len(in_hand) == 1 and _names_only(text, in_hand[0], in_hand) else None


def _names_only(text: str, notebook: KnownNotebook, among: Sequence[KnownNotebook]) -> bool:
    """Whether every notebook's name in the text is this one's."""
    own = re.findall(rf"(?<![\w.-]){re.escape(notebook.name)}", text)
    has_namesake = sum(other.name == notebook.name for other in among) > 1
    return len(own) == text.count(_NOTEBOOK_SUFFIX) and not has_namesake


def _mention(phrase: Phrase, notebook: KnownNotebook, cell_id: str) -> CellMention:
    return CellMention(start=phrase.start, text=phrase.text, path=notebook.path, cell_id=cell_id)
