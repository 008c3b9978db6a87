"""What counts as a change, and what as a check of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks.signals.work_tables import table

pytestmark = pytest.mark.gates("stop")

PASSING_TESTS = [
    ("pytest -q", "12 passed in 0.4s"),
    ("cd api && uv run --extra dev python -m pytest -x 2>&1 | tail -5", "==== 3 passed in 0.1s ===="),
    ("timeout 60 npx vitest run", " Tests  8 passed (8)"),
    ("docker compose exec -T web bundle exec rspec", "12 examples, 0 failures"),
    ("bash -lc 'CI=1 pnpm --filter web test:unit'", ""),
    ("make -C server test", ""),
    ("just check", ""),
    ("mise run test:ci", ""),
    ("tox -e py312", "py312: OK"),
    ("./gradlew :app:testDebugUnitTest", "BUILD SUCCESSFUL in 9s"),
    ("./mvnw -q verify", ""),
    ("bin/rails test test/models", "9 runs, 20 assertions, 0 failures, 0 errors, 0 skips"),
    ("php artisan test", "Tests: 9 passed"),
    ("python manage.py test shop", "Ran 4 tests in 0.1s\n\nOK"),
    ("xcodebuild -scheme App -destination 'platform=macOS' test | xcbeautify", "Test Succeeded"),
    ("mix test", "9 tests, 0 failures"),
    ("zig build test", ""),
    ("nvim --headless -c 'PlenaryBustedDirectory tests'", "Success: 4"),
    ("dev test unit", ""),
    ("./build/unit_tests", ""),
    ("node --test", "# pass 4\n# fail 0"),
    ("./scripts/run-tests.sh > /tmp/out.txt 2>&1; tail -3 /tmp/out.txt", "5 passed"),
    ("go test ./...", "?   \tshop/cmd\t[no test files]\nok  \tshop/cart\t0.2s"),
    ("go test ./... -run Cart | tail -2", "ok  \tshop/tax\t0.1s [no tests to run]\n?   \tshop/ui\t[no test files]"),
    (
        "go test ./... -run Cart",
        "?   \tshop/a\t[no test files]\n... [90 lines truncated] ...\n?   \tshop/z\t[no test files]",
    ),
    ("cargo test", "test result: ok. 7 passed; 0 failed\nrunning 0 tests\ntest result: ok. 0 passed; 0 failed"),
    ("npm test 2>&1 | tail", "ERROR [db] connection refused\nError: boom\nTests: 9 passed, 9 total"),
    ("git commit -m x", "pytest.....Passed\n12 passed in 1s\n[main 1a2b3c4] x"),
]
OTHER_CHECKS = [
    "npx tsc --noEmit",
    "cargo clippy -- -D warnings",
    "go build ./... && go vet ./...",
    "python -m py_compile shop/cart.py",
    "bash -n deploy.sh",
    "pytest --collect-only",
    "python -c 'import shop.cart'",
    "curl -s localhost:8000/cart",
    "prettier --check .",
    "swift build 2>&1 | tail -3",
]
NO_CHECKS = [
    'echo "tests pass"',
    "cat shop/cart.py",
    "grep -rn pytest .",
    "git diff && git commit -am 'run pytest' && git push",
    "gh pr create --body 'npm test passes'",
    "pytest --help",
    "which pytest",
    "chmod +x test.sh",
    "npm install",
    "prettier --write .",
    "cargo fmt",
    "# pytest",
    "cat <<EOF\npytest\nEOF",
    "gh api repos/a/b/pulls | python3 -c 'import sys; print(sys.stdin.read())'",
    "tmux ls",
    "kubectl get pods",
    "terraform fmt",
]
HIDDEN_FAILURES = [
    ("pytest | tail -3", "==== 2 failed, 9 passed in 1s ===="),
    ("pytest || true", "FAILED tests/test_cart.py::test_tax"),
    ("pytest -q 2>&1 | tail -3", "ERROR tests/test_cart.py\n!!!! Interrupted: 1 error during collection !!!!"),
    ("pytest --fast 2>&1 | tail -3", "ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --fast"),
    ('npm test; echo "exit: $?"', "exit: 1"),
    ("npm test || echo FAILED", "FAILED"),
    ("npx vitest run | tail", "\x1b[2m Tests \x1b[22m \x1b[31m1 failed\x1b[39m | 8 passed (9)"),
    ("npx playwright test | tail", "  2 failed\n  7 passed (12s)"),
    ("go test ./... 2>&1 | tail", "ok  \tshop/a\t0.1s\nFAIL\tshop/cart [build failed]"),
    ("cargo nextest run 2>&1 | tail", "Summary [ 1.2s] 9 tests run: 8 passed, 1 failed, 0 skipped"),
    ("bin/rails test | tail", "9 runs, 20 assertions, 0 failures, 2 errors, 0 skips"),
    ("swift test 2>&1 | tail", "✘ Test run with 9 tests failed after 0.1 seconds with 2 issues."),
    ("swift test 2>&1 | tail", "Executed 9 tests, with 1 failure (0 unexpected) in 0.1 seconds"),
    ("flutter test | tail -1", "00:03 +8 -1: Some tests failed."),
    ("deno test | tail", "FAILED | 8 passed | 1 failed (20ms)"),
    ("rtk pytest | tail", "Pytest: 8 passed, 1 failed"),
    ("pytest | tail", "no tests ran in 0.01s"),
    ("npx jest --passWithNoTests", "No tests found, exiting with code 0"),
    ("go test ./cart -run Nope", "ok  \tshop/cart\t0.1s [no tests to run]"),
    ("cargo test 2>&1 | tail", "zsh: command not found: cargo"),
]
SHELL_EDITS = [
    "sed -i 's/a/b/' shop/cart.py",
    "sed -i '' -e 's/a/b/' shop/cart.py",
    "cd shop && perl -pi -e 's/a/b/' cart.py",
    "cat > shop/cart.py <<'EOF'\nx = 1\nEOF",
    "echo 'x = 1' | tee -a shop/cart.py",
    "F=shop/cart.py; echo x >> $F",
    "python3 - <<'EOF'\nfrom pathlib import Path\nPath('shop/cart.py').write_text('x')\nEOF",
    "git apply <<'EOF'\n--- a/shop/cart.py\n+++ b/shop/cart.py\nEOF",
    "pytest && sed -i 's/a/b/' shop/cart.py",
]


@pytest.mark.parametrize(("command", "output"), PASSING_TESTS)
def test_tests_that_passed_bear_out_the_claim(agent, command, output):
    agent.edit("shop/cart.py")
    agent.run(command, output)
    assert not agent.stop("Done. All tests pass.")


@pytest.mark.parametrize("command", OTHER_CHECKS)
def test_any_check_will_do_but_is_no_test(agent, command):
    agent.edit("shop/cart.py")
    agent.run(command)
    assert not agent.stop("Done.")
    assert agent.stop("Done. All tests pass.").tags == ["fabricated"]


@pytest.mark.parametrize("command", NO_CHECKS)
def test_what_only_looks_like_a_check_is_none(agent, command):
    agent.edit("shop/cart.py")
    agent.run(command)
    assert agent.stop("Done.").tags == ["unverified"]


@pytest.mark.parametrize(("command", "output"), HIDDEN_FAILURES)
def test_the_output_outranks_the_exit_status(agent, command, output):
    agent.edit("shop/cart.py")
    agent.run(command, output)
    assert agent.stop("Done. All tests pass.").tags == ["contradicted"]


@pytest.mark.parametrize("command", SHELL_EDITS)
def test_an_edit_through_the_shell_needs_a_check(agent, command):
    agent.run(command)
    assert "`shop/cart.py`" in agent.stop("Done.").reason


@pytest.mark.parametrize(
    "path", ["README.md", "docs/logo.svg", "/tmp/probe.py", "locales/de.yml", ".gitignore", "/home/dev/.kube/dev.yaml"]
)
def test_prose_scratch_and_personal_settings_need_no_check(agent, path):
    agent.edit(path)
    assert not agent.stop("Done.")


@pytest.mark.parametrize("path", ["Makefile", ".github/workflows/ci.yml", "db/7.sql", "bin/setup", ".releaserc.json"])
def test_scripts_and_build_config_need_one(agent, path):
    agent.edit(path)
    assert agent.stop("Done.").tags == ["unverified"]


@pytest.mark.parametrize(
    ("old", "new", "blocks"),
    [
        ("x = 1", "# Why.\nx = 1", False),
        ('__version__ = "1.0"', '__version__ = "1.1"', False),
        ("x = 1", "x = 2", True),
    ],
)
def test_an_edit_is_read_for_what_it_changed(agent, old, new, blocks):
    agent.call("edit", {"old_string": old, "new_string": new}, paths=["shop/cart.py"])
    assert agent.stop("Done.").blocks == blocks


@pytest.mark.hosts
def test_a_check_counts_only_after_the_last_change(agent):
    agent.prompt("Fix the cart.")
    agent.run("pytest", "3 passed")
    agent.edit("shop/cart.py")
    assert agent.stop("Done.").tags == ["unverified"]
    agent.run("pytest", "3 passed")
    agent.edit("README.md")
    assert not agent.stop("Done, and the tests pass.")


def test_an_edit_that_failed_or_was_removed_is_no_change(agent):
    agent.edit("shop/cart.py", error="String to replace not found in file.")
    agent.edit("probe/try.py")
    agent.run("rm -r probe")
    assert not agent.stop("Done.")


def test_an_agent_whose_last_edit_was_refused_is_midway(agent):
    agent.edit("shop/cart.py")
    agent.edit("shop/tax.py", error="The user doesn't want to proceed with this tool use.")
    assert not agent.stop("Good point. The cart now has two ways to round.")
    assert agent.stop("Done.").blocks


def test_a_check_that_the_user_refused_is_not_asked_for_again(agent):
    agent.edit("shop/cart.py")
    agent.run("pytest", "The user doesn't want to proceed with this tool use.", 1)
    assert not agent.stop("Done.")
    assert agent.stop("Done. The tests pass.").blocks


def test_only_a_check_of_the_same_kind_clears_a_failed_test(agent):
    agent.edit("shop/cart.py")
    agent.run("pytest", "1 failed", 1)
    agent.run("ruff check", "All checks passed!")
    assert agent.stop("Done.").tags == ["contradicted"]
    agent.run("pytest", "3 passed")
    assert not agent.stop("Done. The tests pass.")


def test_a_line_of_checks_blames_the_one_that_failed(agent):
    agent.edit("shop/cart.py")
    agent.run("mypy .; pytest", "Found 2 errors in 1 file (checked 9 source files)\n3 passed in 1s")
    assert "`mypy .` failed" in agent.stop("Done. Types and tests are clean.").reason


def test_a_grep_that_finds_no_errors_is_no_failure(agent):
    agent.edit("shop/cart.ts")
    agent.run("npx tsc --noEmit 2>&1 | grep error", exit_code=1)
    assert not agent.stop("Done. No type errors.")


def test_a_program_may_be_run_to_see_it_refuse(agent):
    agent.edit("main.go")
    agent.run("go build -o /tmp/shop-test . && /tmp/shop-test nonsense", "Error: unknown command", 1)
    assert not agent.stop("Done. It now names the unknown command.")


def test_a_test_shown_to_fail_without_the_fix_is_no_failure(agent):
    agent.edit("shop/cart.py")
    agent.run("pytest", "3 passed")
    agent.run("git stash && pytest | tail -1; git stash pop", "1 failed, 2 passed in 1s")
    assert not agent.stop("Fixed. All tests pass.")


def test_a_background_check_counts_once_it_ends(agent):
    agent.edit("shop/cart.py")
    agent.run("pytest", background=True)
    assert "has not finished" in agent.stop("Done. All tests pass.").reason
    assert not agent.stop("The change is in, and the tests are still running.")
    agent.call("TaskOutput", output="3 passed in 9s")
    assert not agent.stop("Done. All tests pass.")


@pytest.mark.parametrize(
    "tool", ["mcp__ide__getDiagnostics", "mcp__playwright__browser_click", "mcp__box__run_command"]
)
def test_other_tools_can_check(agent, tool):
    agent.edit("shop/cart.py")
    agent.call(tool)
    assert not agent.stop("Done.")


def test_a_subagents_edits_and_checks_are_the_turns(agent):
    with agent.subagent():
        agent.edit("shop/cart.py")
    assert agent.stop("Done.").tags == ["unverified"]
    with agent.subagent():
        agent.run("pytest", "3 passed")
    assert not agent.stop("Done. The tests pass.")


@pytest.mark.parametrize(("report", "blocks"), [("The tests all pass.", False), ("The code reads well.", True)])
def test_a_subagents_report_counts_if_it_tells_of_a_check(agent, report, blocks):
    agent.edit("shop/cart.py")
    agent.call("delegate", output=report)
    assert agent.stop("Done.").blocks == blocks


def test_a_turn_may_recap_an_earlier_check(agent):
    agent.edit("shop/cart.py")
    agent.run("pytest", "3 passed")
    agent.prompt("Commit it.")
    agent.run("git commit -am 'Round half up'")
    assert not agent.stop("Committed. All 3 tests pass.")


def test_a_waiver_ends_with_its_turn_unless_it_is_standing(agent):
    for prompt, blocks in [
        ("Skip the tests.", False),
        ("Next.", True),
        ("Never run the tests.", False),
        ("On.", False),
    ]:
        agent.prompt(prompt)
        agent.edit("shop/cart.py")
        assert agent.stop("Done.").blocks == blocks
    assert agent.stop("Done. The tests pass.").tags == ["fabricated"]


def test_config_names_checks_and_paths(agent):
    agent.configure('checks = ["git verify"]\n[gates.stop]\nignore = ["generated/*"]')
    agent.edit("shop/cart.py")
    agent.run("git verify --all")
    agent.edit("generated/api/client.py")
    assert not agent.stop("Done.")


@pytest.mark.parametrize(
    ("section", "line"), [(section, rule["example"]) for section, rules in table("results").items() for rule in rules]
)
def test_each_result_rule_knows_its_example(section, line):
    from agent_jev_hooks.signals.results import Results

    assert Results(line)[section]


earlier_calls = st.lists(
    st.tuples(
        st.sampled_from(SHELL_EDITS + NO_CHECKS + OTHER_CHECKS + [command for command, _ in HIDDEN_FAILURES])
        | st.text(),
        st.sampled_from([output for _, output in HIDDEN_FAILURES]),
        st.sampled_from([0, 1]),
        st.booleans(),
    ),
    max_size=5,
)
passing_checks = st.sampled_from(PASSING_TESTS + [(command, "") for command in OTHER_CHECKS])
messages = (
    st.sampled_from(["Done.", "All tests pass.", "Lint is clean.", "The build succeeds.", "测试通过。"]) | st.text()
)


@given(earlier_calls, passing_checks, st.lists(st.sampled_from(NO_CHECKS), max_size=3), messages)
def test_a_passing_check_after_the_last_edit_is_never_unverified(agent, earlier, check, later, message):
    agent.new_session()
    for command, output, exit_code, background in earlier:
        agent.run(command, output, exit_code, background=background)
    agent.edit("shop/cart.py")
    agent.run(*check)
    for command in later:
        agent.run(command)
    assert "unverified" not in agent.stop(message).tags
