"""Defining, discovering and registering skills."""

import shutil
from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_jev_hooks.skills import Plan, Registry, Skill, SkillError, Step, run, skill

REPORT = """
    [parameters]
    required = ["period", "region"]
    properties.period = { enum = ["day", "week"] }
    properties.region = { type = "string" }
    [[variants]]
    name = "weekly-report"
    description = "Reports on a week."
    fixed = { period = "%s" }
"""


def names(result):
    return [found["name"] for found in result.json]


def test_list_shows_every_field(write_skill, skills):
    write_skill("base")
    write_skill(
        "top", front="metadata:\n  version: 1.10\n", toml='domain="ops"\npermissions=["x"]\ndependencies=["base"]'
    )
    base, top = skills("list").json
    assert not base["runnable"]
    assert (top["version"], top["domain"], top["permissions"], top["dependencies"]) == ("1.10", "ops", ["x"], ["base"])


def test_hosts_folders_are_searched_and_copies_count_once(write_skill, skills, home):
    shutil.copytree(write_skill("ours", under=".agents/skills", toml=""), ".claude/skills/ours")
    write_skill("mine", under=home / ".codex/skills")
    write_skill("elsewhere")
    result = skills("list", dirs=())
    assert (names(result), result.stderr) == (["mine", "ours"], "")


def test_a_broken_skill_costs_only_itself_and_its_dependants(write_skill, skills):
    write_skill("fine")
    write_skill("broken", toml="comand = 1")
    write_skill("needy", toml='dependencies = ["broken"]')
    write_skill("fine", "Another skill by that name.", under="lib/more")
    result = skills("list")
    assert names(result) == ["fine"]
    assert all(text in result.stderr for text in ("comand", "missing dependency: needy -> broken", "is taken"))


def test_files_saved_on_windows_read_the_same(write_skill, skills):
    folder = write_skill("report", "报表。 Reports.", toml=REPORT % "week")
    clean = skills("list").json
    for file in (folder / "SKILL.md", folder / "skill.toml"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_text("utf-8").replace("\n", "\r\n").encode())
    assert skills("list").json == clean


def test_a_variant_fixes_its_parameters_for_good(write_skill, run_plan):
    write_skill("report", toml=REPORT % "week")
    outcome = run_plan({"skill": "weekly-report", "parameters": {"region": "north"}})
    assert outcome["calls"][0]["result"]["data"] == {"region": "north", "period": "week"}
    assert run_plan({"skill": "weekly-report", "parameters": {"region": "n", "period": "day"}})["status"] == "invalid"


def test_a_variant_cannot_fix_a_bad_value(write_skill, skills):
    write_skill("report", toml=REPORT % "year")
    assert "'year' is not one of" in skills("lint").stdout


def test_a_typed_function_is_a_skill():
    class Size(msgspec.Struct):
        width: int

    @skill(version="2")
    def draw_box(size: Size, line: Annotated[Literal["thin", "bold"], msgspec.Meta(description="Its edge.")] = "thin"):
        """Draws a box."""
        return {"area": size.width**2, "line": line}

    def call(name, **parameters):
        registry = Registry([draw_box, draw_box.variant("bold-box", "A bold box.", {"line": "bold"})])
        return run("", registry, Plan([Step(name, parameters)])).calls[0]

    assert (draw_box.name, draw_box.description, draw_box.version) == ("draw-box", "Draws a box.", "2")
    assert draw_box.properties["line"]["description"] == "Its edge."
    assert call("draw-box", size={"width": 3}).result.data == {"area": 9, "line": "thin"}
    assert call("bold-box", size={"width": 1}).result.data["line"] == "bold"
    assert call("draw-box", size={"width": "3"}).status == "invalid"


def test_an_untyped_parameter_is_refused():
    with pytest.raises(SkillError, match="must have a type"):
        skill()(lambda size: size)


def test_plugins_offer_skills_and_a_broken_one_costs_only_its_own(project, monkeypatch, skills):
    (project / "team-1.dist-info").mkdir()
    (project / "team-1.dist-info/METADATA").write_text("Name: team\nVersion: 1")
    (project / "team-1.dist-info/entry_points.txt").write_text(
        "[agent_jev_skills]\nteam = greeting_skills\nbad = no_such"
    )
    (project / "greeting_skills.py").write_text(
        "from agent_jev_hooks.skills import Skill, hookimpl\n"
        "@hookimpl\ndef agent_jev_skills():\n    yield Skill('greet', 'Greets.')"
    )
    monkeypatch.syspath_prepend(project)
    result = skills("list", dirs=())
    assert names(result) == ["greet"]
    assert "plugin bad failed" in result.stderr
    assert skills("lint", dirs=()).exit_code == 1


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        ([Skill("a", "Again.")], "the name a is taken"),
        ([Skill("b", "", dependencies=["z"])], "missing dependency: b -> z"),
        ([Skill("b", "", dependencies=["c"]), Skill("c", "", dependencies=["b"])], "circular dependency: b -> c -> b"),
    ],
)
def test_a_refused_registration_changes_nothing(more, problem):
    registry = Registry([Skill("a", "")])
    with pytest.raises(SkillError, match=problem):
        registry.register(Skill("fine", ""), *more)
    assert [found.name for found in registry] == ["a"]


def test_unregistering_keeps_dependencies_and_search_true():
    registry = Registry([Skill("top", "Paints walls.", dependencies=["base"]), Skill("base", "Mixes colours.")])
    assert registry.find("paint")[0].name == "top"
    with pytest.raises(SkillError, match="top would lack it"):
        registry.unregister("base")
    registry.unregister("top")
    assert registry.find("paint") == []


@given(st.dictionaries(st.sampled_from("abcd"), st.lists(st.sampled_from("abcde"), max_size=2)))
def test_a_library_is_accepted_exactly_when_it_can_be_ordered(needs):
    met = set()
    for _ in needs:
        met |= {name for name, wanted in needs.items() if met.issuperset(wanted)}
    library = [Skill(name, "", dependencies=wanted) for name, wanted in needs.items()]
    if met == set(needs):
        assert len(Registry(library)) == len(needs)
    else:
        with pytest.raises(SkillError, match="dependency"):
            Registry(library)
