#!/usr/bin/env bash
# The twelve black-box faults must hold. Latency is shown and not judged: a busy machine would fail any timed check.
set -euo pipefail

python "$SHARED/checks/faults.py"
python "$SHARED/checks/latency.py"
