"""A virtual environment with pip in it, made with the standard library alone."""

import hashlib
import importlib.util
import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urljoin
from urllib.request import urlopen

REPOSITORY = Path(__file__).resolve().parents[1]
WINDOWS = sys.platform == "win32"


class SetupError(Exception):
    """The text names the cause and the fix."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def project_table() -> dict[str, Any]:
    table: dict[str, Any] = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    return table


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = self.program("python")

    def program(self, name: str) -> Path:
        return self.folder / "Scripts" / f"{name}.exe" if WINDOWS else self.folder / "bin" / name

    def ask(self, *arguments: str | Path) -> str | None:
        """What the environment's Python prints for these arguments, or None if it fails."""
        try:
            return _run(self.python, "-I", *arguments)
        except (OSError, SetupError):
            return None

    def ensure(self) -> None:
        """Keep an environment that works, with all that the user has added to it. Otherwise make one."""
        if self.ask("-c", "import pip") is not None:
            return
        if self.folder.exists() and any(self.folder.iterdir()) and not (self.folder / "pyvenv.cfg").exists():
            raise SetupError(f"{self.folder} is in the way, and is not a virtual environment. Move it.")
        say(f"Making an environment in {self.folder}")
        venv.create(self.folder, clear=True, symlinks=not WINDOWS)
        if self.ask("-m", "ensurepip", "--default-pip") is None:  # Debian leaves it to the package python3-venv.
            self._fetch_pip()

    def install(self, *arguments: str | Path) -> None:
        """Compiling would take half the time, mostly for modules that we never import."""
        options = ["--disable-pip-version-check", "--no-input", "--no-user", "--prefer-binary", "--no-compile"]
        _run(self.python, "-I", "-m", "pip", "install", *options, *arguments)

    def _fetch_pip(self) -> None:
        if importlib.util.find_spec("pip"):  # It knows the user's mirror and proxy.
            _run(sys.executable, "-m", "pip", "--python", self.python, "install", "--no-input", "pip")
            return
        with TemporaryDirectory() as folder:
            wheel = _download_pip(Path(folder))
            _run(self.python, "-I", wheel / "pip", "install", "--no-index", wheel)


def _download_pip(folder: Path) -> Path:
    """The last release of pip that every Python we support can run."""
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    try:
        with urlopen(page, timeout=60) as response:
            link = re.search(r'href="([^"#]*?(pip-25\.3-py3-none-any\.whl))#sha256=(\w+)', response.read().decode())
            page = response.url
        if not link:
            raise OSError("the index does not list it")
        with urlopen(urljoin(page, link[1]), timeout=60) as response:
            data = response.read()
        if hashlib.sha256(data).hexdigest() != link[3]:
            raise OSError("the download is damaged")
    except OSError as error:
        raise SetupError(f"This Python has no pip, and fetching it failed: {error}. Install python3-venv.") from None
    (folder / link[2]).write_bytes(data)
    return folder / link[2]


def _run(*argv: str | Path) -> str:
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise SetupError(
            "\n".join(done.stderr.strip().splitlines()[-25:]) or f"{argv[0]} exited with {done.returncode}."
        )
    return done.stdout.strip()
