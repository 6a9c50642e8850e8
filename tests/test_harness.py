"""What the other tests rely on in the harness."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from harness.server import free_port, write_json
from harness.waiting import until


def test_jupyter_exits_while_it_is_listing_a_folder(start_server):
    server = start_server("--ServerApp.jpserver_extensions=paddock_jupyter=False")
    for number in range(200):
        (server.root / f"{number}.txt").touch()
    listings = []

    def keep_listing():
        with suppress(httpx.TransportError):
            while True:
                listings.append(server.jupyter("GET", "contents"))

    with ThreadPoolExecutor() as threads:
        for _ in range(3):
            threads.submit(keep_listing)
        until(lambda: listings)
        server.stop()
    assert server.process.returncode == 0


def test_a_free_port_is_reserved_until_a_server_listens_on_it():
    address = ("127.0.0.1", free_port())
    with socket.socket() as other, pytest.raises(OSError, match="in use"):
        other.bind(address)
    socket.create_server(address).close()


def test_a_kernels_ports_are_reserved_before_it_listens_on_them(start_server):
    server = start_server()
    spec = {"argv": ["sleep", "300"], "display_name": "Never listens", "language": "none"}
    write_json(server.home / ".local/share/jupyter/kernels/slow/kernel.json", spec)
    server.jupyter("POST", "kernels", {"name": "slow"})
    (file,) = server.data.with_name("runtime").glob("kernel-*.json")
    address = ("127.0.0.1", json.loads(file.read_text())["iopub_port"])
    with socket.socket() as other, pytest.raises(OSError, match="in use"):
        other.bind(address)
