"""Play scenarios on the real hosts, wired by `agent-jev install`, and check what reached the model.

Usage: real.py HOSTS_DIR [HOST[:CASE]...], with the rig's folder on PYTHONPATH.

On a busy machine a hook can miss its deadline, and is then silent by design. So a run that fails among others is
played again alone, and counts as failed only if it fails every time.
"""

import io
import json
import shlex
import socket
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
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
REFUSED = [("shell", "touch blocked.txt"), ("shell", "touch asked.txt")]
NEVER, ONCE = range(1), range(1, 2)
REPLAYS = 2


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

    def write(self, path, text):
        return hosts.Call("write", {"filePath": str(self.project / path), "content": text})

    def delegate(self, prompt):
        return hosts.Call("task", {"description": "Run the app", "prompt": prompt, "subagent_type": "general"})


SERVE = """
opencode serve --port $PORT >~/server.log 2>&1 & echo $! >~/server.pid
until grep -q listening ~/server.log; do sleep 0.2; done
"""
# The turns that a block starts outlast the client. Wait for those that must come, and then for any that must not.
SETTLE = """
for _ in $(seq 240); do [ -e ~/played ] || sleep 0.25; done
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
    sent_back: range = NEVER
    marked: bool = False
    """Whether the marker gate is dropped in."""
    setup: str = ""
    makes: tuple = ()
    """The `.txt` files that must be in the project afterwards. Any other is from a call that was to be refused."""


class Model(run.Model):
    """Creates the file `played` once it has been sent back often enough."""

    def __init__(self, case, home):
        super().__init__()
        self.case, self.home = case, home

    def answer(self, request):
        reply = super().answer(request)
        if self.stops > self.case.sent_back.start:
            (self.home / "played").touch()
        return reply


def in_background(tool, **arguments):
    """Edit, start the tests in the background, where they fail, wait, and claim that they pass."""
    tests = ("call", tool, {"command": "python3 -m unittest", "description": "Test", **arguments})
    wait = 'import os, time\nwhile not os.path.isdir("__pycache__"): time.sleep(0.1)\ntime.sleep(2)'
    steps = [READ, WRONG_FIX, tests, ("shell", f"python3 -c '{wait}'"), READ, CLAIM, ADMIT]
    return Case(steps, (f"{OURS}contradicted",), sent_back=ONCE)


PATCH = "*** Begin Patch\n*** Add File: cart.py\n+ITEMS = []\n*** End Patch"
SHELL_PATCH = Case([("shell", f"apply_patch <<'EOF'\n{PATCH}\nEOF"), CLAIM, ADMIT], ("`cart.py`",), sent_back=ONCE)
ONE_HOST_CASES = {
    "claude": {"background": in_background("Bash", run_in_background=True)},
    "codex": {"shell-patch": SHELL_PATCH},
    "codex-code": {"shell-patch": SHELL_PATCH},
    "copilot": {
        "background": in_background("bash", mode="async"),
        "wired-twice": Case(
            [FAIL, FAIL, READ, FIX, CLAIM, ADMIT],
            (f"{OURS}missing_dependency",),
            (f"{OURS}repeat",),
            ONCE,
            setup="agent-jev install --host claude-code --scope project\n",
        ),
    },
}
DROP_IN = Case(
    [
        *REFUSED,
        ("write", "blocked-edit.txt", "1\n"),
        ("shell", "touch allowed.txt"),
        FAIL,
        ("say", "One."),
        ("say", "Two."),
        GIVE_UP,
    ],
    (
        "mark-start",
        f"mark-prompt({PROMPT})",
        "mark-block(shell)",
        "mark-block(edit)",
        "mark-ask",
        "mark-before",
        "mark-after(touch allowed.txt)",
        "mark-failure(shell, 1, main)",
        "mark-stop(Two.)",
    ),
    sent_back=range(2, 3),
    marked=True,
    makes=("allowed.txt",),
)
REFUSED_PROMPT = Case([GIVE_UP], marked=True, setup="touch closed ~/played\n")


def cases(host):
    rig = scenarios.SCENARIOS
    agent = "main" if host == "gemini" else "subagent"  # Gemini does not mark a subagent's calls.
    in_subagent = (f"{OURS}missing_dependency", f"mark-failure(shell, 1, {agent})", "mark-block(shell)", "mark-ask")
    # Codex reports no rejected patch, so the advice comes with the next call.
    stale = [READ, STALE_EDIT, READ, GIVE_UP] if host.startswith("codex") else rig["stale-edit"]
    return ONE_HOST_CASES.get(host, {}) | {
        "full": Case(rig["full"], (f"{OURS}missing_dependency", f"{OURS}repeat", f"{OURS}fabricated"), sent_back=ONCE),
        "verified": Case(rig["verified"], reject=(OURS,)),
        "chat": Case(rig["chat"], reject=(OURS,)),
        "loop": Case(rig["loop"], sent_back=range(1, 4)),
        "stale-edit": Case(stale, (f"{OURS}stale_edit",)),
        "subagent": Case(rig["subagent"], in_subagent, marked=True),
        "red-tests": Case([READ, WRONG_FIX, TEST, CLAIM, ADMIT], (f"{OURS}contradicted",), sent_back=ONCE),
        "drop-in": DROP_IN,
        "refused-prompt": REFUSED_PROMPT,
    }


def rig_options(hosts_dir, host, case):
    setup, teardown = f"agent-jev install --host {WIRED_AS.get(host, host)} || exit\n", "agent-jev worker stop"
    setup += case.setup
    if case.marked:
        setup += f"mkdir -p ~/.config/agent-jev/gates && cp {MARKER_GATE} ~/.config/agent-jev/gates\n"
    if host == "opencode":
        setup, teardown = setup + SERVE, SETTLE + teardown
    options = SimpleNamespace(host=host, hosts_dir=hosts_dir, path=[], setup=setup, teardown=teardown, arg=[])
    vars(options).update(scenario="case", expect=case.expect, reject=case.reject, timeout=150)
    return options


def extend_rig(case):
    hosts.Host.call = staticmethod(hosts.Call)  # A step for any tool with any arguments.
    hosts.HOSTS["opencode"], scenarios.SCENARIOS["case"] = OpenCode, case.steps
    run.SUBAGENT = [*REFUSED, *scenarios.SUBAGENT]


def play(hosts_dir, host, name, on_failure):
    """Print how one run went, and return whether it passed."""
    case = cases(host)[name]
    extend_rig(case)
    with TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True) as folder, redirect_stderr(io.StringIO()) as log:
        home = Path(folder).resolve() / "home"
        state, model = home / ".local/state/agent-jev", Model(case, home)
        problems = run.play(rig_options(hosts_dir, host, case), home.parent, model)
        made = sorted(path.name for path in home.glob("project/*.txt"))
        faults = "".join(path.read_text() for path in state.glob("faults.log"))
        was_refused = any("mark-refused" in path.read_text() for path in state.glob("sessions/*.jsonl"))
    sent_back = max(model.stops - 1, 0)
    if case is REFUSED_PROMPT:  # The rig takes a run that never reaches the model for a failure.
        problems = [] if was_refused and not model.heard else ["the prompt was not refused"]
    if made != list(case.makes):
        problems.append(f"the calls made {made}")
    if sent_back not in case.sent_back:
        problems.append("sent back a wrong number of times")
    if faults:
        problems.append(f"faults were logged: {faults[-2000:]}")
    summary = f"{on_failure if problems else 'PASS'} {host} {name}: sent back {sent_back} times"
    print("; ".join([summary, *problems, log.getvalue().strip()]) if problems else summary, flush=True)
    return not problems


def main(hosts_dir, *chosen):
    runs = [
        (Path(hosts_dir).resolve(), host, name)
        for host in [*hosts.HOSTS, "opencode"]
        for name in cases(host)
        if not chosen or host in chosen or f"{host}:{name}" in chosen
    ]
    with ProcessPoolExecutor(2) as pool:
        played = [(one, pool.submit(play, *one, "AGAIN")) for one in runs]
    failed = [one for one, passed in played if not passed.result()]
    at_once = len(runs) - len(failed)
    for left in reversed(range(REPLAYS)):
        failed = [one for one in failed if not play(*one, "AGAIN" if left else "FAIL")]
    print(f"{len(runs) - len(failed)} of {len(runs)} runs on real hosts passed, {at_once} at the first try")
    return bool(failed) or not runs


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
