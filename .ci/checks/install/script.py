"""A user's life with install.sh in an empty home: install, add a gate, upgrade over a running worker, uninstall."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

HOME = Path.home()
JEV = HOME / ".local/bin/agent-jev"
SETTINGS = HOME / ".claude/settings.json"


def run(*argv, **options):
    start = time.monotonic()
    done = subprocess.run(argv, capture_output=True, text=True, **options)
    assert done.returncode == 0, (argv, done.stdout, done.stderr)
    if str(argv[0]).endswith("install.sh"):
        print(f"install.sh took {time.monotonic() - start:.0f} s")
    return done.stdout


def fail(session):
    command = json.loads(SETTINGS.read_text())["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"]
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": session,
        "cwd": str(HOME),
        "tool_name": "Bash",
        "tool_input": {"command": "python app.py"},
        "error": "Exit code 1\nModuleNotFoundError: No module named 'yaml'",
    }
    return run("sh", "-c", command, input=json.dumps(payload))


def our_processes():
    found = []
    for cmdline in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if str(HOME / ".local/share/agent-jev").encode() in cmdline.read_bytes():
                found.append(cmdline.parent.name)
        except OSError:
            continue
    return found


def advising(text):
    return (
        f"from agent_jev_hooks import Advise, gate\n@gate\ndef on_tool_failure(event):\n    return Advise({text!r})\n"
    )


def gate_package():
    folder = HOME / "team"
    folder.mkdir()
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "team"\nversion = "1"\n[project.entry-points.agent_jev_hooks]\nteam = "team"\n'
    )
    (folder / "team.py").write_text(advising("From the team."))
    return folder


def next_release(repository):
    """A copy whose messages can be told apart."""
    copy = Path(shutil.copytree(repository, HOME / "next", ignore=shutil.ignore_patterns(".git")))
    gate = copy / "gates/stop/__init__.py"
    gate.write_text(gate.read_text() + advising("Upgraded."))
    return copy


def main(repository):
    assert run(repository / "install.sh").count("[agent-jev] ") == 3
    run(HOME / ".local/share/agent-jev/venv/bin/python", "-c", "import onnxruntime, pytest")
    assert run("sh", "-lc", "agent-jev --version") == run(
        sys.executable, HOME / ".agents/skills/agent-jev/jev.py", "--version"
    )

    SETTINGS.parent.mkdir()
    run(JEV, "install")
    run(JEV, "gates", "add", gate_package())
    assert "From the team." in fail("before")
    time.sleep(1)
    old_workers = our_processes()
    assert old_workers

    run(next_release(repository) / "install.sh")
    reply = fail("after")
    assert "Upgraded." in reply, reply
    assert "From the team." in reply, reply
    assert not set(old_workers) & set(our_processes())
    assert [row["count"] for row in json.loads(run(JEV, "report", "--json"))["failures"]] == [2]

    run(JEV, "uninstall")
    time.sleep(1)
    assert not our_processes()
    assert not SETTINGS.exists()
    print("PASS install.sh: install, upgrade and uninstall")


main(Path(sys.argv[1]))
