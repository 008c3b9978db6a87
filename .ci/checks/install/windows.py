"""Run by Windows Python: wire every host, and have the gates answer through cmd, the worker and the plugin's launcher."""

import json
import locale
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from agent_jev_hooks import __version__, hosts
from agent_jev_hooks.client import control
from agent_jev_hooks.setup.probe import probe

HOME = Path(tempfile.mkdtemp(prefix="Zoë 张三 "))
os.environ |= {"USERPROFILE": str(HOME), "AGENT_JEV_STATE_DIR": str(HOME / "state")}
os.chdir(HOME)


def jev(*arguments):
    done = subprocess.run([sys.executable, "-m", "agent_jev_hooks", *arguments], capture_output=True)
    assert done.returncode == 0, (arguments, done.stdout, done.stderr)
    return done.stdout


def timed(command, payload=b""):
    start = time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, shell=isinstance(command, str), check=True)
    return (time.perf_counter() - start) * 1000, done.stdout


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


def main(repository):
    assert jev("install", "--smoke-test", *(f"--host={name}" for name in hosts.NAMES)).count(b"[agent-jev] ") == 3
    jev("doctor")

    command = json.loads((HOME / ".codex/hooks.json").read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert timed(command.replace("hook.py", "gone.py"))[1] == b""
    command = json.loads((HOME / ".claude/settings.json").read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]
    times, bare = [], []
    for number in range(11):
        took, reply = timed(command, failure(number))
        assert reply.isascii(), reply
        assert "模块" in json.loads(reply)["hookSpecificOutput"]["additionalContext"], reply
        times.append(took)
        bare.append(timed(f'"{sys.executable}" -I -S -c pass')[0])
    assert len(control.residents()) == 1
    assert [row["count"] for row in json.loads(jev("report", "--json"))["failures"]] == [11]
    jev("report")

    os.environ["AGENT_JEV_HOME"] = str(Path(sys.prefix).parent)
    Path(sys.prefix, f"ready-{__version__}").touch()
    through_plugin = probe("codex", f'call "{repository / "hooks/launch.cmd"}" codex')
    assert not through_plugin.silent_gates, through_plugin

    jev("uninstall")
    assert not control.residents()
    print(
        f"PASS Windows Python, {locale.getencoding()}: first event {times[0]:.0f} ms, "
        f"then {statistics.median(times[1:]):.0f} ms; a bare start takes {statistics.median(bare):.0f} ms"
    )


main(Path(sys.argv[1]).resolve())
