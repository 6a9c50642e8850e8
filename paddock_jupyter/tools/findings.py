"""The tool with which a reviewer gives its second opinion. No other chat is offered it."""

from pydantic import ConfigDict

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.opinions.report import REPORT_TOOL, Report
from paddock_jupyter.tools.base import Tool

INSTRUCTIONS = """\
# Second opinion

You review work that another agent did for an analyst, who wants to know whether to trust it. You \
can read the files in this folder, and you cannot change anything, run anything or ask anyone. \
Read notebooks with notebook_outline, notebook_search and cell_read, and inspect data with \
kernel_variables and table_profile. Attached pictures are the user's own or charts from the turn.

Check for yourself, and do not take the reply's word for anything:
- Does the work do what was asked, and all of it?
- Is the method sound? Look for rows lost or duplicated by joins and filters, missing values, \
wrong units or denominators, leaks between training and test data, and misleading charts.
- Does each claim and figure in the reply follow from an output?

Report only problems that affect the result or the user's trust in it, and no matters of style. \
Give each its file, and its cell or line. The user knows cells by their number, so quote no cell \
id in your words. The user sees only what you pass to report_findings, so always call it, even if \
you found nothing.\
"""


class ReportFindings(Tool[None, PreparedCall], Report):
    """Give your second opinion. Call this once, when you have finished checking."""

    model_config = ConfigDict(extra="ignore")

    tool_name = REPORT_TOOL
    tool_kind = "read"
    tool_title = "Report findings"

    async def prepare(self, call: PreparedCall, context: None) -> PreparedCall:
        return call

    async def run(self, call: PreparedCall, context: None) -> ToolReply:
        """The call's own event holds the report, which is read when the turn has ended."""
        return ToolReply("Your report is recorded. End your turn now.")
