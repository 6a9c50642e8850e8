import json
import re
from typing import get_args

from jupyter_server.extension.application import ExtensionApp

from paddock_jupyter import PaddockApp
from paddock_jupyter.protocol.events import Event
from paddock_jupyter.web.routes import ROUTES


def test_every_setting_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/settings.md").read_text(encoding="utf-8")
    ours = set(PaddockApp.class_trait_names(config=True)) - set(ExtensionApp.class_trait_names())
    schema = json.loads((pytestconfig.rootpath / "js/schema/panel.json").read_bytes())
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.M)) == ours | set(schema["properties"])


def test_every_public_route_and_every_event_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/protocol.md").read_text(encoding="utf-8")
    names = {"chat": "ID", "request": "RID", "message": "MID", "attachment": "AID", "turn": "TID"}
    names |= {"agent": "AID", "routine": "ID", "project": "ID"}
    public = {
        (verb, path.format(**names))
        for verb, path in ROUTES
        if not path.startswith(("panel/", "kernel/"))
    }
    assert set(re.findall(r"^\| `([A-Z]+) ([\w/-]+)", page, re.M)) == public
    for event in get_args(get_args(Event)[0]):
        assert f"`{event.model_fields['type'].default}`" in page
