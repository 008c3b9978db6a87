"""The samples in the pages on gates and config run as printed."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "docs/writing-gates.md", "docs/configuration.md"]


def samples(language, *pages):
    text = "\n".join((ROOT / page).read_text("utf-8") for page in pages or PAGES)
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def with_samples(resident):
    for source in samples("python"):
        resident.write(resident.config / re.match(r"# (gates/\w+\.py)\n", source)[1], source)
    return resident


def test_the_python_samples_pass_the_sample_tests(with_samples):
    assert "11 passed" in with_samples.cli("gates", "test").stdout


def test_the_config_samples_have_no_mistake(with_samples):
    for number, source in enumerate(samples("toml")):
        with_samples.write(with_samples.config / f"gates/{number}.toml", source)
    assert "migrations" in with_samples.cli("gates", "list").stdout
    assert "no-force-push" in with_samples.before("cd x && git push origin main -f")
    assert "generated" in with_samples.before("echo x > src/generated/api.py")


def test_the_first_gate_is_made_as_the_page_says(resident):
    lines = samples("sh", "docs/writing-gates.md")[0].splitlines()
    outputs = [resident.cli(*shlex.split(line, comments=True)[1:]).stdout for line in lines]
    assert "db-hints: A table is missing" in outputs[2]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
