import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

OURS_AND_THE_HOSTS = ("XDG_", "AGENT_JEV_", "TYPESAFE_", "CLAUDE", "CODEX_", "GEMINI_", "QWEN_", "COPILOT_")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has an empty home of its own."""
    path = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(OURS_AND_THE_HOSTS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("USERPROFILE", str(path))
    return path
