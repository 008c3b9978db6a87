"""Run by Windows Python: install, wire every host, have the gates answer through cmd, upgrade and uninstall."""

import json
import locale
import os
import statistics
import subprocess
import sys
import time
import winreg
from pathlib import Path

REPOSITORY, WHEELS = (Path(argument).resolve() for argument in sys.argv[1:])
HOME = Path(f"C:/Users/Zoë 张三 ({locale.getencoding()})")
VENV = HOME / "AppData/Local/agent-jev/venv"
JEV = HOME / ".local/bin/agent-jev.exe"
HOSTS = ("claude-code", "codex", "gemini", "qwen", "copilot", "zcode", "cursor", "opencode")


def run(command, payload=b""):
    """A string is run by cmd."""
    done = subprocess.run(command, input=payload, capture_output=True, shell=isinstance(command, str))
    assert done.returncode == 0, ascii((command, done.stdout, done.stderr))
    return done.stdout


def timed(command, payload=b""):
    start = time.perf_counter()
    output = run(command, payload)
    return (time.perf_counter() - start) * 1000, output


def install():
    """What install.ps1 runs once it has found a Python."""
    script = [sys.executable, "-E", "-s", "-B", REPOSITORY / "scripts/install.py"]
    assert run([*script, "--no-local", *(f"--host={name}" for name in HOSTS)]).count(b"[agent-jev] ") == 3


def stop_command(file):
    return json.loads((HOME / file).read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]


def workers():
    return json.loads(run([JEV, "worker", "status", "--json"]))


def failure(number):
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": f"session-{number}",
        "cwd": str(HOME),
        "tool_name": "Bash",
        "tool_input": {"command": "python 测试.py"},
        "error": "Exit code 1\r\n错误 é \x1a\r\nModuleNotFoundError: No module named '模块'",
    }
    return b"\xef\xbb\xbf" + json.dumps(payload, ensure_ascii=False).encode() + b"\r\n"


def main():
    HOME.mkdir()
    os.chdir(HOME)
    os.environ |= {"USERPROFILE": str(HOME), "LOCALAPPDATA": str(VENV.parents[1])}
    os.environ |= {"AGENT_JEV_STATE_DIR": str(HOME / "state"), "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(WHEELS)}
    install()
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        assert str(JEV.parent) in winreg.QueryValueEx(key, "Path")[0].split(";")
    run([JEV, "doctor"])
    assert run(stop_command(".codex/hooks.json").replace("hook.py", "gone.py")) == b""

    times, bare = [], []
    for number in range(11):
        took, reply = timed(stop_command(".claude/settings.json"), failure(number))
        assert reply.isascii(), reply
        assert "模块" in json.loads(reply)["hookSpecificOutput"]["additionalContext"], reply
        times.append(took)
        bare.append(timed(f'"{VENV / "Scripts/python.exe"}" -I -S -c pass')[0])
    assert len(workers()) == 1
    run([JEV, "report"])

    install()
    assert not workers()
    assert b"missing_dependency" in run(f'call "{REPOSITORY / "hooks/launch.cmd"}" claude-code', failure(11))
    assert [row["count"] for row in json.loads(run([JEV, "report", "--json"]))["failures"]] == [12]

    run([JEV, "uninstall"])
    assert not workers()
    print(
        f"PASS Windows Python, {locale.getencoding()}: first event {times[0]:.0f} ms, "
        f"then {statistics.median(times[1:]):.0f} ms; a bare start takes {statistics.median(bare):.0f} ms"
    )


main()
