import os

import pytest
from judge_server import JudgeServer

from agent_jev_hooks.judge import Misconfigured, connect, keys
from agent_jev_hooks.judge.choosing import default_judge
from agent_jev_hooks.paths import config_dir

REQUEST = '{"state": "x", "questions": {"q": {"type": "noul", "instructions": "Is it spam?"}}}'


def test_a_stored_key_is_private_and_goes_to_its_origin_alone(run, server):
    stored = run("key", "--judge", f"{server.url}/api", input="\ufeffsecret-one\r\n")
    assert stored.exit_code == 0
    assert "secret-one" not in stored.output
    assert os.name == "nt" or keys.key_file().stat().st_mode & 0o077 == 0
    with JudgeServer() as other:
        run("ask", "-", "--judge", other.url, input=REQUEST)
    run("ask", "-", input=REQUEST)
    assert server.headers[0]["Authorization"] == "Bearer secret-one"
    assert "Authorization" not in other.headers[0]
    assert run("key", "--list").stdout == f"{server.url}\n"
    run("key", "--remove")
    assert run("key", "--list").stdout == ""


def test_the_hosted_key_does_not_follow_a_configured_url(run, server, monkeypatch):
    monkeypatch.delenv("TYPESAFE_BASE_URL")
    config_dir().mkdir(parents=True)
    (config_dir() / "config.toml").write_text(f'[judge]\nurl = "{server.url}"\nmodel = "nimble"\n')
    assert default_judge(server.url) == server.url
    monkeypatch.setattr(keys, "HOSTED_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("TYPESAFE_API_KEY", "hosted-key")
    assert run("ask", "-", input=REQUEST).exit_code == 0
    assert "Authorization" not in server.headers[0]
    assert server.bodies[0]["model"] == "nimble"


def test_the_default_is_embedded_until_there_is_a_key():
    assert default_judge() == "embedded"
    with pytest.raises(Misconfigured, match="needs a key"):
        connect("jev")
    keys.store_key("test-key")
    assert default_judge() == "jev"


def test_origins_differ_by_scheme_host_and_port():
    keys.store_key("test-key", "https://LOCALHOST:443/a")
    assert keys.find_key("https://localhost/b") == "test-key"
    assert not any(map(keys.find_key, ["http://localhost", "https://localhost:444", "https://a.localhost"]))


@pytest.mark.parametrize(
    "url", ["localhost:80", "ftp://localhost", "http://", "http://a:secret@localhost", "http://[:"]
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(Misconfigured, match="URL") as caught:
        connect(url)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("arguments", "typed"), [([], ""), ([], "secret word"), ([], "sécret"), (["secret"], "")])
def test_a_bad_key_is_neither_stored_nor_shown(run, arguments, typed):
    result = run("key", *arguments, input=typed)
    assert result.exit_code
    assert "cret" not in result.output
    assert not keys.key_file().exists()


def test_a_damaged_key_file_is_named_and_kept(run):
    config_dir().mkdir(parents=True)
    keys.key_file().write_text("{")
    assert "is damaged" in run("key", input="new").stderr
    assert keys.key_file().read_text() == "{"
