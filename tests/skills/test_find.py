"""Finding skills, on the command line and from the gate. The real models are measured by benchmarks/skills.py."""

import json
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wired import Wired

from agent_jev_hooks import paths
from agent_jev_hooks.judge import Misconfigured
from agent_jev_hooks.judge.embedded import embedder, store
from agent_jev_hooks.skills import Registry, Skill
from agent_jev_hooks.skills.text import words

LIBRARY = {
    "weather": "Gives the forecast for a city: rain, wind and temperature.",
    "sales": "Looks up last month's revenue. Do not use it for a forecast of revenue or a forecast of costs.",
    "pdf": "Merges, splits, rotates and watermarks PDF documents, and extracts their tables.",
    "refund": "为客户的订单办理退款。",
    "translate": "在中文和英文之间翻译文本。",
}
ENGLISH = [Skill(name, LIBRARY[name]) for name in ("weather", "sales", "pdf")]
PDF_PROMPT = "Merge these PDF documents, rotate and watermark them, split them and extract the tables"
ON = '[gates.skill_hint]\nmode = "on"'


@pytest.fixture
def library(write_skill):
    def write(under="lib", front=""):
        for name, description in LIBRARY.items():
            write_skill(name, description, under=under, front=front)

    return write


@pytest.fixture
def model(monkeypatch):
    """A model that knows one thing which BM25 cannot: an umbrella has to do with rain."""

    class Model:
        def __init__(self):
            self.read, self.loaded = [], []

        def tokens(self, text, max_tokens=256):
            self.read.append(text)
            seeds = [zlib.crc32(word.encode()) for word in words(text.replace("umbrella", "rain")) or ["-"]]
            rows = np.array([np.random.default_rng(seed).normal(size=256) for seed in seeds], np.float32)
            return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    fake = Model()
    monkeypatch.setattr(store, "has_libraries", lambda: True)
    monkeypatch.setattr(embedder, "load", lambda name: fake.loaded.append(name) or fake)
    return fake


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("merging a document", ["pdf"]),
        ("ＰＤＦ", ["pdf"]),
        ("客户想要退款", ["refund"]),
        ("把这个PDF翻译成中文", ["translate", "pdf"]),
        pytest.param("forecast", ["weather"], id="a-boundary-attracts-nothing"),
        ("what is it", []),
    ],
)
def test_find(library, skills, query, found):
    library()
    assert [match["name"] for match in skills("find", query).json] == found


def test_stdin_gets_one_list_for_each_line(library, skills):
    library()
    lines = skills("find", "-", input="\ufeffrain\r\n\r\n退款\n".encode()).stdout.splitlines()
    assert [[match["name"] for match in json.loads(line)] for line in lines] == [["weather"], [], ["refund"]]


def test_five_at_most_and_a_domain_narrows(write_skill, skills):
    for number in range(7):
        write_skill(f"job-{number}", toml=f'domain = "d{number}"')
    assert [list(match) for match in skills("find", "job").json] == [["name", "score"]] * 5
    assert [match["name"] for match in skills("find", "job", "--domain", "d6").json] == ["job-6"]
    assert "unknown domain" in skills("find", "job", "--domain", "d9").stderr


@given(st.lists(st.text(), max_size=4), st.text())
def test_any_text_can_be_searched(descriptions, query):
    registry = Registry([Skill("-" * (n + 1), text) for n, text in enumerate(descriptions)], models=False)
    scores = [match.score for match in registry.find(query, 3)]
    assert scores == sorted(scores, reverse=True)[:3]


def test_models_find_what_words_miss_and_embed_each_skill_once(model):
    first = Registry(ENGLISH).find("umbrella")
    model.read.clear()
    assert Registry(ENGLISH).find("umbrella") == first
    assert first[0].name == "weather"
    assert set(model.read) == {"", "umbrella"}


