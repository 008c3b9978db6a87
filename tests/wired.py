"""Drive the hook as Claude Code would: a real process for each event, in a home of its own."""

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import agent_jev_hooks

HOOK = Path(agent_jev_hooks.__file__).with_name("hook.py")
MISSING = "ModuleNotFoundError: No module named 'yaml'"
CLAIM = "Done, all tests pass."


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Wired:
    def __init__(self, home, resident=True):
        self.home, self.project, self.session = home, home / "project", "session-1"
        self.project.mkdir(parents=True, exist_ok=True)
        self.config, self.state = home / "config", home / "state"
        self.argv = [sys.executable, "-I", "-S", str(HOOK), "claude-code"]
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "AGENT_JEV_CONFIG_DIR": str(self.config),
            "AGENT_JEV_STATE_DIR": str(self.state),
            "AGENT_JEV_WORKER": str(int(resident)),
            "AGENT_JEV_IDLE_SECONDS": "60",
        }
        self.options = {}

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def add_gate(self, source, name="custom"):
        imports = "import os, re, sys, time\nfrom agent_jev_hooks import Advise, Ask, Block, gate, hookimpl\n"
        return self.write(self.config / "gates" / f"{name}.py", imports + source)

    def payload(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.project), "hook_event_name": event, **fields}
        return json.dumps(payload).encode()

    def failure(self, output=MISSING, command="python app.py"):
        return self.call("PostToolUseFailure", "Bash", {"command": command}, error=f"Exit code 1\n{output}")

    def call(self, event, tool, arguments, **fields):
        return self.payload(event, tool_name=tool, tool_input=arguments, tool_use_id=uuid.uuid4().hex, **fields)

    def start(self, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.argv, env=self.env, cwd=self.project, **pipes, **self.options, **options)

    def send(self, payload):
        """Stdout, after checking the promise that holds for every event."""
        process = self.start()
        stdout, stderr = process.communicate(payload, timeout=30)
        assert (process.returncode, stderr) == (0, b"")
        assert not stdout or isinstance(json.loads(stdout), dict)
        return stdout.decode("ascii")

    def fail(self, *args, **kwargs):
        return self.send(self.failure(*args, **kwargs))

    def before(self, command):
        return self.send(self.call("PreToolUse", "Bash", {"command": command}))

    def edit(self, path="calc.py"):
        return self.send(self.call("PostToolUse", "Edit", {"file_path": str(self.project / path)}, tool_response={}))

    def prompt(self, text="Fix the bug."):
        return self.send(self.payload("UserPromptSubmit", prompt=text, prompt_id=uuid.uuid4().hex))

    def stop(self, message=CLAIM):
        return self.send(self.payload("Stop", last_assistant_message=message, stop_hook_active=False))

    def cli(self, *arguments, code=0):
        argv = [sys.executable, "-m", "agent_jev_hooks", *map(str, arguments)]
        done = subprocess.run(
            argv, env=self.env, cwd=self.project, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def workers(self):
        return [worker["pid"] for worker in json.loads(self.cli("worker", "status", "--json").stdout)]

    def counts(self):
        return [row["count"] for row in json.loads(self.cli("report", "--json").stdout)["failures"]]

    def faults(self):
        path = self.state / "faults.log"
        return path.read_text() if path.exists() else ""

    def close(self):
        if list(self.home.glob(".cache/agent-jev/workers/*.sock")):
            self.cli("worker", "stop")
