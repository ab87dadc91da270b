"""The first release, taken from git, for measuring beside today's code."""

import io
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

COMMIT = "051f61e"


@contextmanager
def first_release() -> Iterator[dict[str, str]]:
    """An environment in which Python imports that mmtau."""
    archive = subprocess.run(["git", "archive", COMMIT], cwd=Path(__file__).parents[1], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(Path(folder, "mmtau"), filter="data")
        yield os.environ | {"PYTHONPATH": folder}
