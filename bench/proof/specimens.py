"""The code that is edited, and the program that tells whether an edit changed what it does."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from libraries import Library
from oracle import ORACLES, SANITIZER_OPTIONS
from process import output_of
from syntax import Source

CSMITH_SIZE = ["--max-funcs", "4", "--max-block-depth", "2", "--max-block-size", "3",
               "--max-expr-complexity", "4", "--max-array-dim", "2", "--max-array-len-per-dim", "5",
               "--concise", "--no-argc"]
CHOOSER = Path(__file__).resolve().parent / "chooser.c"


@dataclass(frozen=True)
class Subject:
    name: str
    tree: Path
    source: Source
    flags: Sequence[str]
    others: Sequence[Path]  # the sources that make a program of it
    program_flags: Sequence[str]
    microseconds: int  # of processor time, under a second; then the program hangs


def of_library(clang: str, library: Library, work: Path) -> Subject:
    tree = work / library.name / "original"
    library.copy_to(tree, work / "sources")
    first, *rest = library.code_paths()
    flags = library.flags(tree)
    return Subject(library.name, tree, Source(clang, flags, tree, first), flags,
                   [CHOOSER, ORACLES / f"{library.name}.c", *(tree / name for name in rest)],
                   ["-fsanitize=address"], 600_000)


def of_csmith(clang: str, seed: int, work: Path) -> Subject:
    tree = work / f"csmith-{seed}" / "original"
    tree.mkdir(parents=True, exist_ok=True)
    output_of(["csmith", "--seed", str(seed), *CSMITH_SIZE, "-o", "program.c"], cwd=tree)
    flags = ["-w", "-I/usr/include/csmith"]
    return Subject("csmith", tree, Source(clang, flags, tree, "program.c"), flags, [CHOOSER], [], 100_000)


def behaviour(subject: Subject, program: Path, mutant: int) -> tuple[int, bytes]:
    settings = {"MUTANT": str(mutant), "MICROSECONDS": str(subject.microseconds)}
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        status = subprocess.call([program], cwd=scratch, stdout=output, stdin=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL,
                                 env={**os.environ, **SANITIZER_OPTIONS, **settings})
        output.seek(0)
        return status, output.read()
