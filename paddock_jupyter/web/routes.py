"""The table of HTTP routes, under `paddock/api/`."""

import re
from collections.abc import Awaitable, Callable, Mapping

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import (
    BadInputError,
    NotFoundError,
    TooLargeError,
    UnavailableError,
)
from paddock_jupyter.web import agent_routes as agents
from paddock_jupyter.web import assist_routes as assist
from paddock_jupyter.web import automation_routes as automation
from paddock_jupyter.web import cell_routes as cells
from paddock_jupyter.web import change_routes as changes
from paddock_jupyter.web import chat_routes as public
from paddock_jupyter.web import evidence_routes as evidence
from paddock_jupyter.web import kernel_routes as kernel
from paddock_jupyter.web import mcp
from paddock_jupyter.web import opinion_routes as opinions
from paddock_jupyter.web import panel_routes as panel
from paddock_jupyter.web import report_routes as reports
from paddock_jupyter.web import result_routes as results
from paddock_jupyter.web import snapshot_routes as snapshots
from paddock_jupyter.web import variant_routes as variants
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Download, EmptyReply, Request, Stream

# A reply that is a string holds JSON.
Reply = str | Stream | Download | EmptyReply
Route = Callable[[Backend, Request], Awaitable[Model | Reply]]

# JSON can take six bytes to escape one byte of text.
_JSON_EXPANSION = 6
_ENVELOPE_BYTES = 65_536

ROUTES: dict[tuple[str, str], Route] = {
    ("GET", "projects"): public.list_projects,
    ("POST", "projects"): public.open_project,
    ("GET", "chats"): public.list_chats,
    ("GET", "chats/{chat}"): public.get_chat,
    ("PATCH", "chats/{chat}"): public.change_chat,
    ("DELETE", "chats/{chat}"): public.delete_chat,
    ("POST", "chats/{chat}/messages"): public.send_message,
    ("GET", "chats/{chat}/events"): public.events,
    ("POST", "chats/{chat}/stop"): public.stop,
    ("POST", "chats/{chat}/requests/{request}"): public.answer,
    ("POST", "chats/{chat}/queue/send"): public.send_queue,
    ("POST", "chats/{chat}/queue/{message}/send"): public.send_queued,
    ("PATCH", "chats/{chat}/queue/{message}"): public.edit_queued,
    ("DELETE", "chats/{chat}/queue/{message}"): public.remove_queued,
    ("POST", "chats/{chat}/fork"): public.fork,
    ("POST", "chats/{chat}/variants"): variants.start,
    ("POST", "chats/{chat}/revert"): public.revert,
    ("POST", "chats/{chat}/clear"): public.clear,
    ("POST", "chats/{chat}/compact"): public.compact,
    ("POST", "chats/{chat}/reset"): public.reset,
    ("POST", "chats/{chat}/promote"): public.promote,
    ("GET", "chats/{chat}/export"): public.export_chat,
    ("GET", "chats/{chat}/evidence"): evidence.of_chat,
    ("GET", "chats/{chat}/turns/{turn}/rewind"): changes.rewind_plan,
    ("POST", "chats/{chat}/turns/{turn}/rewind"): changes.rewind,
    ("GET", "notebooks/status"): results.status,
    ("POST", "notebooks/run-stale"): results.run_stale,
    ("POST", "notebooks/restore"): snapshots.restore,
    ("GET", "notebooks/report"): reports.get_report,
    ("POST", "notebooks/report"): reports.write_report,
    ("GET", "search"): public.search,
    ("POST", "attachments"): public.upload,
    ("GET", "attachments/{attachment}"): public.download,
    ("GET", "agents"): agents.list_agents,
    ("PUT", "agents/{agent}"): agents.save,
    ("DELETE", "agents/{agent}"): agents.delete,
    ("POST", "agents/{agent}/publish"): agents.publish,
    ("GET", "agents/{agent}/export"): agents.export_agent,
    ("POST", "agents/import"): agents.import_agent,
    ("GET", "routines"): automation.list_routines,
    ("POST", "routines"): automation.create,
    ("PATCH", "routines/{routine}"): automation.change,
    ("DELETE", "routines/{routine}"): automation.delete,
    ("POST", "routines/{routine}/run"): automation.run,
    ("GET", "routines/{routine}/runs"): automation.runs,
    ("POST", "routines/{routine}/webhook"): automation.replace_key,
    ("DELETE", "routines/{routine}/webhook"): automation.remove_key,
    ("POST", "mcp"): mcp.serve,
    ("GET", "mcp"): mcp.refuse_stream,
    ("GET", "projects/{project}/notes"): automation.notes,
    ("PATCH", "projects/{project}/notes"): automation.change_notes,
    ("GET", "panel/schedule"): automation.preview,
    ("POST", "panel/speech/model"): panel.prepare_speech,
    ("POST", "panel/speech"): panel.transcribe,
    ("POST", "panel/assist/warm"): assist.warm,
    ("POST", "panel/assist/edit"): assist.edit,
    ("POST", "panel/assist/complete"): assist.complete,
    ("GET", "panel/engine"): panel.engine_status,
    ("POST", "panel/projects/{project}/move"): panel.move_project,
    ("GET", "panel/folder"): panel.describe_folder,
    ("POST", "panel/chats/{chat}/warm"): panel.warm,
    ("GET", "panel/chats/{chat}/files"): panel.files,
    ("POST", "panel/chats/{chat}/locate"): panel.locate,
    ("POST", "panel/chats/{chat}/enhance"): panel.enhance,
    ("GET", "panel/chats/{chat}/page-before"): panel.page_before,
    ("GET", "panel/chats/{chat}/page-at"): panel.page_at,
    ("GET", "panel/chats/{chat}/tail/{message}"): panel.tail,
    ("POST", "panel/chats/{chat}/restore"): panel.restore_tail,
    ("POST", "panel/chats/{chat}/read"): panel.mark_read,
    ("GET", "panel/chats/{chat}/opinions"): opinions.of_chat,
    ("GET", "panel/chats/{chat}/turns/{turn}/reviewers"): opinions.reviewers,
    ("POST", "panel/chats/{chat}/turns/{turn}/opinions"): opinions.start,
    ("POST", "panel/chats/{chat}/opinions/{opinion}/stop"): opinions.stop,
    ("POST", "panel/chats/{chat}/opinions/{opinion}/send"): opinions.send_finding,
    ("GET", "panel/chats/{chat}/terminal"): panel.terminal_command,
    ("GET", "panel/chats/{chat}/tail/{message}/files"): changes.revert_plan,
    ("GET", "panel/chats/{chat}/evidence"): evidence.to_mark,
    ("GET", "panel/chats/{chat}/output"): evidence.output,
    ("POST", "panel/chats/{chat}/output/keep"): evidence.keep,
    ("GET", "panel/notebooks/restore"): snapshots.restore_status,
    ("GET", "panel/notebooks/evidence"): evidence.of_notebook,
    ("GET", "panel/chats/{chat}/checkpoints"): changes.rewindable_steps,
    ("GET", "panel/chats/{chat}/turns/{turn}/changes"): changes.turn_changes,
    ("GET", "panel/chats/{chat}/turns/{turn}/diff"): changes.turn_diff,
    ("GET", "panel/chats/{chat}/turns/{turn}/revert-cell"): changes.cell_revert_plan,
    ("POST", "panel/chats/{chat}/turns/{turn}/revert-cell"): changes.revert_cell,
    ("GET", "panel/chats/{chat}/review/revert-cell"): changes.cell_revert_plan,
    ("POST", "panel/chats/{chat}/review/revert-cell"): changes.revert_cell,
    ("GET", "panel/chats/{chat}/notebook-choices"): cells.choices,
    ("GET", "panel/notebooks/cell"): cells.find_cell,
    ("GET", "panel/chats/{chat}/review"): changes.review,
    ("GET", "panel/chats/{chat}/review/diff"): changes.review_diff,
    ("POST", "panel/chats/{chat}/review/discard"): changes.discard,
    ("GET", "panel/chats/{chat}/pull-request"): changes.pull_request_plan,
    ("POST", "panel/chats/{chat}/pull-request"): changes.publish,
    ("GET", "panel/chats/{chat}/worktree"): changes.worktree_state,
    ("GET", "panel/chats/{chat}/variant-notebooks"): variants.notebooks,
    ("GET", "panel/variants"): variants.list_variants,
    ("POST", "panel/variants"): variants.start_without_chat,
    ("GET", "panel/variant-groups/{group}"): variants.compare,
    ("GET", "panel/variants/{chat}/adopt"): variants.adoption_plan,
    ("POST", "panel/variants/{chat}/adopt"): variants.adopt,
    ("DELETE", "panel/variants/{chat}"): variants.discard,
    # This route is authorised by the routine's own key.
    ("POST", "hooks/{routine}"): automation.deliver,
    # These routes are authorised by the kernels' key, which cannot answer an approval or list the
    # chats.
    ("POST", "kernel/place"): kernel.place,
    ("POST", "kernel/chats/{chat}/messages"): public.send_message,
    ("GET", "kernel/chats/{chat}/events"): kernel.events,
    ("POST", "kernel/chats/{chat}/stop"): public.stop,
    ("DELETE", "kernel/chats/{chat}/queue/{message}"): public.remove_queued,
}


