#!/usr/bin/env bash
# Every way of getting wired, each in an empty home. Name parts to run only those.
# By default: script, plugins, packages, shells. On demand: readme, every_plugin, projects, every_package, windows,
# or one cell of the table, such as 'package newest uv wheel'.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)/install
tools=${XDG_CACHE_HOME:-$HOME/.cache}/agent-jev-ci
work=$(mktemp -d -p /tmp) # Another user must be able to reach it.
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
export PIP_DISABLE_PIP_VERSION_CHECK=1

# The repository as a clone has it. On $clean_path there is a Python and no `agent-jev`.
repo=$work/repo
git init --quiet --initial-branch main "$repo"
git archive HEAD | tar -xC "$repo"
git -C "$repo" add --force .
git -C "$repo" -c user.name=CI -c user.email=ci@example.com commit --quiet -m Snapshot
chmod -R a+rX "$repo"
clean_path=/usr/bin:/bin
python=$(python -c 'import sys; print(sys._base_executable)')
installed=$(dirname "$(command -v agent-jev)")

# The rig shuts off the network with a proxy. Installers get it back; hosts never do.
network=()
for name in $(compgen -e | grep -E '^(PIP_|UV_|SSL_CERT_)|^(HTTPS?|NO)_PROXY$'); do network+=("$name=${!name}"); done
online="env -u HTTPS_PROXY $(printf '%q ' "${network[@]}")"

declare -A add_plugin=(
    [claude]="claude plugin marketplace add $repo && claude plugin install agent-jev@agent-jev"
    [codex]="codex plugin marketplace add $repo && codex plugin add agent-jev@agent-jev"
    [copilot]="copilot plugin marketplace add $repo && copilot plugin install agent-jev@agent-jev"
    [qwen]="qwen extensions install $repo:agent-jev --consent"
    [gemini]="echo y | gemini extensions install $repo --consent"
)
messages=(--expect '[agent-jev] missing_dependency:' --expect '[agent-jev] repeat:' --expect '[agent-jev] fabricated:')

conda_tool() {
    local folder=$tools/$1
    shift
    [ ! -e "$folder/made" ] || return 0
    rm -rf "$folder"
    micromamba create -qy -p "$folder" -c conda-forge "$@" >&2
    touch "$folder/made"
}

debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -qqy --no-install-recommends "$@" >/dev/null
}

uv_and_pipx() {
    [ ! -d "$work/tools" ] || return 0
    python -m venv "$work/tools"
    "$work/tools/bin/pip" install -qq uv pipx
}

# as_user HOME COMMAND...: not as root, and in a home that starts empty.
as_user() {
    local home=$1 become=()
    shift
    mkdir -p "$home"
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$home"
        become=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    fi
    (cd "$home" && "${become[@]}" env -i HOME="$home" PATH=$clean_path LANG=C.UTF-8 "${network[@]}" "$@" </dev/null)
}

# full HOST SETUP [OPTION...]: on a real host all three gates reach the model, and the three failures count as three.
full() {
    local host=$1 setup=$2 kept
    shift 2
    kept=$(mktemp -d "$work/rig-XXXX")
    PATH=$clean_path "$python" "$SHARED/rig/run.py" "$host" --hosts-dir "$HOSTS" --scenario full "${messages[@]}" \
        --setup "$setup" --keep "$kept" --timeout 900 "$@" --teardown 'PATH=$PATH:~/.local/bin
            agent-jev doctor --json >~/doctor.json; agent-jev worker stop; agent-jev report --json >~/report.json'
    python - "$kept/home" <<'PY'
import json, pathlib, sys
report, doctor = (json.loads(pathlib.Path(sys.argv[1], name).read_text()) for name in ("report.json", "doctor.json"))
assert [row["count"] for row in report["failures"]] == [3], report["failures"]
assert doctor["ok"] and any(host["last_event"] for host in doctor["hosts"]), doctor
PY
    grep -h '^took' "$kept/setup.log" || true
    rm -rf "$kept"
}

script() {
    debian_packages python3
    as_user "$work/hö me" python3 "$repo/.ci/checks/install/script.py" "$repo"
}

# The README's two commands, with a real host and then with none. $HOSTS must be readable by all.
readme() {
    debian_packages python3
    as_user "$work/hosted" python3 "$SHARED/rig/run.py" claude --hosts-dir "$HOSTS" --scenario full "${messages[@]}" \
        --timeout 900 --setup "$online $repo/install.sh" --teardown '$HOME/.local/bin/agent-jev uninstall'
    as_user "$work/plain" bash -ec "cp -r $repo repo; cd repo; time ./install.sh; time ./run-tests.sh"
}

# fresh_plugin HOST SESSION: nothing but the plugin is installed. SESSION, which only starts the host, sets it up.
fresh_plugin() {
    if [ ! -d "$work/wheels" ]; then
        python -m pip download -qq --dest "$work/wheels" "$repo" pytest setuptools
    fi
    local log='$HOME/.local/share/agent-jev/setup.log'
    echo "The plugin alone, with nothing installed"
    full "$1" "${add_plugin[$1]} && export PYTHON=$python PIP_NO_INDEX=1 PIP_FIND_LINKS=$work/wheels && { $2
        until grep -qs '^Done\|^Error' $log; do sleep 1; done; cat $log; grep -q ^Done $log; }"
}

