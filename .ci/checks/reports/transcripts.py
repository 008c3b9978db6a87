"""Check `audit` against the figures in a folder's SOURCES.md: file by file, together, and with every file copied.

Usage: transcripts.py FOLDER
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def main(folder, home):
    table = re.findall(r"(?m)^\| `(.+?)` \|.*\| (\d+) \| (\d+) \|$", (folder / "SOURCES.md").read_text())
    cases = {name: ([folder / name], (int(calls), int(failed))) for name, calls, failed in table}
    total = tuple(map(sum, zip(*(figures for _, figures in cases.values()), strict=True)))
    copy = shutil.copytree(folder, Path(home, "copy"))
    cases |= {"all": ([folder], total), "all, and a copy": ([folder, copy], total)}
    wrong = not table
    for name, (paths, expected) in cases.items():
        env = {"HOME": home, "PATH": os.environ["PATH"]}
        audit = json.loads(subprocess.check_output(["agent-jev", "audit", "--json", *paths], env=env))
        found = audit["tool_calls"], audit["failed_calls"]
        right = found == expected and not audit["unreadable_lines"] and not audit["gate_faults"]
        print(f"{'PASS' if right else 'FAIL'} {name}: calls and failures {found}, expected {expected}")
        wrong |= not right
    return wrong


if __name__ == "__main__":
    with TemporaryDirectory() as home:
        sys.exit(main(Path(sys.argv[1]), home))
