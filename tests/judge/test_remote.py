import socket
import subprocess
import sys
import threading
import time

import pytest
from judge_server import FAULTS, Exchange, JudgeServer

from agent_jev_hooks.judge import (
    InvalidAnswer,
    Misconfigured,
    Noul,
    RateLimited,
    Refused,
    TimedOut,
    Unavailable,
    breaker,
    connect,
)


def ask(where=None, state="yes", **options):
    return connect(where, **options).ask(state, {"q": Noul("Is it spam?")}).noul("q")


def in_turn(*replies):
    """Gives these replies, then real answers."""
    waiting = list(replies)
    return lambda exchange: exchange.send(*waiting.pop(0)) if waiting else exchange.answer()


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/systemone"])
def test_a_request_follows_the_protocol(server, monkeypatch, tail):
    monkeypatch.setenv("TYPESAFE_API_KEY", " test-key\n")
    assert ask(f"{server.url}/api{tail}").value is True
    assert server.paths == ["/api/v1/systemone"]
    assert server.bodies == [
        {"model": "jev-latest", "state": "yes", "questions": {"q": {"type": "noul", "instructions": "Is it spam?"}}}
    ]
    assert server.headers[0]["Authorization"] == "Bearer test-key"
    assert server.headers[0]["User-Agent"].startswith("agent-jev-hooks/")


def test_a_local_judge_is_not_reached_through_a_proxy(server, monkeypatch):
    with JudgeServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask().value
    assert not proxy.bodies


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_passing_faults_are_retried_twice(server, status):
    server.behave = in_turn((status, {}), (status, {}))
    assert ask().value
    server.behave = in_turn(*[(status, {})] * 3)
    with pytest.raises(RateLimited if status == 429 else Unavailable, match=f"HTTP {status}"):
        ask()
    assert len(server.bodies) == 6


def test_retry_after_is_obeyed(server):
    server.behave = in_turn((429, {}, {"retry-after-ms": "300", "Retry-After": "900"}))
    started = time.monotonic()
    assert ask().value
    assert time.monotonic() - started >= 0.3


@pytest.mark.parametrize("wait", ["900", "inf", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_no_wait_outlasts_the_budget(server, wait):
    server.behave = in_turn((429, {}, {"Retry-After": wait}))
    with pytest.raises(RateLimited):
        ask()
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("status", "body", "kind", "message"),
    [
        (401, {"detail": {"message": "Bad key test-key"}}, Misconfigured, r"key is wrong.*model name.*Bad key \[key\]"),
        (401, {"error": {"type": "ModelError", "message": "No"}}, Misconfigured, "does not know the model"),
        (404, {"error": "model 'jev-latest' not found"}, Misconfigured, "does not know the model"),
        (404, b"", Misconfigured, "check the URL"),
        (403, b"<html>Denied</html>", Refused, "firewall"),
        (400, {"detail": {"error_type": "max_tokens_exceeded"}}, Refused, "too long"),
        (422, {"detail": [{"loc": ["body", "state"], "msg": "Bad\x1b[2J"}]}, Refused, r"state: Bad \[2J"),
        (200, b"<html>", InvalidAnswer, "not JSON"),
        pytest.param(200, b"[" * 100_000, InvalidAnswer, "not JSON", id="nested"),
        pytest.param(200, b" " * 9_000_000, InvalidAnswer, "larger than 8 MB", id="huge"),
    ],
)
def test_errors_name_the_likely_cause(server, monkeypatch, status, body, kind, message):
    monkeypatch.setenv("TYPESAFE_API_KEY", "test-key")
    server.behave = in_turn((status, body))
    with pytest.raises(kind, match=message) as caught:
        ask()
    assert "test-key" not in str(caught.value)
    assert len(server.bodies) == 1


def test_a_redirect_is_not_followed(server):
    with JudgeServer() as elsewhere:
        server.behave = in_turn((307, b"", {"Location": elsewhere.url}))
        with pytest.raises(Misconfigured, match="redirect"):
            ask()
    assert not elsewhere.bodies


@pytest.mark.parametrize("fault", ["hangs", "drips-headers", "drips-body"])
def test_the_budget_holds_and_leaves_no_thread(server, fault):
    server.behave = FAULTS[fault]
    with pytest.raises(TimedOut, match=r"within 0\.4 s"):
        ask(seconds=0.4)
    for thread in threading.enumerate():
        if thread.name == "judge-request":
            thread.join(10)
            assert not thread.is_alive()


def test_the_budget_holds_against_a_hung_handshake():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(TimedOut):
        ask(f"https://127.0.0.1:{silent.getsockname()[1]}", seconds=0.5)


def fail(server, times, fault="500", **options):
    server.behave = FAULTS[fault]
    for _ in range(times):
        with pytest.raises((Unavailable, Refused)):
            ask(**options)
    server.behave = Exchange.answer
    server.bodies.clear()


def test_an_outage_opens_the_breaker_for_other_processes(server):
    fail(server, 3)
    request = '{"state": "x", "questions": {"q": {"type": "noul", "instructions": "Is it spam?"}}}'
    command = [sys.executable, "-m", "agent_jev_hooks", "ask", "-"]
    other = subprocess.run(command, input=request, capture_output=True, text=True)
    assert "failed 3 times in a row" in other.stderr
    assert not server.bodies


def test_a_probe_after_the_pause_closes_the_breaker(server, monkeypatch):
    fail(server, 3)
    with monkeypatch.context() as later:
        later.setattr(breaker, "PAUSE_SECONDS", 0)
        assert ask().value
    assert ask().value


def test_a_firewall_opens_no_breaker(server):
    fail(server, 5, "firewall")
    assert ask().value


def test_a_hasty_callers_timeouts_do_not_shut_out_a_patient_one(server):
    fail(server, 3, "hangs", seconds=0.05)
    with pytest.raises(Unavailable, match="in a row"):
        ask(seconds=0.05)
    assert ask().value


def test_scripts_are_warned_of_a_bad_question_once(server):
    judge = connect()
    with pytest.warns(UserWarning, match="only in its key") as warnings:
        assert all(judge.ask("yes", {"spam": Noul("Yes or no?")}) for _ in range(2))
    assert len(warnings) == 1
