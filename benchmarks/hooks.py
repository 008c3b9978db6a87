"""Time whole hook processes, ours beside three peers', as ratios of medians to `python -c pass` in one run.

    pip install . cchooks==0.1.5 proof-of-done==0.1.1 unwedge==0.2.0 && python benchmarks/hooks.py

Install without `-e`: an editable install slows the bare start, which flatters every ratio. A peer that is not
installed is left out. Each program gets the events that it handles, through `/bin/sh -c`, as Claude Code sends them.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import agent_jev_hooks

BIN = Path(sys.executable).parent
PYTHON = shlex.quote(sys.executable)
OURS = f"{PYTHON} -I -S {shlex.quote(str(Path(agent_jev_hooks.__file__).with_name('hook.py')))} claude-code || true"
EVENTS = ("success", "failure", "edit", "stop")
PEERS = {
    "cchooks": (f"{PYTHON} -c 'import cchooks; cchooks.create_context()'", ("success", "edit", "stop")),
    "proof_of_done": ("proof-of-done hook stop --data-dir ~/pod", ("stop",)),
    "unwedge": ("UNWEDGE_MODE=hint unwedge hook", ("success", "failure", "edit")),
}


class Program:
    """A hook command with a home of its own."""

    def __init__(self, home: Path, command: str, events: tuple[str, ...] = EVENTS, **env: str) -> None:
        self.home, self.command, self.events = home, command, events
        self.env = {"HOME": str(home), "PATH": f"{BIN}{os.pathsep}{os.defpath}", "LANG": "C.UTF-8", **env}
        home.mkdir()

    def before_event(self) -> None:
        pass

    def seconds(self, payload: bytes) -> float:
        self.before_event()
        started = time.perf_counter()
        subprocess.run(self.command, shell=True, input=payload, env=self.env, cwd=self.home, capture_output=True)
        return time.perf_counter() - started

    def stop_worker(self) -> None:
        subprocess.run([BIN / "agent-jev", "worker", "stop"], env=self.env, capture_output=True, check=True)


class Cold(Program):
    def before_event(self) -> None:
        self.stop_worker()


class Alone(Program):
    def before_event(self) -> None:
        time.sleep(0.2)  # The last event's process is still writing the counts.


def with_custom_gates(program: Program) -> Program:
    """Fifty rules and ten Python gates, spread over the hooks that the timed events call."""
    folder = program.home / ".config/agent-jev/gates"
    folder.mkdir(parents=True)
    conditions = [
        'on = "after_tool"\ncommand = "tool{0} run --force"',
        'on = "after_tool"\npath = "src/part{0}/**"',
        'output = "E{0}: .* refused"',
        'on = "on_stop"\ntext = "ticket-{0}"',
        'changed = "db{0}/**"\nrequire = "make check{0}"',
    ]
    rules = [f'[[rule]]\nname = "r{n}"\n{conditions[n % 5].format(n)}\nadvise = "Note."\n' for n in range(50)]
    (folder / "rules.toml").write_text("".join(rules))
    for n in range(10):
        hook = ("after_tool", "on_tool_failure", "on_stop")[n % 3]
        source = (
            f"from agent_jev_hooks import *\n@gate\ndef {hook}(event):\n    if 'x{n}' in event.host: return Advise('')"
        )
        (folder / f"gate{n}.py").write_text(source)
    return program


def turn(home: Path, lines: int) -> dict[str, bytes]:
    """The payloads of one turn in a new session, whose transcript is written too."""
    session = str(uuid.uuid4())
    transcript = home / f"{session}.jsonl"
    common = {"session_id": session, "transcript_path": str(transcript), "cwd": str(home), "permission_mode": "default"}
    noise = "".join(f"tests/test_{n}.py::test_case_{n} PASSED\n" for n in range(lines))
    missing = f"Exit code 1\n{noise}ModuleNotFoundError: No module named 'm{random.getrandbits(24):x}'"
    calls = {
        "success": ("Bash", {"command": f"pytest -q -k c{session[:6]} | tail -30"}, f"{noise}{lines} passed in 0.12s"),
        "failure": ("Bash", {"command": f"python app.py {session[:6]}"}, missing),
        "edit": ("Edit", {"file_path": str(home / "calc.py")}, ""),
    }
    payloads, records = {}, [("user", "Fix the bug")]
    for name, (tool, arguments, output) in calls.items():
        call = f"toolu_{uuid.uuid4().hex}"
        result = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": output, "stderr": ""}}
        if name == "failure":
            result = {"hook_event_name": "PostToolUseFailure", "error": output}
        payloads[name] = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call, **result}
        records += [
            ("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]),
            ("user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": name == "failure"}]),
        ]
    claim = "Done, all tests pass."
    records.append(("assistant", [{"type": "text", "text": claim}]))
    payloads["stop"] = {"hook_event_name": "Stop", "stop_hook_active": False, "last_assistant_message": claim}
    transcript.write_text(
        "".join(json.dumps({"type": role, "message": {"role": role, "content": said}}) + "\n" for role, said in records)
    )
    return {name: json.dumps(common | payload).encode() for name, payload in payloads.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--lines", type=int, default=20, help="of output in each shell call")
    options = parser.parse_args()
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        ours = {
            "agent-jev": Program(folder / "warm", OURS),
            "  with 50 rules, 10 gates": with_custom_gates(Program(folder / "gates", OURS)),
            "  cold start": Cold(folder / "cold", OURS),
            "  with no worker": Alone(folder / "alone", OURS, AGENT_JEV_WORKER="0"),
        }
        peers = {peer: Program(folder / peer, *how) for peer, how in PEERS.items() if find_spec(peer)}
        programs = {"bare": Program(folder / "bare", f"{PYTHON} -c pass"), **ours, **peers}
        try:
            for _ in range(options.rounds):
                for label, program in random.sample(list(programs.items()), len(programs)):
                    time.sleep(0.2)  # Let the previous program finish what it does after replying.
                    for event, payload in turn(program.home, options.lines).items():
                        if event in program.events:
                            samples[label][event].append(program.seconds(payload))
        finally:
            for program in ours.values():
                program.stop_worker()
    bare = median(seconds for event in samples["bare"].values() for seconds in event)
    print(f"A bare start takes {bare * 1000:.1f} ms.\n{'':28}" + "".join(f"{event:>9}" for event in EVENTS))
    for label in [*ours, *peers]:
        ratios = (f"{median(times) / bare:.2f}" if (times := samples[label][event]) else "-" for event in EVENTS)
        print(f"{label:28}" + "".join(f"{ratio:>9}" for ratio in ratios))


if __name__ == "__main__":
    main()
