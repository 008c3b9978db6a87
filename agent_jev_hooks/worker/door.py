"""Where a resident worker listens. Only its own user can reach it, and one worker at a time holds an address."""

import hmac
import os
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from agent_jev_hooks import client
from agent_jev_hooks.state.files import locked, open_private, private_folder

_SHUT = -1


class Door:
    def __init__(self, address: str, project: str) -> None:
        self._address, self._project = address, project
        self._password, self._greeting = b"", client.GREETING
        self._entrance = Path(address + (".card" if sys.platform == "win32" else ".sock"))

    def __enter__(self) -> Self:
        """Raises `OSError` if another worker has the address, or its folder cannot be used."""
        private_folder(self._entrance.parent)
        with ExitStack() as held:
            held.enter_context(locked(Path(self._address + ".lock"), 0))
            os.utime(self._address + ".lock")
            self._socket = self._bind()
            self._write_card()
            self._inode = self._entrance.stat().st_ino
            self._socket.listen(128)
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.shut()
        self._held.close()

    def _bind(self) -> socket.socket:
        if sys.platform == "win32":
            self._password, self._greeting = os.urandom(16).hex().encode(), os.urandom(16).hex().encode()
            os.chdir(self._entrance.parent)  # Windows cannot delete a folder that a process is in.
            listener = socket.socket()
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
            listener.bind(("127.0.0.1", 0))
            return listener
        try:
            name = client.enter(self._address)
            self._entrance.unlink(missing_ok=True)
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(name)
            return listener
        finally:
            with suppress(OSError):
                os.chdir(self._project)

    def _write_card(self) -> None:
        way_in = f" {self._socket.getsockname()[1]} {self._password.decode()} {self._greeting.decode()}"
        card = f"{os.getpid()}{way_in if self._password else ''}\n{client.machine()}\n{self._project}"
        with open(open_private(Path(self._address + ".card"), os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(card.encode(errors="replace"))

    def accept(self) -> socket.socket | None:
        """The next client, or None if the door was shut meanwhile."""
        try:
            return self._socket.accept()[0]
        except OSError:
            if self._inode == _SHUT:
                return None
            raise

    def greet(self, guest: socket.socket) -> bool:
        """Greet a client, unless it needs a password and lacks it."""
        if self._password:
            guest.settimeout(client.ANSWER_SECONDS)
            guest.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if not hmac.compare_digest(guest.recv(len(self._password)), self._password):
                return False
        guest.sendall(self._greeting)
        return True

    def shut(self) -> None:
        """Take no more clients. Those already waiting are turned away, and start the next worker."""
        with suppress(OSError):
            if self._entrance.stat().st_ino == self._inode:  # Not if the folder was deleted and another moved in.
                self._entrance.unlink()
        self._inode = _SHUT
        self._socket.close()
