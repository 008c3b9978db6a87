#!/usr/bin/env bash
# The embedded judge with its real models: accuracy floors, questions that share their options, and the examples.
set -euo pipefail
: "${SHARED:?names the folder that holds judge/bench}"

python -m pytest -q .ci/checks/embedded/test_real_models.py
python benchmarks/judge_accuracy.py "$SHARED/judge/bench" --check
