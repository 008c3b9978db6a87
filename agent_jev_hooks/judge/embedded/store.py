"""Where models come from, and where they are kept once they are ready to run. Importing this needs no extra."""

import hashlib
import json
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock, Timeout

from agent_jev_hooks import paths
from agent_jev_hooks.judge.errors import Misconfigured

FORMAT = 2
"""Part of each prepared folder's name. Raise it when the graph builder's output changes."""

LIBRARIES = ("huggingface_hub", "numpy", "onnx", "onnxruntime", "safetensors", "tokenizers")
SETTINGS = ("config.json", "tokenizer.json")
POOLING = "1_Pooling/config.json"
WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model.safetensors")
"""The files that weights are looked for in, best first."""


@dataclass(frozen=True)
class Release:
    """One revision of a model on the Hugging Face Hub."""

    repo: str
    revision: str
    licence: str
    weights: str = "model.safetensors"
    extras: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return (*SETTINGS, *self.extras, self.weights)


ENGLISH_NLI = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
MULTILINGUAL_NLI = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
ENGLISH_EMBEDDER = "Xenova/all-MiniLM-L6-v2"
LARGE_ENGLISH_EMBEDDER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_SOME_NON_COMMERCIAL = "MIT; some of its training data is non-commercial"
PINNED = {
    release.repo: release
    for release in (
        Release(ENGLISH_NLI, "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", _SOME_NON_COMMERCIAL),
        Release(MULTILINGUAL_NLI, "b5113eb38ab63efdd7f280f8c144ea8b13f978ce", _SOME_NON_COMMERCIAL),
        Release(
            ENGLISH_EMBEDDER, "751bff37182d3f1213fa05d7196b954e230abad9", "Apache-2.0", "onnx/model_quantized.onnx"
        ),
        Release(LARGE_ENGLISH_EMBEDDER, "e8c3b32edf5434bc2275fc9bab85f82640a19130", "Apache-2.0"),
        Release(MULTILINGUAL_EMBEDDER, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", "Apache-2.0"),
    )
}


@dataclass(frozen=True)
class Prepared:
    folder: Path
    """Holds `config.json` and `tokenizer.json`."""
    graph: Path


def has_libraries() -> bool:
    return all(map(find_spec, LIBRARIES))


def require_libraries() -> None:
    if not has_libraries():
        raise Misconfigured(
            "the embedded models need their libraries, the extra agent-jev-hooks[local]: "
            'run the installer again without --no-local, or `pip install ".[local]"` in a clone'
        )


def version(model: str) -> str:
    """A name for `model` that changes with its pinned revision, or with the files of a user's folder."""
    return _home(model).name


def is_ready(model: str) -> bool:
    """Whether `model`, a Hub name or a folder, can be loaded with no download."""
    return has_libraries() and (_folder(model).is_dir() or _home(model).is_dir())


def prepare(model: str) -> Prepared:
    """The files of `model`, a Hub name or a folder, fetched and converted first if need be."""
    require_libraries()
    folder = _folder(model)
    if folder.is_dir() and (weights := _weights(folder)).suffix == ".onnx":
        return Prepared(folder, weights)
    home = _home(model)
    if not home.is_dir():
        try:
            _install(model, home)
        except OSError as error:
            raise Misconfigured(f"cannot keep {model} in {home.parent}: {error}") from None
    return Prepared(home, _weights(home))


def say(message: str) -> None:
    print(f"agent-jev: {message}", file=sys.stderr, flush=True)


def _folder(model: str) -> Path:
    return Path(model).expanduser().absolute()


def _weights(folder: Path) -> Path:
    for name in SETTINGS:
        if not (folder / name).is_file():
            raise Misconfigured(f"the model folder {folder} has no {name}")
    for name in WEIGHTS:
        if (folder / name).is_file():
            return folder / name
    raise Misconfigured(f"the model folder {folder} has none of {', '.join(WEIGHTS)}")


def _home(model: str) -> Path:
    """The prepared copy's folder."""
    folder = _folder(model)
    if folder.is_dir():
        files = [folder / name for name in (*SETTINGS, POOLING, *WEIGHTS) if (folder / name).is_file()]
        source = repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    else:
        source = f"{model}@{PINNED[model].revision}" if model in PINNED else model
    digest = hashlib.sha256(f"{FORMAT} {source}".encode()).hexdigest()[:12]
    return paths.cache_dir() / "models" / f"{folder.name}-{digest}"


def _install(model: str, home: Path) -> None:
    """One process prepares a draft and renames it, so `home` is whole or absent whenever the work is cut short."""
    home.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.with_name(f"{home.name}.lock"))
    try:
        lock.acquire(timeout=2)
    except Timeout:
        say(f"waiting for another process to prepare {model}")
        lock.acquire()
    draft = home.with_name(f"{home.name}.draft")
    try:
        if not home.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
            _prepare_in(draft, model)
            draft.rename(home)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        lock.release()


def _prepare_in(draft: Path, model: str) -> None:
    from safetensors import SafetensorError

    from agent_jev_hooks.judge.embedded import graph, hub

    source = _folder(model)
    if source.is_dir():
        weights = _weights(source)
    else:
        release = PINNED.get(model) or hub.look_up(model)
        source = hub.fetch(release)
        weights = source / release.weights
    copied = [source / name for name in (*SETTINGS, POOLING)]
    if weights.suffix == ".onnx":
        copied += [weights, weights.with_name(f"{weights.name}_data")]
    for file in filter(Path.is_file, copied):
        copy = draft / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    if weights.suffix != ".onnx":
        say(f"converting {model} for onnxruntime, once")
        try:
            graph.build(json.loads((source / "config.json").read_bytes()), weights, draft / "model.onnx")
        except (ValueError, TypeError, SafetensorError) as error:
            raise Misconfigured(
                f"cannot convert {model}: {error}. A model exported to ONNX needs no converting"
            ) from None
