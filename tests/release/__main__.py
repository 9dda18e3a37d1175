"""`python -m tests.release` writes the kept files of the version in pyproject.toml anew.

It exits with 1 if they leave a table or a part of the model format out: extend them then.
"""

import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release import backup, models

TESTS = Path(__file__).parents[1]

if __name__ == "__main__":
    version = tomllib.loads((TESTS.parent / "pyproject.toml").read_text())["project"]["version"]
    with TemporaryDirectory() as scratch:
        lacking = [
            *models.write(TESTS / "indexing" / "released" / version, Path(scratch)),
            *backup.write(TESTS / "store" / "released" / f"{version}.backup", Path(scratch)),
        ]
    print(f"Wrote the models and the backup of {version}.")
    sys.exit(f"Not covered: {', '.join(lacking)}" if lacking else 0)
