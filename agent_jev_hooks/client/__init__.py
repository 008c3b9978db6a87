"""Pass one event to this project's worker and print its answer.

This runs on every event, without `site`. It imports only modules written in C: `os` alone would cost a tenth of the
whole time. It runs no gate, so its watchdog always gets the GIL.

On the wire, the client sends a length, a marshalled header and the payload. The worker greets if it takes the event,
then sends lines. One that starts with `?` is the reply to give should nothing more come, and one with `!` is final.
"""

import _socket
import _thread
import marshal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import NoReturn
if TYPE_CHECKING or sys.platform == "win32":
    import os
else:
    import posix as os

ANSWER_SECONDS = 6.5  # Then the worker is killed, and half a second later the client exits.
GREETING_SECONDS = 2.0
MAX_PAYLOAD = 64 * 1024 * 1024
GREETING, STANDBY, FINAL = b"+", b"?", b"!"
AS_WORKER = "--worker"
_SHAPES_A_WORKER = ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "AGENT_JEV_")


def main(host: str) -> "NoReturn":
    call = Call(host)
    try:
        if host == AS_WORKER:
            from agent_jev_hooks.client.start import become_worker

            become_worker(sys.argv[2])
        _thread.start_new_thread(call.watch, ())
        call.run()
    finally:
        call.finish()


class Call:
    def __init__(self, host: str) -> None:
        self.host = host
        self.deadline = time.monotonic() + ANSWER_SECONDS
        self.reply = b""
        self.kill_worker: Callable[[], object] = lambda: None
        self.printing = _thread.allocate_lock()

    def run(self) -> None:
        payload = read_payload()
        env = environment()
        if env.get("AGENT_JEV_OFF", "") not in ("", "0"):
            return
        cwd = os.getcwd()
        address = worker_address(env, cwd)
        size = -1 if payload is None else len(payload)

        def request() -> bytes:
            header = marshal.dumps((self.host, env, cwd, self.deadline - time.monotonic(), size))
            return len(header).to_bytes(4) + header + (payload or b"")

        receive: Callable[[int], bytes]
        if connection := self.connect(address, request()) if address else None:
            receive = connection.recv
        else:
            from agent_jev_hooks.client.start import start_worker

            send, receive, self.kill_worker = start_worker(address)
            send(request())
        rest = b""
        while chunk := receive(65536):
            *lines, rest = (rest + chunk).split(b"\n")
            for line in lines:
                self.reply = line[1:]
                if line.startswith(FINAL):
                    return

    def connect(self, address: str, request: bytes) -> "_socket.socket | None":
        """Hand the request to a worker that is current and awake. One that is frozen is killed."""

        def kill() -> None:
            from agent_jev_hooks.client.control import kill

            kill(address)

        try:
            connection = deliver(address, request)
        except TimeoutError:
            kill()
            return None
        except (OSError, ValueError):
            return None
        connection.settimeout(None)
        self.kill_worker = kill
        return connection

    def watch(self) -> None:
        time.sleep(ANSWER_SECONDS)
        _thread.start_new_thread(self.kill_worker, ())
        time.sleep(0.5)
        self.finish()

    def finish(self) -> "NoReturn":
        self.printing.acquire()
        try:
            while self.reply:
                self.reply = self.reply[os.write(1, self.reply) :]
        finally:
            os._exit(0)


def read_payload() -> bytes | None:
    """Read stdin up to the end of one JSON object, since a host may leave it open. None if it is too large."""
    chunks, size, depth, in_string, escape = [], 0, 0, 0, b""
    while chunk := os.read(0, 1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        if size > MAX_PAYLOAD:
            return None
        text = (escape + chunk).replace(b"\\\\", b"")
        escape = b"\\" if text.endswith(b"\\") else b""
        parts = text.replace(b'\\"', b"").split(b'"')
        structure = b"".join(parts[in_string::2])
        in_string ^= (len(parts) - 1) % 2
        depth += structure.count(b"{") - structure.count(b"}")
        if depth == 0 and b"}" in structure:
            break
    return b"".join(chunks)


def worker_address(env: "Mapping[str, str]", cwd: str) -> str:
    """The path, less a suffix, of the files of the worker for this install, project and set-up. Empty for none."""
    folder = workers_folder(env)
    if not folder or env.get("AGENT_JEV_WORKER") == "0":
        return ""
    set_up = sorted(item for item in env.items() if item[0].startswith(_SHAPES_A_WORKER))
    identity = ascii((sys.executable, __file__, machine(), env.get("CLAUDE_PROJECT_DIR") or cwd, set_up))
    return f"{folder}/{int.from_bytes(identity.encode()) % 0xD1B54A32D192ED03:016x}"  # A hash with no import.


if sys.platform == "win32":
    from agent_jev_hooks.client import windows

    environment, machine = windows.environment, windows.machine
    workers_folder, deliver = windows.workers_folder, windows.deliver
else:

    def environment() -> dict[str, str]:
        codec = sys.getfilesystemencoding(), "surrogateescape"
        return {str(name, *codec): str(value, *codec) for name, value in os.environ.items()}  # type: ignore[call-overload]

    def machine() -> str:
        return os.uname().nodename

    def workers_folder(env: "Mapping[str, str]") -> str:
        for base in env.get("XDG_CACHE_HOME", ""), env.get("HOME", "") and env["HOME"] + "/.cache":
            if base.startswith("/"):
                return base + "/agent-jev/workers"
        return ""

    def enter(address: str) -> str:
        """Change to the socket's folder, which must be ours alone, and return its name: its path may be too long."""
        folder, _, name = address.rpartition("/")
        os.chdir(folder)
        status = os.stat(".")
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise PermissionError(f"{folder} is open to other users")
        return name + ".sock"

    def deliver(address: str, request: bytes) -> _socket.socket:
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(GREETING_SECONDS)
        connection.connect(enter(address))
        connection.sendall(request)
        if connection.recv(1) != GREETING:
            raise ConnectionError("the worker is retiring")
        return connection
