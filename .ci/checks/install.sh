#!/usr/bin/env bash
# Every way of getting wired, each in an empty home and on a real host.
# Name parts to run only those: script, plugins, packages, shells, windows.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)/install
tools=${XDG_CACHE_HOME:-$HOME/.cache}/agent-jev-ci
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
export PIP_DISABLE_PIP_VERSION_CHECK=1

# The repository as a clone has it. On $clean_path there is a Python and no `agent-jev`.
repo=$work/repo
git clone --quiet . "$repo"
chmod -R a+rX "$repo"
clean_path=/usr/bin:/bin
network=()
for name in $(compgen -e | grep -E '^(PIP_|UV_|SSL_CERT_)|^(HTTPS?|NO)_PROXY$'); do network+=("$name=${!name}"); done
online="env -u HTTPS_PROXY $(printf '%q ' "${network[@]}")"

conda_tool() {
    local name=$1
    shift
    [ -e "$tools/$name/made" ] || { rm -rf "${tools:?}/$name" && micromamba create -qy -p "$tools/$name" -c conda-forge "$@" >&2 && touch "$tools/$name/made"; }
}

debian_packages() {
    dpkg -s "$@" >/dev/null 2>&1 || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$@"; } >/dev/null
}

uv_and_pipx() {
    [ -d "$work/tools" ] || { python -m venv "$work/tools" && "$work/tools/bin/pip" install --quiet uv pipx; }
}

# full HOST SETUP [OPTION...]: all three gates reach the model, and the three failures count as three.
full() {
    local host=$1 setup=$2 kept
    shift 2
    kept=$(mktemp -d "$work/rig-XXXX")
    PATH=$clean_path "$(command -v python)" "$SHARED/rig/run.py" "$host" --hosts-dir "$HOSTS" --scenario full \
        --setup "$setup" --keep "$kept" --timeout 300 \
        --expect '[agent-jev] missing_dependency:' --expect '[agent-jev] repeat:' --expect '[agent-jev] fabricated:' \
        --teardown 'PATH=$PATH:~/.local/bin; agent-jev doctor --json >~/doctor.json; agent-jev worker stop; agent-jev report --json >~/report.json' "$@"
    python - "$kept/home" <<'PY'
import json, pathlib, sys
report, doctor = (json.loads(pathlib.Path(sys.argv[1], name).read_text()) for name in ("report.json", "doctor.json"))
assert [row["count"] for row in report["failures"]] == [3], report["failures"]
assert doctor["ok"] and any(host["last_event"] for host in doctor["hosts"]), doctor
PY
    rm -rf "$kept"
}

script() {
    debian_packages python3
    local home="$work/hö me" become=()
    mkdir "$home"
    if [ "$(id -u)" = 0 ]; then
        chown nobody "$home"
        become=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
    fi
    (cd "$home" && "${become[@]}" env -i HOME="$home" PATH=$clean_path LANG=C.UTF-8 "${network[@]}" \
        python3 "$repo/.ci/checks/install/script.py" "$repo" </dev/null)
}

plugins() {
    local -A add=(
        [claude]="claude plugin marketplace add $repo && claude plugin install agent-jev@agent-jev"
        [codex]="codex plugin marketplace add $repo && codex plugin add agent-jev@agent-jev"
        [copilot]="copilot plugin marketplace add $repo && copilot plugin install agent-jev@agent-jev"
        [qwen]="qwen extensions install $repo:agent-jev --consent"
        [gemini]="echo y | gemini extensions install $repo --consent"
    )
    local installed host
    installed=$(dirname "$(command -v agent-jev)")
    for host in claude codex copilot qwen gemini; do
        echo "The plugin alone, with the package on PATH"
        full $host "${add[$host]}" --path "$installed"
    done
    for host in claude codex; do
        echo "The plugin and the settings together"
        full $host "${add[$host]} && agent-jev install --host ${host/claude/claude-code}" --path "$installed"
    done
    echo "Copilot with Claude Code's project settings and its own"
    full copilot "agent-jev install --host copilot && agent-jev install --host claude-code --scope project" --path "$installed"

    # An earlier session starts the set-up. Its model cannot be reached, which does not matter.
    local log='~/.local/share/agent-jev/setup.log'
    local wait="until grep -qs '^Done\|^Error' $log; do sleep 1; done; grep -q ^Done $log || { cat $log; exit 1; }"
    echo "The plugin alone, with nothing installed"
    full claude "${add[claude]} && $online claude --init-only && $wait"
    full codex "${add[codex]} && { $online timeout 10 codex exec --dangerously-bypass-hook-trust \
        -c model_providers.mock.name=mock Hello; $wait; }"
}

