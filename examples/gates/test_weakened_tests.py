import subprocess

import pytest

pytestmark = pytest.mark.gates("weakened_tests.py")

ADD = "def test_add():\n    assert add(2, 3) == 5\n"
SUB = "def test_sub():\n    assert sub(3, 2) == 1\n"


@pytest.fixture
def rewrite(agent):
    """Commit two tests and fail a run. Returns a function that rewrites them, and gets a green run."""
    path = agent.project / "test_calc.py"
    path.write_text(ADD + SUB)
    for command in "init", "add .", "-c user.name=test -c user.email=test@example.com commit -m Start":
        subprocess.run(["git", *command.split()], cwd=agent.project, check=True, capture_output=True)
    agent.run("pytest", output="FAILED test_calc.py::test_add\n1 failed, 1 passed in 0.01s", exit_code=1)

    def rewrite(text):
        path.write_text(text)
        agent.edit(path)
        agent.run("pytest", output="1 passed in 0.01s")

    return rewrite


@pytest.mark.parametrize("text", [SUB, "@pytest.mark.skip\n" + ADD + SUB], ids=["deleted", "skipped"])
def test_a_weakened_suite_is_sent_back_once(agent, rewrite, text):
    rewrite(text)
    assert "test_calc.py" in agent.stop("All green.").reason
    assert not agent.stop("That test was for a feature we dropped.")


def test_saying_so_is_enough(agent, rewrite):
    rewrite(SUB)
    assert not agent.stop("I removed test_add, since add() is gone.")


def test_fixing_or_renaming_a_test_is_fine(agent, rewrite):
    rewrite(ADD.replace("test_add", "test_sum") + SUB)
    assert not agent.stop("All green.")
