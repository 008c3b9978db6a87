#!/bin/sh
# Audit against real transcripts and real hosts, a remedy across two sessions, and the page in a real browser.
set -eu
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$SHARED/rig/hosts.sh" "$HOSTS" claude codex gemini >/dev/null
command -v chromium >/dev/null || { apt-get update -qq && apt-get -o DPkg::Lock::Timeout=300 install -qq -y chromium >/dev/null; }
if command -v uv >/dev/null; then install="uv pip install"; else install="python -m pip install"; fi
$install --quiet --target "$scratch" playwright

python "$here/reports/transcripts.py" "$SHARED/transcripts"
PYTHONPATH=$scratch python -c "import playwright.sync_api"  # Or the browser tests would skip themselves.
PYTHONPATH=$scratch python -m pytest -q -p no:cacheprovider tests/reports/test_browser.py
PYTHONPATH=$SHARED/rig:$here/hosts python -B "$here/reports/live.py" "$HOSTS"
