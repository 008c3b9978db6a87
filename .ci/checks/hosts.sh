#!/bin/sh
# The adapters against captured payloads, and then against the real hosts with a scripted model.
# Name hosts to try only those: .ci/checks/hosts.sh codex qwen
set -eu
here=$(dirname "$0")

"$SHARED/rig/hosts.sh" "$HOSTS" >/dev/null
opencode=opencode-ai@1.19.5
if [ "$(cat "$HOSTS/opencode/installed" 2>/dev/null)" != $opencode ]; then
    PATH=$HOSTS/node/bin:$PATH npm install --prefix "$HOSTS/opencode" --no-audit --no-fund --loglevel error $opencode
    echo $opencode >"$HOSTS/opencode/installed"
fi

python "$here/hosts/captured.py" "$SHARED/payloads"
PYTHONPATH=$SHARED/rig python -B "$here/hosts/real.py" "$HOSTS" "$@"
