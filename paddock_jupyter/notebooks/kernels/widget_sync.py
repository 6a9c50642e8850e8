"""Exchanges the state of widgets with a kernel, as a front end's widget manager does."""

import asyncio
from contextlib import AsyncExitStack, suppress
from functools import partial

from paddock_jupyter.notebooks.kernels.channel import Channel, says_idle
from paddock_jupyter.notebooks.outputs.widget_views import WidgetViews
from paddock_jupyter.notebooks.outputs.widgets import COMM_KINDS, Widgets
from paddock_jupyter.protocol.notebooks import Json

# A kernel answers only between cells, and the user may have queued a long one.
_ANSWER_SECONDS = 2


async def with_live_widgets(channel: Channel | None, outputs: list[Json]) -> list[Json]:
    """Replace the widgets among saved outputs by what they show now, if the kernel can say."""
    widgets = Widgets()
    if channel and channel.manager.execution_state != "busy":
        await learn_states(channel, widgets, outputs)
    return WidgetViews(widgets, outputs).outputs


async def learn_states(channel: Channel, widgets: Widgets, outputs: list[Json]) -> None:
    """Ask for the state of each widget that the outputs show or that has captured something."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_ANSWER_SECONDS):
            # The state of a box names its children, which are asked about in the next round.
            while unknown := WidgetViews(widgets, outputs).unknown - widgets.asked_about:
                await _ask_for_states(channel, widgets, unknown)
                widgets.asked_about |= unknown


async def send_captured(channel: Channel, widgets: Widgets) -> None:
    """Give Output widgets what they have captured. The kernel passes that on to every tab."""
    for model_id, outputs in widgets.pop_unsent().items():
        data = {"method": "update", "state": {"outputs": outputs}, "buffer_paths": []}
        await channel.send("comm_msg", {"comm_id": model_id, "data": data})


async def _ask_for_states(channel: Channel, widgets: Widgets, model_ids: set[str]) -> None:
    def on_message(answered: asyncio.Event, kind: str, content: Json, size: int) -> None:
        if says_idle(kind, content):
            answered.set()
        elif kind in COMM_KINDS:
            widgets.take_comm(kind, content)

    answers = {model_id: asyncio.Event() for model_id in model_ids}
    async with AsyncExitStack() as requests:
        for model_id, answered in answers.items():
            content = {"comm_id": model_id, "data": {"method": "request_state"}}
            handler = partial(on_message, answered)
            request = channel.request("comm_msg", content, on_message=handler)
            await requests.enter_async_context(request)
        for answered in answers.values():
            await answered.wait()
