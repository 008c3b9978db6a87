"""Running a skill's command: parameters as JSON on stdin, a result as JSON on stdout."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from agent_jev_hooks import paths
from agent_jev_hooks.skills.definition import Json, Result, SkillError
from agent_jev_hooks.skills.reading import MAX_BYTES, blaming


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    """Run with no shell. `{python}` stands for our own interpreter."""
    folder: Path
    timeout: float
    project: Path | None = None
    """The project that must be trusted first, if the skill is a project's own."""

    def refusal(self) -> str | None:
        from agent_jev_hooks.trust import is_trusted

        if self.project is None or is_trusted(self.project, self.folder):
            return None
        return f"{self.folder} is this project's own, and is new or has changed. Read it, then run `agent-jev trust`."

    def __call__(self, parameters: Json) -> Result:
        """Raises `SkillError` unless the command printed a result."""
        if refusal := self.refusal():
            raise SkillError(refusal)
        # Files, not pipes: a child that the command leaves behind cannot hold them open against us.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            stdin.write(msgspec.json.encode(parameters))
            stdin.seek(0)
            code = self._execute(stdin, out, err)
            output, complaint = _text(out), _text(err).strip()[-500:]
        try:
            with blaming("its output is not JSON of {status, data, message}"):
                result = msgspec.json.decode(output, type=Result)
        except SkillError:
            if code == 0:
                raise
        else:
            if code == 0 or result.status == "error":
                return result
        raise SkillError(f"it exited with {code}: {complaint or output.strip()[-500:] or 'no output'}")

    def _execute(self, stdin: IO[bytes], out: IO[bytes], err: IO[bytes]) -> int:
        words = [sys.executable if word == "{python}" else word for word in self.words]
        env = os.environ | {"AGENT_JEV_CWD": os.getcwd(), "PYTHONUTF8": "1"}
        if self.project:  # Trust does not pin `__pycache__`, so Python must not load what lies there.
            env["PYTHONPYCACHEPREFIX"] = str(paths.cache_dir() / "skill-bytecode")
        with blaming(f"cannot start {words[0]}"):
            process = subprocess.Popen(
                words, stdin=stdin, stdout=out, stderr=err, cwd=self.folder, env=env, start_new_session=True
            )
        deadline = time.monotonic() + self.timeout
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
                if max(os.fstat(file.fileno()).st_size for file in (out, err)) > MAX_BYTES:
                    raise SkillError(f"it printed more than {MAX_BYTES >> 20} MB")
                if process.returncode is not None:
                    return process.returncode
                if time.monotonic() > deadline:
                    raise SkillError(f"it did not end within its timeout of {self.timeout:g} s")
        finally:
            if process.returncode is None:
                _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_BYTES).decode("utf-8-sig", errors="replace")
