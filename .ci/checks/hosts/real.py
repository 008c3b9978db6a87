"""Play scenarios on the real hosts, wired by `agent-jev install`, and check what reached the model.

Usage: real.py HOSTS_DIR [HOST[:CASE]...], with the rig's folder on PYTHONPATH.
"""

import json
import os
import shlex
import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple

import hosts
import run
import scenarios
from scenarios import ADMIT, CLAIM, FAIL, FIX, GIVE_UP, PROMPT, READ, STALE_EDIT, TEST

WIRED_AS = {"claude": "claude-code", "codex-code": "codex"}
MARKER_GATE = shlex.quote(str(Path(__file__).with_name("marker_gate.py").resolve()))
OURS = "[agent-jev] "
WRONG_FIX = (*FIX[:3], "    return a * b")


class OpenCode(hosts.Host):
    """Attached to a server, as the terminal interface is: a plain `opencode run` exits at the first stop."""

    program = "opencode"
    shell_tool = "bash"

    def __init__(self, project, url):
        super().__init__(project, url)
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]

    def files(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{self.url}/v1"}, "models": {"m": {}}}
        settings = {"model": "mock/m", "provider": {"mock": provider}, "autoupdate": False, "permission": "allow"}
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def env(self):
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true", "PORT": str(self.port)}

    def arguments(self, prompt):
        return ["run", f"--attach=http://127.0.0.1:{self.port}", *prompt.split()]

    def read(self, path):
        return hosts.Call("read", {"filePath": str(self.project / path)})

    def edit(self, path, old, new):
        return hosts.Call("edit", {"filePath": str(self.project / path), "oldString": old, "newString": new})

    def delegate(self, prompt):
        return hosts.Call("task", {"description": "Run the app", "prompt": prompt, "subagent_type": "general"})


SERVE = """
opencode serve --port $PORT >~/server.log 2>&1 & echo $! >~/server.pid
until grep -q listening ~/server.log; do sleep 0.2; done
"""
# The turns that a block starts outlast the client. The server's list of busy sessions must stay empty for a while.
SETTLE = """
quiet=0
while [ $quiet -lt 8 ]; do
    sleep 0.25
    if curl -s http://127.0.0.1:$PORT/session/status | grep -q busy; then quiet=0; else quiet=$((quiet + 1)); fi
done
kill $(cat ~/server.pid)
"""


class Case(NamedTuple):
    steps: list
    expect: tuple = ()
    reject: tuple = ()
    sent_back: range = range(1)
    marked: bool = False
    """Whether the marker gate is dropped in."""
    setup: str = ""


def in_background(tool, **arguments):
    """Edit, start the tests in the background, where they fail, wait, and claim that they pass."""
    tests = ("call", tool, {"command": "python3 -m unittest", "description": "Test", **arguments})
    wait = ("shell", "python3 -c 'import time; time.sleep(2)'")
    return Case([READ, WRONG_FIX, tests, wait, READ, CLAIM, ADMIT], (f"{OURS}contradicted",), (), range(1, 2))


ONE_HOST_CASES = {
    "claude": {"background": in_background("Bash", run_in_background=True)},
    "copilot": {
        "background": in_background("bash", mode="async"),
        "wired-twice": Case(
            [FAIL, FAIL, READ, FIX, CLAIM, ADMIT],
            (f"{OURS}missing_dependency",),
            (f"{OURS}repeat",),
            range(1, 2),
            setup="agent-jev install --host claude-code --scope project\n",
        ),
    },
}


def cases(host):
    rig, once = scenarios.SCENARIOS, range(1, 2)
    touches = [("shell", f"touch {name}.txt") for name in ("blocked", "asked", "allowed")]
    marks = (
        "mark-start",
        f"mark-prompt({PROMPT})",
        "mark-block",
        "mark-ask",
        "mark-before",
        "mark-after(touch allowed.txt)",
        "mark-failure(shell, 1, main)",
        "mark-stop(Two.)",
    )
    subagent = "main" if host == "gemini" else "subagent"  # Gemini does not mark a subagent's calls.
    # Codex reports no rejected patch, so the advice comes with the next call.
    stale = [READ, STALE_EDIT, READ, GIVE_UP] if host.startswith("codex") else rig["stale-edit"]
    return ONE_HOST_CASES.get(host, {}) | {
        "full": Case(rig["full"], (f"{OURS}missing_dependency", f"{OURS}repeat", f"{OURS}fabricated"), (), once),
        "verified": Case(rig["verified"], reject=(OURS,)),
        "chat": Case(rig["chat"], reject=(OURS,)),
        "loop": Case(rig["loop"], sent_back=range(1, 4)),
        "stale-edit": Case(stale, (f"{OURS}stale_edit",)),
        "subagent": Case(rig["subagent"], (f"{OURS}missing_dep", f"mark-failure(shell, 1, {subagent})"), marked=True),
        "red-tests": Case([READ, WRONG_FIX, TEST, CLAIM, ADMIT], (f"{OURS}contradicted",), (), once),
        "drop-in": Case(
            [*touches, FAIL, ("say", "One."), ("say", "Two."), GIVE_UP], marks, (), range(2, 3), marked=True
        ),
    }


def play(hosts_dir, host, name):
    case = cases(host)[name]
    hosts.Host.call = staticmethod(hosts.Call)  # A step for any tool with any arguments.
    hosts.HOSTS["opencode"], scenarios.SCENARIOS["case"] = OpenCode, case.steps
    setup, teardown = f"agent-jev install --host {WIRED_AS.get(host, host)} || exit\n", "agent-jev worker stop"
    setup += case.setup
    if case.marked:
        setup += f"mkdir -p ~/.config/agent-jev/gates && cp {MARKER_GATE} ~/.config/agent-jev/gates\n"
    if host == "opencode":
        setup, teardown = setup + SERVE, SETTLE + teardown
    options = SimpleNamespace(host=host, hosts_dir=hosts_dir, path=[], setup=setup, teardown=teardown, arg=[])
    vars(options).update(scenario="case", expect=case.expect, reject=case.reject, timeout=150)
    model = run.Model()
    with TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True, dir=os.environ.get("KEEP")) as folder:
        problems = run.play(options, Path(folder).resolve(), model)
        made = sorted(path.name for path in Path(folder).glob("home/project/*.txt"))
        if os.environ.get("KEEP"):
            os.system(f"rm -rf {folder}/../{host}-{name}; cp -a {folder} {folder}/../{host}-{name}")  # TEMP
    if made != (["allowed.txt"] if name == "drop-in" else []):
        problems.append(f"the commands made {made}")
    if model.stops - 1 not in case.sent_back:
        problems.append("sent back a wrong number of times")
    summary = f"{'FAIL' if problems else 'PASS'} {host} {name}: sent back {max(model.stops - 1, 0)} times"
    print("; ".join([summary, *problems]), flush=True)
    return not problems


def main(hosts_dir, *chosen):
    with ProcessPoolExecutor(2) as pool:
        runs = [
            pool.submit(play, Path(hosts_dir).resolve(), host, name)
            for host in [*hosts.HOSTS, "opencode"]
            for name in cases(host)
            if not chosen or host in chosen or f"{host}:{name}" in chosen
        ]
        passed = [one.result() for one in runs]
    print(f"{sum(passed)} of {len(passed)} runs on real hosts passed")
    return not (passed and all(passed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
