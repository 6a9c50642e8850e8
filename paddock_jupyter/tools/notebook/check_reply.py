"""Fits all that a check found into one reply."""

from itertools import groupby

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.checks.summary import details, headline
from paddock_jupyter.notebooks.outputs.rendering import Rendered
from paddock_jupyter.storage.check_files import StoredCheck
from paddock_jupyter.tools.notebook.replies import Section, reply_with

_MAX_IN_FULL = 30


def check_reply(check: StoredCheck) -> ToolReply:
    sections: list[Section] = [(check.summary, Rendered())]
    for finding in check.findings[:_MAX_IN_FULL]:
        heading = f"{headline(finding)} Its id is {finding.cell_id}."
        sections.append((heading, Rendered(details(finding))))
    if len(check.findings) == 1 and check.summary == headline(check.findings[0]):
        del sections[0]
    for kind, rest in groupby(check.findings[_MAX_IN_FULL:], lambda finding: finding.kind):
        numbers = ", ".join(str(finding.cell_number) for finding in rest)
        sections.append((f"More cells, by number ({kind.replace('_', ' ')}):", Rendered(numbers)))
    return reply_with(sections)
