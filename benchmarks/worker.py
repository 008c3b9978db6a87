"""Send one worker many events, and show that its memory, its files and its time level off, and that idle is free.

    python benchmarks/worker.py [--events 100000]

Each session is 50 events, each failure is a new one, and a custom gate always raises. Needs Linux, for /proc.
"""

import argparse
import json
import marshal
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from agent_jev_hooks import client
from agent_jev_hooks.client.control import residents, stop_all

RAISES = "from agent_jev_hooks import gate\n@gate\ndef on_tool_failure(event): raise ValueError(event.output)"


def payload(number: int, project: str) -> bytes:
    name = "".join(chr(97 + int(digit)) for digit in str(number))
    shell = {"tool_name": "Bash", "tool_use_id": name, "tool_input": {"command": f"pytest -k {name}"}}
    events = [
        {"hook_event_name": "UserPromptSubmit", "prompt": f"Fix {name}."},
        {"hook_event_name": "PostToolUse", **shell, "tool_response": {"stdout": "4 passed in 0.1s"}},
        {"hook_event_name": "PostToolUseFailure", **shell, "error": f"Exit code 127\nbash: {name}: command not found"},
        {"hook_event_name": "PostToolUse", **shell, "tool_name": "Edit", "tool_input": {"file_path": f"{name}.py"}},
        {"hook_event_name": "Stop", "last_assistant_message": f"Done, {name} is fixed."},
    ]
    return json.dumps({"session_id": str(number // 50), "cwd": project, **events[number % 5]}).encode()


def send(address: str, data: bytes, project: str) -> float:
    """What the client does, without the cost of starting one."""
    started = time.perf_counter()
    header = marshal.dumps(("claude-code", dict(os.environ), project, 6.0, len(data)))
    connection = client.deliver(address, len(header).to_bytes(4) + header + data)
    while not connection.recv(65536).endswith(b"\n"):
        pass
    connection.close()
    return time.perf_counter() - started


def megabytes(pid: int, field: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(field)[2].split()[0]) / 1024


def cpu_nanoseconds(pid: int) -> int:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def measure(home: Path, events: int) -> None:
    (home / ".config/agent-jev/gates").mkdir(parents=True)
    (home / ".config/agent-jev/gates/raises.py").write_text(RAISES)
    hook = [sys.executable, "-I", "-S", str(Path(client.__file__).parents[1] / "hook.py"), "claude-code"]
    subprocess.run(hook, input=payload(0, str(home)), cwd=home, capture_output=True)
    (worker,) = residents()
    print(f"{'events':>8}{'MB':>8}{'peak MB':>9}{'files':>8}{'disk MB':>9}{'time, to the first':>20}")
    step, first = events // 10, 0.0
    for start in range(1, events, step):
        seconds = median(send(worker.address, payload(n, str(home)), str(home)) for n in range(start, start + step))
        first = first or seconds
        time.sleep(3)
        sizes = [path.stat().st_size for path in home.rglob("*") if path.is_file()]
        memory = f"{megabytes(worker.pid, 'VmRSS:'):8.1f}{megabytes(worker.pid, 'VmHWM:'):9.1f}"
        print(f"{start + step - 1:8}{memory}{len(sizes):8}{sum(sizes) / 2**20:9.1f}{seconds / first:20.2f}", flush=True)
    before = cpu_nanoseconds(worker.pid)
    time.sleep(10)
    print(f"CPU in 10 idle seconds: {(cpu_nanoseconds(worker.pid) - before) / 1e6:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=100_000)
    events = parser.parse_args().events
    with TemporaryDirectory() as home:
        os.environ.clear()
        os.environ["HOME"] = home
        try:
            measure(Path(home), events)
        finally:
            stop_all()


if __name__ == "__main__":
    main()
