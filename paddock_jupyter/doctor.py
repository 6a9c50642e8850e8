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
from paddock_jupyter.live_check import LiveCheck
from paddock_jupyter.protocol.base import ENGINE_NAMES, Billing, EngineName
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.resources import EngineStatus
from paddock_jupyter.settings import data_folder
from paddock_jupyter.storage import database, disk_use

_CONFIG_FILES = ("jupyter_config", "jupyter_server_config", "jupyter_lab_config")
_LEAST_FREE_BYTES = 100_000_000
_REINSTALL = "Install paddock-jupyter again, in the environment that runs Jupyter."
_LIVE_WARNING = (
    "This spends tokens: it sends five short messages, with the engine's own instructions, to the "
    "account of each engine that is ready. Press Ctrl+C to stop."
)
_PAID_BY: dict[Billing | None, str] = {
    "api_key": "an API key",
    "cloud": "a provider",
    "subscription": "a subscription",
    "self_hosted": "your own model server",
}


@dataclass(frozen=True)
class Finding:
    """One line of the report. The verdict "note" is for something that Paddock can do without."""

    verdict: Literal["ok", "note", "FAULT"]
    subject: str
    message: str


def doctor(options: list[str], *, live: bool = False) -> int:
    """Print the report and return the exit code.

    `options` are settings in the form that Jupyter's command line takes. With `live`, each engine
    that is ready is also tried against its account, which spends tokens.
    """
    has_fault = False
    if live:
        print(_LIVE_WARNING, flush=True)
    for finding in _findings(options, live):
        print(f"{finding.verdict:<5} {finding.subject}: {finding.message}", flush=True)
        has_fault |= finding.verdict == "FAULT"
    return int(has_fault)


def _findings(options: list[str], live: bool) -> Iterator[Finding]:
    try:
        settings = _settings(options)
    except Exception as error:  # a configuration file is Python, and may raise anything
        yield Finding("FAULT", "Settings", f"{error!r}. Correct that in Jupyter's configuration.")
        return
    yield from _installation(settings.config)
    storage = _storage(settings)
    yield storage
    yield _disk_use(settings)
    # The engines keep their memory in the data folder, so they cannot be checked without it.
    if storage.verdict != "FAULT":
        for index, name in enumerate(settings.allowed_engines):
            status = _engine(cast(EngineName, name), settings, is_default=index == 0)
            yield status
            if live and status.verdict == "ok":
                yield from _live_findings(cast(EngineName, name), settings)
    if find_spec("faster_whisper"):
        yield Finding("ok", "Dictation", f"with the model {settings.speech_model}")
    else:
        remedy = 'To add it, run pip install "paddock-jupyter[voice]".'
        yield Finding("note", "Dictation", f"not installed. {remedy}")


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
    manifests = jupyter_path("labextensions", "paddock-jupyter", "package.json")
    is_built = Path(__file__).with_name("static").joinpath("manifest.json").exists()
    if is_built and any(Path(path).exists() for path in manifests):
        yield Finding("ok", "Panel", "installed")
    else:
        yield Finding("FAULT", "Panel", f"Its files are missing. {_REINSTALL}")
    if program.is_installed():
        yield Finding("ok", "git", "installed")
    else:
        yield Finding("FAULT", "git", "It is not installed, so nothing can be rewound. Install it.")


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
    message = f"{data.root}, with {free / 1e6:,.0f} MB free"
    if free < _LEAST_FREE_BYTES:
        return Finding("FAULT", "Storage", f"{message}. Free some space.")
    return Finding("ok", "Storage", message)


def _disk_use(settings: PaddockApp) -> Finding:
    sizes = disk_use.bytes_by_kind(data_folder(settings))
    parts = [f"{kind} {size / 1e6:,.1f} MB" for kind, size in sizes.items()]
    cap = f"Checkpoints are capped at {settings.checkpoint_store_bytes / 1e6:,.0f} MB"
    return Finding("ok", "Disk use", f"{', '.join(parts)}. {cap} (checkpoint_store_bytes).")


def _engine(name: EngineName, settings: PaddockApp, *, is_default: bool) -> Finding:
    async def ask() -> EngineStatus:
        engine = ThreadedEngine(lambda: configuration.make_engine(name, settings, ""))
        try:
            return await engine.status()
        finally:
            await engine.shut_down()

    status = asyncio.run(ask())
    if status.problem is None:
        return Finding("ok", ENGINE_NAMES[name], f"ready, on {_PAID_BY[status.billing]}")
    login = f" The command: {status.login_command}" if status.login_command else ""
    message = f"{status.problem.message} {status.problem.remedy}{login}"
    return Finding("FAULT" if is_default else "note", ENGINE_NAMES[name], message)


def _live_findings(name: EngineName, settings: PaddockApp) -> list[Finding]:
    async def run() -> list[Finding]:
        engine = ThreadedEngine(lambda: configuration.make_engine(name, settings, ""))
        check = LiveCheck(engine, configuration.default_models(settings).get(name))
        subject = ENGINE_NAMES[name]
        try:
            results = [result async for result in check.results()]
        finally:
            await engine.shut_down()
        findings = [Finding(one.verdict, f"{subject}, {one.step}", one.message) for one in results]
        return [*findings, Finding("ok", f"{subject}, spent", f"{check.tokens:,} tokens")]

    return asyncio.run(run())