def test_a_damaged_cache_is_rebuilt(model):
    first = Registry(ENGLISH).find("umbrella")
    for number, file in enumerate(paths.cache_dir().glob("skill-vectors-*/*/*")):
        file.write_bytes([b"", b"junk" * 512, file.read_bytes()[:515]][number % 3])
    assert Registry(ENGLISH).find("umbrella") == first


def test_chinese_takes_the_multilingual_model(model):
    Registry(ENGLISH).find("明天下雨吗")
    assert model.loaded == [embedder.MULTILINGUAL]


def test_a_chinese_skill_leaves_the_english_ones_to_the_english_models(model, monkeypatch):
    class Ignorant:
        def tokens(self, text, max_tokens=256):
            return model.tokens(text.replace("umbrella", "merges splits").replace("退款", " refund"))

    monkeypatch.setattr(embedder, "load", lambda name: Ignorant() if name == embedder.MULTILINGUAL else model)
    registry = Registry([*ENGLISH, Skill("tuikuan", "退款")])
    matches = registry.find("umbrella")
    assert (matches[0].name, len({match.name for match in matches})) == ("weather", 4)
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert registry.find("refund")[0].name == "tuikuan"


def test_a_failed_download_leaves_bm25(model, monkeypatch, library, skills):
    def offline(name):
        raise Misconfigured("no network")

    monkeypatch.setattr(embedder, "load", offline)
    library()
    result = skills("find", "rain")
    assert (result.json[0]["name"], result.stderr.count("no network")) == ("weather", 1)


@pytest.mark.hosts("claude-code", "codex", "gemini")
def test_the_gate_names_a_clear_fit_once_and_only_when_on(agent, library, model):
    library(agent.project / ".agents/skills")
    library(agent.project / ".claude/skills")
    assert not agent.prompt(PDF_PROMPT)
    agent.configure(ON)
    assert "`pdf`" in agent.prompt(PDF_PROMPT).advice
    assert not agent.prompt(PDF_PROMPT)
    assert model.loaded == []


@pytest.mark.parametrize(
    ("prompt", "under", "front"),
    [
        pytest.param("Rename the tables module", ".claude/skills", "", id="one-shared-word"),
        pytest.param("Merge the documents", ".claude/skills", "", id="two-shared-words"),
        pytest.param(
            "Split the billing service in two, merge the old migrations and index the tables for our nightly export",
            ".claude/skills",
            "",
            id="words-met-by-chance",
        ),
        pytest.param(f"/review {PDF_PROMPT}", ".claude/skills", "", id="a-slash-command"),
        pytest.param(f"Use the pdf skill. {PDF_PROMPT}", ".claude/skills", "", id="already-named"),
        pytest.param(PDF_PROMPT, ".claude/skills/group", "", id="too-deep-for-the-host"),
        pytest.param(PDF_PROMPT, ".gemini/skills", "", id="another-hosts"),
        pytest.param(PDF_PROMPT, ".claude/skills", "disable-model-invocation: true\n", id="for-users-only"),
    ],
)
def test_the_gate_is_otherwise_silent(agent, library, prompt, under, front):
    library(agent.project / under, front)
    agent.configure(ON)
    assert not agent.prompt(prompt)


def test_the_gate_is_silent_between_two_that_fit(agent, library, write_skill):
    library(agent.project / ".claude/skills")
    write_skill("papers", LIBRARY["pdf"], under=agent.project / ".claude/skills")
    agent.configure(ON)
    assert not agent.prompt(PDF_PROMPT)


def test_a_hook_loads_none_of_the_skill_layer_while_the_gate_is_off(home, library):
    wired = Wired(home, resident=False)
    library(wired.project / ".claude/skills")
    wired.add_gate(
        "@gate\ndef on_prompt(event):\n    time.sleep(0.3)\n"
        "    return Advise(f\"loaded={sorted({'agent_jev_hooks.skills', 'yaml', 'numpy'} & set(sys.modules))}\")"
    )
    assert "loaded=[]" in str(wired.send(wired.payload("UserPromptSubmit", prompt=PDF_PROMPT)))
