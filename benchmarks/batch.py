"""Time and memory of `agent-jev batch` against `jevcompat mock` (pip install jevcompat), at two sizes. Not for Windows.

Exits 1 unless memory is flat: ten times the items may take a tenth more.
"""

import argparse
import csv
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FLAT = 1.1
QUESTIONS = {
    "kind": {"type": "choice", "instructions": "What is `text` about?", "criteria": {"bug": None, "other": None}},
    "anger": {"type": "score", "instructions": "How angry is `text`?", "criteria": ["calm", "annoyed", "furious"]},
    "money": {"type": "noul", "instructions": "Does `text` mention a payment?"},
}


@contextmanager
def mock(program: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*shlex.split(program), "mock", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not listens(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def write_items(path: Path, count: int) -> None:
    """Items of 1 kB, written one at a time: a child's peak memory starts at its parent's."""
    items = ({"id": f"c{n}", "text": f"Comment {n}." + " It broke again, sadly." * 43} for n in range(count))
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, ["id", "text"])
            writer.writeheader()
            writer.writerows(items)
        elif path.suffix == ".json":
            file.writelines(("," if n else "[") + json.dumps(item) for n, item in enumerate(items))
            file.write("]")
        else:
            file.writelines(json.dumps(item) + "\n" for item in items)


def measure(url: str, items: Path, count: int, label: str) -> float:
    """Prints a row, and returns the peak memory."""
    home = items.parent
    command = [sys.executable, "-m", "agent_jev_hooks", "batch", items, "-q", "q.json", "--judge", url, "--jobs", "16"]
    started = time.monotonic()
    with (home / "out.tsv").open("w") as out:
        child = subprocess.Popen(command, cwd=home, env={"HOME": str(home)}, stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    seconds = time.monotonic() - started
    if status or (home / "out.tsv").read_text().count("\n") != count + 1:
        sys.exit(f"the batch of {count} items failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{count:>7,} {label:16} {seconds:7.1f} {usage.ru_utime + usage.ru_stime:7.1f} {megabytes:8.1f}", flush=True)
    return megabytes


def peaks(url: str, count: int) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "q.json").write_text(json.dumps(QUESTIONS))
        runs = {"items.jsonl": "JSON Lines", "items.csv": "CSV, resumed", "items.json": "JSON, resumed"}
        for name in runs:
            write_items(Path(home, name), count)
        return [measure(url, Path(home, name), count, label) for name, label in runs.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--mock", default="jevcompat", help="the command that runs jevcompat")
    options = parser.parse_args()
    print(f"{'Items':>7} {'Input':16} {'Wall s':>7} {'CPU s':>7} {'Peak MB':>8}")
    with mock(options.mock) as url:
        small, large = peaks(url, options.items // 10), peaks(url, options.items)
    growth = max(after / before for before, after in zip(small, large, strict=True))
    print(f"Ten times the items take at most {growth:.2f} times the memory.")
    sys.exit(growth > FLAT)


if __name__ == "__main__":
    main()
