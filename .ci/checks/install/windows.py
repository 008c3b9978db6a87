"""Run by Windows Python: the plugin's set-up, install.ps1 over its worker, the gates in two shells, and uninstall."""

import ctypes
import json
import locale
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
import uuid
import winreg
from pathlib import Path

REPOSITORY, WHEELS, POWERSHELL = (Path(argument).resolve() for argument in sys.argv[1:4])
HOME = Path("C:/users/Zoë 张三 (1)")
VENV = HOME / "AppData/Local/agent-jev/venv"
JEV = HOME / ".local/bin/agent-jev.exe"
HOSTS = ("claude-code", "codex", "gemini", "qwen", "copilot", "zcode", "cursor", "opencode")


def run(command, payload=b"", **options):
    """A string is run by cmd."""
    done = subprocess.run(command, input=payload, capture_output=True, shell=isinstance(command, str), **options)
    assert done.returncode == 0, ascii((command, done.stdout, done.stderr))
    return done.stdout


def powershell(*arguments, payload=b""):
    """Under Wine it does nothing unless it has a console."""
    argv = [POWERSHELL / "pwsh.exe", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", *arguments]
    return run(argv, payload, creationflags=subprocess.CREATE_NO_WINDOW)


def timed(command, payload=b""):
    start = time.perf_counter()
    output = run(command, payload)
    return (time.perf_counter() - start) * 1000, output


def stop_command(file):
    return json.loads(file.read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]


def workers():
    return json.loads(run([JEV, "worker", "status", "--json"]))


def counted():
    return sum(row["count"] for row in json.loads(run([JEV, "report", "--json"]))["failures"])


def failure():
    payload = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": str(uuid.uuid4()),
        "cwd": str(HOME),
        "tool_name": "Bash",
        "tool_input": {"command": "python 测试.py"},
        "error": "Exit code 1\r\n错误 é \x1a\r\nModuleNotFoundError: No module named '模块'",
    }
    return b"\xef\xbb\xbf" + json.dumps(payload, ensure_ascii=False).encode() + b"\r\n"


def expect_triage(reply):
    assert reply.isascii(), reply
    assert "模块" in json.loads(reply)["hookSpecificOutput"]["additionalContext"], reply


def plugin():
    root = shutil.copytree(REPOSITORY, HOME / "plugin", ignore=shutil.ignore_patterns(".git"))
    command = stop_command(root / "hooks.json").replace("${CLAUDE_PLUGIN_ROOT}", root.as_posix())
    assert powershell("-Command", command, payload=failure()) == b""
    log = VENV.with_name("setup.log")
    assert not list(VENV.glob("ready-*")), "the event waited for the set-up"
    while not log.exists() or not re.search(b"^(Done|Error)", log.read_bytes(), re.MULTILINE):
        time.sleep(1)
    assert b"Done" in log.read_bytes(), log.read_bytes()
    expect_triage(powershell("-Command", command, payload=failure()))
    assert len(workers()) == 1


def install():
    shown = powershell("-File", REPOSITORY / "install.ps1", "--no-local", *(f"--host={name}" for name in HOSTS))
    assert shown.count(b"[agent-jev] ") == 3
    assert not workers()
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        assert str(JEV.parent) in winreg.QueryValueEx(key, "Path")[0].split(";")


def events():
    run([JEV, "worker", "stop"])
    assert run([JEV, "install", "--smoke-test"]).count(b"[agent-jev] ") == 3
    run([JEV, "doctor"])
    before = counted()
    gone = stop_command(HOME / ".codex/hooks.json").replace("hook.py", "gone.py")
    assert run(gone) == powershell("-Command", gone) == b""
    command, times, bare = stop_command(HOME / ".claude/settings.json"), [], []
    for _ in range(11):
        took, reply = timed(command, failure())
        expect_triage(reply)
        times.append(took)
        bare.append(timed(f'"{sys.executable}" -I -S -c pass')[0])
    expect_triage(powershell("-Command", command, payload=failure()))
    assert len(workers()) == 1
    run([JEV, "report"])
    assert counted() == before + 12
    print(
        f"Through cmd, the first event takes {times[0]:.0f} ms, then {statistics.median(times[1:]):.0f} ms; "
        f"a bare start takes {statistics.median(bare):.0f} ms"
    )


def uninstall():
    run([JEV, "uninstall"])
    assert not workers()
    assert not list(HOME.glob("state-*/faults.log")), "a worker's exit was taken for a fault"


# Wine starts its desktop at the first need, and that process would keep a hook's pipes open.
ctypes.windll.user32.GetDesktopWindow()
HOME.mkdir(exist_ok=True)
os.chdir(HOME)
os.environ |= {
    "USERPROFILE": str(HOME),
    "LOCALAPPDATA": str(VENV.parents[1]),
    "AGENT_JEV_STATE_DIR": str(HOME / f"state-{locale.getencoding()}"),
    "PATH": f"{POWERSHELL};{Path(sys.executable).parent};{os.environ['PATH']}",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": str(WHEELS),
}
for name in sys.argv[4:]:
    globals()[name]()
    print(f"PASS Windows Python, {locale.getencoding()}: {name}", flush=True)
