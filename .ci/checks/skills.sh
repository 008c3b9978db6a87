#!/usr/bin/env bash
# Skills: agreement with the format's reference validator, and retrieval floors with the real models.
set -euo pipefail

reference=$(mktemp -d)
trap 'rm -rf "$reference"' EXIT
python -m pip install --quiet --target "$reference" skills-ref==0.1.1
PYTHONPATH=$reference python benchmarks/skill_validity.py

python benchmarks/skills.py "$SHARED/corpus/skills.jsonl" "$SHARED/corpus/skill_queries.jsonl" --check
agent-jev skills lint --strict --dir skills --dir examples/sales/skills
