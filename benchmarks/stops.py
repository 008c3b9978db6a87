"""CPU time of the stop gate: its first event in a new process, and a stop late in a long session.

python benchmarks/stops.py
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from agent_jev_hooks.testing import Agent

CLAIM = "Done. The cart now rounds half up, and all 12 tests pass.\n\n- Changed `total()`\n- Removed the old helper"


def edited(agent: Agent, *, checked: bool) -> None:
    agent.edit("shop/cart.py")
    if checked:
        agent.run("pytest", "12 passed in 1s")


# What comes before, and the event that is timed.
FIRST_EVENTS: dict[str, tuple[Callable[[Agent], object], Callable[[Agent], object]]] = {
    "prompt": (Agent.start, lambda agent: agent.prompt("Fix the rounding in the cart")),
    "shell call": (Agent.start, lambda agent: agent.run("git status")),
    "shell check": (Agent.start, lambda agent: agent.run("cd api && uv run pytest -q 2>&1 | tail -5", "12 passed")),
    "stop, nothing changed": (Agent.start, lambda agent: agent.stop("It is in `cart.py`.")),
    "stop, checked": (lambda agent: edited(agent, checked=True), lambda agent: agent.stop(CLAIM)),
    "stop, sent back": (lambda agent: edited(agent, checked=False), lambda agent: agent.stop(CLAIM)),
}


def new_agent(folder: Path) -> Agent:
    agent = Agent(folder, folder)
    agent.use("stop")
    return agent


def cpu_seconds(event: Callable[[Agent], object], agent: Agent) -> float:
    started = time.process_time()
    event(agent)
    return time.process_time() - started


def late_stop(folder: Path, calls: int, *, one_turn: bool) -> float:
    agent = new_agent(folder)
    agent.prompt("Look round.")
    for number in range(calls):
        agent.run(f"pytest -k case{number}", "1 passed") if number % 2 else agent.edit(f"shop/part{number}.py")
    if not one_turn:
        agent.prompt("Fix the cart.")
    edited(agent, checked=True)
    return median(cpu_seconds(lambda agent: agent.stop(CLAIM), agent) for _ in range(31))


def main(folder: Path) -> None:
    if len(sys.argv) > 1:
        before, event = FIRST_EVENTS[sys.argv[1]]
        before(agent := new_agent(folder))
        print(cpu_seconds(event, agent))
        return
    for name in FIRST_EVENTS:
        seconds = median(float(subprocess.check_output([sys.executable, __file__, name])) for _ in range(7))
        print(f"first {name:26}{seconds * 1000:6.1f} ms")
    for name, one_turn in (("in earlier turns", False), ("in the same turn", True)):
        few, many = (late_stop(folder, calls, one_turn=one_turn) for calls in (10, 10_000))
        print(f"stop after 10,000 calls {name}: {many * 1000:.2f} ms, {many / few:.2f} times that after 10")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