async def dispatch(
    backend: Backend, method: str, path: str, query: Mapping[str, str], body: bytes, reader: str
) -> Reply:
    route, ids = _match(method, path)
    limit = backend.options.max_message_bytes
    if (
        route not in (public.upload, panel.transcribe)
        and len(body) > limit * _JSON_EXPANSION + _ENVELOPE_BYTES
    ):
        raise TooLargeError(f"The body is too large: a message's limit is {limit:,} bytes.")
    if "chat" in ids:
        chat = await backend.log.find(ids["chat"])
        if chat.is_reviewer:
            raise NotFoundError(f"There is no chat {chat.id}.")
        await backend.check_under_root(chat)
    try:
        reply = await route(backend, Request(query, body, reader, ids))
    except OSError as error:
        raise UnavailableError(f"Paddock could not use the disk: {error}.") from error
    if isinstance(reply, ChatState):
        reply = reply.public()
    return reply.to_json() if isinstance(reply, Model) else reply


def _match(method: str, path: str) -> tuple[Route, dict[str, str]]:
    for (route_method, template), route in ROUTES.items():
        pattern = template.replace("{", "(?P<").replace("}", ">[^/]+)")
        if route_method == method and (found := re.fullmatch(pattern, path)):
            return route, {name: _id(name, text) for name, text in found.groupdict().items()}
    raise NotFoundError(f"There is no route {method} {path}.")


def _id(name: str, text: str) -> str:
    try:
        return commands.canonical_id(text)
    except ValueError as error:
        raise BadInputError(f"The {name} id {error}.") from None
