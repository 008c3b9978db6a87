"""On real hosts: a session gives the same failures live and audited, and one session's fix reaches the next.

Usage: live.py HOSTS_DIR [HOST...], with the rig's folder and ../hosts on PYTHONPATH.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import hosts
import real
import run
from scenarios import FAIL, GIVE_UP, SCENARIOS

REMEDY = "sh scripts/vendor.sh"
TAG = "[agent-jev] remedy"
SAVE = "agent-jev worker stop; agent-jev report --json >~/live.json; agent-jev audit --json >~/audited.json"


def session(folder, hosts_dir, host, case):
    """One session in a fresh checkout. The home, and so the counts, outlast it."""
    for leftover in ("tmp", "home/project"):
        shutil.rmtree(folder / leftover, ignore_errors=True)
    for leftover in ("played", "server.log"):  # Either would end a wait for OpenCode's server too soon.
        (folder / "home" / leftover).unlink(missing_ok=True)
    SCENARIOS["case"] = case.steps
    setup, teardown = f"agent-jev install --host {real.WIRED_AS.get(host, host)} || exit\n", SAVE
    if host == "opencode":
        setup, teardown = setup + real.SERVE, real.SETTLE + teardown
    options = SimpleNamespace(host=host, hosts_dir=hosts_dir, path=[], setup=setup, teardown=teardown, arg=[])
    vars(options).update(scenario="case", expect=case.expect, reject=case.reject, timeout=150)
    return run.play(options, folder, real.Model(case, folder / "home"))


def differences(folder):
    live, audited = (json.loads((folder / f"home/{name}.json").read_text()) for name in ("live", "audited"))
    for report in (live, audited):
        fields = ("signature", "fingerprint", "class", "tool", "count", "sessions")
        report["failures"] = sorted(
            [*(row[name] for name in fields), row["counts"][0]["project"], row["fix"] and row["fix"]["commands"]]
            for row in report["failures"]
        )
    problems = [] if live["failures"] else ["no failure was counted"]
    parts = (part for part in ("failures", "stops") if live[part] != audited[part])
    return problems + [f"\n  live    {live[part]}\n  audited {audited[part]}" for part in parts]


def tour(folder, hosts_dir, host):
    steps = [*SCENARIOS["subagent"][:1], *(step for step in SCENARIOS["tour"] if step[0] != "write")]
    return session(folder, hosts_dir, host, real.Case(steps, sent_back=real.ONCE)) or differences(folder)


def remedy(folder, hosts_dir, host):
    fixing = [FAIL, ("shell", "ls"), ("shell", REMEDY), FAIL, ("say", "app.py runs now.")]
    return (
        session(folder, hosts_dir, host, real.Case(fixing, reject=[TAG]))
        or session(folder, hosts_dir, host, real.Case([FAIL, GIVE_UP], expect=[TAG, f"after `{REMEDY}`."]))
        or differences(folder)
    )


def main(hosts_dir, *chosen):
    hosts.HOSTS["opencode"] = real.OpenCode
    run.PROJECT["scripts/vendor.sh"] = "echo 'pad = str.rjust' >leftpadx.py\n"
    installed = ["opencode"] if (Path(hosts_dir) / "opencode/installed").exists() else []
    failed = False
    for host in chosen or ["claude", "codex", "codex-code", "gemini", *installed]:
        for check in (tour, remedy):
            with TemporaryDirectory(prefix="rig-", ignore_cleanup_errors=True) as folder:
                problems = check(Path(folder).resolve(), Path(hosts_dir).resolve(), host)
            print("FAIL" if problems else "PASS", host, check.__name__, *problems, flush=True)
            failed |= bool(problems)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
