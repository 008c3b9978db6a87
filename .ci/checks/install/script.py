"""A user's life with install.sh in an empty home: install, add a gate, upgrade over a running worker, uninstall."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

HOME = Path.home()
JEV = HOME / ".local/bin/agent-jev"
PYTHON = HOME / ".local/share/agent-jev/venv/bin/python"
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


def release(repository, name):
    """A copy whose messages can be told apart."""
    copy = Path(shutil.copytree(repository, HOME / name, ignore=shutil.ignore_patterns(".git")))
    gate = copy / "gates/stop/__init__.py"
    gate.write_text(gate.read_text() + advising(f"From the {name} release."))
    return copy


def wait_until_ended(processes):
    deadline = time.monotonic() + 60
    while left := set(processes) & set(our_processes()):
        assert time.monotonic() < deadline, left
        time.sleep(0.1)


def upgrade(name, *command):
    old_workers = our_processes()
    assert old_workers
    run(*command)
    reply = fail(name)
    assert f"From the {name} release." in reply, reply
    assert "From the team." in reply, reply
    wait_until_ended(old_workers)


def main(repository):
    assert run(repository / "install.sh").count("[agent-jev] ") == 3
    run(PYTHON, "-c", "import onnxruntime")
    assert run("sh", "-lc", "agent-jev --version") == run(
        sys.executable, HOME / ".agents/skills/agent-jev/jev.py", "--version"
    )
    run(JEV, "gates", "new", "mine")
    assert " passed" in run(JEV, "gates", "test")

    SETTINGS.parent.mkdir()
    run(JEV, "install")
    run(JEV, "gates", "add", gate_package())
    assert "From the team." in fail("first")
    upgrade("second", PYTHON, "-m", "pip", "install", release(repository, "second"))
    upgrade("third", release(repository, "third") / "install.sh")
    assert [row["count"] for row in json.loads(run(JEV, "report", "--json"))["failures"]] == [3]

    run(JEV, "uninstall")
    wait_until_ended(our_processes())
    assert not SETTINGS.exists()
    print("PASS install.sh: install, two upgrades over a running worker, and uninstall")


main(Path(sys.argv[1]))