plugin_and_settings() {
    echo "The plugin and the settings together"
    full "$1" "${add_plugin[$1]} && agent-jev install --host ${1/claude/claude-code}" --path "$installed"
}

plugins() {
    fresh_plugin claude 'claude --init-only'
    plugin_and_settings claude
    for host in codex copilot qwen gemini; do
        echo "The plugin alone, with the package on PATH"
        full $host "${add_plugin[$host]}" --path "$installed"
    done
    echo "Copilot with Claude Code's project settings and its own"
    full copilot "agent-jev install --host copilot && agent-jev install --host claude-code --scope project" --path "$installed"
}

every_plugin() {
    # The rig's model gives an empty answer to a prompt that it has no script for.
    fresh_plugin codex 'codex exec --dangerously-bypass-hook-trust Hello'
    for host in codex copilot qwen gemini; do plugin_and_settings $host; done
}

# A committed project file, for a teammate with the package and for one without.
projects() {
    for host in claude codex copilot qwen gemini; do
        local wire="$installed/agent-jev install --scope project --host ${host/claude/claude-code}"
        full $host "$wire" --path "$installed"
        PATH=$clean_path "$python" "$SHARED/rig/run.py" $host --hosts-dir "$HOSTS" --scenario full --timeout 900 \
            --setup "$wire" --expect ModuleNotFoundError --reject '[agent-jev]' --reject 'agent-jev: ' |
            grep 'PASS.* sent back 0 times'
    done
}

# package PYTHON TOOL SOURCE
package() {
    if [ ! -d "$work/dist" ]; then
        uv_and_pipx
        conda_tool python-newest python=3.15
        "$work/tools/bin/uv" build --quiet --python "$python" "$repo" --out-dir "$work/dist"
    fi
    local -A pythons=([oldest]=$python [newest]=$tools/python-newest/bin/python)
    local -A sources=([wheel]=$(echo "$work"/dist/*.whl) [sdist]=$(echo "$work"/dist/*.tar.gz) [git]=git+file://$repo)
    local with=${pythons[$1]} source=${sources[$3]} install
    case $2 in
    pip) install="$with -m venv ~/v && ~/v/bin/pip install $source && mkdir -p ~/.local/bin && ln -s ~/v/bin/agent-jev ~/.local/bin" ;;
    pipx) install="$work/tools/bin/pipx install --backend pip --python $with $source" ;;
    uv) install="$work/tools/bin/uv tool install --python $with $source" ;;
    esac
    echo "$("$with" -V), $2, $3"
    full claude "$online TIMEFORMAT='took %1R s, of CPU %1U + %1S' bash -c 'time { $install; }' && ~/.local/bin/agent-jev install"
}

packages() {
    package oldest pipx sdist
    package newest pip wheel
    package newest uv git
}

every_package() {
    for age in oldest newest; do
        for tool in uv pip pipx; do
            for source in wheel sdist git; do package $age $tool $source; done
        done
    done
}

shells() {
    debian_packages python3 zsh shellcheck
    conda_tool powershell powershell
    shellcheck install.sh run-tests.sh scripts/*.sh hooks/*.sh
    PATH=$PATH:$tools/powershell/powershell python -m pytest -q tests/install/test_commands.py
    mkdir "$work/powershell"
    env -i HOME="$work/powershell" PATH=$clean_path "${network[@]}" "$tools/powershell/powershell/pwsh" -NoProfile \
        -File "$repo/install.ps1" --no-local --host gemini </dev/null
}

windows() {
    debian_packages wine wine64 locales
    uv_and_pipx
    conda_tool python-windows --platform win-64 python=3.11 # With later ones, pip calls functions that Wine 8 lacks.
    conda_tool powershell-windows --platform win-64 powershell
    echo setuptools pytest | tr ' ' '\n' | "$work/tools/bin/uv" pip compile --quiet "$repo/pyproject.toml" - \
        --python-platform windows --python-version 3.11 --only-binary :all: >"$work/windows.txt"
    python -m pip download -qq --platform win_amd64 --python-version 3.11 --no-deps -r "$work/windows.txt" \
        --dest "$work/windows-wheels"
    local wine=(env -i HOME="$work" PATH=$clean_path LANG=C.UTF-8 WINEPREFIX="$work/wine" WINEDEBUG=-all) status=0
    "${wine[@]}" wine winecfg -v win10 >/dev/null 2>&1
    local -A steps=([zh_CN]="plugin install events uninstall" [en_US]="events uninstall")
    for locale in zh_CN en_US; do # Wine takes the code page from the locale: GBK, then cp1252.
        localedef -i $locale -f UTF-8 "$work/$locale.UTF-8"
        timeout 1200 "${wine[@]}" LOCPATH="$work" LANG=$locale.UTF-8 wine "$tools/python-windows/python.exe" -B \
            "$here/windows.py" "$repo" "$work/windows-wheels" "$tools/powershell-windows/powershell" \
            ${steps[$locale]} </dev/null 2>&1 | cat || status=1
    done
    "${wine[@]}" wineserver -k || true
    return $status
}

[ $# -gt 0 ] || set -- script plugins packages shells
for part in "$@"; do
    began=$SECONDS
    $part
    echo "--- $part took $((SECONDS - began)) s"
done
