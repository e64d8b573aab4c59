"""same_as_plain.py OUT ARGUMENTS...: OUT must behave as OUT.plain does. See lit.cfg.py."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TIME_LIMIT_SECONDS = 120


def observe(argv, stdin):
    """Returns what must be equal in both programs, and stderr."""
    options = ":".join(filter(None, ["skip_unchanged=0", os.environ.get("TWINCALL_OPTIONS"),
                                     "exitcode=0"]))
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(argv, cwd=folder, env={**os.environ, "TWINCALL_OPTIONS": options},
                              input=stdin, capture_output=True, timeout=TIME_LIMIT_SECONDS)
        files = {str(path.relative_to(folder)): path.read_bytes()
                 for path in Path(folder).rglob("*") if path.is_file()}
    return {"status": done.returncode, "stdout": done.stdout, "files": files}, done.stderr


def main(program, *arguments):
    program = os.path.abspath(program)
    stdin = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    plain, _ = observe([f"{program}.plain", *arguments], stdin)
    shadow, stderr = observe([program, *arguments], stdin)
    sys.stdout.buffer.write(shadow["stdout"])
    sys.stdout.buffer.flush()
    sys.stderr.buffer.write(stderr)
    sys.stderr.buffer.flush()
    differences = [f"same_as_plain.py: not the same {what}\n"
                   f"  plain:  {plain[what]!r}\n  shadow: {shadow[what]!r}"
                   for what in plain if plain[what] != shadow[what]]
    if differences:
        sys.exit("\n".join(differences))


main(*sys.argv[1:])
