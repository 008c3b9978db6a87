# Run one of this folder's scripts with a Python of 3.11 or later: $PYTHON if it is set, else the first found.
# shellcheck shell=sh
script=$(dirname "$0")/$1
shift
if [ -n "${PYTHON:-}" ]; then names=; else names="python3 python3.15 python3.14 python3.13 python3.12 python3.11 python py"; fi
for python in ${PYTHON:+"$PYTHON"} $names; do
    if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1; then
        exec "$python" -E -s -B "$script" "$@"
    fi
done
echo "Error: ${PYTHON:+$PYTHON will not do. }Python 3.11 or later is needed. Install it, or set PYTHON to its path." >&2
exit 1
