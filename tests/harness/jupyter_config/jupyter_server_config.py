"""Keeps a kernel's ports reserved for as long as the kernel has them.

Jupyter chooses a port, closes it, and only then starts the kernel. With several servers on one
machine, another process can be given the port in between, and the kernel then fails to start. See
https://github.com/jupyter/jupyter_client/issues/487 and `harness.server.free_port`.
"""

import socket

from jupyter_client.connect import LocalPortCache


def reserve_port(cache, ip):
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind((ip, 0))
    port = reservation.getsockname()[1]
    cache.reservations[port] = reservation
    return port


def return_port(cache, port):
    if reservation := cache.reservations.pop(port, None):
        reservation.close()


# Jupyter may load this file more than once.
if not hasattr(LocalPortCache, "reservations"):
    LocalPortCache.reservations = {}
    LocalPortCache.find_available_port = reserve_port
    LocalPortCache.return_port = return_port
