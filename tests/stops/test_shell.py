"""`parse_shell`, as a gate calls it."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks import parse_shell


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a 1 && b 2 || c; d | e &", ["a 1", "b 2", "c", "d", "e"]),
        ("sudo -u web timeout -k 1 5 /bin/rm -rf x", ["rm -rf x"]),
        ("A=1 env B=2 uv run --with x python3.12 -m pytest -q", ["pytest -q"]),
        ("docker compose -f dev.yml exec -T web npx jest", ["jest"]),
        ("bash -lc 'cd a && make'", ["cd a", "make"]),
        ("ssh -i key box 'make test'", ["make test"]),
        ("echo $(date) `id`", ["date", "id", "echo $(date) `id`"]),
        ("for f in *.py; do mypy $f; done", ["mypy $f"]),
        ("if a; then b; else (c); fi", ["a", "b", "c"]),
        ("find . -exec rm {} +", ["rm {}", "find . -exec rm {} +"]),
        ("echo 'a && b' # c", ["echo a && b"]),
        ("cat <<EOF\nrm x\nEOF", ["cat"]),
        ("sh <<EOF\nrm x\nEOF", ["rm x"]),
        ("python - <<EOF 2>&1 | tail\nprint(1)\nEOF", ["python -", "tail"]),
        ("make \\\r\n  test\r\nls", ["make test", "ls"]),
        ("command -v pytest", ["command -v pytest"]),
        (r"C:\Git\git.exe status", ["git status"]),
        ("", []),
    ],
)
def test_the_commands_that_a_line_runs(line, commands):
    assert [" ".join(command.argv) for command in parse_shell(line)] == commands


def test_a_redirect_and_an_operator_belong_to_the_command_before_them():
    first, second, third = parse_shell("a 2>/dev/null && CI=1 sudo b > 'out file' 2>&1 | c")
    assert (first.operator, first.writes) == ("&&", ())
    assert (second.operator, second.writes, second.wrappers) == ("|", ("out file",), ("sudo",))
    assert (second.assignments, third.operator) == (("CI=1",), ";")


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=12), max_size=5))
def test_quoted_words_come_back_as_they_were(words):
    assert [command.args for command in parse_shell(shlex.join(["tool", *words]))] == [tuple(words)]


@given(
    st.lists(
        st.sampled_from(["git", "sudo", "export", "-q", "--to=a", "A=1", "./a/...", "7", "2>&1", ">", "&&", "|", "||"]),
        max_size=7,
    )
)
def test_a_line_of_bare_words_is_read_as_the_grammar_reads_it(words):
    line = " ".join(["make", *words, "x"])
    assert parse_shell(line) == parse_shell(f"{line}\n")
