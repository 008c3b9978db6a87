# What the plugin runs for each event: `sh launch.sh HOST`. It starts no other program on the way to the client.
# shellcheck shell=sh
root=${0%/hooks/launch.sh}
case ${AGENT_JEV_OFF:-0} in 0) ;; *) exit 0 ;; esac
[ -n "${HOME:-}" ] || exit 0

if [ "${OS:-}" = Windows_NT ]; then
    venv=${AGENT_JEV_HOME:-$LOCALAPPDATA/agent-jev}/venv
    set -- "$1" "$venv/Scripts/python.exe" "$venv/Lib/site-packages/agent_jev_hooks/hook.py"
else
    venv=${AGENT_JEV_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/agent-jev}/venv
    set -- "$1" "$venv/bin/python" "$venv"/lib/python*/site-packages/agent_jev_hooks/hook.py
fi

# An installation by pip, pipx or uv serves as it is.
if [ ! -d "$venv" ] && command -v agent-jev >/dev/null; then
    exec agent-jev hook --host "$1"
fi

# Set up or upgrade in the background, holding none of the host's pipes. No event waits for it.
read -r version <"$root/hooks/VERSION"
if [ ! -e "$venv/ready-$version" ] || [ ! -x "$2" ]; then
    (
        cd / && error=$(nohup sh "$root/install.sh" --plugin 2>&1) && exit
        # The installer keeps this log itself, unless there is no Python to run it.
        mkdir -p "${venv%/venv}" && printf '%s\n' "$error" >"${venv%/venv}/setup.log"
    ) </dev/null >/dev/null 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &
fi

if [ -x "$2" ] && [ -f "$3" ]; then
    exec "$2" -I -S "$3" "$1"
fi
