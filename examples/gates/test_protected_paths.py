import pytest

pytestmark = pytest.mark.gates("protected_paths.toml")


@pytest.mark.hosts
def test_secrets_are_neither_read_nor_written(agent):
    assert agent.edit("api/.env.production").blocks
    assert agent.run("cd api && cat .env").blocks
    assert agent.run("echo DEBUG=1 >> .env").blocks
    assert not agent.edit(".env.example")


def test_lock_files_are_left_to_the_package_manager(agent):
    assert agent.edit("web/package-lock.json").blocks
    assert agent.run("sed -i s/1.0/2.0/ uv.lock").blocks
    assert not agent.read("uv.lock")
    assert not agent.run("uv add httpx")


def test_the_agent_cannot_quietly_change_its_gates(agent):
    assert agent.edit(".agent-jev/config.toml").asks
    assert agent.run("agent-jev trust --yes").asks
