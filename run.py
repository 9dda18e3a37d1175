"""Sets temos up in `.venv`, if that is not done yet, and runs it.

python3 run.py up       any temos command
python3 run.py test     the tests; further arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / "bin"
SHARING = "--numprocesses=4", "--dist=load", "--maxschedchunk=1"
"""Four test processes keep two cores busy, as many tests wait for servers.

Each takes the next test in turn, or one would get all the slow ones.
"""


def install(lock: str) -> None:
    """Install a lock file's packages, and temos itself, unless they are there already."""
    wanted = (ROOT / lock).read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp, digest = ROOT / ".venv" / f"{lock}.installed", hashlib.sha256(wanted).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {lock} into {ROOT / '.venv'}", file=sys.stderr)
    python = str(PROGRAMS / "python")
    if not (PROGRAMS / "pip").exists():
        venv.create(ROOT / ".venv", with_pip=True, symlinks=True)
    pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*pip, "-r", str(ROOT / lock), "-e", str(ROOT)], check=True, stdout=sys.stderr)
    stamp.write_text(digest)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  # whatever Python is there runs this file
        sys.exit("temos needs Python 3.11 or newer")
    testing = arguments[:1] == ["test"]
    try:
        install("requirements-dev.lock" if testing else "requirements.lock")
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the lines above say why.")
    if testing:
        os.chdir(ROOT)
        os.execv(PROGRAMS / "pytest", ["pytest", *SHARING, *arguments[1:]])
    os.execv(PROGRAMS / "temos", ["temos", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
