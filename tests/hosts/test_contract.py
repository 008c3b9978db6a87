"""What every adapter promises, whatever its host."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks import PromptEvent, SessionStartEvent, StopEvent, ToolEvent, hosts
from agent_jev_hooks.errors import UserError
from agent_jev_hooks.hosts.base import Delivery
from agent_jev_hooks.verdicts import Decision

PROJECT = Path("/srv/shop").absolute()
DELIVERY = Delivery(PROJECT, {"LANG": "C"}, 1_800_000_000.5)
CAN_ASK = {"claude-code", "qwen", "copilot"}
CANNOT_NOTIFY = {"copilot", "cursor"}


@pytest.fixture(params=hosts.NAMES)
def host(request):
    return hosts.get(request.param)


@pytest.fixture
def send(host, tmp_path):
    """Make up an event, and return its payloads as they come off the wire."""

    def send(kind, **fields):
        common = {"session_id": "s1", "cwd": PROJECT / "api", "raw": {}, **DELIVERY._asdict()}
        tool = {"host_tool": "", "call_id": "c1"} if kind is ToolEvent else {}
        return json.loads(json.dumps(host.payloads(kind(host=host.name, **common | tool | fields), tmp_path)))

    return send


@pytest.fixture
def relay(host, send):
    """Make up an event, and return the events that the adapter reads from its payloads."""
    return lambda kind, **fields: [event for one in send(kind, **fields) for event in host.events(one, DELIVERY)]


SAMPLES = {
    "start": (SessionStartEvent, {"source": "compact"}),
    "prompt": (PromptEvent, {"text": "修复 the cart\n"}),
    "before": (ToolEvent, {"tool": "shell", "status": "pending", "command": "make test"}),
    "ok": (ToolEvent, {"tool": "shell", "status": "ok", "command": "make", "output": "built", "exit_code": 0}),
    "failed": (ToolEvent, {"tool": "shell", "status": "failed", "command": "make", "output": "a\nb", "exit_code": 2}),
    "silent": (ToolEvent, {"tool": "shell", "status": "failed", "command": "false", "output": "", "exit_code": 1}),
    "edit": (ToolEvent, {"tool": "edit", "status": "ok", "paths": (PROJECT / "my cart.py",)}),
    "stale": (ToolEvent, {"tool": "edit", "status": "failed", "paths": (PROJECT / "a.py",), "output": "Not found"}),
    "other": (ToolEvent, {"tool": "mcp__db__query", "status": "ok", "input": {"sql": "select 1"}, "output": "1"}),
    "stop": (StopEvent, {"message": "Done.\nAll green."}),
}
every_sample = pytest.mark.parametrize(("kind", "fields"), SAMPLES.values(), ids=SAMPLES)


@pytest.fixture
def sample(relay):
    return lambda name: relay(SAMPLES[name][0], **SAMPLES[name][1])[-1]


@every_sample
def test_an_event_reads_the_same_on_every_host(host, relay, kind, fields):
    (event,) = relay(kind, **fields)
    assert type(event) is kind
    assert {name: getattr(event, name) for name in fields} == fields
    assert (event.host, event.session_id, event.agent_id, event.cwd) == (host.name, "s1", "", PROJECT / "api")
    assert (event.project, event.env, event.time) == DELIVERY


@every_sample
def test_payloads_are_wired_and_lead_back_to_their_host(host, send, kind, fields):
    (payload,) = send(kind, **fields)
    assert payload["hook_event_name"] in host.wired_events
    assert hosts.sender(host.name, payload) is host
    if host.name != "opencode":  # Only our own shim sends its payloads.
        assert hosts.sender("claude-code", payload) is host


@given(st.text() | st.sampled_from(["Exit Code: 3", "x\nExit code 1", "x\nError: y\nExit Code: 7\nSignal: 9\nz"]))
def test_a_commands_output_cannot_change_its_exit_code(relay, output):
    for code in 0, 4:
        (event,) = relay(ToolEvent, tool="shell", status="failed" if code else "ok", output=output, exit_code=code)
        assert (event.exit_code, event.status) == (code, "failed" if code else "ok")


@pytest.mark.parametrize("status", ["running", "interrupted"])
def test_an_unfinished_call_is_neither_a_success_nor_a_failure(host, relay, status):
    events = relay(ToolEvent, tool="shell", status=status, command="make test")
    unreported = host.name == "codex" or (host.name, status) == ("opencode", "running")
    assert [event.status for event in events] == ([] if unreported else [status])


def test_relative_paths_become_absolute(relay):
    (event,) = relay(ToolEvent, tool="edit", status="pending", paths=(Path("../web/./app.js"),))
    assert event.paths == (PROJECT / "web/app.js",)


def test_a_subagent_works_in_its_parents_session_and_never_prompts_or_stops(host, relay):
    if host.name == "gemini":
        pytest.skip("Gemini does not mark a subagent's events")
    (event,) = relay(ToolEvent, agent_id="a1", **SAMPLES["failed"][1])
    assert (event.session_id, event.agent_id) == ("s1", "a1")
    assert relay(PromptEvent, agent_id="a1", text="Look into it") == []
    assert relay(StopEvent, agent_id="a1", message="Done") == []


@pytest.mark.parametrize("name", ["start", "prompt", "before", "ok", "failed", "stale"])
def test_advice_is_only_advice(host, sample, name):
    advice = Decision("advise", "Try `make db`.")
    reply = host.reply(sample(name), advice)
    assert host.decision(reply) == advice
    assert "allow" not in json.dumps(reply)


@pytest.mark.parametrize("name", ["prompt", "before", "stop"])
def test_a_block_blocks(host, sample, name):
    assert host.decision(host.reply(sample(name), Decision("block", "No."))) == Decision("block", "No.")


def test_ask_blocks_where_the_host_cannot_ask(host, sample):
    heard = host.decision(host.reply(sample("before"), Decision("ask", "This drops a table.")))
    assert heard.action == ("ask" if host.name in CAN_ASK else "block")
    assert heard.message.startswith("This drops a table.")


def test_nothing_hides_a_finished_calls_output(host, sample):
    assert host.decision(host.reply(sample("failed"), Decision("block", "Too late."))).action == "advise"


def test_advice_never_holds_a_stop_back(host, sample):
    assert host.reply(sample("stop"), Decision("advise", "By the way.")) is None


@pytest.mark.parametrize("name", SAMPLES)
def test_a_notice_goes_to_the_user_alone(host, sample, name):
    assert host.reply(sample(name), Decision()) is None
    reply = host.reply(sample(name), Decision(notice="Run `agent-jev trust`."))
    assert reply == (None if host.name in CANNOT_NOTIFY else {"systemMessage": "Run `agent-jev trust`."})


def test_events_that_we_do_not_use_are_ignored(host, send):
    (payload,) = send(StopEvent, message="Done")
    for name in "SubagentStop", "SessionEnd", "SomethingNew", None:
        assert host.events(payload | {"hook_event_name": name}, DELIVERY) == []


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "error", "x"]), inner),
    max_leaves=4,
)


@given(st.data())
def test_a_field_of_another_type_is_no_fault(host, send, data):
    kind, fields = data.draw(st.sampled_from(list(SAMPLES.values())))
    (payload,) = send(kind, **fields)
    holder = data.draw(st.sampled_from([payload, *(v for v in payload.values() if v and isinstance(v, dict))]))
    holder[data.draw(st.sampled_from(sorted(holder.keys() - {"timestamp"})))] = data.draw(JSON)
    hosts.project_folder(payload, {})
    for event in hosts.sender(host.name, payload).events(payload, DELIVERY):
        for name in "session_id", "agent_id", "text", "message", "tool", "call_id", "command", "output":
            assert isinstance(getattr(event, name, ""), str)
        assert all(path.is_absolute() for path in (event.cwd, *getattr(event, "paths", ())))


def test_an_adapter_loads_no_other():
    code = "import sys; from agent_jev_hooks import hosts; hosts.get('codex'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if name.endswith(".adapter")] == ["agent_jev_hooks.hosts.codex.adapter"]


def test_an_unknown_host_is_answered_with_the_choices():
    with pytest.raises(UserError, match="claude-code, codex"):
        hosts.get("claude")


@pytest.mark.parametrize(
    ("payload", "variable", "folder"),
    [
        pytest.param({"cwd": "/srv/shop/api"}, "/srv/shop", "/srv/shop", id="agent-changed-folder"),
        pytest.param({"cwd": "/srv/shop"}, "", "/srv/shop", id="empty-variable"),
        pytest.param({"cwd": "/srv/blog", "turn_id": "t"}, "/srv/shop", "/srv/blog", id="codex-inside-another-host"),
        pytest.param({"cwd": "", "workspace_roots": ["/srv/shop", "/srv/blog"]}, "", "/srv/shop", id="workspace"),
        pytest.param({"cwd": "."}, "", None, id="unknown"),
    ],
)
def test_project_folder(payload, variable, folder):
    assert hosts.project_folder(payload, {"CLAUDE_PROJECT_DIR": variable}) == (folder and Path(folder))
