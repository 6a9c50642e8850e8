"""The notebook tools as an agent reads of them."""

from typing import Annotated, Literal

from pydantic import Field

from paddock_jupyter.tools.arguments import ToolArguments

INSTRUCTIONS = """\
# Notebooks

Work on .ipynb files only with the notebook_*, cell_* and kernel_* tools. Never read, write or \
patch a notebook's JSON with file tools or the shell, and never run one with nbconvert or \
papermill: the user may have it open with unsaved edits, and only these tools see those edits, \
show your changes live and use the kernel that holds the user's variables. They work the same \
when no browser is open.

- Begin with notebook_outline, and use cell_read on the cells that matter.
- Put what the user should keep in cells, a step to a cell, and run each with cell_run. Use \
kernel_run for a quick look that should leave no cell.
- You get plots as pictures. Look at them before you describe them.
- When a cell fails, mend that cell with cell_edit and run it again. Leave no failed attempts.
- The kernel is shared with the user. Do not overwrite their variables needlessly, and do not \
restart it unless they asked or it cannot go on.
- The user sees cells by their place and content. Do not quote cell ids to them.\
"""

CellId = Annotated[str, Field(description="From notebook_outline or cell_insert. Not a number.")]
After = Annotated[str | None, Field(description="The id of the cell that it should follow.")]
Before = Annotated[str | None, Field(description="The id of the cell that it should precede.")]
Source = Annotated[str, Field(description="The whole text, with no code fence around it.")]


class Arguments(ToolArguments):
    path: str = Field(description="The .ipynb file, from the folder that you were started in.")


class NotebookCreate(Arguments):
    """Create an empty Jupyter notebook, and any missing folders. It never overwrites a file.

    Then add cells with cell_insert.
    """

    tool = ("notebook_create", "edit", "Create notebook")
    kernel: str | None = Field(None, description="A kernel's name. Omit it for the default.")


class NotebookOutline(Arguments):
    """List a notebook's cells: number, id, type, first lines and the kinds of their outputs.

    Call it first, instead of reading the .ipynb file. It is short however large the notebook, and
    includes the user's unsaved edits.
    """

    tool = ("notebook_outline", "read", "Outline")
    start: int = Field(1, ge=1, description="The number of the first cell to list.")


class CellRead(Arguments):
    """Read one cell's whole source and its present outputs, with plots as pictures.

    Read a cell before you edit it.
    """

    tool = ("cell_read", "read", "Read a cell of")
    cell_id: CellId
    offset: int = Field(0, ge=0, description="For a very long source: the character to begin at.")


class CellInsert(Arguments):
    """Add a cell to a notebook, at the end unless `after` or `before` is given. Returns its id.

    It does not run the cell: call cell_run next.
    """

    tool = ("cell_insert", "edit", "Add a cell to")
    source: Source
    after: After = None
    before: Before = None
    cell_type: Literal["code", "markdown", "raw"] = "code"


class CellEdit(Arguments):
    """Replace a cell's whole source. Its old outputs stay until you run it with cell_run.

    It is refused if the user changed the cell since you read it. Then read it again.
    """

    tool = ("cell_edit", "edit", "Edit a cell of")
    cell_id: CellId
    source: Source


class CellMove(Arguments):
    """Move a cell with its outputs, to the end unless `after` or `before` is given."""

    tool = ("cell_move", "edit", "Move a cell of")
    cell_id: CellId
    after: After = None
    before: Before = None


class CellDelete(Arguments):
    """Delete a cell with its outputs. It is refused if the user changed it since you read it."""

    tool = ("cell_delete", "edit", "Delete a cell of")
    cell_id: CellId


class CellRun(Arguments):
    """Run cells on the notebook's live kernel, and save their outputs in the notebook.

    Returns the text, tables, errors and plots (as pictures). The cells run in the order given, up
    to the first that fails. A kernel is started if there is none. The call waits for as long as
    the cells take, even hours, so never poll. input() does not work.
    """

    tool = ("cell_run", "run", "Run cells of")
    cell_ids: list[str] = Field(min_length=1, max_length=1000, description="The cells' ids.")


class KernelRun(Arguments):
    """Run throw-away code on the notebook's live kernel, and get its output and plots.

    It sees and can change the user's variables, and adds nothing to the notebook. Use it to
    explore. Whatever a result depends on belongs in a cell.
    """

    tool = ("kernel_run", "run", "Run code in the kernel of")
    code: Source


class KernelVariables(Arguments):
    """List the variables in the notebook's live kernel, with their types and shapes.

    With `name`, describe that one: type, shape, dtypes and first rows. It needs no approval and
    works while a cell runs. Python kernels only.
    """

    tool = ("kernel_variables", "read", "Inspect variables of")
    name: str | None = Field(None, description="A variable's name, not an expression.")


class KernelInterrupt(Arguments):
    """Interrupt whatever the notebook's kernel is running, even a cell of the user's.

    Its variables stay.
    """

    tool = ("kernel_interrupt", "run", "Interrupt the kernel of")


class KernelRestart(Arguments):
    """Restart the notebook's kernel. All its variables are lost, the user's too.

    To find out whether a notebook runs from the top, use notebook_check instead.
    """

    tool = ("kernel_restart", "run", "Restart the kernel of")


class NotebookCheck(Arguments):
    """Check from the top: run a copy of the notebook in a fresh kernel, and report the first cell
    that fails or whose output differs from the saved one.

    The notebook and its live kernel are untouched, but the cells' side effects, such as writing
    files, happen again. The user is always asked first.
    """

    tool = ("notebook_check", "run", "Check from the top")


TOOLS = {tool.tool[0]: tool for tool in Arguments.__subclasses__()}
SPECS = tuple(tool.spec() for tool in TOOLS.values())
