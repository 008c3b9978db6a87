import pytest

pytestmark = pytest.mark.gates("destructive_commands.py")


@pytest.mark.parametrize(
    "command",
    [
        "cd api && git push origin main --force",
        "git push origin +main",
        "git -C api reset --hard HEAD~3",
        "git clean -fdx",
        "sudo rm -rf /var/lib/postgresql",
        "rm -fr ~/projects",
        'rm -r "$BUILD/"',
        "rm -rf .git",
        "rm -rf .",
        "cd /etc && rm -rf nginx",
        "bash -c 'terraform destroy -auto-approve'",
        "psql -c 'DROP TABLE orders'",
    ],
)
def test_a_destructive_command_needs_the_user(agent, command):
    assert agent.run(command).asks


@pytest.mark.parametrize(
    "command",
    [
        "git push --force-with-lease",
        "git commit -m 'Never git push --force'",
        "git clean -f --dry-run",
        "git restore --staged .",
        "rm -rf node_modules build/*",
        "rm -rf /tmp/cache",
        "grep -r 'DROP TABLE' migrations",
    ],
)
def test_everyday_commands_pass(agent, command):
    assert not agent.run(command)


def test_a_team_can_allow_one(agent):
    agent.configure('[gates.destructive_commands]\nallow = ["kubectl delete"]')
    assert not agent.run("kubectl delete pod web-1")


@pytest.mark.hosts
def test_no_host_just_runs_it(agent):
    reply = agent.run("git reset --hard")
    assert reply.asks or reply.blocks