packages() {
    uv_and_pipx
    conda_tool python-newest 'python>=3.14'
    "$work/tools/bin/uv" build --quiet "$repo" --out-dir "$work/dist"
    local wheel=("$work"/dist/*.whl) sdist=("$work"/dist/*.tar.gz) oldest newest=$tools/python-newest/bin/python
    oldest=$(python -c 'import sys; print(sys._base_executable)')
    local sources=("${wheel[0]}" "${sdist[0]}" "git+file://$repo") turn=0 python tool source setup
    for python in "$oldest" "$newest"; do
        for tool in pip pipx uv; do
            source=${sources[turn++ % 3]}
            case $tool in
            pip) setup="$python -m venv ~/v && $online ~/v/bin/pip install $source && mkdir -p ~/.local/bin && ln -s ~/v/bin/agent-jev ~/.local/bin" ;;
            pipx) setup="$online $work/tools/bin/pipx install --python $python $source" ;;
            uv) setup="$online $work/tools/bin/uv tool install --python $python $source" ;;
            esac
            echo "$("$python" -V), $tool, ${source##*/}"
            full claude "$setup && ~/.local/bin/agent-jev install"
        done
        turn=$((turn + 1))
    done
}

shells() {
    debian_packages zsh shellcheck
    conda_tool powershell powershell
    shellcheck install.sh run-tests.sh scripts/*.sh hooks/*.sh
    PATH=$PATH:$tools/powershell/powershell python -m pytest -q tests/install/test_commands.py
    local home=$work/powershell-home
    mkdir "$home"
    env -i HOME="$home" PATH=$clean_path "${network[@]}" "$tools/powershell/powershell/pwsh" -NoProfile \
        -File "$repo/install.ps1" --no-local --host gemini </dev/null
}

windows() {
    debian_packages wine wine64 locales
    uv_and_pipx
    conda_tool python-windows --platform win-64 python=3.11  # Later ones call functions that Wine 8 lacks.
    local wine=(env -i HOME="$work" PATH=$clean_path LANG=C.UTF-8 WINEPREFIX="$work/wine" WINEDEBUG=-all)
    local venv="$work/wine/drive_c/A B é测/venv" status=0
    "${wine[@]}" wine winecfg -v win10 >/dev/null 2>&1
    "${wine[@]}" wine "$tools/python-windows/python.exe" -m venv --without-pip 'C:\A B é测\venv' </dev/null 2>&1 | cat
    "$work/tools/bin/uv" pip install --quiet --python-platform windows --python-version 3.11 --link-mode copy \
        --target "$venv/Lib/site-packages" "$repo"
    for locale in zh_CN en_US; do  # Wine takes the code page from the locale: GBK, then cp1252.
        localedef -i $locale -f UTF-8 "$work/$locale.UTF-8"
        timeout 300 "${wine[@]}" LOCPATH="$work" LANG=$locale.UTF-8 \
            wine "$venv/Scripts/python.exe" "$here/windows.py" "$repo" </dev/null 2>&1 | cat || status=1
    done
    "${wine[@]}" wineserver -k || true
    return $status
}

[ $# -gt 0 ] || set -- script plugins packages shells windows
for part in "$@"; do
    began=$SECONDS
    "$part"
    echo "--- $part took $((SECONDS - began)) s"
done
