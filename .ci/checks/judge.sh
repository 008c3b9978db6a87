#!/usr/bin/env bash
# The remote judge against the official SDK, the jevcompat mock and recorded bodies; and a batch's memory.
set -euo pipefail
: "${SHARED:?names the folder that holds judge/recorded}"

oracle=$(mktemp -d)
trap 'rm -rf "$oracle"' EXIT
packages=(--quiet --target "$oracle" jevcompat==0.1.1 typesafe-sdk==0.7.6)
if command -v uv >/dev/null; then
    uv pip install --python "$(command -v python)" "${packages[@]}"
else
    python -m pip install "${packages[@]}"
fi

PYTHONPATH="$oracle" python -m pytest -q .ci/checks/judge/test_oracle.py
python benchmarks/batch.py --mock "env PYTHONPATH=$oracle $oracle/bin/jevcompat"
