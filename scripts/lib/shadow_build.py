"""Builds plain and shadow programs, and skips a build whose inputs have not changed."""

import hashlib
import os
import shlex
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from process import ROOT, Failure, output_of, require_success, run


@dataclass(frozen=True)
class Revision:
    folder: Path  # the compiler runs here
    sources: Sequence[str]
    flags: Sequence[str]

    def files(self) -> list[Path]:
        sources = [self.folder / source for source in self.sources]
        headers = {header for source in sources for header in source.parent.glob("*.h")}
        return [*sources, *sorted(headers)]


def stamp_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.stamp")


def make(output: Path, words: Sequence[str], files: Sequence[Path],
         action: Callable[[], None]) -> Path:
    """Runs action, unless output was last made from the same words and the same file contents."""
    digest = hashlib.sha256(shlex.join(words).encode())
    for file in files:
        digest.update(file.read_bytes())
    stamp = stamp_of(output)
    if output.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest():
        return output
    stamp.unlink(missing_ok=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    action()
    print(f"Built {output} in {time.monotonic() - start:.1f} s", flush=True)
    stamp.write_text(digest.hexdigest())
    return output


class Builder:
    def __init__(self, twincall: Path | None) -> None:
        """Without a path to the command, builds the one in this checkout."""
        if twincall is None:
            twincall = Path(output_of([ROOT / "scripts/build"]).strip(), "bin/twincall")
        elif not twincall.is_file():
            raise Failure(f"there is no twincall command at {twincall}")
        command = twincall.resolve()
        self.cc, self.cflags, self.ldflags, (plugin,) = (
            shlex.split(output_of([command, "config", question]))
            for question in ("--cc", "--cflags", "--ldflags", "--plugin"))
        self.includes = [flag for flag in self.cflags if flag.startswith("-I")]
        # The runtime is not among them: it is a shared library, so programs get the latest.
        self.own_files = [Path(plugin), Path(self.includes[0].removeprefix("-I"), "twincall.h")]

    def record(self, old: Revision, base: Path) -> Path:
        def action() -> None:
            shutil.rmtree(base, ignore_errors=True)
            self._compile(old, self.cflags, base, {"TWINCALL_RECORD": str(base)})

        return make(base, [*self.cc, *self.cflags, *old.flags], [*old.files(), *self.own_files],
                    action)

    def shadow(self, new: Revision, base: Path, program: Path) -> Path:
        def action() -> None:
            objects = self._compile(new, self.cflags, program, {"TWINCALL_BASE": str(base)})
            output_of([*self.cc, *new.flags, *objects, *self.ldflags, "-o", program])

        return make(program, [*self.cc, *self.cflags, *self.ldflags, *new.flags],
                    [*new.files(), *self.own_files, stamp_of(base)], action)

    def plain(self, revision: Revision, program: Path) -> Path:
        def action() -> None:
            objects = self._compile(revision, ["-g", *self.includes], program, {})
            output_of([*self.cc, *revision.flags, *objects, "-lm", "-o", program])

        return make(program, [*self.cc, *revision.flags], revision.files(), action)

    def _compile(self, revision: Revision, flags: Sequence[str], output: Path,
                 env: dict[str, str]) -> list[Path]:
        folder = output.with_name(f"{output.name}.objects")
        folder.mkdir(exist_ok=True)

        def compile_one(source: str) -> Path:
            object_file = folder / f"{Path(source).stem}.o"
            done = run([*self.cc, *flags, *revision.flags, "-c", source, "-o", object_file],
                       revision.folder, {**env, "CCACHE_DISABLE": "1"})
            require_success(done)
            print(done.stderr, end="")  # the pass warns here about what it cannot compare
            return object_file

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, revision.sources))
