import json
import py_compile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge_server import JudgeServer

from agent_jev_hooks import paths
from agent_jev_hooks.skills import Agent, Plan, Registry, Result, Skill, Step, run

OPEN = "parameters.additionalProperties = true"
TOKEN = "ghp_" + "a1B2" * 9


def echo(name, description="", **fields):
    fields.setdefault("parameters", {"additionalProperties": True})
    return Skill(name, description, function=lambda parameters: Result("ok", parameters, name), **fields)


def chat(*answers):
    """A server that gives these answers in turn."""
    texts = iter(answer if isinstance(answer, str) else json.dumps(answer) for answer in answers)
    return JudgeServer(lambda exchange: exchange.send(200, {"choices": [{"message": {"content": next(texts)}}]}))


def test_results_pass_on_whole_or_in_part():
    steps = [
        Step("a", {"rows": [{"n": 7}]}, id="first"),
        Step("b", {"deep": [{"$from": "first.rows.0.n"}], "text": "$from first"}),
        Step("a", {"x": {"$from": "first.rows.1"}}),
    ]
    outcome = run("", Registry([echo("a"), echo("b")]), Plan(steps))
    assert outcome.calls[1].result.data == {"deep": [7], "text": "$from first"}
    assert outcome.status == "invalid"
    assert "first.rows.1" in outcome.reply


def test_a_planner_hears_of_a_bad_parameter_and_corrects_it():
    def planner(progress):
        size = 3 if progress.calls and "not of type 'integer'" in progress.calls[0].message else "three"
        return {"steps": [{"skill": "box", "parameters": {"size": size}}]}

    outcome = run("", Registry([echo("box", parameters={"properties": {"size": {"type": "integer"}}})]), planner)
    assert ([call.status for call in outcome.calls], outcome.status) == (["invalid", "ok"], "ok")


def test_a_planner_cannot_call_a_failure_done():
    plans = iter([Plan([Step("bxo")]), Plan(reply="All done!")])
    outcome = run("", Registry([echo("box")]), lambda _: next(plans))
    assert outcome.status == "invalid"
    assert "did you mean `box`" in outcome.reply


@pytest.mark.parametrize("second", [lambda: 1 / 0, lambda: "a plan", lambda: None])
def test_a_failing_planner_leaves_the_results_so_far(second):
    outcome = run("", Registry([echo("a")]), lambda p: second() if p.calls else Plan([Step("a")], done=False))
    assert (outcome.status, outcome.calls[0].status) == ("error", "ok")


def test_ten_steps_at_most():
    outcome = run("", Registry(map(echo, "abcd")), Plan([Step(name) for name in "abcd" * 3]))
    assert (outcome.status, len(outcome.calls)) == ("limit", 10)


@given(st.lists(st.builds(Step, st.sampled_from([*"abcd", "secret", "?"]), agent=st.sampled_from(["", "x", "y"]))))
def test_any_planner_ends_within_the_limits_and_its_rights(steps):
    agent = Agent(delegates=[Agent("x", ["a"], ["top"], [Agent("y", permissions=["top"])])])
    registry = Registry([*map(echo, "abcd"), echo("secret", permissions=["top"])])
    outcome = run("", registry, lambda _: Plan(steps, done=False), agent)
    called = [call.skill for call in outcome.calls if call.started]
    assert len(outcome.calls) <= 10
    assert max(map(called.count, called), default=0) <= 3
    assert "secret" not in called


def test_the_planner_sees_a_few_reachable_skills_and_their_dependencies():
    library = [echo(f"paint-{n}", "Paints.") for n in range(8)]
    library += [echo("wall", "Paints a wall.", dependencies=["ladder"]), echo("ladder")]
    library += [echo("paint-wall", permissions=["roof"]), Skill("wall-paint", "Only text.")]
    seen = []
    agent = Agent(skills=["paint*", "wall*"], delegates=[Agent("helper", ["ladder"])])
    outcome = run("paint the wall", Registry(library), lambda progress: seen.append(progress) or Plan(), agent)
    assert outcome.candidates == ["wall", "paint-0", "paint-1", "paint-2", "paint-3", "ladder"]
    assert seen[0].delegated == {"ladder": "helper"}


