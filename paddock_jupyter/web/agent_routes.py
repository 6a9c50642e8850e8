"""The routes about agents. No reply holds the value of a secret."""

from uuid import uuid4

from paddock_jupyter.protocol.agents import AgentDefinition, AgentFile, AgentList
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Download, Request


async def list_agents(backend: Backend, _request: Request) -> Model:
    return AgentList(agents=await backend.agents.all())


async def save(backend: Backend, request: Request) -> Model:
    return await backend.agents.save(request.ids["agent"], AgentDefinition.parse(request.body))


async def publish(backend: Backend, request: Request) -> Model:
    return await backend.agents.publish(request.ids["agent"])


async def delete(backend: Backend, request: Request) -> Model:
    await backend.agents.delete(request.ids["agent"])
    return Model()


async def export_agent(backend: Backend, request: Request) -> Download:
    draft = (await backend.agents.get(request.ids["agent"])).draft
    text = AgentFile(paddock_agent=1, agent=draft).model_dump_json(indent=2)
    return Download(f"{draft.name}.agent.json", "application/json", f"{text}\n".encode())


async def import_agent(backend: Backend, request: Request) -> Model:
    """Import the agent as a draft, so that no command of it runs before the user has seen it."""
    try:
        file = AgentFile.parse(request.body.decode("utf-8-sig"))
    except (BadInputError, UnicodeError) as error:
        raise BadInputError(f"This is not an agent's file in UTF-8. {error}") from None
    return await backend.agents.save(str(uuid4()), file.agent)
