import json
import stat
import subprocess
import sys

import pytest
from wired import eventually

from agent_jev_hooks import hosts
from agent_jev_hooks.client import control
from agent_jev_hooks.hosts import wiring

THEIRS = {"hooks": [{"type": "command", "command": "make lint"}]}
SETTINGS = json.dumps({"theme": "暗", "hooks": {"SessionStart": [THEIRS]}, "zoom": 1e30}, indent=4, ensure_ascii=False)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def seed(host, content):
    path = wiring.get(host).settings_file(None)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("host", hosts.NAMES)
def test_install_is_idempotent_and_uninstall_leaves_no_file(run, tmp_path, home, host, scope):
    before = files(home) | files(tmp_path)
    run(f"install --host {host} --scope {scope}")
    installed = files(home) | files(tmp_path)
    assert installed != before
    assert "already wired" in run(f"install --host {host} --scope {scope}").stdout
    assert files(home) | files(tmp_path) == installed
    run(f"uninstall --scope {scope}")
    assert files(home) | files(tmp_path) == before


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(SETTINGS, id="plain"),
        pytest.param(SETTINGS.replace("\n", "\r\n") + "\r\n", id="crlf"),
        pytest.param("\ufeff" + SETTINGS, id="bom"),
        pytest.param(SETTINGS.replace("    ", "\t"), id="tabs"),
        pytest.param(json.dumps(json.loads(SETTINGS)), id="one-line"),
        pytest.param("// mine\n" + SETTINGS.replace("1e+30", "1e+30 // big\n    /* end */"), id="comments"),
        pytest.param("{}", id="empty"),
        pytest.param("{\n  // nothing yet\n}\n", id="only-a-comment"),
    ],
)
def test_settings_come_back_byte_for_byte(run, text):
    path = seed("qwen", text)
    run("install --host qwen")
    wired = iter(path.read_bytes().decode())
    assert all(character in wired for character in text), "install only adds"
    assert b"hook.py" in path.read_bytes()
    run("uninstall")
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        ("gemini", '{\n"a": 1,\n}', "no comma before a closing bracket"),
        ("gemini", '{\n"a": [1,', "line 2: the file ends"),
        ("gemini", "{\n'a': 1}", "line 2: not valid JSON"),
        ("gemini", SETTINGS.encode("utf-16"), "line 1: the text is not UTF-8"),
        ("gemini", SETTINGS.encode("gbk"), "line 2: the text is not UTF-8"),
        ("gemini", "[]", "the file must hold an object"),
        ("gemini", '{\n"hooks": []}', "line 2: hooks must hold an object"),
        ("gemini", '{"hooks": {"AfterTool": {}}}', "hooks.AfterTool must hold a list"),
        ("gemini", "[" * 100_000, "nested too deeply"),
        ("claude-code", '{\n// mine\n"a": 1}', "line 2: Claude Code ignores a file with a comment"),
        ("codex", "\ufeff{}", "byte-order mark"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_used_is_left_alone_and_the_rest_are_wired(run, home, host, content, cause):
    path = seed(host, content)
    before = path.read_bytes()
    result = run(f"install --host {host} --host qwen", status=1)
    assert str(path) in result.stderr
    assert cause in result.stderr
    assert path.read_bytes() == before
    assert (home / ".qwen/settings.json").exists()


@pytest.mark.parametrize("text", ["", "\n", "{}", '{"hooks": null}', '{"hooks": {"Stop": []}}'])
def test_empty_settings_are_filled(run, text):
    path = seed("claude-code", text)
    run("install")
    assert set(json.loads(path.read_text())["hooks"]) == set(hosts.get("claude-code").wired_events)


def test_links_and_permissions_survive(run, home):
    real, link = home / "dotfiles.json", home / ".claude/settings.json"
    real.write_text("{}")
    real.chmod(0o640)
    link.parent.mkdir()
    link.symlink_to(real)
    twin = home / "twin.json"
    twin.hardlink_to(seed("qwen", SETTINGS))
    run("install")
    assert "hook.py" in real.read_text()
    assert "hook.py" in twin.read_text("utf-8")
    run("uninstall")
    assert link.is_symlink()
    assert real.read_text() == "{}"
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


def test_a_read_only_file_is_respected(run):
    path = seed("claude-code", "{}")
    path.chmod(0o444)
    assert "read-only" in run("install", status=1).stderr
    assert path.read_text() == "{}"


def test_other_hooks_keep_their_places_and_a_shift_is_announced(run):
    path = seed("codex", json.dumps({"hooks": {"Stop": [THEIRS, THEIRS]}}))
    run("install")
    path.write_text(path.read_text().replace(sys.executable, "/old/python"))
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"].append(THEIRS)
    path.write_text(json.dumps(settings))
    assert "moved" not in run("install").stdout
    assert [group == THEIRS for group in json.loads(path.read_text())["hooks"]["Stop"]] == [True, True, False, True]
    assert "/old/python" not in path.read_text()
    assert "trust them again" in run("uninstall").stdout
    assert json.loads(path.read_text()) == {"hooks": {"Stop": [THEIRS] * 3}}


def test_a_group_or_a_command_that_the_user_built_around_ours_stays(run):
    wrapped = {"type": "command", "command": "tee -a log | agent-jev hook --host claude-code"}
    ours = {"type": "command", "command": "agent-jev hook --host claude-code"}
    groups = [{"matcher": "Bash", "hooks": [ours, wrapped]}, {"matcher": "Edit", "hooks": [ours]}]
    path = seed("claude-code", json.dumps({"hooks": {"PreToolUse": groups}}))
    assert "still calls agent-jev" in run("uninstall").stdout
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [wrapped]}]}}