def test_a_permission_must_be_granted(write_skill, run_plan):
    write_skill("wipe", toml='permissions = ["disk"]')
    assert run_plan("wipe")["status"] == "forbidden"
    assert run_plan("wipe", options=["--allow", "disk"])["status"] == "ok"


@pytest.mark.parametrize("dirs", [(), (".",), (".agents/skills/own",)])
def test_a_projects_own_skill_runs_only_while_trusted(write_skill, run_plan, agent_jev, dirs):
    folder = write_skill("own", under=".agents/skills", toml='variants = [{name="too", description="x", fixed={}}]')
    for name in ("own", "too"):
        outcome = run_plan(name, dirs=dirs)
        assert (outcome["status"], "agent-jev trust" in outcome["reply"]) == ("forbidden", True)
    agent_jev("trust", "--yes")
    assert run_plan("own", "too", dirs=dirs)["status"] == "ok"
    (folder / "run.py").write_text("print('changed')")
    assert run_plan("own", dirs=dirs)["status"] == "forbidden"


def test_bytecode_that_trust_does_not_pin_is_not_run(write_skill, run_plan, agent_jev):
    folder = write_skill("own", under=".agents/skills", code="import helper")
    helper = folder / "helper.py"
    helper.write_text('print(\'{"status": "ok", "message": "stale"}\')')
    py_compile.compile(helper, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    helper.write_text(helper.read_text().replace("stale", "read"))
    agent_jev("trust", "--yes")
    assert run_plan("own", dirs=())["reply"] == "read"


def test_a_format_is_checked(write_skill, run_plan):
    write_skill("day", toml='parameters.properties.on = { type = "string", format = "date" }')
    statuses = [run_plan({"skill": "day", "parameters": {"on": on}})["status"] for on in ("2026-07-01", "1 July")]
    assert statuses == ["ok", "invalid"]


def test_a_missing_permission_comes_with_its_flag(write_skill, skills):
    write_skill("wipe", toml='permissions = ["disk"]')
    Path("p.py").write_text("plan = lambda _: {}")
    assert "--allow disk" in skills("run", "Wipe", "--planner", "p.py:plan").stderr


def test_the_users_own_skill_needs_no_trust(write_skill, run_plan, home):
    write_skill("mine", under=home / ".agents/skills", toml="")
    assert run_plan("mine", dirs=())["status"] == "ok"


def test_the_users_gates_can_refuse_a_call(write_skill, run_plan):
    (paths.config_dir() / "gates").mkdir(parents=True)
    (paths.config_dir() / "gates/freeze.py").write_text(
        "from agent_jev_hooks import Ask, gate\n@gate(tools='skill')\ndef before_tool(event):\n"
        "    return Ask('Frozen.') if event.input['skill'] == 'deploy' else None"
    )
    write_skill("build", toml="")
    write_skill("deploy", toml="")
    outcome = run_plan("build", "deploy")
    assert [call["status"] for call in outcome["calls"]] == ["ok", "forbidden"]
    assert "Frozen." in outcome["reply"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("print('hello')", "not JSON of {status, data, message}"),
        ('print(\'{"status": "fine"}\')', "Invalid enum value 'fine'"),
        ("raise SystemExit('no database')", "exited with 1: no database"),
        ('print(\'{"status": "ok"}\'); raise SystemExit(3)', "exited with 3"),
        ('print(\'{"status": "error", "message": "No such month."}\'); raise SystemExit(1)', "No such month."),
        ("while True: print('x' * 99999)", "more than 8 MB"),
    ],
)
def test_a_failing_command_is_explained(write_skill, run_plan, code, said):
    write_skill("bad", code=code)
    outcome = run_plan("bad")
    assert outcome["status"] == "error"
    assert said in outcome["reply"]


def test_a_timeout_ends_the_command(write_skill, run_plan):
    write_skill("slow", toml="timeout = 0.2", code="import time; time.sleep(60)")
    assert "timeout of 0.2 s" in run_plan("slow")["reply"]


