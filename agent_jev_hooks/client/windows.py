"""The client's way to a worker where there are no Unix sockets: loopback, with a secret in each direction.

Both secrets are in the worker's card, in the user's own profile. Knowing the first lets a client in. Knowing the second
shows that the listener is the worker, and not a stranger who took over its port.
"""

import _socket
import os
import sys

from agent_jev_hooks.client import GREETING_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

if sys.platform == "win32":
    import msvcrt

    msvcrt.setmode(0, os.O_BINARY)
    msvcrt.setmode(1, os.O_BINARY)


def environment() -> dict[str, str]:
    return dict(os.environ)


def machine() -> str:
    return os.environ.get("COMPUTERNAME", "")


def workers_folder(env: "Mapping[str, str]") -> str:
    return env["LOCALAPPDATA"] + "/agent-jev/workers" if env.get("LOCALAPPDATA") else ""


def deliver(address: str, request: bytes) -> _socket.socket:
    with open(address + ".card", "rb") as card:
        _, port, password, greeting = card.readline().split()
    connection = _socket.socket()
    connection.settimeout(0.2)  # Windows takes seconds to refuse a connection.
    connection.connect(("127.0.0.1", int(port)))
    connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    connection.settimeout(GREETING_SECONDS)
    connection.sendall(password)
    if connection.recv(len(greeting)) != greeting:
        raise ConnectionError("the listener is not our worker")
    connection.sendall(request)
    return connection