def test_dormant_hooks_are_not_woken(run):
    path = seed("zcode", json.dumps({"hooks": {"events": {"Stop": [THEIRS]}}}))
    assert "set hooks.enabled to true" in run("install").stdout
    assert "enabled" not in json.loads(path.read_text())["hooks"]


def test_a_dry_run_shows_the_change_and_makes_none(run, home):
    seed("claude-code", '{\n  "key": "secret",\n  "theme": "dark"\n}')
    before = files(home)
    shown = run("install --dry-run").stdout
    assert '+  "hooks": {' in shown
    assert "secret" not in shown
    assert files(home) == before
    run("install")
    before = files(home)
    assert '-  "hooks": {' in run("uninstall --dry-run").stdout
    assert files(home) == before


def test_hosts_are_found_by_folder_variable_or_program(run, home, tmp_path, monkeypatch):
    assert "No coding agent was found" in run("install").stdout
    (home / ".gemini").mkdir()
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "elsewhere"))
    (tmp_path / "bin/qwen").touch(0o755)
    lines = [line.partition(":")[0] for line in run("install").stdout.splitlines() if ": wired in" in line]
    assert lines == ["Codex", "Gemini CLI", "Qwen Code"]
    assert (tmp_path / "elsewhere/hooks.json").exists()


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_project_file_holds_no_path_of_this_machine(run, project, home, monkeypatch, host):
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    run(f"install --host {host} --scope project")
    text = wiring.get(host).settings_file(project).read_text()
    assert not any(path in text for path in (sys.prefix, str(home), str(project), "hook.py"))
    assert not files(home)


def test_the_home_folder_is_not_a_project(run, home, monkeypatch):
    monkeypatch.chdir(home)
    run("install --host claude-code")
    before = files(home)
    run("install --host claude-code --scope project", status=1)
    run("uninstall --scope project")
    assert files(home) == before


def test_the_skill_is_placed_for_each_host_and_goes_with_the_last(run, home):
    shared, own = home / ".agents/skills/agent-jev", home / ".claude/skills/agent-jev"
    run("install --host claude-code --host codex")
    for folder in shared, own:
        assert "name: agent-jev" in (folder / "SKILL.md").read_text("utf-8")
        assert subprocess.check_output([sys.executable, "-S", folder / "jev.py", "--version"]).startswith(b"agent-jev ")
    run("uninstall --host claude-code")
    assert shared.exists()
    assert not own.exists()
    run("uninstall --host codex")
    assert not shared.exists()


def test_a_skill_of_the_users_own_is_kept(run, home):
    theirs = home / ".agents/skills/agent-jev/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    run("install --host codex")
    run("uninstall")
    assert theirs.read_text() == "mine"


def test_the_smoke_test_shows_each_gate_with_no_host_and_leaves_no_trace(run, home):
    shown = run("install --smoke-test").stdout
    assert shown.count("[agent-jev] ") == 3
    assert not control.residents()
    assert not (home / ".local/state").exists()


def test_uninstall_stops_the_workers_and_names_what_remains(run, home):
    run("install --host gemini")
    run("install --host gemini --scope project")
    (home / ".gemini/extensions/agent-jev").mkdir(parents=True)
    subprocess.run(wiring.Launcher.current().argv("gemini"), input=b"{}", check=True)
    eventually(control.residents)
    shown = run("uninstall").stdout
    assert not control.residents()
    assert "agent-jev uninstall --host gemini --scope project" in shown
    assert "gemini extensions uninstall agent-jev" in shown


@pytest.mark.parametrize("config", ["hooks = true", "features = 1\n[hooks]\nstate = []", "not toml"])
def test_codex_is_wired_whatever_its_config_holds(run, config):
    seed("codex", "{}").with_name("config.toml").write_text(config)
    assert "Approval is still needed" in run("install").stdout


def test_a_copy_in_a_cache_is_warned_of(run, tmp_path, monkeypatch):
    environment = tmp_path / "cache/environment"
    environment.mkdir(parents=True)
    monkeypatch.setattr(sys, "executable", str(environment / "bin/python"))
    (environment / "CACHEDIR.TAG").touch()
    assert not run("install --host qwen").stderr
    (environment.parent / "CACHEDIR.TAG").touch()
    assert "uv tool install" in run("install --host qwen").stderr
