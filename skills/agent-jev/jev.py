#!/usr/bin/env python3
"""Launch the judge of agent-jev-hooks, which lives in an environment of its own. Any Python 3 can run this file.

usage: jev.py REQUEST.json                      answer one request, or one a line; - reads stdin
       jev.py batch ITEMS -q QUESTIONS.json     ask the same questions of many items
       jev.py eval LABELLED -q QUESTIONS.json   measure the judge on items with known answers

Add --help to `ask`, `batch` or `eval` for their options.
"""

import os
import shutil
import subprocess
import sys


def program():
    """The installer names the environment's Python in python.txt. After a plugin's set-up, there is only a link."""
    note = os.path.join(os.path.dirname(os.path.abspath(__file__)), "python.txt")
    if os.path.isfile(note):
        with open(note, encoding="utf-8-sig") as file:
            python = file.read().strip()
        if os.path.isfile(python):
            return [python, "-I", "-m", "agent_jev_hooks"]
    command = shutil.which("agent-jev") or shutil.which("agent-jev", path=os.path.expanduser("~/.local/bin"))
    if command is None:
        sys.exit("jev.py: agent-jev-hooks is not installed, or has moved. Run its installer again.")
    return [command]


def main(arguments):
    if arguments in ([], ["-h"], ["--help"]):
        print(__doc__, file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if arguments[0] not in ("ask", "batch", "eval", "--version"):
        arguments.insert(0, "ask")
    command = program() + arguments
    if os.name == "nt":  # There, exec returns to the shell before the program has finished.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
