"""What an agent is told about forks, variants and adoptions at the start of a turn."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol.events import Adopted
from paddock_jupyter.storage.variant_files import StoredVariant, VariantFiles

_MAX_NAMES = 30
_FORK = (
    "This chat has just been forked. It shares its files, notebooks and kernels with the chat that "
    "it came from. They were not put back to the point of the fork."
)
_ENDED = (
    "This chat was a variant, which has ended because its copy or the original notebook was "
    "removed. If the copy is gone, ask the user before you change the original instead."
)


def branch_notices(chat: ChatState, folder: Path, variants: VariantFiles) -> list[str]:
    """This blocks."""
    notices = [_about_adoption(adoption) for adoption in chat.untold_adoptions]
    if chat.is_variant:
        variant = variants.find(chat.id)
        notices += _about_variant(variant, chat, folder) if variant else [_ENDED]
    elif chat.is_new_fork and chat.project_id:
        notices.append(_FORK)
    return notices


def _about_variant(variant: StoredVariant, chat: ChatState, folder: Path) -> Iterator[str]:
    copy = os.path.relpath(variant.file, folder)
    original = os.path.relpath(variant.original_file, folder)
    yield (
        f"This chat is a variant. Work in the notebook `{copy}`, which is a copy of `{original}` "
        "with a kernel of its own. Leave the original alone, even if the user has it in view. All "
        "other files are shared with the original, so save any results under new names."
    )
    if not chat.is_new_fork:
        return
    yield (
        "The copy's kernel started with the original's variables, so you need not run its cells "
        "again. If this chat was forked in the middle of a turn, the copy may lack that turn's "
        "work, so call notebook_outline first."
    )
    if missing := [f"{one.name} ({one.reason})" for one in variant.variables_left_out]:
        yield f"These variables could not be copied: {_listed(missing)}."


def _about_adoption(adoption: Adopted) -> str:
    sentences = [
        f"The user has adopted the variant `{adoption.variant}` into `{adoption.notebook}`.",
        f"That changed {adoption.cells} of its cells, so read them again before you rely on them.",
    ]
    if adoption.variables:
        sentences.append(f"These variables are now the variant's: {_listed(adoption.variables)}.")
    if kept := [*(f"cell {number}" for number in adoption.kept_cells), *adoption.kept_variables]:
        sentences.append(f"These had changed in both, and stayed as they were: {_listed(kept)}.")
    return " ".join(sentences)


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(names[:_MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")
