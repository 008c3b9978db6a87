from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

LONG = "Turns the notes of a meeting into a list of actions, each with its owner and the date that was agreed on."
BOUNDED = f"{LONG} Not for agendas."


def rules(result, level):
    return {finding["rule"] for finding in result.json if finding["level"] == level}


@pytest.fixture
def lint_text(skills, project):
    def lint(text, name="notes"):
        (project / "lib" / name).mkdir(parents=True, exist_ok=True)
        (project / "lib" / name / "SKILL.md").write_bytes(text if isinstance(text, bytes) else text.encode())
        return skills("lint")

    return lint


def test_our_own_skill_is_clean(skills):
    result = skills("lint", dirs=[Path(__file__).parents[2] / "skills"])
    assert (result.exit_code, result.json) == (0, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("# Notes", "must start with YAML front matter"),
        ("---\nname: notes\n", "must start with YAML front matter"),
        ("---\n- a\n---\n", "must be a mapping"),
        ("---\nname: notes\ndescription: Use when: asked\n---\n", "line 3 is not valid YAML"),
        ("---\nname: notes\nname: notes\ndescription: x\n---\n", "repeats the key name"),
        ("---\nname: notes\n---\n", "needs a description"),
        ("---\ndescription: x\n---\n", "needs a name"),
        ("---\nname: [notes]\ndescription: x\n---\n", "needs a name"),
        ("---\nname: other\ndescription: x\n---\n", "must equal the folder's"),
        ("---\nname: no--tes\ndescription: x\n---\n", "single inner hyphens"),
        ("---\nname: notes\ndescription: x\nversion: 1\n---\n", "has no version"),
        ("\ufeff---\nname: notes\ndescription: x\n---\n", "byte order mark"),
        pytest.param(f"---\nname: notes\ndescription: {'x' * 1025}\n---\n", "1025 characters", id="long"),
        pytest.param(f"---\nname: {'[' * 60}{']' * 60}\n---\n", "nested too deeply", id="deep"),
        pytest.param("---\nname: notes\n---\n".encode("utf-16"), "save it as UTF-8", id="utf-16"),
    ],
)
def test_format_errors(lint_text, text, said):
    result = lint_text(text)
    assert result.exit_code == 1
    assert said in result.stdout


@pytest.mark.parametrize(
    ("name", "rest"),
    [
        ("2048", f"description: {BOUNDED}"),
        ("笔记", f"description: >\r\n  {BOUNDED}"),
        ("notes", f"description: {BOUNDED} --- really\nmetadata: {{a: b}}"),
        (
            "notes",
            "description: 把会议记录整理成行动清单，列出每项行动的负责人和约定的日期。"
            "在会议结束、需要跟进时使用。不适用于编写议程。",
        ),
    ],
)
def test_valid_files_are_clean(lint_text, name, rest):
    assert lint_text(f"---\nname: {name}\n{rest}\n---\n", name).json == []


@pytest.mark.parametrize(
    ("description", "toml", "warned"),
    [
        ("Lists actions. Not for agendas.", None, {"short-description"}),
        (LONG, None, {"no-boundary"}),
        (f"{BOUNDED} Reads a MOM.", None, {"abbreviation"}),
        (f"{BOUNDED} Reads minutes of meeting (MOM) as JSON. A MOM is short.", None, set()),
        (BOUNDED, "parameters.properties.when = {}", {"parameter-description", "parameter-example"}),
        (BOUNDED, 'parameters.properties.usr_id = {description = "Who.", examples = [1]}', {"abbreviation"}),
    ],
)
def test_misuse_is_a_warning(write_skill, skills, description, toml, warned):
    write_skill("notes", description, toml=toml)
    result = skills("lint")
    assert (result.exit_code, rules(result, "warning")) == (0, warned)
    assert skills("lint", "--strict").exit_code == bool(warned)


@pytest.mark.parametrize(
    ("toml", "rule"),
    [
        ('parameters.properties.a.type = "text"', "schema"),
        ('parameters.month.type = "string"', "schema"),
        ('examples = [{request = "Go", parameters = {a = 1}}]', "example"),
        ('dependencies = ["notes"]', "registry"),
        ("version = ", "unreadable"),
    ],
)
def test_manifest_errors(write_skill, skills, toml, rule):
    write_skill("notes", toml=toml)
    assert rules(skills("lint"), "error") == {rule}


def test_overlap_names_the_pair_but_spares_variants(write_skill, skills):
    write_skill("notes", BOUNDED, toml=f'variants = [{{name = "brief", description = "{BOUNDED}", fixed = {{}}}}]')
    write_skill("other")
    assert skills("lint").json == []
    write_skill("minutes", BOUNDED.replace("Turns", "Converts"))
    assert "minutes and notes describe nearly the same job" in skills("lint").stdout


@pytest.mark.parametrize("under", ["lib/outer", "lib/a/b/c/d/e/f/g"])
def test_no_skill_is_too_far_down(write_skill, skills, under):
    write_skill("outer")
    write_skill("Inner", BOUNDED, under=under)
    assert rules(skills("lint"), "error") == {"name"}


def test_overlaps_are_found_across_a_large_library(write_skill, skills):
    for number in range(300):
        write_skill(f"s{number:03}", f"word{number % 298} other{number % 298}")
    pairs = [finding["message"][:13] for finding in skills("lint").json if finding["rule"] == "overlap"]
    assert pairs == ["s000 and s298", "s001 and s299"]


def test_a_folder_with_no_skill_is_an_error(project, skills):
    (project / "lib").mkdir()
    assert skills("lint").exit_code == 1


@given(st.lists(st.sampled_from([*":-?[]{}&*!|>'\"#\n \t\0é", "name", "description", "metadata", ": ", "notes", "\n"])))
def test_any_front_matter_gets_a_verdict(lint_text, pieces):
    result = lint_text(f"---\n{''.join(pieces)}\n---\n")
    assert result.exit_code == bool(rules(result, "error"))
