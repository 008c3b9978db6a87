"""Start a worker for the event in hand. It answers over pipes, so it works even where it cannot stay resident."""

import gc
import os
import sys

from agent_jev_hooks import client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    Link = tuple[Callable[[bytes], None], Callable[[int], bytes], Callable[[], object]]


def start_worker(address: str) -> "Link":
    """Return how to send to the new worker, receive from it, and kill it."""
    its_stdin, requests = os.pipe()
    replies, its_stdout = os.pipe()
    kill = _spawn(address, its_stdin, its_stdout)
    os.close(its_stdin)
    os.close(its_stdout)

    def send(data: bytes) -> None:
        with open(requests, "wb") as pipe:
            pipe.write(data)

    return send, lambda size: os.read(replies, size), kill


def load_site() -> None:
    """Make the installed libraries importable, which the client's `-S` put off."""
    if "site" not in sys.modules:
        import site

        site.main()


def become_worker(address: str) -> "NoReturn":
    """Serve the request on stdin, then whatever comes to `address`."""
    try:
        gc.disable()  # Collecting while importing finds nothing, and takes a tenth of the start.
        load_site()
        from agent_jev_hooks.worker import run

        run(address)
    finally:
        if sys.platform == "win32":  # There `_exit` ends the other threads first, then may wait for a lock of theirs.
            os.kill(os.getpid(), 9)
        os._exit(0)


if sys.platform == "win32":

    def environment_python() -> str | None:
        """The interpreter of the virtual environment that holds this file. The client may be run by its base."""
        folder = os.path.abspath(os.path.join(__file__, "../../../../.."))
        is_environment = os.path.isfile(os.path.join(folder, "pyvenv.cfg"))
        return os.path.join(folder, "Scripts", "python.exe") if is_environment else None

    def _spawn(address: str, stdin: int, stdout: int) -> "Callable[[], object]":
        import subprocess

        script = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hook.py")
        return subprocess.Popen(
            [environment_python() or sys.executable, "-I", "-S", script, client.AS_WORKER, address],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
        ).kill

else:

    def _spawn(address: str, stdin: int, stdout: int) -> "Callable[[], object]":
        if pid := os.fork():
            return lambda: os.kill(pid, 9)
        os.setsid()
        os.dup2(stdin, 0)
        os.dup2(stdout, 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)  # The host waits for every holder of its pipes.
        return become_worker(address)
