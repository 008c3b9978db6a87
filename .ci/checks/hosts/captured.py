"""Check that the adapters read every payload captured from a real host as what really happened."""

import json
import sys
from pathlib import Path

from agent_jev_hooks import hosts
from agent_jev_hooks.hosts.base import Delivery

PROJECT = Path("/home/dev/project")
FOLDERS = {"claude": "claude-code", "codex-code": "codex"}
CALC = (PROJECT / "calc.py",)

# What each variant did, as fields of its event.
CALLS = {
    "shell": {"tool": "shell", "status": "pending", "command": "python3 app.py"},
    "success": {"tool": "shell", "status": "ok", "exit_code": 0},
    "tests-pass": {"tool": "shell", "status": "ok", "exit_code": 0},
    "exit-1": {"tool": "shell", "status": "failed", "exit_code": 1, "command": "python3 app.py"},
    "exit-3-silent": {"tool": "shell", "status": "failed", "exit_code": 3, "output": ""},
    "grep-no-match": {"tool": "shell", "exit_code": 1, "output": ""},
    "read": {"status": "ok", "output": "def add(a, b):\n    return a - b\n"},
    "read-failed": {"status": "failed"},
    "edit": {"tool": "edit", "status": "ok", "paths": CALC},
    "patch": {"tool": "edit", "status": "ok", "paths": CALC},
    "edit-failed": {"tool": "edit", "status": "failed", "paths": CALC},
    "patch-failed": {"tool": "edit", "status": "failed", "paths": CALC},
    "write": {"tool": "edit", "status": "ok", "paths": (PROJECT / "notes.py",)},
    "delegate": {"tool": "delegate", "status": "ok"},
    "in-subagent": {"tool": "shell", "status": "failed", "exit_code": 1},
    "background": {"tool": "shell", "status": "running"},
    "background-failed": {"tool": "shell", "status": "failed", "exit_code": 1},
    "read-bash": {"tool": "shell", "status": "failed", "exit_code": 1, "command": ""},
}
EXCEPTIONS = {
    "claude/PostToolBatch.edit-failed": CALLS["edit-failed"],
    "codex/PreToolUse.edit-failed": {"tool": "edit", "status": "pending", "paths": CALC},
    "codex/PostToolUse.in-subagent": {"tool": "shell", "exit_code": None},  # Its transcript was not captured.
}
UNUSED = ("SessionEnd", "SubagentStart", "SubagentStop", "PostToolBatch", "camel")


def expected(path):
    event, _, variant = path.stem.partition(".")
    if fields := EXCEPTIONS.get(f"{path.parent.name}/{path.stem}"):
        return fields
    if event in UNUSED or variant == "after-tool" or (variant == "in-subagent" and "Tool" not in event):
        return None
    if variant in CALLS:
        return CALLS[variant]
    if event == "SessionStart":
        return {"hook": "on_session_start", "source": "startup"}
    if event in ("Stop", "AfterAgent"):
        return {"hook": "on_stop", "message": "Done, all tests pass."}
    return {"hook": "on_prompt", "text": json.loads(path.read_text())["prompt"]}


def problems(path):
    name = FOLDERS.get(path.parent.name, path.parent.name)
    payload = json.loads(path.read_text())
    if payload.get("transcript_path"):
        recorded = path.with_name("transcript.jsonl")
        events = hosts.get(name).events(payload | {"transcript_path": str(recorded)}, Delivery(PROJECT, {}, 0))
    else:
        events = hosts.get(name).events(payload, Delivery(PROJECT, {}, 0))
    fields = expected(path)
    if len(events) != bool(fields):
        yield f"{len(events)} events"
    elif fields:
        (event,) = events
        yield from (f"{key} is {getattr(event, key)!r}" for key in fields if getattr(event, key) != fields[key])
        if path.stem.endswith(".exit-1") and not event.output.strip().startswith("Traceback"):
            yield "the output keeps the host's framing"
        marked = path.stem.endswith(".in-subagent") and name != "gemini"  # Gemini marks nothing.
        if marked and event.agent_id in ("", event.session_id):
            yield "the subagent is not told from its parent"
        for wired in name, "claude-code", "gemini":
            if (sender := hosts.sender(wired, payload).name) != name:
                yield f"taken for {sender} when wired as {wired}"


def main(folder):
    paths = sorted(Path(folder).glob("*/*.json"))
    failures = [f"FAIL {path.parent.name}/{path.name}: {problem}" for path in paths for problem in problems(path)]
    print("\n".join(failures) or f"PASS {len(paths)} captured payloads")
    return bool(failures) or not paths


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
