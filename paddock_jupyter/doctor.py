"""`jupyter paddock doctor`: what keeps Paddock from working here, and the remedy for each."""

import asyncio
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, cast

from jupyter_core.paths import jupyter_config_path, jupyter_path
from jupyter_server.extension.config import ExtensionConfigManager
from traitlets.config import Application, Config
from traitlets.config.loader import KVArgParseConfigLoader

from paddock_jupyter import configuration
from paddock_jupyter.engines.thread import ThreadedEngine
from paddock_jupyter.extension import PaddockApp
from paddock_jupyter.git import program
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.resources import EngineStatus
from paddock_jupyter.settings import data_folder
from paddock_jupyter.storage import database

_CONFIG_FILES = ("jupyter_config", "jupyter_server_config", "jupyter_lab_config")
_ENGINES = {"claude": "Claude Code", "codex": "Codex"}
_LEAST_FREE_BYTES = 100_000_000
_REINSTALL = "Install paddock-jupyter again, in the environment that runs Jupyter."


@dataclass(frozen=True)
class Finding:
    """A note is about something that Paddock can do without."""

    verdict: Literal["ok", "note", "FAULT"]
    subject: str
    words: str


def doctor(options: list[str]) -> int:
    """`options` are settings, as Jupyter's command line takes them. Returns the exit code."""
    has_fault = False
    for finding in _findings(options):
        print(f"{finding.verdict:<5} {finding.subject}: {finding.words}", flush=True)
        has_fault |= finding.verdict == "FAULT"
    return int(has_fault)


def _findings(options: list[str]) -> Iterator[Finding]:
    try:
        settings = _settings(options)
    except Exception as error:  # a configuration file is Python
        yield Finding("FAULT", "Settings", f"{error!r}. Correct that in Jupyter's configuration.")
        return
    yield from _installation(settings.config)
    yield (storage := _storage(settings))
    # The engines keep their memory there.
    if storage.verdict != "FAULT":
        for index, name in enumerate(settings.allowed_engines):
            yield _engine(cast(EngineName, name), settings, is_default=index == 0)
    if find_spec("faster_whisper"):
        yield Finding("ok", "Dictation", f"with the model {settings.speech_model}")
    else:
        yield Finding("note", "Dictation", 'For it, run pip install "paddock-jupyter[voice]".')


def _installation(config: Config) -> Iterator[Finding]:
    extensions = ExtensionConfigManager(read_config_path=jupyter_config_path())
    configured = dict(config.get("ServerApp", {})).get("jpserver_extensions")
    enabled = extensions.get_jpserver_extensions() | (
        configured if isinstance(configured, dict) else {}
    )
    if enabled.get("paddock_jupyter"):
        yield Finding("ok", "Server extension", "enabled")
    else:
        remedy = (
            "Run jupyter server extension enable paddock_jupyter, and see that "
            "ServerApp.jpserver_extensions does not turn it off."
        )
        yield Finding("FAULT", "Server extension", f"It is not enabled. {remedy}")
    places = jupyter_path("labextensions", "paddock-jupyter", "package.json")
    is_built = Path(__file__).with_name("static").joinpath("manifest.json").exists()
    if is_built and any(Path(place).exists() for place in places):
        yield Finding("ok", "Panel", "installed")
    else:
        yield Finding("FAULT", "Panel", f"Its files are missing. {_REINSTALL}")
    if program.is_installed():
        yield Finding("ok", "git", "installed")
    else:
        yield Finding("FAULT", "git", "It is not on PATH, so nothing can be rewound. Install it.")


def _settings(options: list[str]) -> PaddockApp:
    loader = Application(raise_config_file_errors=True)
    for name in _CONFIG_FILES:
        loader.load_config_file(name, path=jupyter_config_path())
    loader.config.merge(KVArgParseConfigLoader(options).load_config())
    return PaddockApp(config=loader.config)


def _storage(settings: PaddockApp) -> Finding:
    data = data_folder(settings)
    try:
        data.create()
        database.examine(data.database)
    except UnavailableError as error:
        return Finding("FAULT", "Storage", str(error))
    free = shutil.disk_usage(data.root).free
    words = f"{data.root}, with {free / 1e6:,.0f} MB free"
    if free < _LEAST_FREE_BYTES:
        return Finding("FAULT", "Storage", f"{words}. Free some space.")
    return Finding("ok", "Storage", words)


def _engine(name: EngineName, settings: PaddockApp, *, is_default: bool) -> Finding:
    async def ask() -> EngineStatus:
        engine = ThreadedEngine(lambda: configuration.make_engine(name, settings, ""))
        try:
            return await engine.status()
        finally:
            await engine.shut_down()

    status = asyncio.run(ask())
    if status.problem is None:
        paid_by = {"api_key": "an API key", "cloud": "a provider"}.get(status.billing or "")
        return Finding("ok", _ENGINES[name], f"ready, on {paid_by or 'a subscription'}")
    login = f" The command: {status.login_command}" if status.login_command else ""
    words = f"{status.problem.message} {status.problem.remedy}{login}"
    return Finding("FAULT" if is_default else "note", _ENGINES[name], words)
