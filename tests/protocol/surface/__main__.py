"""Adds what is new in the public surface to the record. scripts/record-surface runs this."""

import tempfile
from pathlib import Path

from harness.scripts import Model
from harness.server import QUICK_START, Server
from protocol.surface import record
from protocol.surface.current import current_surface
from protocol.surface.tools import SERVER_OPTIONS

with (
    tempfile.TemporaryDirectory() as folder,
    Model() as model,
    Server(Path(folder), model, *SERVER_OPTIONS, env=QUICK_START) as server,
):
    surface = current_surface(server)

additions = record.unrecorded(record.read(record.RECORD), surface)
try:
    record.update(record.RECORD, surface)
except record.BrokenPromiseError as error:
    raise SystemExit(f"{error}\nThe record was not changed.") from None
print("\n".join(additions) or "The record was already complete.")
