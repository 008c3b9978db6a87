"""Where our files are."""

from pathlib import Path

import platformdirs

NAME = "agent-jev"
PROJECT_FOLDER = ".agent-jev"


def config_dir() -> Path:
    return platformdirs.user_config_path(NAME, appauthor=False)


def state_dir() -> Path:
    return platformdirs.user_state_path(NAME, appauthor=False)


def cache_dir() -> Path:
    return platformdirs.user_cache_path(NAME, appauthor=False)


def project_root(folder: Path) -> Path:
    """The nearest folder upwards that holds `.agent-jev` or `.git`, else `folder` itself."""
    for candidate in (folder, *folder.parents):
        if (candidate / PROJECT_FOLDER).exists() or (candidate / ".git").exists():
            return candidate
    return folder
