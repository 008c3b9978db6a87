import json
from pathlib import Path

import pytest

LIGHTS = """
    parameters.properties.room.enum = ["hall", "attic"]
    examples = [{ request = "Dim the lights in the hall", parameters = { room = "hall" } }]
"""


@pytest.fixture(autouse=True)
def lights(write_skill):
    return write_skill("lights", "Switches and dims lamps.", toml=LIGHTS)


def write_cases(*cases):
    Path("cases.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, cases)), "utf-8")
    return "cases.jsonl"


def passed(result):
    return {kind: total["passed"] for kind, total in result.json["totals"].items()}


def test_nothing_runs_unless_asked(lights, skills):
    (lights / "run.py").write_text("open('ran', 'w'); print('no result')")
    assert passed(skills("eval")) == {"chosen": 1, "parameters": 1}
    assert not (lights / "ran").exists()
    assert passed(skills("eval", "--execute"))["parseable"] == 0


def test_a_planners_parameters_are_compared(skills):
    Path("p.py").write_text("plan = lambda _: {'steps': [{'skill': 'lights', 'parameters': {'room': 'attic'}}]}")
    assert passed(skills("eval", "--planner", "p.py:plan")) == {"chosen": 1, "parameters": 0}


def test_tasks_check_status_calls_and_reply(skills):
    task = {"request": "Dim", "plan": {"steps": [{"skill": "lights"}], "reply": "Dimmed."}}
    cases = write_cases(task | {"skills": ["lights"], "reply": "Dimmed"}, task | {"skills": []}, task | {"reply": "No"})
    checks = skills("eval", cases, "--execute").json["checks"]
    assert [check["passed"] for check in checks if check["kind"] == "task"] == [True, False, False]


def test_only_what_got_worse_is_a_regression(write_skill, skills):
    cases = write_cases({"query": "Brighter, please", "skill": "lights"})
    skills("eval", cases, "--save", "base.json")
    saved = Path("base.json").read_text()
    write_skill("oven", "Bakes.")
    assert skills("eval", cases, "--baseline", "base.json").exit_code == 0
    write_skill("hall", "Dims the hall lights.")
    result = skills("eval", cases, "--baseline", "base.json", "--save", "base.json")
    assert (result.exit_code, result.json["confusions"]) == (1, [{"skill": "lights", "chosen": "hall", "count": 1}])
    assert Path("base.json").read_text() == saved


def test_a_new_overlap_fails_even_if_it_takes_no_case(write_skill, skills):
    skills("eval", "--save", "base.json")
    write_skill("lamps", "Switches and dims lamps.")
    assert skills("eval", "--baseline", "base.json").json["regressions"] == ["lamps and lights now overlap"]


def test_a_check_cannot_pass_by_being_skipped(skills):
    skills("eval", "--execute", "--save", "base.json")
    assert "parseable is no longer checked" in skills("eval", "--baseline", "base.json").json["regressions"][0]


@pytest.mark.parametrize(("change", "said"), [({"version": 2}, "version is 2"), ({"ranking": "models"}, "`local`")])
def test_an_incomparable_baseline_is_refused(skills, change, said):
    skills("eval", "--save", "base.json")
    Path("base.json").write_text(json.dumps(json.loads(Path("base.json").read_text()) | change))
    result = skills("eval", "--baseline", "base.json")
    assert (result.exit_code, said in result.stderr) == (1, True)


def test_cases_may_come_from_a_spreadsheet(skills):
    Path("cases.csv").write_text(
        "\ufeffOur cases\r\nRequest;Skill;Reply\r\nDim it, please;lights;\r\nDim;ligths;\r\n", "utf-8"
    )
    result = skills("eval", "cases.csv")
    assert result.json["totals"]["chosen"] == {"passed": 2, "of": 3}
    assert "did you mean `lights`" in result.stderr


def test_a_bad_case_is_named_by_its_place(skills):
    assert "cases.jsonl, case 2" in skills("eval", write_cases({"request": "a", "skill": "lights"}, {"skil": 1})).stderr
