"""What a block says: the changed files, and the command to run."""

import pytest

pytestmark = pytest.mark.gates("stop")

PROJECTS = [
    ({"package.json": '{"scripts": {"test": "vitest"}}', "pnpm-lock.yaml": ""}, "pnpm run test"),
    ({"package.json": '{"scripts": {"test": "echo no test specified", "build": "tsc"}}'}, "npm run build"),
    ({"Makefile": "test: build\n\tgo test\n", "go.mod": ""}, "make test"),
    ({"Makefile": "test := 1\n", "go.mod": ""}, "go test ./..."),
    ({"justfile": "check *args:\n  cargo test\n"}, "just check"),
    ({"mise.toml": "[tasks.test]\nrun = 'go test'\n"}, "mise run test"),
    ({"pyproject.toml": "[tool.pytest.ini_options]\n", "uv.lock": ""}, "uv run pytest"),
    ({"tox.ini": ""}, "tox"),
    ({"scripts/test.sh": ""}, "./scripts/test.sh"),
    ({"shop/Cargo.toml": "", "Makefile": "test:\n"}, "cd shop && cargo test"),
    ({"package.json": "{broken", "Cargo.toml": ""}, "cargo test"),
]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
@pytest.mark.parametrize(("files", "command"), PROJECTS)
def test_the_command_comes_from_the_project(agent, files, command, encoding, newline):
    for name, text in files.items():
        (agent.project / name).parent.mkdir(exist_ok=True)
        (agent.project / name).write_text(text, encoding=encoding, newline=newline)
    agent.edit("shop/cart.py")
    assert f"`shop/cart.py`. Run `{command}`" in agent.stop("Done.").reason


def test_a_check_that_passed_earlier_comes_first(agent):
    (agent.project / "tox.ini").touch()
    agent.run("cd api && uv run pytest -q 2>&1 | tail", "3 passed")
    agent.run("pytest tests/slow", "1 failed", 1)
    agent.prompt("Now the tax.")
    agent.edit("api/tax.py")
    assert "Run `cd api && uv run pytest -q`" in agent.stop("Done.").reason


def test_config_outranks_both(agent):
    agent.configure('[gates.stop]\ncommand = "make ci"')
    agent.run("pytest", "3 passed")
    agent.edit("shop/cart.py")
    assert "Run `make ci`" in agent.stop("Done.").reason


def test_a_false_word_on_lint_asks_for_the_linter(agent):
    (agent.project / "go.mod").touch()
    agent.edit("main.go")
    assert "Run `go vet ./...`" in agent.stop("Done. Lint is clean.").reason


def test_a_secret_is_not_repeated(agent):
    agent.run(f"GITHUB_TOKEN=ghp_{'a1B2' * 9} pytest", "3 passed")
    agent.edit("shop/cart.py")
    assert "Run the project's tests" in agent.stop("Done.").reason


def test_many_long_paths_still_fit(agent):
    for number in range(30):
        agent.edit(f"{'deep/' * 15}file{number}.py")
    reason = agent.stop("Done.").reason
    assert "file29.py` and 29 more" in reason
    assert len(reason) <= 300
