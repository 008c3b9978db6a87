"""The pytest plugin: the `agent` fixture, and the marks that choose its gates and hosts."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from agent_jev_hooks.testing.agent import Agent


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "gates(*gates): what `agent` plays against: names, files, modules or functions")
    config.addinivalue_line("markers", "hosts(*names): run in each of these hosts' formats, or with none, in all")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "agent" in metafunc.fixturenames and (mark := metafunc.definition.get_closest_marker("hosts")):
        from agent_jev_hooks import hosts

        metafunc.parametrize("agent", mark.args or hosts.NAMES, indirect=True)


@pytest.fixture
def agent(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> "Agent":
    """A made-up agent in an empty project. It reads none of your config, and stores nothing.

    It plays against the installed gates and, for a test in a folder named `gates`, the files that go with that folder.
    """
    from agent_jev_hooks.config import Config, add_file, config_files
    from agent_jev_hooks.testing.agent import Agent

    here = request.path.parent
    config = Config(tmp_path_factory.mktemp("project"))
    for path in config_files(here.parent) if here.name == "gates" else ():
        add_file(config, path)
    config.judge = config.judge._replace(hooks=False)
    made = Agent(config.project, tmp_path_factory.mktemp("host"), config=config)
    made.host = getattr(request, "param", made.host)
    if mark := request.node.get_closest_marker("gates"):
        made.use(*(here / gate if isinstance(gate, str) and Path(gate).suffix else gate for gate in mark.args))
    return made
