"""The CPU time of diagnosing and fingerprinting a failure: the first in a process, large outputs, and hostile text.

    python benchmarks/triage.py

Growth is the time for four times the text over the time for the text. Linear is 4; quadratic would be 16.
"""

import re
import resource
import subprocess
import sys
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

from agent_jev_hooks import ToolEvent

MISSING = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'\n"
PUNCTUATION = [*" a1:./-_\t\"'", "a ", "1 ", "a.", "a:", "a/", "a1", "1, ", "://", "://a:", "--a"]
SECRET_WORDS = ["password", "token=", "key_", "echo ", "curl -u ", "mysql ", "eyJaaaaaaaaa.", "sk-", "cookie: ", "<a"]


def cpu(work: Callable[[str], object], text: str) -> float:
    started = time.process_time()
    work(text)
    return time.process_time() - started


def failed(output: str) -> ToolEvent:
    here = Path.cwd()
    origin = {"host": "claude-code", "session_id": "", "cwd": here, "project": here, "time": 0, "env": {}, "raw": {}}
    return ToolEvent(**origin, tool="shell", host_tool="Bash", status="failed", command="./job", output=output)


def triage(output: str) -> None:
    import agent_jev_gates.repeat
    import agent_jev_gates.triage  # noqa: F401
    from agent_jev_hooks.signals.diagnosis import diagnose
    from agent_jev_hooks.signals.fingerprint import identify

    event = failed(output)
    identify(event, diagnose(event))


def first_failure() -> None:
    """With what any shell event has loaded already."""
    import agent_jev_hooks.hookspecs
    import agent_jev_hooks.state.ledger  # noqa: F401

    assert failed("").commands
    print(cpu(triage, MISSING))


def bare_start() -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def hostile_outputs() -> list[str]:
    """For each rule with a pattern, the longest lines that hold its cues and keep the pattern busy."""
    from agent_jev_hooks.signals.rulebook import TABLES
    from agent_jev_hooks.signals.rules import Rule

    outputs = []
    for table in TABLES.glob("*.toml"):
        for rule in map(Rule.from_table, tomllib.loads(table.read_text(encoding="utf-8"))["triage"]):
            if rule.match:
                lines = [(unit * 400)[:400] for unit in PUNCTUATION + re.findall(r"[A-Za-z]{3,}", rule.match)]
                slowest = max(lines, key=lambda line, search=re.compile(rule.match).search: cpu(search, line))
                outputs.append(f"{slowest} {' '.join(rule.cue)[:190]}\n" * 100)
    return outputs


def main() -> None:
    from agent_jev_hooks import redact

    bare = min(bare_start() for _ in range(9))
    first = min(float(subprocess.check_output([sys.executable, __file__, "--first"])) for _ in range(9))
    print(f"first failure in a process   {first * 1e3:7.1f} ms, {first / bare:.2f} of a bare start")
    print(f"a later one                  {min(cpu(triage, f'{n}{MISSING}') for n in range(99)) * 1e3:7.1f} ms")
    for name, line in (("log", "collecting item {} of the run\n"), ("errors", "src/a{}.ts(1,2): error TS2322: No.\n")):
        block = "".join(map(line.format, range(30_000)))[:1_000_000]
        for megabytes in (1, 30):
            seconds = min(cpu(triage, f"{block * megabytes}\n{n}{MISSING}") for n in range(3))
            print(f"{f'{megabytes} MB of {name}':<29}{seconds * 1e3:7.1f} ms")

    worst = max(hostile_outputs(), key=lambda output: cpu(triage, output))
    small, large = cpu(triage, f"{worst * 16}1"), cpu(triage, f"{worst * 64}2")
    print(f"1 MB of the most hostile     {small * 1e3:7.1f} ms, growth {large / small:.1f}")

    cues = " ".join(SECRET_WORDS) + " http "
    times = [
        [min(cpu(redact, cues + (unit * size)[:size]) for _ in range(3)) for size in (20_000, 80_000)]
        for unit in PUNCTUATION + SECRET_WORDS
    ]
    slowest, growth = max(small for small, _ in times), max(large / small for small, large in times)
    print(f"redacting 20 KB of the same  {slowest * 1e3:7.1f} ms, growth {growth:.1f}")


if __name__ == "__main__":
    first_failure() if sys.argv[1:] == ["--first"] else main()
