"""Starting programs, and the one kind of error that the scripts show without a traceback."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Argv = Sequence[str | Path]


class Failure(Exception):
    """Its message is complete enough to show to the user."""


def show(argv: Argv) -> str:
    return shlex.join(map(str, argv))


def run(argv: Argv, cwd: Path | None = None, env: Mapping[str, str] | None = None,
        timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a program to its end, whatever its status. env adds to our environment."""
    try:
        return subprocess.run(argv, cwd=cwd, env={**os.environ, **(env or {})}, timeout=timeout,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace")
    except subprocess.TimeoutExpired:
        raise Failure(f"no end after {timeout} s: {show(argv)}") from None
    except OSError as error:
        raise Failure(f"cannot start {argv[0]}: {error.strerror}") from None


def require_success(done: subprocess.CompletedProcess[str]) -> None:
    if done.returncode != 0:
        raise Failure(f"status {done.returncode} from {show(done.args)}\n{done.stderr[-4000:]}")


def output_of(argv: Argv, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Runs a program that must succeed."""
    done = run(argv, cwd, env)
    require_success(done)
    return done.stdout
