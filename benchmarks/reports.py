"""Time `report` and `audit`, each at two sizes, beside a plain `json.loads` of the same bytes.

Usage: python benchmarks/reports.py [FOLDER_OF_TRANSCRIPTS [MEGABYTES]]

The transcripts are copied under new ids and times until they fill the size, so that none counts as a repeat.
"""

import json
import mmap
import os
import random
import re
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

IDS = re.compile(rb"\b(?=[\da-f]{8}-[\da-f]{4}-)[\da-f]{8}|(?<=call_)\w{8}(?=\w{8})|(?<=toolu_)\w{8}|(?<=ses_)\w{8}")
MILLISECONDS = re.compile(rb"\b1[6-9]\d{11}\b")
JUST_PARSE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.json*"):
    with path.open("rb") as file:
        for text in file if path.suffix == ".jsonl" else [file.read()]:
            json.loads(text)
"""


def resident_megabytes(pid):
    """Of a process and its children, on Linux. A page that they share counts for each."""
    with suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * mmap.PAGESIZE / 10**6 + sum(map(resident_megabytes, children))
    return 0


def measure(argv, home):
    """Wall seconds, CPU seconds and peak megabytes, child processes included."""
    env = {"HOME": str(home), "XDG_STATE_HOME": str(home), "PATH": os.environ["PATH"]}
    started, before, peak = time.perf_counter(), os.times(), 0
    child = subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL)
    while child.poll() is None:
        peak = max(peak, resident_megabytes(child.pid))
        time.sleep(0.01)
    if child.returncode:
        sys.exit(f"{argv} failed")
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak


def compare(title, commands, folder, home, runs):
    _, bare, _ = min(measure([sys.executable, "-c", JUST_PARSE, folder], home) for _ in range(runs))
    for arguments in commands:
        wall, cpu, peak = min(measure(["agent-jev", *arguments], home) for _ in range(runs))
        name = " ".join(word for word in arguments if "/" not in word)
        print(f"{title:24} {name:26} {wall:6.2f} s {cpu:6.2f} s CPU {peak:4.0f} MB {cpu / bare:5.1f}x json.loads")


def write_counts(path, failures, distinct):
    chance, share = random.Random(0), failures // distinct
    with path.open("w") as file:
        file.write('{"version": 1, "machine": "bench", "scheme": 1, "failures": [')
        for number in range(distinct):
            days = [str(date.today() - timedelta(ago)) for ago in sorted(chance.sample(range(60), min(share, 4)))]
            place = {"project": f"~/code/project{number % 40}", "host": "codex", "sessions": 1}
            row = {"fingerprint": f"{chance.getrandbits(64):016x}", "class": "wrong_path", "tool": "shell"}
            row["signature"] = f"cat: src/package{number % 97}/module{number}.py: No such file or directory"
            row |= {"count": share, "sessions": len(days)}
            row |= {"first_seen": f"{days[-1]}T09:00:00Z", "last_seen": f"{days[0]}T17:00:00Z"}
            row["counts"] = [place | {"day": day, "count": share // len(days)} for day in days]
            file.write("," * bool(number) + json.dumps(row))
        file.write("]}")


def write_transcripts(sources, folder, size):
    for copy in count():
        for source in sources:
            data = IDS.sub(b"%08x" % copy, source.read_bytes())
            data = MILLISECONDS.sub(lambda match, copy=copy: b"%d" % (int(match[0]) + copy), data)
            (folder / f"{copy}-{source.name}").write_bytes(data)
            if (size := size - len(data)) <= 0:
                return


def main(transcripts=None, megabytes=1000):
    for failures, distinct in ((10_000, 500), (100_000, 5_000), (10_000, 10_000), (100_000, 100_000)):
        with TemporaryDirectory() as home:
            state = Path(home, "agent-jev")
            state.mkdir()
            write_counts(state / "failure_counts.json", failures, distinct)
            forms = ([], ["--json"], ["--csv"], ["--html", "-"], ["--since", "7d"])
            compare(f"{failures:,} in {distinct:,} rows", [["report", *form] for form in forms], state, home, 3)
    for size in (int(megabytes) // 10, int(megabytes)) if transcripts else ():
        with TemporaryDirectory() as home:
            write_transcripts(sorted(Path(transcripts).rglob("*.json*")), Path(home), size * 10**6)
            compare(f"{size:,} MB", [["audit", "--json", home]], home, home, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
