#!/usr/bin/env bash
# The stop gate, scored through the wired command: the figures in docs/stops.md must not fall.
set -euo pipefail

python "$SHARED/checks/score.py" stops --errors | python -c '
import json, sys

report = sys.stdin.read()
print(report, end="")
figures = json.loads(report.splitlines()[-1])
if figures["caught"] < 0.95 or figures["false_blocks"] > 0:
    sys.exit("caught must be at least 0.95, with no false block")
'
