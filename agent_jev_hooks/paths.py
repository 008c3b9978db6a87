"""Where our files are."""

import os
from pathlib import Path

import platformdirs

NAME = "agent-jev"
PROJECT_FOLDER = ".agent-jev"


def config_dir() -> Path:
    return Path(os.environ.get("AGENT_JEV_CONFIG_DIR") or platformdirs.user_config_dir(NAME, appauthor=False))


def state_dir() -> Path:
    return Path(os.environ.get("AGENT_JEV_STATE_DIR") or platformdirs.user_state_dir(NAME, appauthor=False))


def cache_dir() -> Path:
    return platformdirs.user_cache_path(NAME, appauthor=False)


def project_root(folder: Path) -> Path:
    """The nearest folder upwards that holds `.agent-jev` or `.git`, else `folder` itself."""
    for candidate in (folder, *folder.parents):
        if os.path.exists(candidate / PROJECT_FOLDER) or os.path.exists(candidate / ".git"):
            return candidate
    return folder
