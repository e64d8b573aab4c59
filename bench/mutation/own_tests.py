"""Whether a package's own tests notice a mutant."""

import shutil
from pathlib import Path

from libraries import Build
from process import Failure, output_of, run

SECONDS = "60"  # each step takes under a third of that, unless a mutant hangs


def configure(build: Build, original: Path, copy: Path) -> None:
    if copy.exists():
        return
    shutil.copytree(original, copy)
    try:
        output_of(build.configure, cwd=copy)
    except Failure:
        shutil.rmtree(copy)
        raise


def pass_with(build: Build, copy: Path, name: str, text: bytes) -> bool:
    """Runs the tests while one file of the configured copy holds this text."""
    before = (copy / name).read_bytes()
    (copy / name).write_bytes(text)
    try:
        return all(run(["timeout", SECONDS, *command], cwd=copy).returncode == 0
                   for command in build.tests)
    finally:
        (copy / name).write_bytes(before)