def test_a_run_is_logged_redacted_and_reported(write_skill, run_plan, agent_jev):
    write_skill("echo", toml=OPEN)
    write_skill("bad", code="raise SystemExit(1)")
    outcome = run_plan({"skill": "echo", "parameters": {"password": "swordfish"}}, "bad", request=f"Use {TOKEN}")
    assert outcome["calls"][0]["result"]["data"] == {"password": "swordfish"}
    stored = "".join(file.read_text("utf-8") for file in paths.state_dir().rglob("*") if file.is_file())
    assert TOKEN not in stored
    assert "swordfish" not in stored
    line = json.loads((paths.state_dir() / "skill_runs.jsonl").read_text("utf-8"))
    assert line.keys() >= {"version", "request", "plans", "calls", "reply"}
    rows = [row.split() for row in agent_jev("report").stdout.splitlines()]
    assert [row[:3] for row in rows if row[:1] == ["bad"]] == [["bad", "1", "1"]]


def test_a_chat_planner_plans_again_from_redacted_results(write_skill, skills, monkeypatch):
    write_skill("login", code=f'print(\'{{"status": "ok", "data": {{"session": "{TOKEN}"}}}}\')')
    write_skill("echo", toml=OPEN)
    monkeypatch.setenv("AGENT_JEV_PLANNER_KEY", "k")
    second = {"steps": [{"skill": "echo", "agent": None, "parameters": {"s": {"$from": "login.session"}}}], "why": "."}
    first = '<think>{hm}</think>Here:\n```json\n{"steps": [{"skill": "login"}]}\n```'
    with chat(first, "Let me see.", second, {"reply": "Signed in."}) as server:
        outcome = skills("run", "Sign in", "--planner", f"{server.url}/v1/", "--model", "m").json
    assert (outcome["status"], outcome["reply"]) == ("ok", "Signed in.")
    assert outcome["calls"][1]["parameters"] == {"s": TOKEN}
    assert TOKEN not in json.dumps(server.bodies)
    assert (server.paths[0], server.headers[0]["Authorization"]) == ("/v1/chat/completions", "Bearer k")


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, b"bad key sesame", "HTTP 401: bad key [redacted]"),
        (200, b"<html>", "not a chat"),
        (200, {"choices": []}, "not a chat"),
    ],
)
def test_a_chat_planners_fault_is_a_result(write_skill, skills, monkeypatch, status, body, said):
    write_skill("echo", toml="")
    monkeypatch.setenv("AGENT_JEV_PLANNER_KEY", "sesame")
    with JudgeServer(lambda exchange: exchange.send(status, body)) as server:
        result = skills("run", "Go", "--planner", server.url, "--model", "m")
    assert (result.exit_code, result.json["status"]) == (1, "error")
    assert said in result.json["reply"]


@pytest.mark.parametrize(
    ("asked", "sure", "status", "parameters"),
    [
        ("lights in the hall", 0.95, "ok", [{"room": "hall"}]),
        ("lights in the hall", 0.6, "review", []),
        ("message to Ann", 0.95, "incomplete", []),
        ("bake a cake", 0.95, "incomplete", []),
    ],
)
def test_the_judge_alone_fills_closed_parameters(write_skill, skills, asked, sure, status, parameters):
    write_skill("lights", toml='parameters.properties.room.enum = ["hall", "attic"]')
    write_skill("message", toml='parameters.properties.text.type = "string"')
    with JudgeServer(lambda exchange: exchange.answer(sure)) as server:
        outcome = skills("run", asked, "--judge", server.url).json
    assert (outcome["status"], [call["parameters"] for call in outcome["calls"]]) == (status, parameters)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("plan.toml", '[[steps]]\nskill = "echo"\nparams = {}', "plan.toml: Object contains unknown field `params`"),
        ("plan.json", '{"steps": [\n{"skill": echo}]}', "line 2 column 11"),
        ("plan.json", "{}", "has no steps"),
    ],
)
def test_a_mistake_in_a_plan_file_is_named(write_skill, skills, name, text, said):
    write_skill("echo", toml="")
    Path(name).write_text(text)
    result = skills("run", "Go", "--plan", name)
    assert (result.exit_code, said in result.stderr) == (1, True)
