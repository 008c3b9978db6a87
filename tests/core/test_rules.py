"""Gates written in TOML."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge_server import JudgeServer

from agent_jev_hooks.testing import Agent, GateError

FORCE = '[[rule]]\nname = "no-force"\ncommand = "git push --force"\nblock = "No."'
MIGRATIONS = '[[rule]]\nname = "migrations"\nchanged = "db/**"\nrequire = "make check-db"'


@pytest.fixture(autouse=True)
def only_rules(agent):
    agent.use()


@pytest.mark.parametrize(
    ("pattern", "command", "matches"),
    [
        ("git push --force", "cd x && git push origin main --force", True),
        ("git push --force", "sudo /usr/bin/git -C x push --force", True),
        ("git push --force", "bash -c 'echo $(git push --force)'", True),
        ("git push --force", "git commit -m 'git push --force'", False),
        ("git push --force", "cat <<EOF\ngit push --force\nEOF", False),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git stash push --force", False),
        ("git push --force", "git push && rm --force x", False),
        ("git push --force|-f", "git push -uf origin", True),
        ("rm -rf", "rm -f -r x", True),
        ("rm -rf", "rm -r x", False),
        ("rm /etc/*", "rm a b /etc/hosts", True),
        ("npm|pnpm publish", "pnpm publish", True),
        ("npm publish", "npm view publish", False),
        ("sudo", "cd x; sudo ls", True),
        ("uv run pytest", "uv run pytest -q", True),
        ("pytest", "uv run pytest -q", True),
        ("./scripts/deploy.sh prod", "scripts/deploy.sh prod", True),
    ],
)
def test_a_command_pattern_matches_what_runs(agent, pattern, command, matches):
    agent.configure(f'[[rule]]\nname = "r"\ncommand = {json.dumps(pattern)}\nblock = "No."')
    assert agent.run(command).blocks == matches


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=20))
def test_quoted_text_is_never_a_command_and_hides_none(tmp_path, text):
    agent = Agent(tmp_path, tmp_path)
    agent.use()
    agent.configure(FORCE)
    commit = f"git commit -m {shlex.quote(text + '; git push --force')}"
    assert not agent.run(commit)
    assert agent.run(f"{commit} && git push --force").blocks


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.sql", "db/a/b.sql", True),
        ("db/", "db/a/b.sql", True),
        ("/db/*.sql", "src/db/b.sql", False),
        ("db/**", "src/../db/b.sql", True),
        ("./db/**", "db/b.sql", True),
        ("/etc/**", "/etc/hosts", True),
    ],
)
def test_a_path_glob_reads_as_in_gitignore(agent, glob, path, matches):
    agent.configure(f'[[rule]]\nname = "r"\npath = "{glob}"\nask = "Sure?"')
    assert agent.edit(path).asks == matches


def test_an_output_rule_is_about_failures_unless_it_says_otherwise(agent):
    agent.configure('[[rule]]\nname = "db"\noutput = "ECONNREFUSED .*:5432"\nadvise = "Run make db."')
    assert agent.run("npm test", "ECONNREFUSED ::1:5432", 1).advice == "[agent-jev] db: Run make db."
    assert not agent.run("cat log", "ECONNREFUSED ::1:5432")


def test_a_text_rule_reads_the_prompt(agent):
    agent.configure('[[rule]]\nname = "r"\non = "on_prompt"\ntext = "(?i)deploy"\nadvise = "Read DEPLOY.md."')
    assert agent.prompt("Deploy it").advice
    assert not agent.prompt("Fix it")


def test_changed_paths_need_their_check_to_pass_afterwards(agent):
    agent.configure(MIGRATIONS)
    agent.edit("src/a.py")
    assert not agent.stop("Done.")
    agent.run("make check-db")
    agent.edit("db/001.sql")
    assert "`make check-db`" in agent.stop("Done.").reason
    agent.run("make check-db", "make: *** [check-db] Error 1", 2)
    assert agent.stop("Done.").blocks
    agent.run("cd . && make check-db V=1")
    agent.edit("src/a.py")
    assert not agent.stop("Done.")


def test_a_teams_triage_rule_wins_over_ours(agent):
    agent.use("triage")
    agent.configure('[[triage]]\nclass = "permission"\ncue = "no module named"\nadvice = "Ask the platform team."')
    reply = agent.run("python app.py", "ModuleNotFoundError: No module named 'yaml'", 1)
    assert reply.advice.startswith("[agent-jev] permission: Ask the platform team.")


def test_a_question_speaks_when_the_judge_is_sure_and_sends_no_half_secret(resident):
    rule = '[[rule]]\nname = "r"\non = "on_tool_failure"\nquestion = "Is data lost?"\nadvise = "Restore it."'
    with JudgeServer() as judge:
        resident.write(resident.config / "config.toml", f'[judge]\nurl = "{judge.url}"\nhooks = true\n{rule}')
        assert "Restore it." in resident.fail("yes")
        assert "Restore it." not in resident.fail("ghp_" + "a1B2" * 9 + " x" * 1990)
    assert "a1B2" not in str(judge.bodies)


def test_a_question_is_silent_without_a_judge(agent):
    agent.configure('[[rule]]\nname = "r"\nquestion = "Does this delete data?"\nask = "Sure?"')
    assert not agent.run("rm -rf data")


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('comand = "rm"\nblock = "No."', "did you mean `command`"),
        ('on = "before_tools"\ntool = "shell"\nblock = "No."', "did you mean `before_tool`"),
        ('command = "rm"', "exactly one of"),
        ('block = "No."', "would match every call"),
        ('output = "("\nadvise = "Hm."', "not a regular expression"),
        ('output = "x"\nblock = "No."', "`block` does not work on on_tool_failure"),
        ('command = "a && b"\nblock = "No."', "more than one command"),
    ],
)
def test_a_wrong_rule_is_named_and_the_others_run(agent, keys, problem):
    agent.configure(f'[[rule]]\nname = "bad"\n{keys}\n{FORCE}')
    with pytest.raises(GateError, match=rf"config.toml: \[\[rule\]\] number 1 \(bad\): .*{problem}"):
        agent.run("ls")
    agent.raise_faults = False
    assert agent.run("git push --force").blocks


def test_letter_case_and_a_name_with_spaces_change_nothing(agent):
    agent.configure('[[Rule]]\nName = "No force"\nOn = "Before_Tool"\nCommand = "git push -f"\nBlock = "No."')
    assert agent.run("git push -f").reason == "[agent-jev] No-force: No."
    agent.configure('[gates.triage]\nMode = "OFF"')
    assert not agent.run("jq .", "bash: jq: command not found", 127)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_config_as_windows_saves_it_works_or_names_the_cause(agent, tmp_path, encoding):
    (tmp_path / "rules.toml").write_text(FORCE, encoding, newline="\r\n")
    agent.use(tmp_path / "rules.toml")
    agent.raise_faults = False
    assert agent.run("git push --force").blocks == (encoding == "utf-8-sig")
    assert ("is not UTF-8" in str(agent.problems)) == (encoding == "utf-16")
