"""Downloads from the Hugging Face Hub. Its client does the caching, the retries, the mirrors and the progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from agent_jev_hooks.judge.embedded.store import POOLING, SETTINGS, WEIGHTS, Release, say
from agent_jev_hooks.judge.errors import JudgeError, Misconfigured


def look_up(repo: str) -> Release:
    """The newest revision of a model that is not pinned."""
    with _explained(repo):
        info = huggingface_hub.model_info(repo)
    files = {file.rfilename for file in info.siblings or ()}
    weights = next((name for name in WEIGHTS if name in files), None)
    if not weights or not files.issuperset(SETTINGS):
        raise Misconfigured(f"{repo} needs {' and '.join(SETTINGS)}, and one of {', '.join(WEIGHTS)}")
    licence = (info.card_data and info.card_data.license) or "not stated"
    extras = tuple(name for name in (POOLING, f"{weights}_data") if name in files)
    return Release(repo, info.sha or "main", str(licence), weights, extras)


def fetch(release: Release) -> Path:
    """The folder in the Hub's cache that holds the release's files, after downloading those it lacks."""
    repo, revision = release.repo, release.revision
    with _explained(repo):
        missing = [name for name in release.files if not _is_cached(release, name)]
        plans = [huggingface_hub.hf_hub_download(repo, name, revision=revision, dry_run=True) for name in missing]
        if plans:
            megabytes = sum(plan.file_size or 0 for plan in plans) / 1e6
            say(f"fetching {repo} from the Hugging Face Hub, once: {megabytes:.0f} MB, licence {release.licence}")
        files = [
            huggingface_hub.hf_hub_download(repo, name, revision=revision, tqdm_class=_Bar) for name in release.files
        ]
    return Path(files[0]).parent


class _Bar(tqdm):
    """The client's bar shows only on a terminal. An agent or a log should see progress too, though less often."""

    def __init__(self, **options: Any) -> None:
        options |= {"disable": False, "mininterval": 0.2 if sys.stderr.isatty() else 10}
        super().__init__(**options)  # type: ignore[no-untyped-call]


def _is_cached(release: Release, name: str) -> bool:
    return isinstance(huggingface_hub.try_to_load_from_cache(release.repo, name, revision=release.revision), str)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    """A model that cannot be had fails every request alike, so a batch should stop and not try for each item."""
    try:
        yield
    except JudgeError:
        raise
    except (HFValidationError, RepositoryNotFoundError):
        raise Misconfigured(f"{repo} is neither a folder nor a model that the Hugging Face Hub lets you read") from None
    except Exception as error:  # The client lets through the errors of whichever HTTP and storage libraries it uses.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise Misconfigured(
            f"could not fetch {repo} ({cause}). Try again, set HF_ENDPOINT to a mirror, or name a model folder"
        ) from None
