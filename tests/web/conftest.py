"""The server in this process, through pytest-jupyter."""

import json
import os
from unittest import mock

import psutil
import pytest
from jupyter_server.auth import Authorizer
from tornado.httpclient import HTTPRequest
from tornado.websocket import websocket_connect

from harness.waiting import is_alive


class SwitchedAuthorizer(Authorizer):
    may_execute = True

    def is_authorized(self, handler, user, action, resource):
        return self.may_execute or (action, resource) != ("execute", "paddock")


@pytest.fixture
def jp_server_config(tmp_path, model):
    config = {
        "ServerApp": {
            "jpserver_extensions": {"paddock_jupyter": True},
            "authorizer_class": SwitchedAuthorizer,
        },
        "PaddockApp": {
            "storage_dir": str(tmp_path / "paddock"),
            "max_message_bytes": 1000,
            "generate_titles": False,
            "sweep": False,
            "serve_mcp": True,
        },
    }
    # An engine inherits this process's environment, so that is replaced whole.
    with mock.patch.dict(os.environ, model.clean_env(tmp_path / "clean-home"), clear=True):
        yield config


@pytest.fixture
def api_url(jp_serverapp, jp_http_port, jp_base_url, http_server):
    return f"http://127.0.0.1:{jp_http_port}{jp_base_url}paddock/api/"


@pytest.fixture
def fetch(api_url, http_server_client, jp_auth_header, jp_base_url):
    async def fetch(method, path, body=None, headers=jp_auth_header):
        if isinstance(body, dict):
            body = json.dumps(body)
        return await http_server_client.fetch(
            f"{jp_base_url}paddock/api/{path}",
            method=method,
            headers=headers,
            body=body,
            allow_nonstandard_methods=True,
            follow_redirects=False,
            raise_error=False,
        )

    return fetch


@pytest.fixture
def connect(api_url, jp_auth_header):
    def connect(headers=jp_auth_header, path="panel/socket"):
        url = api_url.replace("http", "ws", 1) + path
        return websocket_connect(HTTPRequest(url, headers=headers))

    return connect


@pytest.fixture
def assert_untouched(fetch):
    """Checks that there is no chat, and that no engine was started."""

    def engines():
        children = psutil.Process().children()
        return [child for child in children if is_alive(child) and child.name() == "claude"]

    async def check():
        assert json.loads((await fetch("GET", "chats")).body) == {"chats": []}
        assert engines() == []

    return check
