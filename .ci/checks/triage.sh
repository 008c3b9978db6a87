#!/usr/bin/env bash
# Triage and repeats, scored through the wired command: the figures in docs/triage.md must not fall.
set -euo pipefail

# hold JOB FIGURE FLOOR FIGURE CEILING
hold() {
    python "$SHARED/checks/score.py" "$1" --errors | python -c '
import json, sys

good, floor, bad, ceiling = sys.argv[1:]
report = sys.stdin.read()
print(report, end="")
figures = json.loads(report.splitlines()[-1])
if figures[good] < float(floor) or figures[bad] > float(ceiling):
    sys.exit(f"{good} must be at least {floor}, and {bad} at most {ceiling}")
' "${@:2}"
}

hold failures right 0.99 wrong_advice 0.007
hold fingerprints recognised 0.98 merged 0.005
