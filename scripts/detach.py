"""What `launch.cmd` runs to start a plugin's set-up, since cmd's `start` would pass on the host's pipes."""

import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (any Python on PATH may be tried)
    sys.exit(1)
if sys.platform == "win32":
    installer = Path(__file__).resolve().with_name("install.py")
    subprocess.Popen(
        [sys.executable, "-E", "-s", "-B", installer, "--plugin"],
        cwd=installer.anchor,  # Windows cannot delete a folder that a process is in.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP,
    )
