"""The tools for chats and routines, as an agent or an outside client reads of them."""

from typing import Annotated

from pydantic import Field

from paddock_jupyter.protocol.base import Access, EngineName
from paddock_jupyter.protocol.commands import Id, ModelId, Title, Words
from paddock_jupyter.protocol.routines import RoutineEvent
from paddock_jupyter.tools.arguments import ToolArguments

INSTRUCTIONS = """\
# Other chats

You can split a large job among child chats: call chat_spawn for each part, then chats_wait once. \
Never poll. A child costs as much as a chat of yours, so spawn only for parts that are large and \
independent. Children work in your folder at the same time: give each its own files. For work that \
should repeat, propose a routine.\
"""

ChatId = Annotated[Id, Field(description="From chats_list, chat_spawn or chat_fork.")]
RoutineId = Annotated[Id, Field(description="From routines_list.")]
ProjectId = Annotated[Id | None, Field(description="From projects_list. By default, your own.")]


class Arguments(ToolArguments):
    pass


class ProjectsList(Arguments):
    """List the projects, with their ids and folders."""

    tool = ("projects_list", "read", "List projects")


class ChatsList(Arguments):
    """List a project's 100 latest chats, with their ids, titles and states."""

    tool = ("chats_list", "read", "List chats")
    project_id: ProjectId = None


class ChatRead(Arguments):
    """Read a chat: its messages and what its agent did, or the end of that if it is long."""

    tool = ("chat_read", "read", "Read a chat")
    chat_id: ChatId


class ChatSpawn(Arguments):
    """Start a child chat on a job, and return its id at once. Then use chats_wait.

    The child knows nothing of this conversation. It has your settings, and never more access.
    """

    tool = ("chat_spawn", "other", "Spawn")
    text: Words = Field(
        description="The whole job: what to do, on which files, and what to report."
    )
    title: Title | None = Field(None, description="A few words, for the user's list.")
    project_id: ProjectId = None
    access: Access | None = Field(None, description="plan only reads.")
    engine: EngineName | None = None
    model: ModelId | None = None


class ChatFork(Arguments):
    """Copy a chat with all that its agent knows, and send the copy, your child, a message."""

    tool = ("chat_fork", "other", "Fork a chat")
    text: Words
    chat_id: Id | None = Field(None, description="By default, this chat.")


class ChatMessage(Arguments):
    """Send a message to a chat that is idle, and return at once. Then use chats_wait."""

    tool = ("chat_message", "other", "Message a chat")
    chat_id: ChatId
    text: Words


class ChatsWait(Arguments):
    """Wait until chats have finished, and return how each ended with its last reply.

    Waiting costs nothing, however long it takes.
    """

    tool = ("chats_wait", "wait", "Wait for chats")
    chat_ids: list[Id] = Field(
        default_factory=list, max_length=100, description="By default, your children."
    )
    seconds: float | None = Field(None, gt=0, description="Return after this long in any case.")


class ChatArchive(Arguments):
    """Move an idle chat to the archive, from which the user can bring it back."""

    tool = ("chat_archive", "other", "Archive a chat")
    chat_id: ChatId


class RoutinesList(Arguments):
    """List a project's routines: prompts that run in fresh chats, by the clock or on events."""

    tool = ("routines_list", "read", "List routines")
    project_id: ProjectId = None


class RoutineSave(Arguments):
    """Make a routine or, with routine_id, change the fields that you give.

    A new one needs a name and a prompt, and runs by itself only once it is enabled.
    """

    tool = ("routine_save", "other", "Save routine")
    routine_id: Id | None = None
    name: str | None = None
    prompt: str | None = Field(None, description="The whole job. Nobody is there to be asked.")
    project_id: ProjectId = None
    schedule: str | None = Field(None, description="A cron line of five fields, or empty.")
    timezone: str | None = Field(None, description="Such as Europe/Berlin. By default, UTC.")
    event: RoutineEvent | None = None
    access: Access | None = None
    dont_ask: bool | None = Field(None, description="Run commands and cells without approval.")
    enabled: bool | None = None


class RoutineRun(Arguments):
    """Run a routine now, and return its chat's id at once."""

    tool = ("routine_run", "other", "Run a routine")
    routine_id: RoutineId


class RoutineDelete(Arguments):
    """Delete a routine. The chats of its runs stay."""

    tool = ("routine_delete", "other", "Delete a routine")
    routine_id: RoutineId


TOOLS = {tool.tool[0]: tool for tool in Arguments.__subclasses__()}
SPECS = tuple(tool.spec() for tool in TOOLS.values())
